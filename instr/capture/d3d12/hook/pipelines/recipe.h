/* How to make a pipeline's plain twin: the one that the application would have without the hook.
 *
 * A cache entry fits only the root signature and shaders that it was made from.  So twins stand in
 * for the real pipelines wherever the application fills a cache, or draws on one. */
#ifndef PIXLOG_HOOK_RECIPE_H
#define PIXLOG_HOOK_RECIPE_H

#include "instr/capture/d3d12/hook/pipelines/description.h"
#include "instr/capture/hook/kept.h"

/* A device, or a library and a name in it. */
struct source {
    ID3D12Device *device;
    ID3D12PipelineLibrary *library;
    LPCWSTR name;
};

/* Calls Direct3D's own method for the form.  `native` is its struct for that. */
HRESULT source_make(const struct source *source, enum form form, const void *native, REFIID iid,
                    void **made);

struct recipe {
    struct description description;
    struct kept *plain_root; /* NULL if the description has no signature, or a plain one */
    UINT root_nodes;
    struct kept *shaders[SLOT_COUNT];
};

/* It points into the application's memory until it is made to last.  NULL without memory. */
struct recipe *recipe_new(enum form form, const void *native);

/* Drops the cached blob, and copies the rest.  False without memory. */
bool recipe_make_lasting(struct recipe *recipe, struct kept *const shaders[SLOT_COUNT]);

HRESULT recipe_make_twin(const struct recipe *recipe, const struct source *source, REFIID iid,
                         void **made);

void recipe_free(struct recipe *recipe); /* takes NULL */

#endif
