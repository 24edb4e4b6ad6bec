/* The side tables and sites of the shaders that write to one layout.  Nothing on the GPU checks a
 * shader's writes against the buffers, so only a shader that was accepted here may be bound. */
#ifndef PIXLOG_CAPTURE_SHADERS_H
#define PIXLOG_CAPTURE_SHADERS_H

#include "instr/capture/layout.h"
#include "instr/capture/outcome.h"

struct kept_tables {
    struct kept_tables *next;
    char *text;
};

/* Starts as all zeros. */
struct shader_set {
    struct kept_tables *tables;
    uint64_t capacity;                      /* that all of them have; 0 before the first */
    const char *site_lines[UINT16_MAX + 1]; /* by ID; values share the sites' range */
    bool has_detail, has_values;            /* some shader writes them, given the room */
};

/* Checks a pipeline's side tables, joined in one string, and keeps a copy.  A failure leaves the
 * set as it was.  `stated_capacity` is for Microsoft's tables, which have none; otherwise 0.
 * The pipeline binds the first `*bound_buffers` of the buffers that the layout has. */
struct outcome shader_set_add(struct shader_set *set, const struct layout *layout, const char *text,
                              uint32_t stated_capacity, unsigned *bound_buffers);

void shader_set_release(struct shader_set *set);

#endif
