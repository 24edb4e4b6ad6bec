dist_pkgdata_DATA = data/dump.bin data/firefly.bin data/names.csv data/scene.bin
EXTRA_DIST += data/README.md data/captures data/cases data/dxil data/faults data/pdb data/pipeline.bin data/released data/shaders
EXTRA_DIST += data/invocations
EXTRA_DIST += data/spirv

if DIRECTX
noinst_PROGRAMS += data/harness/d3d12run
endif
data_harness_d3d12run_SOURCES = data/harness/d3d12run.c data/harness/logs.h data/harness/scene.h \
	data/harness/scene_file.h data/harness/tables.h
data_harness_d3d12run_CFLAGS = $(AM_CFLAGS) $(DIRECTX_CFLAGS) -fshort-wchar
if WINDOWS
data_harness_d3d12run_LDADD = -ld3d12
data_harness_d3d12run_LDFLAGS = -all-static
else
data_harness_d3d12run_LDADD = -ldl
endif
