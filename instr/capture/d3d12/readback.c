/* From the readback buffers to counts and dumps. */
#include <string.h>

#include "instr/capture/d3d12/log.h"

static HRESULT
map_buffer(pixlog_d3d12 *log, ID3D12Resource *buffer, const uint8_t **bytes)
{
    void *mapped = NULL;
    HRESULT result = COM_CALL(buffer, Map, 0, NULL, &mapped);

    if (FAILED(result))
        return log_fail(log, result, "a readback buffer could not be mapped");
    *bytes = (const uint8_t *)mapped;
    return S_OK;
}

/* Call unmap_snapshot() whether it succeeds or not. */
static HRESULT
map_snapshot(pixlog_d3d12 *log, struct snapshot *snapshot)
{
    const uint8_t *marks = NULL;

    memset(snapshot, 0, sizeof *snapshot);
    snapshot->layout = &log->layout;
    snapshot->shaders = &log->shaders;
    snapshot->segments = &log->segments;
    snapshot->book = &log->book;
    if (log->phase != PHASE_ENDED)
        return log_fail(log, PIXLOG_D3D12_E_ORDER, "no capture has ended");

    HRESULT result = map_buffer(log, log->marks, &marks);

    if (!marks)
        return result;
    snapshot->segment_ends = (const struct segment_end *)(const void *)(marks + MARK_ENDS_AT);
    if (memcmp(marks, &log->stamp, sizeof log->stamp) != 0)
        return log_fail(log, PIXLOG_D3D12_E_PENDING,
                        "the GPU has not finished the capture; execute it and wait for a fence");
    for (unsigned i = 0; i < BUFFER_COUNT && !FAILED(result); i++) {
        if (log->buffers[i].readback)
            result = map_buffer(log, log->buffers[i].readback, &snapshot->buffers[i]);
    }
    return result;
}

static void
unmap_snapshot(const pixlog_d3d12 *log, const struct snapshot *snapshot)
{
    D3D12_RANGE nothing = {0, 0};

    for (unsigned i = 0; i < BUFFER_COUNT; i++) {
        if (snapshot->buffers[i])
            COM_CALL(log->buffers[i].readback, Unmap, 0, &nothing);
    }
    if (snapshot->segment_ends)
        COM_CALL(log->marks, Unmap, 0, &nothing);
}

HRESULT
pixlog_d3d12_count(pixlog_d3d12 *log, pixlog_d3d12_counts *counts)
{
    struct snapshot snapshot;
    HRESULT result = map_snapshot(log, &snapshot);

    memset(counts, 0, sizeof *counts);
    if (!FAILED(result)) {
        struct snapshot_counts found = snapshot_count(&snapshot);

        counts->queries = found.stored[QUERIES];
        counts->candidates = found.stored[CANDIDATES];
        counts->queries_dropped = found.dropped[QUERIES];
        counts->candidates_dropped = found.dropped[CANDIDATES];
        counts->capacity_needed = found.capacity_needed;
        counts->step_bytes_needed = found.step_bytes_needed;
        counts->values = found.stored[USER_VALUES];
        counts->values_dropped = found.dropped[USER_VALUES];
    }
    unmap_snapshot(log, &snapshot);
    return result;
}

static HRESULT
report_dump(pixlog_d3d12 *log, const struct snapshot *snapshot, struct outcome written)
{
    if (written.code)
        return log_report(log, written);
    return snapshot_count(snapshot).overflowed ? S_FALSE : S_OK;
}

HRESULT
pixlog_d3d12_write(pixlog_d3d12 *log, const char *path, BOOL replace)
{
    struct snapshot snapshot;
    HRESULT result = map_snapshot(log, &snapshot);

    if (!FAILED(result))
        result = report_dump(log, &snapshot, snapshot_save(&snapshot, path, replace != 0));
    unmap_snapshot(log, &snapshot);
    return result;
}

struct user_sink {
    pixlog_d3d12_put *put;
    void *user;
};

static bool
put_to_user(void *user, const void *bytes, size_t size)
{
    const struct user_sink *sink = (const struct user_sink *)user;

    return sink->put(sink->user, bytes, size) != 0;
}

HRESULT
pixlog_d3d12_stream(pixlog_d3d12 *log, pixlog_d3d12_put *put, void *user)
{
    struct user_sink sink = {put, user};
    struct snapshot snapshot;
    HRESULT result = map_snapshot(log, &snapshot);

    if (!FAILED(result))
        result = report_dump(log, &snapshot, snapshot_stream(&snapshot, put_to_user, &sink));
    unmap_snapshot(log, &snapshot);
    return result;
}
