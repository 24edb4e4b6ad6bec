# The program and the tests link this twin, whose internals are visible.
noinst_LTLIBRARIES += decode/libinternal.la
decode_libinternal_la_SOURCES = \
	decode/decode.c \
	schema/schema.h \
	decode/analysis/allow.c decode/analysis/allow.h \
	decode/analysis/analysis.c decode/analysis/analysis.h \
	decode/analysis/breaches.c decode/analysis/breaches.h \
	decode/analysis/check.c \
	decode/analysis/filter.c \
	decode/analysis/grid.c decode/analysis/grid.h \
	decode/analysis/launches.c decode/analysis/launches.h \
	decode/analysis/meshes.c \
	decode/analysis/scan.c decode/analysis/scan.h \
	decode/analysis/scan_into.c \
	decode/analysis/scan_view.c \
	decode/analysis/sieve.c decode/analysis/sieve.h \
	decode/analysis/subjects.c \
	decode/analysis/summary.c \
	decode/analysis/thread.c \
	decode/analysis/why.c \
	decode/analysis/diff/changes.c decode/analysis/diff/changes.h \
	decode/analysis/diff/compare.c decode/analysis/diff/compare.h \
	decode/analysis/diff/diff.c \
	decode/analysis/diff/gather.c decode/analysis/diff/gather.h \
	decode/analysis/diff/instances.c decode/analysis/diff/instances.h \
	decode/analysis/diff/kinds.def \
	decode/analysis/diff/match.c decode/analysis/diff/match.h \
	decode/analysis/diff/pairing.c decode/analysis/diff/pairing.h \
	decode/analysis/diff/partners.c decode/analysis/diff/partners.h \
	decode/analysis/diff/proportions.c decode/analysis/diff/proportions.h \
	decode/analysis/diff/rates.c decode/analysis/diff/rates.h \
	decode/analysis/diff/structures.c \
	decode/analysis/diff/walk.c decode/analysis/diff/walk.h \
	decode/analysis/diff/words.c decode/analysis/diff/words.h \
	decode/base/array.c decode/base/array.h \
	decode/base/bytes.h \
	decode/base/error.c decode/base/error.h \
	decode/base/file_map.c decode/base/file_map.h \
	decode/base/insert.c decode/base/insert.h \
	decode/base/keyed.c decode/base/keyed.h \
	decode/base/number.c decode/base/number.h \
	decode/base/options.h \
	decode/base/output.c decode/base/output.h \
	decode/base/parallel.c decode/base/parallel.h \
	decode/base/sort.c decode/base/sort.h \
	decode/base/sql.c decode/base/sql.h \
	decode/base/terms.c decode/base/terms.def decode/base/terms.h \
	decode/base/text.c decode/base/text.h \
	decode/input/capture.c decode/input/capture.h \
	decode/input/dump.h \
	decode/input/dump_read.c \
	decode/input/dump_write.c \
	decode/input/fields.c decode/input/fields.h \
	decode/input/gather.c \
	decode/input/invocation_record.c decode/input/invocation_record.h \
	decode/input/invocations.c decode/input/invocations.h \
	decode/input/pipeline_rays.c decode/input/pipeline_rays.h \
	decode/input/probe.c decode/input/probe.h \
	decode/input/record_reader.c decode/input/record_reader.h \
	decode/input/scene.c decode/input/scene.h \
	decode/input/settle.c \
	decode/input/side_table.c decode/input/side_table.h \
	decode/input/stage.c decode/input/stage.h \
	decode/input/survey.c decode/input/survey.h \
	decode/input/thread.h \
	decode/join/entry.h \
	decode/join/hits.h \
	decode/join/join.c decode/join/join.h \
	decode/join/order.c decode/join/order.h \
	decode/join/ordinal.c decode/join/ordinal.h \
	decode/join/paths.c decode/join/paths.h \
	decode/join/pipeline.h \
	decode/join/pipeline/calls.c \
	decode/join/pipeline/join.c \
	decode/join/pipeline/joiner.h \
	decode/join/pipeline/outcomes.c \
	decode/join/pipeline/shaders.c \
	decode/join/range.c decode/join/range.h \
	decode/join/threads.c decode/join/threads.h \
	decode/scene/bounds.h \
	decode/scene/causes.def \
	decode/scene/crossing.c decode/scene/crossing.h \
	decode/scene/geometry.c decode/scene/geometry.h \
	decode/scene/hierarchy.c decode/scene/hierarchy.h \
	decode/scene/mesh.c decode/scene/mesh.h \
	decode/scene/nearest.c decode/scene/nearest.h \
	decode/scene/passages.c decode/scene/passages.h \
	decode/scene/replay.c decode/scene/replay.h \
	decode/scene/rerun.c decode/scene/rerun.h \
	decode/scene/stored.c decode/scene/stored.h \
	decode/scene/stored_mesh.c decode/scene/stored_mesh.h \
	decode/scene/structure.c decode/scene/structure.h \
	decode/steps/step_table.c decode/steps/step_table.h \
	decode/steps/stream.c decode/steps/stream.h \
	decode/store/aims.c decode/store/aims.h \
	decode/store/btree.c decode/store/btree.h \
	decode/store/catalog.c \
	decode/store/encode.c decode/store/encode.h \
	decode/store/indexes.c \
	decode/store/logs.c \
	decode/store/replay.c \
	decode/store/row.h \
	decode/store/sample.c decode/store/sample.h \
	decode/store/scene.c \
	decode/store/steps.c \
	decode/store/store.c decode/store/store.h \
	decode/store/tally.c decode/store/tally.h \
	decode/store/totals.c \
	decode/store/values.c \
	decode/trace/clearance.c decode/trace/clearance.h \
	decode/trace/columns.c decode/trace/columns.h \
	decode/trace/losses.c decode/trace/losses.h \
	decode/trace/macros.c decode/trace/macros.h \
	decode/trace/open.c decode/trace/open.h \
	decode/trace/pages.c decode/trace/pages.h \
	decode/trace/ray_reader.c decode/trace/ray_reader.h \
	decode/trace/rule_form.c decode/trace/rule_form.h \
	decode/trace/rule_totals.c decode/trace/rule_totals.h \
	decode/trace/rules.c decode/trace/rules.h \
	decode/trace/span.c decode/trace/span.h \
	decode/trace/traits.c decode/trace/traits.h \
	decode/trace/upgrade.c decode/trace/upgrade.h \
	decode/trace/views.c decode/trace/views.h
