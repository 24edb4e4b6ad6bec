# The library that `pixlog capture` loads into a program.  Tests link libhook.la, which is all of it
# but the entry points.
hook_sources = \
	instr/capture/d3d12/hook/commands/present.c instr/capture/d3d12/hook/commands/present.h \
	instr/capture/hook/output.c instr/capture/hook/output.h \
	instr/capture/hook/settings.c instr/capture/hook/settings.h \
	instr/capture/hook/system.h \
	instr/format/channel.h
if WINDOWS
hook_sources += instr/capture/d3d12/hook/commands/present_windows.c instr/capture/hook/system_windows.c
else
hook_sources += instr/capture/hook/system_posix.c
endif
hook_ldflags = -module -avoid-version -no-undefined
hook_cflags = $(AM_CFLAGS) $(DIRECTX_CFLAGS)

include instr/capture/d3d12/hook/pipelines.inc
include instr/capture/d3d12/hook/commands.inc

if DIRECTX
noinst_LTLIBRARIES += instr/capture/hook/libhook.la
if WINDOWS
pkglib_LTLIBRARIES = pixlog-capture.la
else
pkglib_LTLIBRARIES = libpixlog-capture.la
endif
endif
instr_capture_hook_libhook_la_SOURCES = $(hook_sources)
instr_capture_hook_libhook_la_CFLAGS = $(hook_cflags)
instr_capture_hook_libhook_la_LIBADD = instr/capture/libcore.la instr/libinternal.la

libpixlog_capture_la_SOURCES = instr/capture/d3d12/hook/entry_posix.c
libpixlog_capture_la_CFLAGS = $(hook_cflags)
libpixlog_capture_la_LIBADD = instr/capture/hook/libhook.la -ldl
libpixlog_capture_la_LDFLAGS = $(hook_ldflags) \
	-Wl,--version-script=$(srcdir)/instr/capture/d3d12/hook/entry_posix.map
libpixlog_capture_la_LIBTOOLFLAGS = --tag=disable-static
EXTRA_DIST += instr/capture/d3d12/hook/entry_posix.map

pixlog_capture_la_SOURCES = \
	instr/capture/d3d12/hook/entry_windows.c \
	instr/capture/hook/exports.h instr/capture/hook/exports_windows.c \
	instr/capture/hook/lifetime.h instr/capture/hook/lifetime_windows.c \
	instr/format/channel_windows.h
pixlog_capture_la_CFLAGS = $(hook_cflags)
pixlog_capture_la_LIBADD = instr/capture/hook/libhook.la
pixlog_capture_la_LDFLAGS = $(hook_ldflags) -Wc,-static-libgcc -Wl,--exclude-all-symbols
pixlog_capture_la_LIBTOOLFLAGS = --tag=disable-static

cli_tests += tests/cli/capture.sh
EXTRA_DIST += tests/launch
