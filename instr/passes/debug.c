/* The debug pass: inline.c, and then step_log.c. */
#include "instr/passes/passes.h"

static void
run(struct pass *pass)
{
    pass_inline_helpers(pass);
    if (passes_feed_log(pass->options->passes))
        pass->facts = site_facts_find(pass->shader);
    pass_log_steps(pass);
}

static void
list_buffers(const struct pixlog_options *options, struct root_uavs *uavs)
{
    (void)options;
    root_uavs_add(uavs, PIXLOG_U_STEPS);
}

const struct pass_kind pass_debug = {
    .run = run, .list_buffers = list_buffers, .reads_variables = true};
