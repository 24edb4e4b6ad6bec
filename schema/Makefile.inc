schema_create = \
	schema/tables.sql \
	schema/views/queries.sql \
	schema/views/candidates.sql \
	schema/views/identities.sql \
	schema/views/sites.sql \
	schema/views/names.sql \
	schema/views/totals.sql \
	schema/views/findings.sql \
	schema/views/steps.sql
schema_derive = schema/derive.sql

schemadir = $(pkgdatadir)/schema
dist_schema_DATA = $(schema_create) $(schema_derive) schema/summary.sql

# Bytes rather than string literals, whose length compilers limit.
schema/embedded.c: $(dist_schema_DATA) schema/Makefile.inc
	$(AM_V_GEN)$(MKDIR_P) schema && \
	embed() { \
	    echo "const char $$1[] = {"; shift; \
	    (cd $(srcdir) && cat "$$@") | od -An -v -td1 | $(SED) 's/[0-9][0-9]*/&,/g'; \
	    echo "0};"; \
	} && { \
	    echo '#include "schema/schema.h"'; \
	    embed schema_create $(schema_create); \
	    embed schema_derive $(schema_derive); \
	    embed schema_summary schema/summary.sql; \
	} > $@.tmp && mv $@.tmp $@

CLEANFILES += schema/embedded.c
