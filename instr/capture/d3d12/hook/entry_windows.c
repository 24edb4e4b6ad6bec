/* The way in on Windows, where this library is loaded before the program's entry point. */
#include "instr/capture/d3d12/hook/commands/present.h"
#include "instr/capture/d3d12/hook/device.h"
#include "instr/capture/hook/exports.h"
#include "instr/capture/hook/lifetime.h"
#include "instr/capture/hook/settings.h"

static struct export_hook create_device_hook, get_interface_hook, create_factory_hook,
    create_factory1_hook, create_factory2_hook;

/* A d3d12.dll in the program's folder may wrap the system's.  Shaders must be instrumented once,
 * so an object is adopted only if no call within this one made any. */
static HRESULT
adopt_innermost(unsigned *made, unsigned made_before, void **object, HRESULT result)
{
    if (SUCCEEDED(result) && object && (*made)++ == made_before)
        intercept_d3d12(*object);
    return result;
}

static HRESULT
create_device(export_function *real, IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID iid,
              void **device)
{
    static _Thread_local unsigned made;
    unsigned before = made;

    hook_meet_direct3d();
    return adopt_innermost(&made, before, device,
                           ((PFN_D3D12_CREATE_DEVICE)real)(adapter, level, iid, device));
}

static HRESULT
get_interface(export_function *real, REFCLSID class, REFIID iid, void **object)
{
    static _Thread_local unsigned made;
    unsigned before = made;

    hook_meet_direct3d();
    return adopt_innermost(&made, before, object,
                           ((PFN_D3D12_GET_INTERFACE)real)(class, iid, object));
}

static HRESULT
adopt_factory(void **factory, HRESULT result)
{
    if (SUCCEEDED(result) && factory && *factory)
        intercept_dxgi(*factory);
    return result;
}

static HRESULT
create_factory(export_function *real, REFIID iid, void **factory)
{
    return adopt_factory(factory, ((HRESULT(WINAPI *)(REFIID, void **))real)(iid, factory));
}

static HRESULT
create_factory2(export_function *real, UINT flags, REFIID iid, void **factory)
{
    return adopt_factory(factory,
                         ((HRESULT(WINAPI *)(UINT, REFIID, void **))real)(flags, iid, factory));
}

/* Each copy of a module needs a replacement of its own, which knows that copy's function. */
#define REPLACEMENT(hook, copy, body, parameters, ...)                                             \
    static HRESULT WINAPI hook##copy parameters                                                    \
    {                                                                                              \
        return body(hook.copies[copy].real, __VA_ARGS__);                                          \
    }
#define DEFINE_HOOK(hook, module, name, ...)                                                       \
    REPLACEMENT(hook, 0, __VA_ARGS__)                                                              \
    REPLACEMENT(hook, 1, __VA_ARGS__)                                                              \
    static struct export_hook hook = {                                                             \
        module, name, {EXPORT_REPLACEMENT(hook##0), EXPORT_REPLACEMENT(hook##1)}}

DEFINE_HOOK(create_device_hook, L"d3d12.dll", "D3D12CreateDevice", create_device,
            (IUnknown * adapter, D3D_FEATURE_LEVEL level, REFIID iid, void **device), adapter,
            level, iid, device);
DEFINE_HOOK(get_interface_hook, L"d3d12.dll", "D3D12GetInterface", get_interface,
            (REFCLSID class, REFIID iid, void **object), class, iid, object);
DEFINE_HOOK(create_factory_hook, L"dxgi.dll", "CreateDXGIFactory", create_factory,
            (REFIID iid, void **factory), iid, factory);
DEFINE_HOOK(create_factory1_hook, L"dxgi.dll", "CreateDXGIFactory1", create_factory,
            (REFIID iid, void **factory), iid, factory);
DEFINE_HOOK(create_factory2_hook, L"dxgi.dll", "CreateDXGIFactory2", create_factory2,
            (UINT flags, REFIID iid, void **factory), flags, iid, factory);

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *unused);

BOOL WINAPI
DllMain(HINSTANCE self, DWORD reason, void *unused)
{
    static struct export_hook *const hooks[] = {
        &create_device_hook,    &get_interface_hook,
        &create_factory_hook,   &create_factory1_hook,
        &create_factory2_hook,  &create_process_a_hook,
        &create_process_w_hook, &create_process_as_user_hook,
        &exit_process_hook,     NULL,
    };
    enum { DIRECT3D_HOOKS = 5 }; /* which come first */
    const DWORD for_good = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    HMODULE pinned;

    (void)unused;
    if (reason == DLL_PROCESS_ATTACH && hook_channel() &&
        GetModuleHandleExW(for_good, (const WCHAR *)self, &pinned)) {
        lifetime_start(self);
        exports_intercept(hook_captures(HOOK_D3D12) ? hooks : hooks + DIRECT3D_HOOKS);
    }
    return TRUE;
}
