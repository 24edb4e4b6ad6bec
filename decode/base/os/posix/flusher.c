/* Only a real flush empties the cache of a disk, or of a virtual machine's host, and it blocks. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "decode/base/os/port.h"

struct port_flusher {
    pthread_t thread;
    port_handle handle;
    port_code code;
    atomic_bool is_done;
};

static void *
flush(void *own)
{
    struct port_flusher *flusher = own;

    flusher->code = port_flush(flusher->handle);
    flusher->is_done = true;
    return NULL;
}

struct port_flusher *
port_flusher_start(port_handle handle)
{
    struct port_flusher *flusher = calloc(1, sizeof *flusher);

    if (!flusher)
        return NULL;
    flusher->handle = handle;
    if (pthread_create(&flusher->thread, NULL, flush, flusher) == 0)
        return flusher;
    free(flusher);
    return NULL;
}

bool
port_flusher_is_busy(const struct port_flusher *flusher)
{
    return flusher && !flusher->is_done;
}

port_code
port_flusher_finish(struct port_flusher *flusher)
{
    if (!flusher)
        return 0;
    pthread_join(flusher->thread, NULL);

    port_code code = flusher->code;

    free(flusher);
    return code;
}