dist_decode_libinternal_la_SOURCES = $(capture_formats)
nodist_decode_libinternal_la_SOURCES = decode/trace/checksum.c schema/embedded.c
decode_libinternal_la_LIBADD = $(SQLITE_LIBS)
include decode/base/os/Makefile.inc

if !WINDOWS
lib_LTLIBRARIES += decode/libpixlog-decode.la
endif
decode_libpixlog_decode_la_SOURCES =
decode_libpixlog_decode_la_LIBADD = decode/libinternal.la
decode_libpixlog_decode_la_LDFLAGS = -version-info 1:0:1 -no-undefined
decode_libpixlog_decode_la_LIBTOOLFLAGS =

include_HEADERS += decode/include/pixlog_analysis.h decode/include/pixlog_decode.h
pkgconfig_DATA += decode/pixlog-decode.pc

view_sources = $(schema_sql) $(schema_checks) decode/base/terms.def instr/format/fields.def \
	$(patsubst $(srcdir)/%,%,$(sort $(wildcard $(srcdir)/decode/trace/*.h $(srcdir)/instr/format/*.h))) \
	$(patsubst %,decode/trace/%.c,clearance columns losses macros rule_form rule_totals rules traits views)

decode/trace/checksum.c: $(view_sources) schema/checks
	$(AM_V_GEN)$(MKDIR_P) decode/trace && { \
	    echo '#include "decode/trace/views.h"'; \
	    (cd $(srcdir) && cat $(view_sources)) | cksum | \
	        $(SED) 's/\([0-9]*\).*/const uint32_t view_sources_checksum = \1U;/'; \
	} > $@.tmp && mv $@.tmp $@

CLEANFILES += decode/trace/checksum.c
