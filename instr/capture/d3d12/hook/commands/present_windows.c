/* DXGI's swap chains. */
#include "instr/capture/d3d12/hook/commands/present.h"

#include <initguid.h>

#include <dxgi1_2.h>

/* Direct3D 11's swap chains may share a vtable with those of Direct3D 12, and end no frame. */
static const GUID is_foreign = {
    0x5b1f0d7c, 0x2e94, 0x4a63, {0xb8, 0x51, 0x7c, 0x0e, 0x93, 0xd4, 0x26, 0xaf}};
static _Atomic bool any_is_foreign;

static HRESULT
end(void *object, UINT flags, HRESULT result)
{
    IDXGISwapChain *chain = object;
    UINT size = 0;

    if (any_is_foreign && SUCCEEDED(COM_CALL(chain, GetPrivateData, &is_foreign, &size, NULL)))
        flags |= PRESENT_TEST;
    return present_end(flags, result);
}

static HRESULT STDMETHODCALLTYPE
present(IDXGISwapChain *chain, UINT interval, UINT flags)
{
    present_begin();
    return end(chain, flags, COM_REAL(chain, Present)(chain, interval, flags));
}

static HRESULT STDMETHODCALLTYPE
present1(IDXGISwapChain1 *chain, UINT interval, UINT flags,
         const DXGI_PRESENT_PARAMETERS *parameters)
{
    present_begin();
    return end(chain, flags, COM_REAL(chain, Present1)(chain, interval, flags, parameters));
}

/* `made` is where the factory put its swap chain. */
static HRESULT
adopt(IUnknown *device, void *made, HRESULT result)
{
    static const struct com_method methods[] = {
        COM_METHOD(IDXGISwapChain, Present, present),
        COM_METHOD(IDXGISwapChain1, Present1, present1),
    };
    IDXGISwapChain *chain = SUCCEEDED(result) && made ? *(IDXGISwapChain **)made : NULL;

    if (chain && com_as(device, &IID_ID3D12CommandQueue)) {
        COM_INTERCEPT(chain, methods);
    } else if (chain) {
        COM_CALL(chain, SetPrivateData, &is_foreign, 1, "");
        any_is_foreign = true;
    }
    return result;
}

static HRESULT STDMETHODCALLTYPE
create(IDXGIFactory *factory, IUnknown *device, DXGI_SWAP_CHAIN_DESC *description,
       IDXGISwapChain **chain)
{
    return adopt(device, chain,
                 COM_REAL(factory, CreateSwapChain)(factory, device, description, chain));
}

static HRESULT STDMETHODCALLTYPE
create_for_window(IDXGIFactory2 *factory, IUnknown *device, HWND window,
                  const DXGI_SWAP_CHAIN_DESC1 *description,
                  const DXGI_SWAP_CHAIN_FULLSCREEN_DESC *full_screen, IDXGIOutput *output,
                  IDXGISwapChain1 **chain)
{
    return adopt(device, chain,
                 COM_REAL(factory, CreateSwapChainForHwnd)(factory, device, window, description,
                                                           full_screen, output, chain));
}

static HRESULT STDMETHODCALLTYPE
create_for_core_window(IDXGIFactory2 *factory, IUnknown *device, IUnknown *window,
                       const DXGI_SWAP_CHAIN_DESC1 *description, IDXGIOutput *output,
                       IDXGISwapChain1 **chain)
{
    return adopt(device, chain,
                 COM_REAL(factory, CreateSwapChainForCoreWindow)(factory, device, window,
                                                                 description, output, chain));
}

static HRESULT STDMETHODCALLTYPE
create_for_composition(IDXGIFactory2 *factory, IUnknown *device,
                       const DXGI_SWAP_CHAIN_DESC1 *description, IDXGIOutput *output,
                       IDXGISwapChain1 **chain)
{
    return adopt(device, chain,
                 COM_REAL(factory, CreateSwapChainForComposition)(factory, device, description,
                                                                  output, chain));
}

void
intercept_dxgi(void *factory)
{
    static const struct com_method methods[] = {
        COM_METHOD(IDXGIFactory, CreateSwapChain, create),
        COM_METHOD(IDXGIFactory2, CreateSwapChainForHwnd, create_for_window),
        COM_METHOD(IDXGIFactory2, CreateSwapChainForCoreWindow, create_for_core_window),
        COM_METHOD(IDXGIFactory2, CreateSwapChainForComposition, create_for_composition),
    };

    COM_INTERCEPT(factory, methods);
}
