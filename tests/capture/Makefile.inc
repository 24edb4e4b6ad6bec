# What the capture hook is tested with: an application, and a stand-in for Direct3D 12.  The stand-in
# has the real library's name, so the application finds either.
cli_tests += tests/cli/hook_frames.sh tests/cli/hook_lists.sh tests/cli/hook_pipelines.sh
cli_tests += tests/cli/hook_rays.sh tests/cli/hook_tools.sh
EXTRA_DIST += data/capture tests/capture/.clang-tidy tests/cli/hook_lib.sh
EXTRA_DIST += tests/bench/capture.py

# COM in C converts function pointers, and its methods have parameters that they do not use.
capture_test_cflags = -std=c11 -fvisibility=hidden $(DIRECTX_CFLAGS) $(filter -Werror,$(WARNINGS)) \
	-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-unused-parameter

if DIRECTX
noinst_LTLIBRARIES += tests/capture/libapp.la tests/capture/libstandin.la $(standin)
noinst_PROGRAMS += tests/capture/linked-app tests/capture/loading-app
endif

if WINDOWS
standin = tests/capture/d3d12.la
app_imports = tests/capture/.libs/d3d12.dll.a -ldxgi
app_ldflags = -all-static
else
standin = tests/capture/libvkd3d-proton-d3d12.la
app_imports = tests/capture/.libs/libvkd3d-proton-d3d12.so
endif

tests_capture_libapp_la_SOURCES = \
	tests/capture/com.h tests/capture/iids.c \
	tests/capture/app/app.h \
	tests/capture/app/caches.c \
	tests/capture/app/describe.c \
	tests/capture/app/device.c \
	tests/capture/app/frames.c \
	tests/capture/app/gaps.c \
	tests/capture/app/launch.c \
	tests/capture/app/lists.c \
	tests/capture/app/main.c \
	tests/capture/app/misuse.c \
	tests/capture/app/pipelines.c \
	tests/capture/app/present.c \
	tests/capture/app/queues.c \
	tests/capture/app/scenarios.def \
	tests/capture/app/scene.c \
	tests/capture/app/state_objects.c \
	tests/capture/app/system.c
tests_capture_libapp_la_CPPFLAGS = $(AM_CPPFLAGS) -DDATA_FOLDER='"$(abs_top_srcdir)/data"'
tests_capture_libapp_la_CFLAGS = $(capture_test_cflags)
tests_capture_libapp_la_LIBTOOLFLAGS = --tag=disable-shared

tests_capture_linked_app_SOURCES = tests/capture/app/linked.c
tests_capture_linked_app_CFLAGS = $(capture_test_cflags)
tests_capture_linked_app_LDADD = tests/capture/libapp.la $(app_imports)
tests_capture_linked_app_LDFLAGS = $(app_ldflags)
tests_capture_linked_app_DEPENDENCIES = tests/capture/libapp.la $(standin)

tests_capture_loading_app_SOURCES = tests/capture/app/loaded.c
tests_capture_loading_app_CFLAGS = $(capture_test_cflags)
tests_capture_loading_app_LDADD = tests/capture/libapp.la
tests_capture_loading_app_LDFLAGS = $(app_ldflags)

tests_capture_libstandin_la_SOURCES = \
	tests/capture/com.h tests/capture/iids.c \
	tests/capture/standin/buffer.c \
	tests/capture/standin/commands.h \
	tests/capture/standin/descriptors.c \
	tests/capture/standin/device.c \
	tests/capture/standin/gpu.c \
	tests/capture/standin/indirect.c \
	tests/capture/standin/interpreter.c \
	tests/capture/standin/launch.c \
	tests/capture/standin/library.c \
	tests/capture/standin/list.c \
	tests/capture/standin/list_tables.c \
	tests/capture/standin/lock.c \
	tests/capture/standin/object.c \
	tests/capture/standin/pipeline.c \
	tests/capture/standin/private_data.c \
	tests/capture/standin/queue.c \
	tests/capture/standin/rays.c \
	tests/capture/standin/root_signature.c \
	tests/capture/standin/shader.c \
	tests/capture/standin/shader.h \
	tests/capture/standin/standin.h \
	tests/capture/standin/state_object.c \
	tests/capture/standin/swap_chain.c \
	tests/capture/standin/tiles.c \
	tests/runtime/operations.c tests/runtime/query.c tests/runtime/wave.c
tests_capture_libstandin_la_CFLAGS = $(capture_test_cflags)
tests_capture_libstandin_la_LIBADD = instr/libinternal.la

# With -rpath, libtool makes a shared library of one that it does not install.
standin_ldflags = -module -shared -avoid-version -no-undefined -rpath /nowhere
tests_capture_d3d12_la_SOURCES =
tests_capture_d3d12_la_LIBADD = tests/capture/libstandin.la
tests_capture_d3d12_la_LDFLAGS = $(standin_ldflags)
tests_capture_libvkd3d_proton_d3d12_la_SOURCES =
tests_capture_libvkd3d_proton_d3d12_la_LIBADD = tests/capture/libstandin.la
tests_capture_libvkd3d_proton_d3d12_la_LDFLAGS = $(standin_ldflags)
