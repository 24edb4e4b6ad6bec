include_HEADERS += instr/include/pixlog_d3d12.h

cli_tests += tests/cli/device.sh tests/cli/steps.sh

if VKD3D
check_PROGRAMS += tests/device/replay
endif
tests_device_replay_CFLAGS = -std=c11 -Wall -Wextra $(VKD3D_CFLAGS)
tests_device_replay_LDADD = $(VKD3D_LIBS)
