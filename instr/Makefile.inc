noinst_LTLIBRARIES += instr/libinternal.la
instr_libinternal_la_SOURCES = \
	instr/api.c instr/api.h \
	instr/inspect.c \
	instr/pipeline.c \
	instr/bitcode/bitcode.h \
	instr/bitcode/codes.h \
	instr/bitcode/number.c \
	instr/bitcode/read_constants.c \
	instr/bitcode/read_function.c \
	instr/bitcode/read_metadata.c \
	instr/bitcode/read_module.c \
	instr/bitcode/read_types.c \
	instr/bitcode/reader.h \
	instr/bitcode/write_function.c \
	instr/bitcode/write_module.c \
	instr/bitcode/writer.h \
	instr/bitstream/bitstream.h \
	instr/bitstream/reader.c \
	instr/bitstream/writer.c \
	instr/container/checksum.c instr/container/checksum.h \
	instr/container/container.c instr/container/container.h \
	instr/container/root_signature.c instr/container/root_signature.h \
	instr/dxil/assemble.c \
	instr/dxil/debug_info.c instr/dxil/debug_info.h \
	instr/dxil/embedded_roots.c instr/dxil/embedded_roots.h \
	instr/dxil/function_needs.c \
	instr/dxil/inputs.c \
	instr/dxil/layout.c \
	instr/dxil/linkage.c instr/dxil/linkage.h \
	instr/dxil/ops.c instr/dxil/ops.def instr/dxil/ops.h \
	instr/dxil/pipeline_state.c \
	instr/dxil/requirements.c instr/dxil/requirements.h \
	instr/dxil/resources.c \
	instr/dxil/runtime_data.c instr/dxil/runtime_data.h \
	instr/dxil/runtime_nodes.c \
	instr/dxil/runtime_stages.c \
	instr/dxil/shader.c instr/dxil/shader.h \
	instr/dxil/signature.c instr/dxil/signature.h \
	instr/dxil/signature_part.c \
	instr/dxil/subobjects.c \
	instr/dxil/tools_buffer.c instr/dxil/tools_buffer.h \
	instr/dxil/variables.c instr/dxil/variables.h \
	instr/format/bytes.h \
	instr/format/compiler.h \
	instr/format/demangle.h \
	instr/format/dump.h \
	instr/format/fields.def \
	instr/format/logs.h \
	instr/format/pipeline_rays.h \
	instr/format/pool.h \
	instr/format/records.h \
	instr/format/side_table.h \
	instr/format/stages.h \
	instr/format/hash.h \
	instr/format/scene.h \
	instr/format/steps.h \
	instr/ir/builder.c instr/ir/builder.h \
	instr/ir/flow.c instr/ir/flow.h \
	instr/ir/ir.h \
	instr/ir/metadata.c \
	instr/ir/module.c \
	instr/ir/ops.def \
	instr/ir/print.c \
	instr/ir/type.c \
	instr/ir/verify.c \
	instr/passes/annotate.c instr/passes/annotate.h \
	instr/passes/attributes.c \
	instr/passes/debug.c \
	instr/passes/debugbreak.c \
	instr/passes/early_depth.c \
	instr/passes/gathering.c \
	instr/passes/hit_objects.c \
	instr/passes/identity.c instr/passes/identity.h \
	instr/passes/inline.c \
	instr/passes/last_commits.c instr/passes/last_commits.h \
	instr/passes/nonuniform.c \
	instr/passes/notes.c instr/passes/notes.h \
	instr/passes/passes.c instr/passes/passes.h \
	instr/passes/pipeline_code.c instr/passes/pipeline_code.h \
	instr/passes/pipeline_getters.c instr/passes/pipeline_getters.h \
	instr/passes/query_state.c instr/passes/query_state.h \
	instr/passes/ray_detail.c instr/passes/ray_detail.h \
	instr/passes/ray_log.c instr/passes/ray_log.h \
	instr/passes/ray_point.c instr/passes/ray_point.h \
	instr/passes/ray_pool.c \
	instr/passes/ray_table.c \
	instr/passes/ray_thread.c \
	instr/passes/ray_values.c \
	instr/passes/rayquery.c \
	instr/passes/record_builder.c instr/passes/record_builder.h \
	instr/passes/shadow.c instr/passes/shadow.h \
	instr/passes/site_facts.c instr/passes/site_facts.h \
	instr/passes/sites.c instr/passes/sites.h \
	instr/passes/step_log.c \
	instr/passes/step_records.c instr/passes/step_records.h \
	instr/passes/step_table.c \
	instr/passes/table.h \
	instr/passes/traceray.c \
	instr/passes/traversal.c instr/passes/traversal.h \
	instr/passes/value_markers.c instr/passes/value_markers.h \
	instr/spirv/early_tests.c \
	instr/spirv/group_size.c \
	instr/spirv/instrument.c instr/spirv/instrument.h \
	instr/spirv/khronos.h \
	instr/spirv/lift.c instr/spirv/lift.h \
	instr/spirv/lift_attributes.c \
	instr/spirv/lift_lifetimes.c \
	instr/spirv/lift_lines.c \
	instr/spirv/lift_paths.c \
	instr/spirv/lift_queries.c \
	instr/spirv/lift_rays.c \
	instr/spirv/lift_structures.c \
	instr/spirv/lift_values.c \
	instr/spirv/lower.c instr/spirv/lower.h \
	instr/spirv/lower_buffers.c \
	instr/spirv/lower_built_ins.c \
	instr/spirv/lower_handles.c \
	instr/spirv/lower_ops.c \
	instr/spirv/lower_values.c \
	instr/spirv/module.c instr/spirv/module.h \
	instr/spirv/stages.c \
	instr/spirv/survey.c instr/spirv/survey.h \
	instr/spirv/writer.c instr/spirv/writer.h \
	instr/util/blob.c \
	instr/util/context.c instr/util/context.h \
	instr/util/map.c instr/util/map.h
