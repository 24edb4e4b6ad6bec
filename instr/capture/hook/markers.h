/* The application's events and markers on one command list or queue, as a path of names:
 *
 *   Frame / Lighting / shadows
 */
#ifndef PIXLOG_HOOK_MARKERS_H
#define PIXLOG_HOOK_MARKERS_H

#include <stddef.h>
#include <stdint.h>

#define PATH_SEPARATOR " / "

/* Names that do not fit in a path are left out, whole. */
enum { NAME_BYTES = 256, PATH_BYTES = 1024, PATH_MAX_EVENTS = 32 };

/* Starts as zeros. */
struct markers {
    char path[PATH_BYTES];              /* the open events, and any marker since the last of them */
    uint16_t ends[PATH_MAX_EVENTS + 1]; /* the path's length with so many events */
    uint32_t depth;
    uint32_t ended_outside; /* events that it ended, and that were begun before it */
};

void markers_begin_event(struct markers *markers, const char *name);
void markers_end_event(struct markers *markers);
void markers_set(struct markers *markers, const char *name);

/* Events may span lists.  This begins and ends those that `inner` left unbalanced. */
void markers_follow(struct markers *outer, const struct markers *inner);

/* Gives the path as it would be after ending so many events.  `path` has PATH_BYTES. */
void markers_path(const struct markers *markers, uint32_t ended, char *path);

/* Takes "" for either. */
void path_append(char *path, const char *name);

#endif
