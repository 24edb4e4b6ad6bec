# What the Vulkan layer is tested with.
cli_tests += tests/cli/vulkan_rules.sh
# These need Linux's driver, so `tests/run --windows` leaves them out.
vulkan_tests = tests/cli/vulkan.sh tests/cli/vulkan_layer.sh tests/cli/vulkan_pass.sh tests/cli/vulkan_scene.sh
EXTRA_DIST += data/vulkan $(vulkan_tests) tests/cli/vulkan_lib.sh tests/bench/vulkan.py

if VULKAN
noinst_PROGRAMS += tests/vulkan/app
bench_vulkan = libpixlog-capture.la tests/vulkan/app$(EXEEXT)
endif
tests_vulkan_app_SOURCES = \
	tests/vulkan/app.h \
	tests/vulkan/buffers.c \
	tests/vulkan/commands.c \
	tests/vulkan/courtyard.c \
	tests/vulkan/device.c \
	tests/vulkan/draws.c \
	tests/vulkan/functions.def \
	tests/vulkan/graphics.c \
	tests/vulkan/logs.c \
	tests/vulkan/main.c \
	tests/vulkan/newer.h \
	tests/vulkan/present.c \
	tests/vulkan/queues.c \
	tests/vulkan/rays.c \
	tests/vulkan/resources.c \
	tests/vulkan/routes.c \
	tests/vulkan/scenarios.def \
	tests/vulkan/scene_bindings.c \
	tests/vulkan/scene_inputs.c \
	tests/vulkan/shaders.c \
	tests/vulkan/structures.c \
	tests/vulkan/wall.c
tests_vulkan_app_CPPFLAGS = $(AM_CPPFLAGS) -DDATA_FOLDER='"$(abs_top_srcdir)/data"'
tests_vulkan_app_CFLAGS = -std=c11 $(filter -Werror,$(WARNINGS)) -Wall -Wextra -Wshadow \
	-Wno-missing-field-initializers
if WINDOWS
tests_vulkan_app_LDADD = -lpthread
tests_vulkan_app_LDFLAGS = -all-static
else
tests_vulkan_app_LDADD = -ldl
endif

mostlyclean-local:
	rm -rf tests/vulkan/shader-cache
