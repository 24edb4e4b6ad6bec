/* The trace sites that side tables describe. */
#ifndef PIXLOG_INPUT_SIDE_TABLE_H
#define PIXLOG_INPUT_SIDE_TABLE_H

#include "decode/base/array.h"
#include "decode/base/error.h"
#include "decode/base/terms.h"
#include "decode/input/stage.h"
#include "decode/steps/step_table.h"
#include "instr/format/records.h"
#include "instr/format/side_table.h"

enum value_type { VALUE_FLOAT, VALUE_INT, VALUE_UNSIGNED };

/* A trace call, a call that logs one of the user's values, or a shader that a pipeline's rays run.
 */
struct site {
    struct text fields;  /* the rest of its line; no text if no table has the site */
    struct text options; /* its table's; none if that did not say, or two tables disagree */
    const char *origin;  /* the file */
    size_t line;

    const struct stage *stage; /* NULL: unknown */
    uint16_t shader;           /* the same for sites that share an invocation counter */
    bool without_candidates;   /* it is known to log none */
    bool writes_at_trace;      /* not, as Microsoft's pass does, when the query ends */
    bool has_detail, samples_rays;
    bool is_shader;
    uint32_t thread_filter; /* the same for sites that log the same threads; 0: unknown */

    uint8_t components; /* of a value; 0 for a trace call */
    enum value_type value_type;
};

struct emit_point {
    uint16_t site;
    struct text fields;
};

struct side_tables {
    ARRAY(struct text) files; /* owned; everything else points into them */
    ARRAY(struct emit_point) emit_points;
    step_tables steps;
    size_t site_count;
    uint32_t id_limit;       /* no ID from here on is used */
    uint32_t value_capacity; /* values stop, uncounted, once so many queries are logged; 0: none */
    bool have_pipeline;
    bool share_a_pool; /* as under `pixlog capture`: no log shows how much room all needed */
    struct site sites[SITE_ID_COUNT];
};

/* Reads every table in `text`, which it takes over and will free.  `origin` must outlive
 * `tables`. */
bool side_tables_add(struct side_tables *tables, char *text, size_t size, const char *origin,
                     const struct observer *observer, error_report *error);

enum api side_tables_api(const struct side_tables *tables);

void side_tables_release(struct side_tables *tables);

#endif
