#include "instr/capture/d3d12/hook/commands/present.h"

#include "instr/capture/hook/session.h"

static _Thread_local unsigned depth;

void
present_begin(void)
{
    depth++;
}

HRESULT
present_end(UINT flags, HRESULT result)
{
    if (--depth || flags & PRESENT_TEST || FAILED(result))
        return result;
    session_present(HOOK_D3D12);
    return result;
}

/* vkd3d-proton's own interfaces, as far as they matter here. */

static const IID IID_IDXGIVkSwapChain = {
    0xe4a9059e, 0xb569, 0x46ab, {0x8d, 0xe7, 0x50, 0x1b, 0xd2, 0xbc, 0x7f, 0x7a}};
static const IID IID_IDXGIVkSwapChainFactory = {
    0xe7d6c3ca, 0x23a0, 0x4e08, {0x9f, 0x2f, 0xea, 0x52, 0x31, 0xdf, 0x66, 0x33}};

typedef struct IDXGIVkSwapChain IDXGIVkSwapChain;
typedef struct IDXGIVkSwapChainFactory IDXGIVkSwapChainFactory;

typedef struct {
    com_function *before[14];
    HRESULT(STDMETHODCALLTYPE *Present)(IDXGIVkSwapChain *, UINT, UINT, const void *);
} IDXGIVkSwapChainVtbl;

typedef struct {
    com_function *before[3];
    HRESULT(STDMETHODCALLTYPE *CreateSwapChain)
    (IDXGIVkSwapChainFactory *, void *, const void *, IDXGIVkSwapChain **);
} IDXGIVkSwapChainFactoryVtbl;

struct IDXGIVkSwapChain {
    const IDXGIVkSwapChainVtbl *lpVtbl;
};

struct IDXGIVkSwapChainFactory {
    const IDXGIVkSwapChainFactoryVtbl *lpVtbl;
};

static HRESULT STDMETHODCALLTYPE
present(IDXGIVkSwapChain *chain, UINT interval, UINT flags, const void *parameters)
{
    present_begin();
    return present_end(flags, COM_REAL(chain, Present)(chain, interval, flags, parameters));
}

static HRESULT STDMETHODCALLTYPE
create_swap_chain(IDXGIVkSwapChainFactory *factory, void *surfaces, const void *description,
                  IDXGIVkSwapChain **chain)
{
    static const struct com_method methods[] = {COM_METHOD(IDXGIVkSwapChain, Present, present)};
    HRESULT result = COM_REAL(factory, CreateSwapChain)(factory, surfaces, description, chain);

    if (SUCCEEDED(result))
        COM_INTERCEPT(*chain, methods);
    return result;
}

void
intercept_presents(void *queue)
{
    static const struct com_method methods[] = {
        COM_METHOD(IDXGIVkSwapChainFactory, CreateSwapChain, create_swap_chain)};
    void *factory = com_as(queue, methods->iid);

    if (factory)
        COM_INTERCEPT(factory, methods);
}
