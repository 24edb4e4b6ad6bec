/* Root signature objects.  They are made before their shaders are known, so every global one that
 * has room gains the log's parameters. */
#ifndef PIXLOG_HOOK_ROOT_SIGNATURES_H
#define PIXLOG_HOOK_ROOT_SIGNATURES_H

#include "instr/capture/d3d12/com.h"
#include "instr/capture/d3d12/hook/shaders/roots.h"
#include "instr/capture/hook/kept.h"

struct root_notes {
    struct root_summary summary;
    struct kept *plain; /* as the application asked for it; NULL unless it was extended */
    UINT nodes;
};

void intercept_root_signatures(ID3D12Device *device);

/* Never NULL.  Valid for as long as the object. */
const struct root_notes *root_notes_of(ID3D12RootSignature *signature);

#endif
