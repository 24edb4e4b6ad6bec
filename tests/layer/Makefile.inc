# The Vulkan layer on a mock driver.
cli_tests += tests/cli/layer.sh
EXTRA_DIST += tests/layer/.clang-tidy
vulkan_tests += tests/cli/vulkan_launch.sh

if VULKAN
noinst_PROGRAMS += tests/layer/app
endif
tests_layer_app_SOURCES = \
	instr/capture/vulkan/chain.c \
	tests/layer/app.c tests/layer/app.h \
	tests/layer/commands.c \
	tests/layer/driver.c tests/layer/driver.h \
	tests/layer/queues.c \
	tests/layer/scenarios.c \
	tests/layer/shaders.c \
	tests/layer/structures.c
tests_layer_app_CPPFLAGS = $(tests_vulkan_app_CPPFLAGS)
tests_layer_app_CFLAGS = $(tests_vulkan_app_CFLAGS) -Wno-unused-parameter
if WINDOWS
tests_layer_app_SOURCES += instr/capture/hook/system_windows.c
tests_layer_app_LDFLAGS = -all-static
else
tests_layer_app_SOURCES += instr/capture/hook/system_posix.c
tests_layer_app_LDADD = -ldl
endif
