/* The memory that `pixlog capture` shares with its hook, in every process that it starts.  What a
 * process wrote here outlives its crash.  An environment variable names the memory. */
#ifndef PIXLOG_FORMAT_CHANNEL_H
#define PIXLOG_FORMAT_CHANNEL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define CHANNEL_VARIABLE "PIXLOG_CAPTURE"

#define FRAME_ON_REQUEST UINT32_MAX /* as both bounds: a frame that is never reached */

enum {
    CHANNEL_VERSION = 1,
    CHANNEL_PATH_BYTES = 4096,
    CHANNEL_MAX_FOLDERS = 16,
    CHANNEL_TEXT_BYTES = 512
};

#define LAYER_NAME "VK_LAYER_PIXLOG_capture"
#define LAYER_MANIFEST "pixlog-layer.json"

enum hook_api { HOOK_ANY, HOOK_D3D12, HOOK_VULKAN };

/* Paths are absolute, and UTF-8. */
struct hook_settings {
    enum hook_api api;

    /* Frames count from 1, and both bounds are taken.  0 and 0: the first frame that traces rays,
     * or the whole run of a program that never presents. */
    uint32_t first_frame, last_frame;

    uint32_t capacity; /* the room of one submission, in rays; 0 leaves it to the hook */
    bool candidates, scene, nonuniform;
    uint32_t sample_rate, region_min[3], region_max[3];

    uint32_t pdb_folder_count;
    char pdb_folders[CHANNEL_MAX_FOLDERS][CHANNEL_PATH_BYTES];
};

/* What the hook counts, captured or not, to explain a capture without rays. */
enum seen {
    SEEN_PROCESSES, /* that loaded the hook */
    SEEN_DEVICES,
    SEEN_VULKAN_DEVICES,  /* of those */
    SEEN_RAYLESS_DEVICES, /* of those, with no extension that traces */
    SEEN_PIPELINES,
    SEEN_RAY_SHADERS,   /* shaders that trace rays */
    SEEN_OTHER_SHADERS, /* the others that log: values, probes, or the hits of pipeline rays */
    SEEN_LAUNCHES,      /* submitted launches of either */
    SEEN_FRAMES,
    SEEN_MODULES,  /* of SPIR-V, in the dump */
    SEEN_MESHES,   /* bottom levels in the dump */
    SEEN_RIVALS,   /* processes with rays to log, when another had the dump */
    SEEN_UNHOOKED, /* child processes that could not take the hook */
    SEEN_LINELESS, /* shaders that log, and have no PDB in the folders given */
    SEEN_KINDS,
};

struct channel {
    /* From pixlog, before the program starts */
    uint32_t version;
    struct hook_settings settings;
    char dump_path[CHANNEL_PATH_BYTES]; /* exists, and has its header */

    /* From pixlog */
    _Atomic uint32_t requests; /* for the next frame */
    atomic_bool closed;        /* no more may be written */

    /* From the hook */
    _Atomic uint64_t seen[SEEN_KINDS];
    _Atomic uint32_t writer;               /* the one process that may write the dump, or 0 */
    char why_lineless[CHANNEL_PATH_BYTES]; /* of the first such shader */

    /* The first thing that could not be logged, while there was no dump to list it in */
    _Atomic uint32_t early_omissions;
    char first_omission[CHANNEL_TEXT_BYTES];

    /* From the writer */
    atomic_bool writing; /* set before `closed` is read */
    _Atomic uint64_t kept_bytes;
    _Atomic uint32_t write_error; /* the system's code for why the dump stopped growing, or 0 */
    _Atomic uint32_t kept_frame;  /* the latest with something in the dump */
    _Atomic uint32_t ended_frame; /* the latest that Present has ended */
    _Atomic uint32_t whole_frame; /* the latest of those with nothing more to come */
    atomic_bool awaits_gpu;       /* for work that it will write */
    atomic_bool has_exited;       /* in order, having listed what it could not wait for */
};

#endif
