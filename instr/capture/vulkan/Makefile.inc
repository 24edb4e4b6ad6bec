# The Vulkan layer.  It is in the capture library, which the loader finds by the manifest beside it.
if VULKAN
noinst_LTLIBRARIES += instr/capture/vulkan/liblayer.la
capture_parts += instr/capture/vulkan/liblayer.la
layer_manifest = .libs/pixlog-layer.json
endif

instr_capture_vulkan_liblayer_la_SOURCES = \
	instr/capture/vulkan/api.h \
	instr/capture/vulkan/chain.c instr/capture/vulkan/chain.h \
	instr/capture/vulkan/device.c instr/capture/vulkan/device.h \
	instr/capture/vulkan/dispatch.c \
	instr/capture/vulkan/features.c instr/capture/vulkan/features.h \
	instr/capture/vulkan/functions.def \
	instr/capture/vulkan/handles.c instr/capture/vulkan/handles.h \
	instr/capture/vulkan/hooks.h \
	instr/capture/vulkan/instance.c instr/capture/vulkan/instance.h \
	instr/capture/vulkan/launches.def \
	instr/capture/vulkan/memory.c instr/capture/vulkan/memory.h \
	instr/capture/vulkan/newer.h \
	instr/capture/vulkan/pool.c instr/capture/vulkan/pool.h \
	instr/capture/vulkan/recording.h \
	instr/capture/vulkan/commands/binding.c \
	instr/capture/vulkan/commands/command_buffers.c \
	instr/capture/vulkan/commands/generated.c \
	instr/capture/vulkan/commands/labels.c \
	instr/capture/vulkan/commands/launches.c \
	instr/capture/vulkan/commands/passes.c \
	instr/capture/vulkan/commands/recording.c \
	instr/capture/vulkan/queues/batches.c instr/capture/vulkan/queues/batches.h \
	instr/capture/vulkan/queues/frames.c instr/capture/vulkan/queues/frames.h \
	instr/capture/vulkan/queues/lanes.c instr/capture/vulkan/queues/lanes.h \
	instr/capture/vulkan/queues/queues.c instr/capture/vulkan/queues/queues.h \
	instr/capture/vulkan/queues/semaphores.c instr/capture/vulkan/queues/semaphores.h \
	instr/capture/vulkan/queues/submission.c \
	instr/capture/vulkan/shaders/code.c instr/capture/vulkan/shaders/code.h \
	instr/capture/vulkan/shaders/pipelines.c instr/capture/vulkan/shaders/pipelines.h \
	instr/capture/vulkan/shaders/ray_pipelines.c \
	instr/capture/vulkan/shaders/rewrite.c instr/capture/vulkan/shaders/rewrite.h \
	instr/capture/vulkan/shaders/shader_objects.c \
	instr/capture/vulkan/shaders/twins.c instr/capture/vulkan/shaders/twins.h

include instr/capture/vulkan/scene/Makefile.inc

layerdir = $(pkglibdir)
layer_DATA = $(layer_manifest)
CLEANFILES += $(layer_manifest)
EXTRA_DIST += instr/capture/vulkan/pixlog-layer.json.in

# Windows' loader takes only a backslash as the sign of a relative path.
if WINDOWS
layer_library = .\\\\pixlog-capture.dll
else
layer_library = ./libpixlog-capture.so
endif

.libs/pixlog-layer.json: instr/capture/vulkan/pixlog-layer.json.in
	$(AM_V_GEN)$(MKDIR_P) .libs && \
	$(SED) 's|LIBRARY_PATH|$(layer_library)|' $(srcdir)/instr/capture/vulkan/pixlog-layer.json.in > $@.tmp && \
	mv $@.tmp $@
