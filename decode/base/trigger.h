/* How the user asks `pixlog capture` for a frame.  The program sees the keys too, and to many
 * games F11 alone means full screen.  For programs, not libraries. */
#ifndef PIXLOG_BASE_TRIGGER_H
#define PIXLOG_BASE_TRIGGER_H

#include <stdbool.h>
#include <stdint.h>

extern const char trigger_name[]; /* to start a sentence with */

void trigger_arm(void);

/* `window_owner` is the process that is being captured.  While it is 0, the keyboard is left
 * alone. */
bool trigger_is_held(uint32_t window_owner);

#endif
