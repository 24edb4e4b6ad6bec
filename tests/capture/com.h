/* Direct3D 12 and its swap chains, as the test application and the stand-in both see them. */
#ifndef PIXLOG_TESTS_CAPTURE_COM_H
#define PIXLOG_TESTS_CAPTURE_COM_H

#ifdef _WIN32
#include <windows.h>

#include <directx/d3d12.h>
#include <dxgi1_2.h>
#else
#include <wsl/winadapter.h>

#include <directx/d3d12.h>
#endif

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CALL(object, method, ...) (object)->lpVtbl->method(object, ##__VA_ARGS__)

#ifndef _WIN32
enum { DXGI_PRESENT_TEST = 1, DXGI_USAGE_RENDER_TARGET_OUTPUT = 0x20 };
enum { DXGI_SWAP_EFFECT_FLIP_DISCARD = 4 };

typedef struct {
    UINT Width, Height;
    DXGI_FORMAT Format;
    BOOL Stereo;
    DXGI_SAMPLE_DESC SampleDesc;
    UINT BufferUsage, BufferCount, Scaling, SwapEffect, AlphaMode, Flags;
} DXGI_SWAP_CHAIN_DESC1;
#endif

/* vkd3d-proton's queues make swap chains through these, with no DXGI. */

DEFINE_GUID(IID_IDXGIVkSwapChainFactory, 0xe7d6c3ca, 0x23a0, 0x4e08, 0x9f, 0x2f, 0xea, 0x52, 0x31,
            0xdf, 0x66, 0x33);
DEFINE_GUID(IID_IDXGIVkSwapChain, 0xe4a9059e, 0xb569, 0x46ab, 0x8d, 0xe7, 0x50, 0x1b, 0xd2, 0xbc,
            0x7f, 0x7a);

#define UNKNOWN_METHODS                                                                            \
    HRESULT (*QueryInterface)(void *self, REFIID iid, void **out);                                 \
    ULONG (*AddRef)(void *self);                                                                   \
    ULONG (*Release)(void *self)

struct vk_surface_factory_methods {
    UNKNOWN_METHODS;
    int (*CreateSurface)(void *self, void *instance, void *adapter, uint64_t *surface);
};

struct vk_swap_chain_methods {
    UNKNOWN_METHODS;
    void *before_present[11];
    HRESULT (*Present)(void *self, UINT interval, UINT flags, const void *parameters);
    void *after_present[3];
};

struct vk_surface_factory {
    const struct vk_surface_factory_methods *lpVtbl;
};

struct vk_swap_chain {
    const struct vk_swap_chain_methods *lpVtbl;
};

struct vk_swap_chain_factory_methods {
    UNKNOWN_METHODS;
    HRESULT(*CreateSwapChain)
    (void *self, struct vk_surface_factory *, const DXGI_SWAP_CHAIN_DESC1 *,
     struct vk_swap_chain **);
};

struct vk_swap_chain_factory {
    const struct vk_swap_chain_factory_methods *lpVtbl;
};

#endif
