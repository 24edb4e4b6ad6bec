# The capture core knows no graphics API.  It and d3d12/ also go into users' own programs, as one
# header, so they keep to what C11 and C++11 share.
capture_formats = \
	instr/format/dump_writer.c instr/format/dump_writer.h \
	instr/format/scene_writer.c instr/format/scene_writer.h \
	instr/format/table_fields.c instr/format/table_fields.h
capture_core = \
	$(capture_formats) \
	instr/capture/copy.h \
	instr/capture/file.c instr/capture/file.h \
	instr/capture/launch_limits.h \
	instr/capture/launch_size.h \
	instr/capture/layout.c instr/capture/layout.h \
	instr/capture/outcome.h \
	instr/capture/scene/builds.c instr/capture/scene/builds.h \
	instr/capture/scene/gathering.c instr/capture/scene/gathering.h \
	instr/capture/scene/parts.h \
	instr/capture/scene/put_builds.c \
	instr/capture/scene/put_ties.c \
	instr/capture/scene/updates.c instr/capture/scene/updates.h \
	instr/capture/segments.c instr/capture/segments.h \
	instr/capture/shaders.c instr/capture/shaders.h \
	instr/capture/snapshot.c instr/capture/snapshot.h
capture_d3d12 = \
	instr/capture/d3d12/api.h \
	instr/capture/d3d12/bind.c \
	instr/capture/d3d12/buffer_desc.h \
	instr/capture/d3d12/buffers.c \
	instr/capture/d3d12/com.h \
	instr/capture/d3d12/commands.c \
	instr/capture/d3d12/dispatch_limits.h \
	instr/capture/d3d12/gather.c instr/capture/d3d12/gather.h \
	instr/capture/d3d12/gather_code.h \
	instr/capture/d3d12/inputs.c instr/capture/d3d12/inputs.h \
	instr/capture/d3d12/log.c instr/capture/d3d12/log.h \
	instr/capture/d3d12/readback.c \
	instr/capture/d3d12/structures.c

noinst_LTLIBRARIES += instr/capture/libcore.la
instr_capture_libcore_la_SOURCES = $(capture_core)

d3d12_header = instr/include/pixlog_d3d12.h
nodist_include_HEADERS = $(d3d12_header)
CLEANFILES += $(d3d12_header)
EXTRA_DIST += $(capture_d3d12) instr/capture/d3d12/gather.hlsl instr/capture/scene/gather_tasks.inc

# Not $@, which an outdated dependency file can point into the source folder.
$(d3d12_header): $(amalgamators) $(capture_d3d12) $(capture_core) \
		instr/format/bytes.h instr/format/dump.h instr/format/logs.h instr/format/side_table.h \
		instr/format/hash.h instr/format/scene.h instr/format/steps.h
	$(AM_V_GEN)$(MKDIR_P) instr/include && \
	$(amalgamate) -f $(srcdir)/instr/amalgamate/header.awk -v name=PIXLOG_D3D12 \
	    $(capture_d3d12) $(capture_core) > $(d3d12_header).tmp && \
	mv $(d3d12_header).tmp $(d3d12_header)

instr_libinternal_la_SOURCES += \
	instr/passes/rewriting.c instr/passes/rewriting.h \
	instr/passes/speculation.c instr/passes/speculation.h

cli_tests += tests/cli/device.sh tests/cli/example.sh tests/cli/steps.sh
EXTRA_DIST += tests/cli/directx.sh

check_PROGRAMS += tests/device/further_log
tests_device_further_log_LDADD = instr/capture/libcore.la

if VKD3D
check_PROGRAMS += tests/device/replay
endif
tests_device_replay_CPPFLAGS = -Iinstr/include
tests_device_replay_CFLAGS = -std=c11 -Wall -Wextra $(VKD3D_CFLAGS)
tests_device_replay_LDADD = $(VKD3D_LIBS)
tests/device/replay-replay.$(OBJEXT): $(d3d12_header)

if FUZZERS
noinst_PROGRAMS += tests/fuzz/shader_set
endif
tests_fuzz_shader_set_LDADD = instr/capture/libcore.la
tests_fuzz_shader_set_LDFLAGS = $(fuzzer)
