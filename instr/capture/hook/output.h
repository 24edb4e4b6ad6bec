/* The dump that the hook appends to.  `pixlog capture` wrote its header, and will cut off what is
 * not kept, end it and publish it.  Any thread may call these.
 *
 *     struct dump_writer *writer = hook_output_begin();
 *     ...whole parts, and dump_put_next_run() after each run...
 *     hook_output_end();
 *     hook_output_keep(frame);
 */
#ifndef PIXLOG_HOOK_OUTPUT_H
#define PIXLOG_HOOK_OUTPUT_H

#include "instr/format/dump_writer.h"

/* Whether this process may write the dump.  The first process to ask or to write has it, so ask
 * only with something to log: launchers make devices too. */
bool hook_output_claim(void);

/* Whether all writing is in vain: the disk is full, pixlog has left, or another process has the
 * dump.  Capturing may as well stop. */
bool hook_output_is_lost(void);

/* Other threads wait between these two.  The writer is never NULL; it has `failed` if the output is
 * lost, which pixlog reports. */
struct dump_writer *hook_output_begin(void);
void hook_output_end(void);

/* All that was written so far is kept, whatever becomes of the program. */
void hook_output_keep(uint32_t frame);

/* Parts that belong to no frame.  They are kept at once, or else with the runs before them. */
void hook_output_side_table(const char *text);
void hook_output_unlogged(const char *what, const char *reason);

#endif
