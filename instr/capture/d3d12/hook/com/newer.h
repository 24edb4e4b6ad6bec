/* What the hook needs of Direct3D 12 that is newer than the oldest headers it builds with.  The
 * names are our own, so newer headers do not collide with them. */
#ifndef PIXLOG_HOOK_NEWER_H
#define PIXLOG_HOOK_NEWER_H

#include "instr/capture/d3d12/com.h"

enum { STREAM_RASTERIZER1 = 27, STREAM_RASTERIZER2, STREAM_SERIALIZED_ROOT };
enum { STATE_GENERIC_PROGRAM = 29, STATE_SERIALIZED_GLOBAL_ROOT = 31, STATE_SERIALIZED_LOCAL_ROOT };

/* Only their sizes matter. */
struct rasterizer1 {
    UINT words[11];
};

struct rasterizer2 {
    UINT words[10];
};

/* A serialized root signature is described as a shader is. */
typedef D3D12_SHADER_BYTECODE serialized_root;

struct generic_program {
    LPCWSTR name;
    UINT export_count;
    LPCWSTR *exports;
    UINT subobject_count;
    const D3D12_STATE_SUBOBJECT *const *subobjects;
};

typedef struct device14 {
    const struct device14Vtbl *lpVtbl;
} device14;

typedef struct device14Vtbl {
    ID3D12Device11Vtbl device11;
    void (*GetResourceAllocationInfo3)(void);
    void (*OpenExistingHeapFromAddress1)(void);
    HRESULT(STDMETHODCALLTYPE *CreateRootSignatureFromSubobjectInLibrary)
    (device14 *device, UINT nodes, const void *library, SIZE_T size, LPCWSTR name, REFIID iid,
     void **made);
} device14Vtbl;

static const IID IID_device14 = {
    0x5F6E592D, 0xD895, 0x44C2, {0x8E, 0x4A, 0x88, 0xAD, 0x49, 0x26, 0xD3, 0x23}};

typedef struct signature1 {
    const struct signature1Vtbl *lpVtbl;
} signature1;

typedef struct signature1Vtbl {
    ID3D12RootSignatureVtbl signature;
    SIZE_T(STDMETHODCALLTYPE *GetSerializedSize)(signature1 *signature);
    HRESULT(STDMETHODCALLTYPE *GetSerializedData)(signature1 *signature, void *data, SIZE_T size);
} signature1Vtbl;

static const IID IID_signature1 = {
    0xC390BD7D, 0x9142, 0x4A95, {0xB0, 0x72, 0x6D, 0x34, 0x39, 0xAD, 0xE5, 0xC4}};

#endif
