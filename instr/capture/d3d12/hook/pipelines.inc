hook_sources += \
	instr/capture/d3d12/hook/attached.c instr/capture/d3d12/hook/attached.h \
	instr/capture/d3d12/hook/device.c instr/capture/d3d12/hook/device.h \
	instr/capture/d3d12/hook/iids.c \
	instr/capture/d3d12/hook/intercept.c instr/capture/d3d12/hook/intercept.h \
	instr/capture/d3d12/hook/pipelines.h \
	instr/capture/d3d12/hook/wide_text.c instr/capture/d3d12/hook/wide_text.h
