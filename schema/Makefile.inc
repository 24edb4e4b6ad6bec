# A view comes after those that it uses.
schema_sql = \
	schema/tables.sql \
	schema/derive.sql \
	schema/derive_names.sql \
	schema/derive_scene.sql \
	schema/views/terms.sql \
	schema/replayed_instances.sql \
	schema/views/queries.sql \
	schema/views/candidates.sql \
	schema/views/identities.sql \
	schema/views/sites.sql \
	schema/views/names.sql \
	schema/views/totals.sql \
	schema/views/site_segments.sql \
	schema/views/launches.sql \
	schema/views/values.sql \
	schema/views/steps.sql \
	schema/views/scene.sql \
	schema/views/findings.sql \
	schema/parts/bottom.sql \
	schema/parts/doubt.sql \
	schema/parts/findings.sql \
	schema/parts/site_tie.sql \
	schema/parts/labels.sql \
	schema/parts/instance_name.sql \
	schema/parts/geometry_name.sql \
	schema/parts/mixed_name.sql \
	schema/parts/pipeline_kind.sql \
	schema/parts/shader.sql \
	schema/analysis/check.sql \
	schema/analysis/diff.sql \
	schema/analysis/launches.sql \
	schema/analysis/launches_left_out.sql \
	schema/analysis/losses.sql \
	schema/analysis/notes.sql \
	schema/analysis/passages.sql \
	schema/analysis/summary.sql \
	schema/analysis/summary_details.sql \
	schema/analysis/thread.sql \
	schema/analysis/why.sql \
	schema/migrations/1.sql

# Adding a file to this folder adds a rule.
schema_checks = $(patsubst $(srcdir)/%,%,$(sort $(wildcard $(srcdir)/schema/checks/*.sql)))

checksdir = $(pkgdatadir)/schema/checks
checks_DATA = $(schema_checks)
nobase_dist_pkgdata_DATA = $(schema_sql)
EXTRA_DIST += schema/checks

# Bytes rather than string literals, whose length compilers limit.
schema/embedded.c: $(schema_sql) $(schema_checks) schema/checks schema/Makefile.inc
	$(AM_V_GEN)$(MKDIR_P) schema && { \
	    echo '#include "schema/schema.h"'; \
	    echo 'const struct schema_file schema_files[] = {'; \
	    for file in $(schema_sql) $(schema_checks); do \
	        name=$${file#schema/}; \
	        echo "{\"$${name%.sql}\", (const char *)(const unsigned char[]){"; \
	        od -An -v -tu1 "$(srcdir)/$$file" | $(SED) 's/[0-9][0-9]*/&,/g'; \
	        echo '0}},'; \
	    done; \
	    echo '{0, 0}};'; \
	} > $@.tmp && mv $@.tmp $@

CLEANFILES += schema/embedded.c
