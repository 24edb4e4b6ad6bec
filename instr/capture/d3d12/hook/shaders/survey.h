/* What the hook needs to know of a shader before it instruments it. */
#ifndef PIXLOG_HOOK_SURVEY_H
#define PIXLOG_HOOK_SURVEY_H

#include "instr/dxil/shader.h"

enum { SURVEY_TEXT_SIZE = 256 };

struct survey {
    char title[SURVEY_TEXT_SIZE];      /* by which a user can find it */
    char unreadable[SURVEY_TEXT_SIZE]; /* why; or "", and the rest is known */

    char entry[SURVEY_TEXT_SIZE]; /* a library's first */
    enum dxil_stage stage;
    uint32_t id_count; /* for all that it logs */
    uint32_t group_size[3];
    bool traces; /* either kind of ray */
    bool has_only_ray_stages;
    bool lacks_position; /* a pixel shader that needs the stage before */
    bool is_signed;
};

/* Returns whether the shader has something to log, or may have.  For most shaders the answer is in
 * their flags, and their code is not read. */
bool survey_shader(struct span shader, const struct pixlog_options *options, struct survey *survey);

/* A message of the library, without its advice to users of `pixlog instrument`. */
void survey_copy_cause(char cause[SURVEY_TEXT_SIZE], const char *message);

#endif
