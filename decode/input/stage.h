/* Stages by the names that side tables and users give them. */
#ifndef PIXLOG_INPUT_STAGE_H
#define PIXLOG_INPUT_STAGE_H

#include "decode/base/text.h"
#include "instr/format/stages.h"

/* NULL if there is no such stage. */
const struct stage *stage_find(struct text name);

/* "cs, ps, ...", for messages. */
struct stage_list {
    char text[256];
};

struct stage_list stage_list(void);

#endif
