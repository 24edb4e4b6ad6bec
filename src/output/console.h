/* Standard error and the keyboard: messages, the progress bar and Ctrl-C. */
#ifndef PIXLOG_OUTPUT_CONSOLE_H
#define PIXLOG_OUTPUT_CONSOLE_H

#include "decode/base/error.h"

void console_error(const error_report *error);
void console_note(const char *format, ...) PRINTF_LIKE(1, 2);

/* Warnings and progress, for the libraries.  Progress cancels after Ctrl-C. */
extern const struct observer console;

/* Progress whose end is not known. */
void console_count(uint64_t count, const char *noun);
void console_end_progress(void);

/* From now on, Ctrl-C only sets a flag, so that unfinished files can be removed. */
void console_catch_interrupts(void);
bool console_interrupted(void);

/* Ends the program by the caught signal, if there was one, so that a calling script stops too. */
void console_pass_on_interrupt(void);

#endif
