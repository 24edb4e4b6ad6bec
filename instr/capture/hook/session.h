/* The session: which of the program's frames are captured.  Any thread may call these. */
#ifndef PIXLOG_HOOK_SESSION_H
#define PIXLOG_HOOK_SESSION_H

#include "instr/include/pixlog_instr.h"

/* What every shader is instrumented with, but for its space, site base and neighbours. */
struct pixlog_options hook_shader_options(void);

/* Call it after each Present.  If the frame is captured, it waits until that is in the file. */
void session_end_frame(void);

/* Captures the frame after the current one as well. */
void session_take_next_frame(void);

/* Lists captured work that the GPU has not finished.  It waits for nothing and for no thread.  All
 * that the application has seen finish is in the file without it. */
void session_exit(void);

#endif
