#include "src/output/console.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "src/output/sink.h"

enum { BAR_WIDTH = 40, LINE_BYTES = 80, FIRST_DRAW_MS = 250, REDRAW_MS = 100 };

static atomic_int caught_signal;

static struct {
    uint64_t next_draw_ms;
    int width; /* of what is on the screen */
} progress;

void
console_end_progress(void)
{
    if (progress.width > 0)
        fprintf(stderr, "\r%*s\r", progress.width, "");
    progress.width = 0;
}

static void
print_message(const char *level, const char *message, const char *advice)
{
    struct sink sink = {.stream = stderr};
    error_report ignored;

    console_end_progress();
    sink_format(&sink, "pixlog: %s%s%s\n", level, message, advice);
    sink_finish(&sink, true, &ignored);
}

void
console_error(const error_report *error)
{
    if (error->cause == PIXLOG_DECODE_CANCELLED && !caught_signal) /* Windows sends no signal. */
        caught_signal = OS_BROKEN_PIPE;
    if (caught_signal == OS_BROKEN_PIPE) /* The reader, such as head, has had enough. */
        return;
    print_message("error: ", error->message,
                  error->cause == PIXLOG_DECODE_EXISTS ? "; --force replaces it" : "");
}

void
console_note(const char *format, ...)
{
    error_report note;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(note.message, sizeof note.message, format, arguments);
    va_end(arguments);
    print_message("", note.message, "");
}

static void
print_warning(void *unused, const char *message)
{
    (void)unused;
    print_message("warning: ", message, "");
}

/* Short work shows no bar at all. */
static bool
time_to_draw(void)
{
    uint64_t now = os_microseconds() / 1000;

    if (!progress.next_draw_ms)
        progress.next_draw_ms = now + FIRST_DRAW_MS;
    if (now < progress.next_draw_ms)
        return false;
    progress.next_draw_ms = now + REDRAW_MS;
    return os_is_terminal(2);
}

/* In one write, or a Windows console would flicker. */
static void
draw(const char *line)
{
    fputs(line, stderr);
    if (progress.width < (int)strlen(line))
        progress.width = (int)strlen(line);
}

static bool
draw_bar(void *unused, double fraction)
{
    static const char full[BAR_WIDTH + 1] = "########################################";
    char line[LINE_BYTES];

    (void)unused;
    if (time_to_draw()) {
        snprintf(line, sizeof line, "\r[%-*.*s] %3.0f%%", BAR_WIDTH, (int)(fraction * BAR_WIDTH),
                 full, 100 * fraction);
        draw(line);
    }
    return !console_interrupted();
}

const struct observer console = {print_warning, draw_bar, NULL};

void
console_count(uint64_t count, const char *noun)
{
    char line[LINE_BYTES];

    if (time_to_draw()) {
        snprintf(line, sizeof line, "\r%llu %s", (unsigned long long)count, noun);
        draw(line);
    }
}

static void
note_signal(int signal)
{
    caught_signal = signal;
}

void
console_catch_interrupts(void)
{
    os_on_interrupt(note_signal);
}

bool
console_interrupted(void)
{
    return caught_signal != 0;
}

void
console_pass_on_interrupt(void)
{
    if (console_interrupted())
        os_end_by(caught_signal);
}
