# What the capture hook is tested with: an application, and a stand-in for Direct3D 12.
EXTRA_DIST += data/capture tests/capture/.clang-tidy

# COM in C converts function pointers, and its methods have parameters that they do not use.
capture_test_cflags = -std=c11 -fvisibility=hidden $(DIRECTX_CFLAGS) $(filter -Werror,$(WARNINGS)) \
	-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-unused-parameter

if DIRECTX
check_LTLIBRARIES = tests/capture/libapp.la
check_PROGRAMS += tests/capture/loading-app
endif

tests_capture_libapp_la_SOURCES = \
	tests/capture/com.h tests/capture/iids.c \
	tests/capture/app/app.h \
	tests/capture/app/caches.c \
	tests/capture/app/describe.c \
	tests/capture/app/device.c \
	tests/capture/app/frames.c \
	tests/capture/app/launch.c \
	tests/capture/app/lists.c \
	tests/capture/app/main.c \
	tests/capture/app/misuse.c \
	tests/capture/app/pipelines.c \
	tests/capture/app/present.c \
	tests/capture/app/scenarios.def \
	tests/capture/app/scene.c \
	tests/capture/app/state_objects.c \
	tests/capture/app/system.c
tests_capture_libapp_la_CPPFLAGS = $(AM_CPPFLAGS) -DDATA_FOLDER='"$(abs_top_srcdir)/data"'
tests_capture_libapp_la_CFLAGS = $(capture_test_cflags) -static

tests_capture_loading_app_SOURCES = tests/capture/app/loaded.c
tests_capture_loading_app_CFLAGS = $(capture_test_cflags)
tests_capture_loading_app_LDADD = tests/capture/libapp.la
