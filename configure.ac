AC_PREREQ([2.69])
AC_INIT([pixlog], [0.2.0])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([build-aux/m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_SED
AM_PROG_AR
LT_INIT
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
AM_CONDITIONAL([CROSS], [test "$cross_compiling" = yes])
AM_CONDITIONAL([WINDOWS], [test "$host_os" = mingw32])

AC_SEARCH_LIBS([sqrt], [m])
AM_COND_IF([WINDOWS], [], [AC_SEARCH_LIBS([pthread_create], [pthread])
                           AC_SEARCH_LIBS([dlopen], [dl])])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.40])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
AC_CHECK_LIB([csv], [csv_write], [AC_SUBST([CSV_LIBS], [-lcsv])],
             [AC_MSG_ERROR([libcsv was not found (Debian: libcsv-dev)])])

PKG_CHECK_MODULES([CHECK], [check >= 0.15], [],
                  [AM_COND_IF([WINDOWS], [], [AC_MSG_WARN([without Check, "make check" will fail])])])

PKG_CHECK_MODULES([VKD3D], [libvkd3d-utils], [have_vkd3d=yes], [have_vkd3d=no])
AM_CONDITIONAL([VKD3D], [test "$have_vkd3d" = yes])
AC_CHECK_LIB([embree3], [rtcNewDevice], [have_embree=yes], [have_embree=no])
AM_CONDITIONAL([EMBREE], [test "$have_embree" = yes])
PKG_CHECK_MODULES([DIRECTX], [DirectX-Headers], [have_directx=yes], [have_directx=no])
DIRECTX_CFLAGS=`echo " $DIRECTX_CFLAGS" | $SED 's/ -I/ -isystem /g'`
AM_CONDITIONAL([DIRECTX], [test "$have_directx" = yes])
AC_CHECK_HEADER([spirv/unified1/spirv.h], [],
                [AC_MSG_ERROR([SPIRV-Headers was not found (Debian: spirv-headers)])])
# Only the headers: a layer is handed its functions, and the tests' program loads the loader.
AC_CHECK_DECL([VK_EXT_descriptor_buffer], [have_vulkan=yes],
              [have_vulkan=no
               AC_MSG_WARN([without Vulkan's headers, 1.3.235 or later, "pixlog capture" lacks its layer (Debian: libvulkan-dev)])],
              [#include <vulkan/vk_layer.h>])
AM_CONDITIONAL([VULKAN], [test "$have_vulkan" = yes])
PKG_CHECK_MODULES([PNG], [libpng >= 1.6])
AC_CHECK_LIB([z], [compress], [AC_SUBST([ZLIB_LIBS], [-lz])], [AC_MSG_ERROR([zlib was not found])])
PKG_CHECK_MODULES([MICROHTTPD], [libmicrohttpd >= 0.9.74])

AC_CHECK_PROG([NPM], [npm], [npm])
AM_CONDITIONAL([NPM], [test -n "$NPM"])
AS_IF([test -z "$NPM" && test ! -r "$srcdir/src/viewer/web/dist/view.js"],
      [AC_MSG_ERROR([a checkout needs Node.js 18 and npm, to bundle the viewer's page; a tarball does not])])

AC_ARG_VAR([LEGEND_FONT], [the file b16.pcf.gz of efont-unicode])
: "${LEGEND_FONT:=/usr/share/fonts/X11/misc/b16.pcf.gz}"
AC_CHECK_PROG([PCF2BDF], [pcf2bdf], [pcf2bdf])
AS_IF([test -z "$PCF2BDF" || test ! -r "$LEGEND_FONT"],
      [AC_MSG_ERROR([legends need pcf2bdf and $LEGEND_FONT (Debian: pcf2bdf xfonts-efont-unicode)])])

AC_ARG_ENABLE([fuzzers], [AS_HELP_STRING([--enable-fuzzers], [build the libFuzzer targets])])
AM_CONDITIONAL([FUZZERS], [test "$enable_fuzzers" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
WARNINGS="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes"
WARNINGS="$WARNINGS -Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral -Wundef -Wvla"
# MinGW's isnan() and its kin seem to turn every double into a float.
AM_COND_IF([WINDOWS], [WARNINGS="$WARNINGS -Wno-float-conversion"])
AS_IF([test "$GCC" != yes], [WARNINGS=], [test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_FILES([Makefile decode/pixlog-decode.pc instr/pixlog-instr.pc])
AC_OUTPUT
