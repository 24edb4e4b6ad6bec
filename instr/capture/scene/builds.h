/* The acceleration structures of a device, and what each was built from.  It keeps those that are
 * still at their addresses, and those that the latest capture could have traced. */
#ifndef PIXLOG_CAPTURE_SCENE_BUILDS_H
#define PIXLOG_CAPTURE_SCENE_BUILDS_H

#include "instr/capture/outcome.h"
#include "instr/format/scene.h"

enum { STRUCTURE_ALIGNMENT = 256 };

/* Memory that the GPU fills, and that the CPU may read after a fence. */
struct gathered {
    const uint8_t *bytes;
    uint32_t size;
};

struct gathered_geometry {
    uint32_t words[GEOMETRY_WORDS]; /* but for its buffers */
    struct gathered buffers[GEOMETRY_BUFFERS];

    /* As the application gave them, if an update may have to be held to them. */
    uint32_t vertex_count;
    struct gathered given_indices;
};

/* What the GPU writes when it gets to a build. */
struct receipt {
    uint32_t has_run; /* last of all */
    uint32_t queries; /* the counter of queries wanted, if the build has a place among them */
};

struct scene_build {
    /* The graphics API's side fills these in. */
    uint64_t address;
    enum build_level level;
    enum build_action action;
    bool is_top;      /* or may be, as a copy of something unknown */
    bool has_place;   /* it runs on the capture's own queue */
    uint32_t segment; /* that was open when it was recorded */
    struct gathered instances;
    struct gathered_geometry *geometries;
    uint32_t geometry_count;
    const volatile struct receipt *receipt;
    void *storage;   /* of all that the GPU writes for it */
    uint64_t extent; /* the bytes that it may overwrite; 0 if that is not known */
    bool allows_update;

    char *name;
    struct scene_build *original; /* that it is a copy of, and which has the inputs; or NULL */
    struct scene_build *origin;   /* of an update: the full build that its line started from */
    struct scene_build *next;     /* with the same hash, or that has ended */
    uint64_t began, ended;        /* moments; 0 if it has not ended */
    bool replaces;                /* a build at its address */
    uint64_t additions;           /* of the book, when no other started within its extent */
    size_t holders;
};

enum { RECENT_ADDITIONS = 64 };

/* The builds at new addresses so far, and the latest of those addresses. */
struct additions {
    uint64_t count, recent[RECENT_ADDITIONS];
};

static inline void
additions_add(struct additions *additions, uint64_t address)
{
    additions->recent[additions->count++ % RECENT_ADDITIONS] = address;
}

/* Whether one may have started after `address` and within its extent, since there were so many. */
static inline bool
additions_may_be_within(const struct additions *additions, uint64_t since, uint64_t address,
                        uint64_t extent)
{
    if (additions->count - since > RECENT_ADDITIONS)
        return true;
    for (; since < additions->count; since++) {
        uint64_t added = additions->recent[since % RECENT_ADDITIONS];

        if (added > address && added - address < extent)
            return true;
    }
    return false;
}

/* Zero all but the callback. */
struct build_book {
    void (*release_storage)(void *storage);

    struct scene_build **buckets; /* those that have not ended, by address */
    size_t bucket_count, current_count;
    struct scene_build *first_ended, *last_ended;
    bool has_lost; /* a build, so that nothing is sure about any address */
    uint64_t moment;
    struct additions additions;
    uint64_t capture_began, capture_ended; /* moments */
};

/* A zeroed build with room for its geometries.  It goes to book_add() or book_drop().  The name is
 * copied, and may be NULL. */
struct outcome book_draft(struct build_book *book, uint32_t geometry_count, const char *name,
                          struct scene_build **build);
void book_drop(const struct build_book *book, struct scene_build *build);

/* Builds must be added in the order in which they run.  `source` is the address that an update or
 * a copy reads, or 0. */
void book_add(struct build_book *book, struct scene_build *build, uint64_t source);

/* The structure at this address is gone. */
void book_forget(struct build_book *book, uint64_t address);

void book_begin_capture(struct build_book *book);
void book_end_capture(struct build_book *book);

/* The builds that the capture could have traced, in order; NULL if memory runs out.  Free it. */
struct scene_build **book_list(const struct build_book *book, size_t *count);

/* The GPU must be done with all builds. */
void book_release(struct build_book *book);

static inline const struct scene_build *
inputs_of(const struct scene_build *build)
{
    return build->original ? build->original : build;
}

/* Unknown, too, if the GPU has yet to gather its inputs. */
static inline enum build_level
level_of(const struct scene_build *build)
{
    return build->receipt->has_run && inputs_of(build)->receipt->has_run ? inputs_of(build)->level
                                                                         : LEVEL_UNKNOWN;
}

#endif
