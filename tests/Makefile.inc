check_PROGRAMS += tests/unit/run
tests_unit_run_SOURCES = \
	tests/unit/btree_test.c \
	tests/unit/builds_test.c \
	tests/unit/decode_test.c \
	tests/unit/diff_test.c \
	tests/unit/dump_test.c \
	tests/unit/findings_test.c \
	tests/unit/instr_test.c \
	tests/unit/ir_test.c \
	tests/unit/join_test.c \
	tests/unit/main.c \
	tests/unit/names_test.c \
	tests/unit/number_test.c \
	tests/unit/ordinal_test.c \
	tests/unit/paths_test.c \
	tests/unit/output_test.c \
	tests/unit/replay_support.c tests/unit/replay_support.h \
	tests/unit/replay_test.c \
	tests/unit/rules_test.c \
	tests/unit/scan_test.c \
	tests/unit/shader_support.c tests/unit/shader_support.h \
	tests/unit/side_table_test.c \
	tests/unit/spirv_test.c \
	tests/unit/steps_test.c \
	tests/unit/support.c tests/unit/support.h \
	$(hook_unit_tests)
tests_unit_run_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS)
# Check's own macros are not written for strict warnings.
tests_unit_run_CFLAGS = -std=c11 -Wall -Wextra -Wno-missing-field-initializers
tests_unit_run_LDADD = src/libcli.la instr/capture/libcore.la $(CHECK_LIBS)
tests_unit_run_LDFLAGS = -Wl,--wrap=fsync

check_PROGRAMS += tests/allocation/run
tests_allocation_run_SOURCES = \
	tests/allocation/faults.c tests/allocation/faults.h \
	tests/allocation/main.c \
	tests/allocation/scenario.h tests/allocation/scenarios.c
tests_allocation_run_LDADD = decode/libinternal.la
tests_allocation_run_LDFLAGS = \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free \
	-Wl,--wrap=strdup,--wrap=strndup,--wrap=realpath,--wrap=fsync

check_PROGRAMS += tests/runtime/instrument tests/runtime/run
tests_runtime_instrument_LDADD = instr/libinternal.la
tests_runtime_run_SOURCES = \
	tests/runtime/main.c tests/runtime/operations.c tests/runtime/query.c tests/runtime/runtime.h \
	tests/runtime/pipeline.c tests/runtime/pool.c tests/runtime/wave.c
tests_runtime_run_CFLAGS = -std=c11 -Wall -Wextra
tests_runtime_run_LDFLAGS = -export-dynamic
tests_runtime_run_LDADD = -ldl
EXTRA_DIST += .ci/layers.py tests/.clang-tidy tests/runtime/bridge.awk tests/cli/run_shader.sh

cli_tests += tests/cli/captures.sh tests/cli/files.sh tests/cli/folders.sh tests/cli/invocations.sh
cli_tests += tests/cli/cases.sh tests/cli/frames.sh tests/cli/layers.sh tests/cli/self_test.sh
cli_tests += tests/cli/replay.sh tests/cli/scene.sh tests/cli/scene_capture.sh
cli_tests += tests/cli/traceray.sh tests/cli/traceray_join.sh
EXTRA_DIST += tests/cli/pipeline_dump.py
EXTRA_DIST += tests/cli/small_dump.py tests/device/grid.hlsl tests/device/scenes.c

if EMBREE
check_PROGRAMS += tests/bench/forest
forest = tests/bench/forest$(EXEEXT)
endif
tests_bench_forest_LDADD = decode/libinternal.la -lembree3

browser_tests = tests/browser.sh
EXTRA_DIST += tests/browser.sh

TESTS = $(browser_tests) tests/allocation/run tests/unit/run $(hook_tests) $(vulkan_tests) $(cli_tests)
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
TEST_EXTENSIONS = .sh
SH_LOG_DRIVER = $(LOG_DRIVER)
AM_TESTS_ENVIRONMENT = \
	export PIXLOG_SOURCE='$(abs_top_srcdir)' PIXLOG_BUILD='$(abs_top_builddir)'; \
	export PATH='$(abs_top_builddir)':"$$PATH":'$(abs_top_builddir)/data/harness'; \
	test -z "$$PIXLOG_WINDOWS_BUILD" || PATH='$(abs_top_srcdir)/tests/wine':"$$PATH";

# For `tests/run --windows`: the scripts that run pixlog, and those that need Wine.
without_pixlog = tests/cli/layers.sh tests/cli/self_test.sh
windows_tests += tests/cli/windows.sh
wine_tests = $(filter-out $(without_pixlog),$(cli_tests)) $(windows_tests)
EXTRA_DIST += $(windows_tests) tests/wine/pixlog tests/wine/unzipped.sh

EXTRA_DIST += $(cli_tests) tests/cli/harness.sh tests/cli/lib.sh tests/cli/lint tests/cli/lint.jq
EXTRA_DIST += .ci/layers.py tests/run tests/fuzz/run tests/fuzz/fuzz.h

if FUZZERS
noinst_PROGRAMS += tests/fuzz/container tests/fuzz/dump tests/fuzz/names tests/fuzz/side_table
noinst_PROGRAMS += tests/fuzz/pages tests/fuzz/rule tests/fuzz/scene tests/fuzz/spirv tests/fuzz/wildcard
endif
fuzzer = -XCClinker -fsanitize=fuzzer
tests_fuzz_container_LDADD = instr/libinternal.la
tests_fuzz_container_LDFLAGS = $(fuzzer)
tests_fuzz_dump_LDADD = decode/libinternal.la
tests_fuzz_dump_LDFLAGS = $(fuzzer)
tests_fuzz_names_LDADD = src/libcli.la
tests_fuzz_names_LDFLAGS = $(fuzzer)
tests_fuzz_pages_LDADD = decode/libinternal.la
tests_fuzz_pages_LDFLAGS = $(fuzzer)
tests_fuzz_rule_LDADD = decode/libinternal.la
tests_fuzz_rule_LDFLAGS = $(fuzzer)
tests_fuzz_scene_SOURCES = tests/fuzz/dump.c
tests_fuzz_scene_LDADD = decode/libinternal.la
tests_fuzz_scene_LDFLAGS = $(fuzzer)
tests_fuzz_side_table_LDADD = decode/libinternal.la
tests_fuzz_side_table_LDFLAGS = $(fuzzer)
tests_fuzz_spirv_LDADD = instr/libinternal.la
tests_fuzz_spirv_LDFLAGS = $(fuzzer)
tests_fuzz_wildcard_LDADD = src/libcli.la
tests_fuzz_wildcard_LDFLAGS = $(fuzzer)

EXTRA_PROGRAMS = tests/bench/tile
CLEANFILES += $(EXTRA_PROGRAMS)
EXTRA_DIST += tests/bench/bench.py tests/bench/baselines.py tests/bench/duckdb_diff.py

PYTHON = python3
if DIRECTX
bench_capture = libpixlog-capture.la tests/capture/loading-app$(EXEEXT)
endif

.PHONY: bench
bench: pixlog$(EXEEXT) tests/bench/tile$(EXEEXT) $(bench_capture) $(bench_vulkan) $(forest)
	$(PYTHON) $(srcdir)/tests/bench/bench.py $(BENCH)

EXTRA_DIST += tests/cli/installed.sh
installcheck-local:
	$(srcdir)/tests/cli/installed.sh '$(prefix)'
