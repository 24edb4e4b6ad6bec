# The library that `pixlog capture` loads into a program.  Tests link libhook.la, which is all of it
# but the entry points and the Vulkan layer.
session_sources = \
	instr/capture/hook/bindings.c instr/capture/hook/bindings.h \
	instr/capture/hook/build.c instr/capture/hook/build.h \
	instr/capture/hook/chunks.c instr/capture/hook/chunks.h \
	instr/capture/hook/harvest.c instr/capture/hook/harvest.h \
	instr/capture/hook/lanes.c instr/capture/hook/lanes.h \
	instr/capture/hook/launches.c instr/capture/hook/launches.h \
	instr/capture/hook/markers.c instr/capture/hook/markers.h \
	instr/capture/hook/scene_stream.c instr/capture/hook/scene_stream.h \
	instr/capture/hook/session.c instr/capture/hook/session.h \
	instr/capture/hook/structures.c instr/capture/hook/structures.h \
	instr/capture/hook/tickets.c instr/capture/hook/tickets.h
shader_sources = \
	instr/capture/hook/kept.c instr/capture/hook/kept.h \
	instr/capture/hook/listed.c instr/capture/hook/listed.h \
	instr/capture/hook/site_ids.c instr/capture/hook/site_ids.h \
	instr/capture/hook/wide_text.c instr/capture/hook/wide_text.h
hook_sources = \
	$(session_sources) $(shader_sources) \
	instr/capture/hook/output.c instr/capture/hook/output.h \
	instr/capture/hook/settings.c instr/capture/hook/settings.h \
	instr/capture/hook/system.h \
	instr/format/channel.h
d3d12_sources = instr/capture/d3d12/hook/commands/present.c instr/capture/d3d12/hook/commands/present.h
if WINDOWS
hook_sources += instr/capture/hook/system_windows.c
d3d12_sources += instr/capture/d3d12/hook/commands/present_windows.c
else
hook_sources += instr/capture/hook/system_posix.c
endif
capture_parts = instr/capture/hook/libhook.la
hook_ldflags = -module -avoid-version -no-undefined
hook_cflags = $(AM_CFLAGS) $(DIRECTX_CFLAGS)

include instr/capture/d3d12/hook/pipelines.inc
include instr/capture/d3d12/hook/commands.inc
include instr/capture/vulkan/Makefile.inc

# On Linux, the headers of either API will do.
if WINDOWS
if DIRECTX
pkglib_LTLIBRARIES = pixlog-capture.la
endif
else
pkglib_LTLIBRARIES = libpixlog-capture.la
endif

noinst_LTLIBRARIES += instr/capture/hook/libhook.la
instr_capture_hook_libhook_la_SOURCES = $(hook_sources)
instr_capture_hook_libhook_la_CFLAGS = $(hook_cflags)
instr_capture_hook_libhook_la_LIBADD = instr/capture/libcore.la instr/libinternal.la

libpixlog_capture_la_SOURCES = instr/capture/hook/lifetime.h instr/capture/hook/lifetime_posix.c
if DIRECTX
instr_capture_hook_libhook_la_SOURCES += $(d3d12_sources)
libpixlog_capture_la_SOURCES += instr/capture/d3d12/hook/entry_posix.c
endif
libpixlog_capture_la_CFLAGS = $(hook_cflags)
libpixlog_capture_la_LIBADD = $(capture_parts) -ldl
libpixlog_capture_la_LDFLAGS = $(hook_ldflags) -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/instr/capture/d3d12/hook/entry_posix.map
EXTRA_libpixlog_capture_la_DEPENDENCIES = $(layer_manifest)
libpixlog_capture_la_LIBTOOLFLAGS = --tag=disable-static
EXTRA_DIST += instr/capture/d3d12/hook/entry_posix.map

pixlog_capture_la_SOURCES = \
	instr/capture/d3d12/hook/entry_windows.c \
	instr/capture/hook/exports.h instr/capture/hook/exports_windows.c \
	instr/capture/hook/lifetime.h instr/capture/hook/lifetime_windows.c \
	instr/format/channel_windows.h
pixlog_capture_la_CFLAGS = $(hook_cflags)
pixlog_capture_la_LIBADD = $(capture_parts)
EXTRA_pixlog_capture_la_DEPENDENCIES = $(layer_manifest)
pixlog_capture_la_LDFLAGS = $(hook_ldflags) -Wc,-static-libgcc -Wl,--exclude-all-symbols
pixlog_capture_la_LIBTOOLFLAGS = --tag=disable-static

cli_tests += tests/cli/capture.sh
EXTRA_DIST += tests/launch
