#include "src/output/console.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#include "src/output/sink.h"

enum { BAR_WIDTH = 40, FIRST_DRAW_MS = 250, REDRAW_MS = 100 };

static atomic_int caught_signal;

static struct {
    int64_t next_draw_ms;
    bool visible;
} progress;

void
console_end_progress(void)
{
    if (progress.visible)
        fputs("\r\033[K", stderr);
    progress.visible = false;
}

static void
print_message(const char *level, const char *message, const char *advice)
{
    struct sink sink = {.stream = stderr};
    error_report ignored;

    console_end_progress();
    sink_format(&sink, "pixlog: %s: %s%s\n", level, message, advice);
    sink_finish(&sink, true, &ignored);
}

void
console_error(const error_report *error)
{
    if (caught_signal == SIGPIPE) /* The reader, such as head, has had enough. */
        return;
    print_message("error", error->message,
                  error->cause == PIXLOG_DECODE_EXISTS ? "; --force replaces it" : "");
}

static void
print_warning(void *unused, const char *message)
{
    (void)unused;
    print_message("warning", message, "");
}

/* Short work shows no bar at all. */
static bool
time_to_draw(void)
{
    struct timespec time;

    timespec_get(&time, TIME_UTC);

    int64_t now = (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;

    if (!progress.next_draw_ms)
        progress.next_draw_ms = now + FIRST_DRAW_MS;
    if (now < progress.next_draw_ms)
        return false;
    progress.next_draw_ms = now + REDRAW_MS;
    progress.visible = os_is_terminal(2);
    return progress.visible;
}

static bool
draw_bar(void *unused, double fraction)
{
    static const char full[BAR_WIDTH + 1] = "########################################";

    (void)unused;
    if (time_to_draw())
        fprintf(stderr, "\r[%-*.*s] %3.0f%%", BAR_WIDTH, (int)(fraction * BAR_WIDTH), full,
                100 * fraction);
    return !console_interrupted();
}

const struct observer console = {print_warning, draw_bar, NULL};

void
console_count(uint64_t count, const char *noun)
{
    if (time_to_draw())
        fprintf(stderr, "\r%llu %s", (unsigned long long)count, noun);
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
    if (!console_interrupted())
        return;
    os_on_interrupt(NULL);
    raise(caught_signal);
}
