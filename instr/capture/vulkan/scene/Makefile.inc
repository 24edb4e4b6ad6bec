instr_capture_vulkan_liblayer_la_SOURCES += \
	instr/capture/vulkan/scene/binds.c instr/capture/vulkan/scene/binds.h \
	instr/capture/vulkan/scene/blocks.c instr/capture/vulkan/scene/blocks.h \
	instr/capture/vulkan/scene/buffers.c instr/capture/vulkan/scene/buffers.h \
	instr/capture/vulkan/scene/builds.c instr/capture/vulkan/scene/builds.h \
	instr/capture/vulkan/scene/gather.c instr/capture/vulkan/scene/gather.h \
	instr/capture/vulkan/scene/inputs.c instr/capture/vulkan/scene/inputs.h \
	instr/capture/vulkan/scene/layouts.c instr/capture/vulkan/scene/layouts.h \
	instr/capture/vulkan/scene/objects.c instr/capture/vulkan/scene/objects.h \
	instr/capture/vulkan/scene/scene.c instr/capture/vulkan/scene/scene.h \
	instr/capture/vulkan/scene/sets.c instr/capture/vulkan/scene/sets.h \
	instr/capture/vulkan/scene/state.c instr/capture/vulkan/scene/state.h \
	instr/capture/vulkan/scene/functions.def \
	instr/capture/vulkan/scene/gather_code.h \
	instr/capture/vulkan/scene/newer.h \
	instr/capture/vulkan/scene/set_binder.c
EXTRA_DIST += instr/capture/vulkan/scene/gather.comp
