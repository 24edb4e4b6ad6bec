d3d12_sources += \
	instr/capture/d3d12/buffer_desc.h \
	instr/capture/d3d12/gather.c instr/capture/d3d12/inputs.c \
	instr/capture/d3d12/hook/com/enter.h \
	instr/capture/d3d12/hook/commands/arguments.c instr/capture/d3d12/hook/commands/arguments.h \
	instr/capture/d3d12/hook/commands/commands.c instr/capture/d3d12/hook/commands/commands.h \
	instr/capture/d3d12/hook/commands/descriptors.c instr/capture/d3d12/hook/commands/descriptors.h \
	instr/capture/d3d12/hook/commands/homes.c instr/capture/d3d12/hook/commands/homes.h \
	instr/capture/d3d12/hook/commands/indirect.c instr/capture/d3d12/hook/commands/indirect.h \
	instr/capture/d3d12/hook/commands/lanes.c instr/capture/d3d12/hook/commands/lanes.h \
	instr/capture/d3d12/hook/commands/lists.c instr/capture/d3d12/hook/commands/lists.h \
	instr/capture/d3d12/hook/commands/marker_text.c instr/capture/d3d12/hook/commands/marker_text.h \
	instr/capture/d3d12/hook/commands/queues.c instr/capture/d3d12/hook/commands/queues.h \
	instr/capture/d3d12/hook/commands/recording.c instr/capture/d3d12/hook/commands/recording.h \
	instr/capture/d3d12/hook/commands/root_binder.c instr/capture/d3d12/hook/commands/root_binder.h \
	instr/capture/d3d12/hook/commands/scene_commands.c \
	instr/capture/d3d12/hook/memory/copier.c instr/capture/d3d12/hook/memory/copier.h \
	instr/capture/d3d12/hook/memory/device_log.c instr/capture/d3d12/hook/memory/device_log.h \
	instr/capture/d3d12/hook/memory/pool.c instr/capture/d3d12/hook/memory/pool.h \
	instr/capture/d3d12/hook/memory/store.c instr/capture/d3d12/hook/memory/store.h

# These need no Direct3D header.
marker_parser = instr/capture/d3d12/hook/commands/marker_text.c instr/capture/hook/wide_text.c
hook_unit_tests = \
	$(marker_parser) $(session_sources) \
	instr/capture/hook/output.c instr/capture/hook/settings.c instr/capture/hook/system_posix.c \
	tests/unit/channel.h tests/unit/chunks_test.c \
	tests/unit/markers_test.c tests/unit/session_test.c tests/unit/structures_test.c

if FUZZERS
noinst_PROGRAMS += tests/fuzz/marker
endif
tests_fuzz_marker_SOURCES = tests/fuzz/marker.c $(marker_parser)
tests_fuzz_marker_LDFLAGS = $(fuzzer)

cli_tests += tests/cli/hook_pool.sh tests/cli/hook_scene.sh tests/cli/pool.sh
