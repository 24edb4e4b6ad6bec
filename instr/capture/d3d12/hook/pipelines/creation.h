/* Makes a pipeline or a state object whose shaders log where they can, and run unchanged where
 * they cannot. */
#ifndef PIXLOG_HOOK_CREATION_H
#define PIXLOG_HOOK_CREATION_H

#include "instr/capture/d3d12/com.h"
#include "instr/capture/d3d12/hook/shaders/shaders.h"

struct shader_use {
    D3D12_SHADER_BYTECODE *slot; /* in the hook's copy of the description */
    struct kept *original;       /* a reference */
    const struct survey
        *survey;          /* NULL if it has nothing to log, or stands for its root signature */
    const char *obstacle; /* why it does not log; may be set beforehand */

    struct pixlog_result rooted; /* the original with extended root signatures, if any grew */
    struct span logging;         /* empty unless it logs */
};

struct creation {
    ID3D12Device *device;
    struct shader_use *uses;
    size_t use_count;
    struct root_summary roots; /* all that the shaders may be linked to */
    bool uses_own_roots;       /* those inside the shaders are among them */
    const struct kept *before_rasterizer;
    bool has_alpha_to_coverage;

    HRESULT (*create)(void *user); /* from the description as the slots then have it */
    void *user;
};

enum slot_content { HOLDS_CODE, HOLDS_ROOT };

/* Adds nothing for a slot that is NULL or empty.  `uses` must have room.  False without memory. */
bool creation_add(struct creation *creation, D3D12_SHADER_BYTECODE *slot,
                  enum slot_content content);

/* Whether the root signatures in any shader grew. */
bool creation_is_rerooted(const struct creation *creation);

/* Returns what `create` did, and tells the dump what logs and what does not.  Gives a reference to
 * the log if any shader logs, or else NULL. */
struct device_log;
HRESULT creation_run(struct creation *creation, struct device_log **log);

void creation_release(struct creation *creation);

#endif
