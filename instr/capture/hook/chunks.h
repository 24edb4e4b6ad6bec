/* The memory into which a device's builds gather their inputs.  Any thread may call these.
 *
 * A chunk belongs to one recording, so no two queues write it at once.  It is used again only when
 * no list, unfinished submission or structure holds one of its builds.
 */
#ifndef PIXLOG_HOOK_CHUNKS_H
#define PIXLOG_HOOK_CHUNKS_H

#include "instr/capture/hook/structures.h"

enum { CHUNK_PAGE_BYTES = 64 << 10 }; /* sizes are multiples of this */

/* Each graphics API extends this, and fills in the first two. */
struct chunk {
    uint8_t *bytes;
    uint64_t address;

    uint64_t size, used;
    uint32_t pointers; /* that its one build may have; 0 if builds share it */
    size_t holders;
    struct chunks *owner;
    struct chunk *next_spare;
};

/* Zero the rest. */
struct chunks {
    /* The first returns NULL on failure.  Both are called under the lock. */
    struct chunk *(*create)(struct chunks *chunks, uint64_t size, uint32_t pointers);
    void (*destroy)(struct chunk *chunk);
    struct structures *structures; /* which hold the builds that have run */
    uint64_t budget;               /* top levels get a quarter more */

    struct system_lock lock;
    struct chunk *spares; /* the latest first */
    uint64_t bytes;       /* of all chunks */
};

#define CHUNKS_BUDGET (UINT64_C(2) << 30)

/* The chunks that a recording is filling.  Builds are kept apart by how long they may last, or the
 * lasting would pin the others.  Starts as zeros. */
enum lifespan { LIFE_PASSING, LIFE_UPDATED, LIFE_LASTING, LIFESPANS };

struct open_chunks {
    struct chunk *chunks[LIFESPANS];
};

/* Gives the build a chunk to hold, and returns it with the offset of the build's room.  Or else it
 * lists why not, makes the build's level unknown, and returns NULL. */
struct chunk *chunks_take_room(struct chunks *chunks, struct open_chunks *open, struct build *build,
                               uint64_t size, uint32_t pointers, uint64_t *offset);

/* Leaves it as zeros. */
void open_chunks_release(struct open_chunks *open);

/* After all builds. */
void chunks_release(struct chunks *chunks);

#endif