instr_libinternal_la_CPPFLAGS = -I$(top_srcdir)

lib_LTLIBRARIES += instr/libpixlog-instr.la
instr_libpixlog_instr_la_SOURCES =
instr_libpixlog_instr_la_LIBADD = instr/libinternal.la
instr_libpixlog_instr_la_LDFLAGS = -version-info 1:0:1 -no-undefined
instr_libpixlog_instr_la_LIBTOOLFLAGS =

amalgamators = instr/amalgamate/header.awk instr/amalgamate/library.awk instr/amalgamate/sources.awk
amalgamate = $(AWK) -v root=$(srcdir) -f $(srcdir)/instr/amalgamate/sources.awk
EXTRA_DIST += $(amalgamators) instr/amalgamate/prologue.h

# The library as one C file, for programs that are built without it, or without SPIRV-Headers.
spirv_include = `echo '\#include <spirv/unified1/spirv.h>' | $(CC) $(CPPFLAGS) -E - | \
	$(SED) -n 's|^\# 1 "\(.*\)/spirv/unified1/spirv.h".*|\1|p'`
nodist_pkgdata_DATA = instr/pixlog_instr.c
CLEANFILES += instr/pixlog_instr.c
instr/pixlog_instr.c: $(amalgamators) instr/amalgamate/prologue.h instr/include/pixlog_instr.h \
		$(instr_libinternal_la_SOURCES)
	$(AM_V_GEN)$(MKDIR_P) instr && \
	$(amalgamate) -v spirv="$(spirv_include)" -f $(srcdir)/instr/amalgamate/library.awk \
	    instr/amalgamate/prologue.h $(instr_libinternal_la_SOURCES) > $@.tmp && mv $@.tmp $@

include_HEADERS += instr/include/pixlog.glsl instr/include/pixlog.hlsli instr/include/pixlog_instr.h
pkgconfig_DATA += instr/pixlog-instr.pc

cli_tests += tests/cli/detail.sh tests/cli/execute.sh tests/cli/pipelines.sh tests/cli/shaders.sh
cli_tests += tests/cli/single_file.sh tests/cli/spirv.sh tests/cli/probes.sh tests/cli/values.sh
EXTRA_DIST += tests/cli/raw_logs.sh tests/single_file/user.c
