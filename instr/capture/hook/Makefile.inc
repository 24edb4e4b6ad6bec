# The library that `pixlog capture` loads into a program.  Tests link libhook.la, which is all of it
# but the entry points.
hook_sources = \
	instr/capture/d3d12/hook/present.c instr/capture/d3d12/hook/present.h \
	instr/capture/hook/output.c instr/capture/hook/output.h \
	instr/capture/hook/settings.c instr/capture/hook/settings.h \
	instr/capture/hook/system.h instr/capture/hook/system_posix.c \
	instr/format/channel.h
hook_cflags = $(AM_CFLAGS) $(DIRECTX_CFLAGS)

include instr/capture/d3d12/hook/pipelines.inc
include instr/capture/d3d12/hook/commands.inc

if DIRECTX
noinst_LTLIBRARIES += instr/capture/hook/libhook.la
pkglib_LTLIBRARIES = libpixlog-capture.la
endif
instr_capture_hook_libhook_la_SOURCES = $(hook_sources)
instr_capture_hook_libhook_la_CFLAGS = $(hook_cflags)
instr_capture_hook_libhook_la_LIBADD = instr/capture/libcore.la instr/libinternal.la

libpixlog_capture_la_SOURCES = instr/capture/d3d12/hook/entry_posix.c
libpixlog_capture_la_CFLAGS = $(hook_cflags)
libpixlog_capture_la_LIBADD = instr/capture/hook/libhook.la -ldl
libpixlog_capture_la_LDFLAGS = -module -avoid-version -no-undefined \
	-Wl,--version-script=$(srcdir)/instr/capture/d3d12/hook/entry_posix.map
libpixlog_capture_la_LIBTOOLFLAGS = --tag=disable-static
EXTRA_DIST += instr/capture/d3d12/hook/entry_posix.map
