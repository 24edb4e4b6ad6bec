/* Swap chains that show nothing.  A queue makes them as vkd3d-proton's does, and for Wine's DXGI.
 */
#include "tests/capture/standin/standin.h"

static HRESULT
present(void)
{
    return S_OK;
}

static HRESULT
create_for_vulkan(struct facet *factory, void *surfaces, const void *desc, void **out)
{
    static struct vk_swap_chain_methods methods = {AS_UNKNOWN, METHOD(Present, present)};
    static const struct class class = {CLASS("swap chain", struct object, methods),
                                       {&IID_IDXGIVkSwapChain}};

    *out = object_new(&class, factory->owner);
    return S_OK;
}

#ifdef _WIN32

static const IID wine_factory_iid = {
    0x53cb4ff0, 0xc25a, 0x4164, {0xa8, 0x91, 0x0e, 0x83, 0xdb, 0x0a, 0x7a, 0xac}};

static HRESULT
get_queue(struct object *chain, REFIID iid, void **out)
{
    return SUCCEEDED(object_query(chain->parent, iid, out))
               ? S_OK
               : object_get_device(chain->parent, iid, out);
}

static HRESULT
create_for_wine(struct facet *factory, void *dxgi, HWND window, const void *desc,
                const void *fullscreen, void *output, void **out)
{
    static IDXGISwapChain1Vtbl methods = {AS_UNKNOWN, METHOD(GetDevice, get_queue),
                                          METHOD(Present, present), METHOD(Present1, present)};
    static const struct class class = {CLASS("DXGI swap chain", struct object, methods),
                                       {&IID_IDXGISwapChain, &IID_IDXGISwapChain1}};

    *out = object_new(&class, factory->owner);
    return S_OK;
}

#endif

/* Both kinds of factory have one method after IUnknown's. */
void
offer_swap_chains(struct object *queue)
{
    static struct vk_swap_chain_factory_methods vulkan = {
        AS_FACET, METHOD(CreateSwapChain, create_for_vulkan)};

    queue->facets[0] = (struct facet){&vulkan, &IID_IDXGIVkSwapChainFactory, queue};
#ifdef _WIN32
    static struct vk_swap_chain_factory_methods wine = {AS_FACET,
                                                        METHOD(CreateSwapChain, create_for_wine)};

    queue->facets[1] = (struct facet){&wine, &wine_factory_iid, queue};
#endif
}
