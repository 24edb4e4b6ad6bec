/* What the calls of api.h share. */
#ifndef PIXLOG_CAPTURE_D3D12_LOG_H
#define PIXLOG_CAPTURE_D3D12_LOG_H

#include "instr/capture/d3d12/com.h"

#include "instr/capture/d3d12/api.h"
#include "instr/capture/d3d12/gather.h"
#include "instr/capture/snapshot.h"

/* The log's two small buffers.  The last copy of a capture brings back a stamp, to show that it
 * ran.
 *
 *   constants   the stamps 1 to STAMP_COUNT, then what each buffer is reset to
 *   marks       a stamp, then each segment's end
 */
enum {
    STAMP_COUNT = 255,
    CONSTANT_RESETS_AT = STAMP_COUNT * sizeof(UINT),
    MARK_ENDS_AT = 8,
};

enum log_phase { PHASE_IDLE, PHASE_BEGUN, PHASE_ENDED };

/* Between calls, `uav` is in the UAV state, or has decayed to the common state.  A transition may
 * name any state that a common buffer could be promoted to, so both cases take the same barriers.
 */
struct gpu_buffer {
    struct buffer_plan plan;
    ID3D12Resource *uav, *readback; /* NULL if the log does without it */
    D3D12_GPU_VIRTUAL_ADDRESS address;
    UINT64 reset_at; /* in the constants */
};

struct pixlog_d3d12_shader {
    pixlog_d3d12 *log;
    pixlog_d3d12_shader *next;
    unsigned parameters; /* the first so many of the log's */
};

struct pixlog_d3d12 {
    struct layout layout;
    struct shader_set shaders;
    struct segment_list segments;

    struct gpu_buffer buffers[BUFFER_COUNT];
    ID3D12Resource *constants, *marks;
    pixlog_d3d12_shader *handles;

    struct build_book book;
    struct gatherer gatherer; /* without a device if the log keeps no scene */

    D3D12_COMMAND_LIST_TYPE list_type; /* of the capture's queue */
    enum log_phase phase;
    UINT stamp;
    const char *error;
};

/* These two keep a failure's cause for pixlog_d3d12_error(). */
HRESULT log_fail(pixlog_d3d12 *log, HRESULT code, const char *cause);
HRESULT log_report(pixlog_d3d12 *log, struct outcome result);

HRESULT log_create_buffers(pixlog_d3d12 *log, ID3D12Device *device);
void log_release_buffers(pixlog_d3d12 *log);

#endif
