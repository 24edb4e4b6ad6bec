/* The passes, on a SPIR-V module. */
#ifndef PIXLOG_SPIRV_INSTRUMENT_H
#define PIXLOG_SPIRV_INSTRUMENT_H

#include "instr/util/context.h"

struct spirv_product {
    struct span code; /* the input, if there was nothing to change */
    blob table;
    uint32_t site_count;
    uint32_t stages;           /* the VkShaderStageFlags of those that log */
    const char *why_unchanged; /* or NULL */
    const char *omission;      /* rays that it traces and does not log; or NULL */
};

struct spirv_product spirv_instrument(struct context *cx, struct span file,
                                      const struct pixlog_options *given);

#endif
