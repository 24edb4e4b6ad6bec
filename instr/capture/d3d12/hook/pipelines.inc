pipelines_sources = \
	instr/capture/d3d12/hook/com/attached.c instr/capture/d3d12/hook/com/attached.h \
	instr/capture/d3d12/hook/com/iids.c \
	instr/capture/d3d12/hook/com/intercept.c instr/capture/d3d12/hook/com/intercept.h \
	instr/capture/d3d12/hook/com/newer.h \
	instr/capture/d3d12/hook/device.c instr/capture/d3d12/hook/device.h \
	instr/capture/d3d12/hook/pipelines/creation.c instr/capture/d3d12/hook/pipelines/creation.h \
	instr/capture/d3d12/hook/pipelines/description.c instr/capture/d3d12/hook/pipelines/description.h \
	instr/capture/d3d12/hook/pipelines/libraries.c instr/capture/d3d12/hook/pipelines/libraries.h \
	instr/capture/d3d12/hook/pipelines/pipeline_states.c instr/capture/d3d12/hook/pipelines/pipeline_states.h \
	instr/capture/d3d12/hook/pipelines/pipelines.h \
	instr/capture/d3d12/hook/pipelines/recipe.c instr/capture/d3d12/hook/pipelines/recipe.h \
	instr/capture/d3d12/hook/pipelines/root_signatures.c instr/capture/d3d12/hook/pipelines/root_signatures.h \
	instr/capture/d3d12/hook/pipelines/stack_sizes.c instr/capture/d3d12/hook/pipelines/stack_sizes.h \
	instr/capture/d3d12/hook/pipelines/state_objects.c instr/capture/d3d12/hook/pipelines/state_objects.h \
	instr/capture/d3d12/hook/pipelines/twins.c instr/capture/d3d12/hook/pipelines/twins.h \
	instr/capture/d3d12/hook/shaders/recursion.c instr/capture/d3d12/hook/shaders/recursion.h \
	instr/capture/d3d12/hook/shaders/roots.c instr/capture/d3d12/hook/shaders/roots.h \
	instr/capture/d3d12/hook/shaders/shaders.c instr/capture/d3d12/hook/shaders/shaders.h \
	instr/capture/d3d12/hook/shaders/survey.c instr/capture/d3d12/hook/shaders/survey.h
d3d12_sources += $(pipelines_sources)

instr_libinternal_la_SOURCES += \
	instr/container/msf.c instr/container/msf.h \
	instr/dxil/carried_roots.c instr/dxil/carried_roots.h \
	instr/dxil/pdb.c instr/dxil/pdb.h \
	instr/find_pdb.c

cli_tests += tests/cli/pdb.sh

if DIRECTX
if !WINDOWS
hook_tests = tests/hook/run
check_PROGRAMS += $(hook_tests)
endif
endif
tests_hook_run_SOURCES = \
	$(pipelines_sources) $(shader_sources) instr/capture/hook/system_posix.c \
	tests/hook/com_test.c \
	tests/hook/creation_test.c \
	tests/hook/main.c \
	tests/hook/mock.c tests/hook/mock.h \
	tests/hook/roots_test.c
tests_hook_run_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS)
tests_hook_run_CFLAGS = $(DIRECTX_CFLAGS) -std=c11 -Wall -Wextra -Wno-missing-field-initializers \
	-Wno-unused-parameter
tests_hook_run_LDADD = instr/libinternal.la $(CHECK_LIBS)

if FUZZERS
noinst_PROGRAMS += tests/fuzz/hook_inputs tests/fuzz/pdb
endif
tests_fuzz_hook_inputs_CFLAGS = $(hook_cflags)
tests_fuzz_hook_inputs_LDADD = instr/capture/hook/libhook.la
tests_fuzz_hook_inputs_LDFLAGS = $(fuzzer)
tests_fuzz_pdb_LDADD = instr/libinternal.la
tests_fuzz_pdb_LDFLAGS = $(fuzzer)
EXTRA_DIST += tests/hook/.clang-tidy
