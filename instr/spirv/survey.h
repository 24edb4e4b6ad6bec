/* What the Vulkan layer needs to know of a module before it calls pixlog_instrument(). */
#ifndef PIXLOG_SPIRV_SURVEY_H
#define PIXLOG_SPIRV_SURVEY_H

#include "instr/util/context.h"

enum { SPIRV_TEXT_SIZE = 256 };

/* Its texts are the module's own bytes, cut to fit; they need not be UTF-8. */
struct spirv_survey {
    char title[SPIRV_TEXT_SIZE];      /* by which a user can find it */
    char unreadable[SPIRV_TEXT_SIZE]; /* why it cannot be logged; or "", and the rest is known */
    uint32_t id_count;                /* site IDs, which depend only on the passes and on detail */
    uint32_t stages; /* the VkShaderStageFlags of the entry points that would log */
    bool traces;     /* rays, rather than only taking part in their hits, or logging values */
};

/* From its first instructions alone, with no memory.  False for nearly all that have no rays. */
bool spirv_may_log(struct span module);

/* Returns whether these options would change the module, or it may have rays but is unreadable. */
bool spirv_survey(struct span module, const struct pixlog_options *options,
                  struct spirv_survey *survey);

struct spirv_specialization {
    /* Leaves `value` alone if the constant is not specialized. */
    void (*read)(const void *user, uint32_t constant_id, uint32_t *value);
    const void *user;
};

/* Of a compute, task or mesh entry point.  False if it is not known. */
bool spirv_group_size(struct span module, const char *entry,
                      const struct spirv_specialization *specialization, uint32_t size[3]);

#endif
