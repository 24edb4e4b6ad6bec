/* The operating system's part in serving a page to the user's browser.  For programs, not
 * libraries. */
#ifndef PIXLOG_BASE_DESKTOP_H
#define PIXLOG_BASE_DESKTOP_H

#include "decode/base/error.h"

typedef void desktop_function(void);

/* In a shared library, which stays loaded.  NULL on failure.  Windows has no need of it. */
desktop_function *desktop_find_function(const char *library, const char *name, error_report *error);

/* Bytes that nobody can guess; up to 256. */
bool desktop_random(uint8_t *bytes, size_t size, error_report *error);

/* Does not wait for the browser, which outlives the caller.  `address` is ASCII. */
bool desktop_open_browser(const char *address, error_report *error);

/* Whether the other end has closed a socket.  It does not wait, and takes nothing from it. */
bool desktop_peer_has_left(intptr_t socket);

/* A new folder among the temporary files, for this user alone.  Free the path. */
char *desktop_make_private_folder(error_report *error);
void desktop_remove_empty_folder(const char *path);

#endif
