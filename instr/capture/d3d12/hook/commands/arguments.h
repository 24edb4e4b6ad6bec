/* The root arguments that the application has set at one bind point.  Direct3D cannot be asked for
 * them, and gathering a build's inputs overwrites those for compute. */
#ifndef PIXLOG_HOOK_ARGUMENTS_H
#define PIXLOG_HOOK_ARGUMENTS_H

#include <stddef.h>
#include <stdint.h>

#include "instr/capture/d3d12/com.h"

/* A table, a root descriptor, or one constant. */
struct argument {
    UINT64 value;
    uint8_t type; /* a D3D12_ROOT_PARAMETER_TYPE */
    uint8_t parameter, offset;
};

/* Starts as zeros. */
struct arguments {
    ID3D12RootSignature *signature;
    size_t count;
    struct argument items[D3D12_MAX_ROOT_COST];
};

/* Another signature leaves none set. */
void arguments_set_signature(struct arguments *arguments, ID3D12RootSignature *signature);

void arguments_set(struct arguments *arguments, D3D12_ROOT_PARAMETER_TYPE type, UINT parameter,
                   UINT offset, UINT64 value);
void arguments_forget_tables(struct arguments *arguments);

/* As they are after a bundle that set these. */
void arguments_follow(struct arguments *arguments, const struct arguments *bundle);

/* NULL if it is not set. */
const struct argument *arguments_find(const struct arguments *arguments, UINT parameter);

void arguments_restore_compute(const struct arguments *arguments, ID3D12GraphicsCommandList *list);

#endif
