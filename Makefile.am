ACLOCAL_AMFLAGS = -I build-aux/m4

AM_CPPFLAGS = -include config.h -I$(top_srcdir) $(SQLITE_CFLAGS) $(JANSSON_CFLAGS) $(PNG_CFLAGS) $(MICROHTTPD_CFLAGS)
AM_CFLAGS = -std=c11 -fvisibility=hidden $(WARNINGS)
# Compiles each file once.  The installed static libraries are made of the same objects.
AM_LIBTOOLFLAGS = --tag=disable-static

CLEANFILES =
check_PROGRAMS =
cli_tests =
EXTRA_DIST = README.md .clang-format .clang-tidy
include_HEADERS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
noinst_PROGRAMS =
pkgconfig_DATA =
windows_tests =

include schema/Makefile.inc
include instr/Makefile.inc
include instr/capture/Makefile.inc
include instr/capture/hook/Makefile.inc
include decode/Makefile.inc
include src/Makefile.inc
include src/viewer/Makefile.inc
include data/Makefile.inc
include doc/Makefile.inc
include tests/Makefile.inc
include tests/capture/Makefile.inc
include tests/vulkan/Makefile.inc
include tests/layer/Makefile.inc
