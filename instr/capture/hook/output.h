/* The dump that the hook appends to.  `pixlog capture` wrote its header, and will cut off what is
 * not whole, end it and publish it.  Any thread may call these.
 *
 *     struct dump_writer *writer = hook_output_begin();
 *     ...whole parts, and dump_put_next_run() after each run...
 *     hook_output_end(frame);
 */
#ifndef PIXLOG_HOOK_OUTPUT_H
#define PIXLOG_HOOK_OUTPUT_H

#include "instr/format/dump_writer.h"

/* Whether this process may write the dump.  The first process to ask or to begin has it, so ask
 * only with something to log: launchers make devices too. */
bool hook_output_claim(void);

/* Whether all writing is in vain: the disk is full, pixlog has left, or another process has the
 * dump.  Capturing may as well stop. */
bool hook_output_is_lost(void);

/* Other threads wait between these two.  The writer is never NULL; it has `failed` if the output is
 * lost, which pixlog reports. */
struct dump_writer *hook_output_begin(void);

/* What was written is kept, whatever becomes of the program.  `frame` is 0 if it is of none. */
void hook_output_end(uint32_t frame);

void hook_output_side_table(const char *text);

/* This alone claims nothing: it is held back until the process has the dump. */
void hook_output_unlogged(const char *what, const char *reason);

/* From these two, pixlog knows whether the dump's last frame is whole. */
void hook_output_progress(uint32_t frames_ended, bool awaits_gpu);
void hook_output_exit(void);

#endif
