/* What a command list or a bundle has recorded since it was reset, as far as the hook cares.
 *
 * All that logging adds to a list is a root argument before each launch that logs: the address of
 * that launch's ticket.  So no change of root signature and no indirect command can leave it stale,
 * and it is as much at home in a bundle, in a render pass and under a predicate as the launch is.
 */
#ifndef PIXLOG_HOOK_RECORDING_H
#define PIXLOG_HOOK_RECORDING_H

#include "instr/capture/d3d12/hook/commands/arguments.h"
#include "instr/capture/d3d12/hook/memory/device_log.h"
#include "instr/capture/d3d12/hook/pipelines/pipelines.h"

enum bind_point { BIND_COMPUTE, BIND_GRAPHICS, BIND_POINTS };

struct bound_signature {
    bool is_set, has_log;
    UINT log_parameter;
};

enum pipeline_kind { PIPELINE_STATE, PIPELINE_STATE_OBJECT, PIPELINE_PROGRAM };

struct bound_pipeline {
    enum pipeline_kind kind;
    bool is_set, logs;
    struct logging_pipeline facts;
    void *object; /* may be NULL */
};

enum last_pass { PASS_NONE, PASS_ENDED, PASS_SUSPENDED };

/* Starts as zeros. */
struct recording {
    struct device_log *log; /* NULL until something needs it */
    struct launch_list launches;

    /* A bundle may launch with its caller's root signature, and can then set no argument.  These
     * launches have no ticket until the caller gives them one. */
    struct launch_list inheriting[BIND_POINTS];

    struct bound_signature signatures[BIND_POINTS];
    struct bound_pipeline pipeline;
    uint32_t viewport[2]; /* the right and bottom edges of all; 0 in a bundle */
    struct markers markers;
    enum last_pass last_pass;

    /* For the scene.  Of the arguments for graphics, it has only the SRVs and tables. */
    struct arguments arguments[BIND_POINTS];
    ID3D12DescriptorHeap *heaps[2];
    struct open_chunks chunks;
    bool is_predicated;

    const void *vtable; /* the list's, when it was last intercepted */
    bool is_open;
};

/* Leaves it as zeros. */
void recording_clear(struct recording *recording);

/* Takes NULL. */
void recording_use_log(struct recording *recording, struct device_log *log);

void recording_set_signature(struct recording *recording, enum bind_point point,
                             ID3D12RootSignature *signature);

/* `facts` is NULL if the pipeline does not log. */
void recording_set_pipeline(struct recording *recording, enum pipeline_kind kind,
                            const struct logging_pipeline *facts, void *object);

void recording_set_viewports(struct recording *recording, const D3D12_VIEWPORT *viewports,
                             UINT count);

/* Call these just before the command itself, and the first only if the pipeline logs.  `launch`
 * has its size and count, and the command as its name. */
void recording_launch(struct recording *recording, ID3D12GraphicsCommandList *list,
                      struct launch launch);
void recording_execute_bundle(struct recording *recording, ID3D12GraphicsCommandList *list,
                              const struct recording *bundle);

#endif
