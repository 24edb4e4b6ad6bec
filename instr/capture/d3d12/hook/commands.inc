hook_sources += \
	instr/capture/d3d12/buffer_desc.h \
	instr/capture/d3d12/hook/commands.c instr/capture/d3d12/hook/commands.h \
	instr/capture/d3d12/hook/copier.c instr/capture/d3d12/hook/copier.h \
	instr/capture/d3d12/hook/device_log.c instr/capture/d3d12/hook/device_log.h \
	instr/capture/d3d12/hook/enter.h \
	instr/capture/d3d12/hook/lanes.c instr/capture/d3d12/hook/lanes.h \
	instr/capture/d3d12/hook/lists.c instr/capture/d3d12/hook/lists.h \
	instr/capture/d3d12/hook/marker_text.c instr/capture/d3d12/hook/marker_text.h \
	instr/capture/d3d12/hook/pool.c instr/capture/d3d12/hook/pool.h \
	instr/capture/d3d12/hook/queues.c instr/capture/d3d12/hook/queues.h \
	instr/capture/d3d12/hook/recording.c instr/capture/d3d12/hook/recording.h \
	instr/capture/hook/harvest.c instr/capture/hook/harvest.h \
	instr/capture/hook/launches.c instr/capture/hook/launches.h \
	instr/capture/hook/markers.c instr/capture/hook/markers.h \
	instr/capture/hook/session.c instr/capture/hook/session.h \
	instr/capture/hook/tickets.c instr/capture/hook/tickets.h
