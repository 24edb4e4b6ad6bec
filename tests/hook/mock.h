/* The hook's device half, alone.  Below it are objects that only keep what they are given, for
 * what neither the stand-in nor vkd3d-proton has.  Above it, the dump is a string.  Each test runs
 * in a process of its own. */
#ifndef PIXLOG_TESTS_HOOK_MOCK_H
#define PIXLOG_TESTS_HOOK_MOCK_H

#include <check.h>
#include <stdio.h>
#include <stdlib.h>

#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/d3d12/hook/com/newer.h"
#include "instr/util/context.h"

void com_tests(TCase *tests);
void creation_tests(TCase *tests);
void roots_tests(TCase *tests);

enum { MOCK_DATA = 4 };

/* A device's child holds the device while it has public references, and lives while it has any. */
struct mock {
    const void *methods;
    const IID *lacks; /* it has every other interface */
    _Atomic ULONG references;
    ULONG inner_references;
    struct mock *device;
    struct mock *inner; /* what a device wraps, or a library has stored */
    struct span bytes;  /* of a root signature; of a pipeline, its compute shader */
    struct {
        GUID key;
        IUnknown *value;
    } data[MOCK_DATA];
    const void *name;
    UINT name_size;
    bool name_is_wide;
};

extern struct world {
    _Atomic int alive, logs;                 /* objects; references to the log */
    char tables[1 << 20], unlogged[1 << 12]; /* the second has a line "WHAT: REASON" for each */
    bool drops_device_first; /* a child lets go of its device before its private data */
    int revived_devices;     /* of those that an inner reference kept from being freed */

    /* Sees each stream or state object's description while it is valid, and gives the result. */
    HRESULT (*on_create)(const void *description);
} world;

/* Each has a vtable of its own. */
ID3D12Device7 *mock_device(const IID *lacks);
ID3D12Device7 *mock_intercepted_device(void);

/* As if Direct3D had made it for itself. */
ID3D12RootSignature *mock_root(void *device, struct span bytes);

/* A file under data/, without ".dxil". */
D3D12_SHADER_BYTECODE shader(const char *name);
struct span span_of(D3D12_SHADER_BYTECODE code);

/* The registers of its root signatures, as "t0 u3:900000 | t0".  Valid until the next call. */
const char *registers(struct span container);

/* How often the part is in the text. */
int count_of(const char *text, const char *part);

#endif
