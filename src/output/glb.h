/* Rays beside their scene, as a binary glTF file.  Each mesh is in it once, however many instances
 * it has. */
#ifndef PIXLOG_OUTPUT_GLB_H
#define PIXLOG_OUTPUT_GLB_H

#include "src/output/ray_line.h"
#include "src/output/rows.h"

struct glb_contents {
    struct pixlog_analysis *trace;
    int64_t structure_id; /* 0 for none */
    sqlite3_stmt *rays;   /* with RAY_LINE_COLUMNS */
    double reach;
};

/* Adds the rays that are left out because they are not finite to `skipped`. */
bool glb_write(const struct glb_contents *contents, struct sink *sink, uint64_t *skipped,
               error_report *error);

#endif
