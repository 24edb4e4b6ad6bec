#include "decode/base/trigger.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

const char trigger_name[] = "Ctrl+F11, or SIGUSR1 to pixlog,";

static atomic_bool signalled;

static void
note_signal(int signal)
{
    (void)signal;
    signalled = true;
}

void
trigger_arm(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART},
              NULL);
}

/* X11 through libxcb, if that is installed.  Xlib would end the program when its server does. */
struct keyboard {
    bool was_sought;
    void *connection;
    unsigned (*ask)(void *connection);
    uint8_t *(*answer)(void *connection, unsigned question, void *error);
};

#define LOOK_UP(function, library, name)                                                           \
    ((function) = __extension__(__typeof__(function)) dlsym(library, name))

/* A connection that failed is still one, and answers nothing. */
static void
seek_keyboard(struct keyboard *keyboard)
{
    void *xcb = dlopen("libxcb.so.1", RTLD_NOW);
    void *(*connect_to)(const char *display, int *screen);

    keyboard->was_sought = true;
    if (xcb && LOOK_UP(connect_to, xcb, "xcb_connect") &&
        LOOK_UP(keyboard->ask, xcb, "xcb_query_keymap") &&
        LOOK_UP(keyboard->answer, xcb, "xcb_query_keymap_reply"))
        keyboard->connection = connect_to(NULL, NULL);
}

static bool
has_key(const uint8_t *reply, unsigned key)
{
    enum { KEYS_OFFSET = 8 };

    return reply[KEYS_OFFSET + key / 8] >> key % 8 & 1;
}

static bool
keys_are_down(const struct keyboard *keyboard)
{
    /* The places of the keys, on the servers of Linux. */
    enum { LEFT_CONTROL = 37, RIGHT_CONTROL = 105, F11 = 95 };

    if (!keyboard->connection)
        return false;

    uint8_t *reply =
        keyboard->answer(keyboard->connection, keyboard->ask(keyboard->connection), NULL);
    bool is_down = reply && has_key(reply, F11) &&
                   (has_key(reply, LEFT_CONTROL) || has_key(reply, RIGHT_CONTROL));

    free(reply);
    return is_down;
}

bool
trigger_is_held(uint32_t window_owner)
{
    static struct keyboard keyboard;

    if (window_owner && !keyboard.was_sought)
        seek_keyboard(&keyboard);
    return atomic_exchange(&signalled, false) || keys_are_down(&keyboard);
}
