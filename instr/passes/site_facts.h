/* What the code shows of how each trace's query is used. */
#ifndef PIXLOG_PASSES_SITE_FACTS_H
#define PIXLOG_PASSES_SITE_FACTS_H

#include "instr/dxil/shader.h"

/* FACT(name, its key in the side table, its column in `inspect`, whether it is a set of flags) */
#define SITE_FACTS(FACT)                                                                           \
    FACT(TEMPLATE_FLAGS, "templateFlags", "template_flags", true)                                  \
    FACT(QUERY_FLAGS, "queryFlags", "query_flags", true)                                           \
    FACT(LOOPS, "loops", "loops", false)                                                           \
    FACT(COMMITS_TRIANGLES, "commitsTriangles", "commits_triangles", false)                        \
    FACT(COMMITS_BOXES, "commitsBoxes", "commits_boxes", false)                                    \
    FACT(READS_CANDIDATES, "readsCandidates", "reads_candidates", false)

enum site_fact {
#define FACT(name, key, column, is_flags) FACT_##name,
    SITE_FACTS(FACT)
#undef FACT
        FACT_COUNT
};

enum { FACT_UNKNOWN = -1 };

struct site_facts {
    struct map of_trace;
};

/* Run it before a pass adds code, which would look like the shader's own. */
struct site_facts *site_facts_find(struct dxil_shader *shader);

int64_t site_fact(const struct site_facts *facts, const struct ir_value *trace,
                  enum site_fact fact);

#endif
