/* The passes.  Each is a row of PIXLOG_PASSES in pixlog_instr.h, and a `struct pass_kind`. */
#ifndef PIXLOG_PASSES_PASSES_H
#define PIXLOG_PASSES_PASSES_H

#include "instr/container/root_signature.h"
#include "instr/passes/site_facts.h"
#include "instr/passes/value_markers.h"

/* What the passes on one shader share. */
struct pass {
    struct dxil_shader *shader;
    const struct pixlog_options *options;
    struct value_markers markers;
    const struct site_facts *facts; /* found before any pass adds code */
    struct map step_numbers;        /* of each call that traces, if the debug pass has run */
    blob table;
    blob survivors; /* a line for each helper that could not be inlined */
    uint32_t site_count;
    const char *why_unchanged; /* set by a pass that found nothing to do */
};

struct pass_kind {
    /* Edits the shader and appends its side table.  May be NULL if it feeds the log. */
    void (*run)(struct pass *pass);

    /* Lists every buffer that it may add with these options, whatever the shader.  Likewise. */
    void (*list_buffers)(const struct pixlog_options *options, struct root_uavs *uavs);

    bool reads_variables; /* so the shader's debug information is loaded with its notes */
    bool feeds_log;       /* so `the_log` runs, once, after all passes */
};

/* Adds the code that writes records, their buffers and their side table. */
extern const struct pass_kind the_log;

#define DECLARE_PASS(constant, value, name, summary) extern const struct pass_kind pass_##name;
PIXLOG_PASSES(DECLARE_PASS)
#undef DECLARE_PASS

#define ADD_PASS(constant, value, name, summary) | (constant)
enum { ALL_PASSES = 0 PIXLOG_PASSES(ADD_PASS) };
#undef ADD_PASS

bool passes_feed_log(uint32_t chosen);

/* Whether the options ask for no change at all. */
bool passes_are_switched_off(const struct pixlog_options *options);

void passes_run(struct pass *pass);

/* The site IDs that passes_run() would use, given the log's passes alone.  It spoils the shader. */
size_t passes_count_ids(struct dxil_shader *shader, const struct pixlog_options *options);

/* What a root signature needs for these options. */
struct root_uavs passes_buffers(const struct pixlog_options *options);

/* For a pass that logs values of its own, before it first changes the code. */
void pass_prepare_values(struct pass *pass);

/* The two halves of the debug pass */

/* Leaves only entry points, patch-constant functions and recursive helpers.  Not in a library. */
void pass_inline_helpers(struct pass *pass);

/* Annotates, and records every step of the selected thread.  Uses up the shader's notes. */
void pass_log_steps(struct pass *pass);

#endif
