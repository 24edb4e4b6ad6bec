/* Swap chains: DXGI's, or those that vkd3d-proton makes on a Vulkan surface.  Nothing is drawn to
 * them. */
#include "tests/capture/app/app.h"

enum { WINDOW_SIZE = 64 };

static const DXGI_SWAP_CHAIN_DESC1 chain_desc = {
    .Width = WINDOW_SIZE,
    .Height = WINDOW_SIZE,
    .Format = DXGI_FORMAT_B8G8R8A8_UNORM,
    .SampleDesc.Count = 1,
    .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
    .BufferCount = 2,
    .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD,
};

static void *chain;
static HRESULT (*present_chain)(UINT flags);

/* VkXlibSurfaceCreateInfoKHR and VkWin32SurfaceCreateInfoKHR have this one layout. */
struct surface_info {
    int type;
    const void *next;
    uint32_t flags;
    void *connection;
    uintptr_t window;
};

#ifdef _WIN32

static const char vulkan_library[] = "vulkan-1.dll", surface_maker[] = "vkCreateWin32SurfaceKHR";

static HWND
new_window(void)
{
    return CreateWindowA("static", "app", WS_POPUP | WS_VISIBLE, 0, 0, WINDOW_SIZE, WINDOW_SIZE,
                         NULL, NULL, NULL, NULL);
}

static struct surface_info
describe_surface(void)
{
    return (struct surface_info){1000009000, .connection = GetModuleHandleA(NULL),
                                 .window = (uintptr_t)new_window()};
}

void
hold_key(bool down)
{
    if (down)
        SetForegroundWindow(new_window());
    keybd_event(VK_CONTROL, 0, down ? 0 : KEYEVENTF_KEYUP, 0);
    keybd_event(VK_F11, 0, down ? 0 : KEYEVENTF_KEYUP, 0);
}

static HRESULT
present_dxgi(UINT flags)
{
    return CALL((IDXGISwapChain1 *)chain, Present1, 0, flags, &(DXGI_PRESENT_PARAMETERS){0});
}

static HRESULT
present_legacy(UINT flags)
{
    return CALL((IDXGISwapChain *)chain, Present, 0, flags);
}

static void
open_dxgi(bool legacy)
{
    IUnknown *queue = (IUnknown *)app.direct.queue;
    IDXGIFactory2 *factory;
    DXGI_SWAP_CHAIN_DESC desc = {
        .BufferDesc = {WINDOW_SIZE, WINDOW_SIZE, .Format = chain_desc.Format},
        .SampleDesc = chain_desc.SampleDesc,
        .BufferUsage = chain_desc.BufferUsage,
        .BufferCount = chain_desc.BufferCount,
        .OutputWindow = new_window(),
        .Windowed = TRUE,
        .SwapEffect = chain_desc.SwapEffect,
    };

    MUST(ENTRY(CreateDXGIFactory1)(&IID_IDXGIFactory2, (void **)&factory));
    keep("DXGI factory", factory);
    if (legacy)
        MUST(CALL(factory, CreateSwapChain, queue, &desc, (IDXGISwapChain **)&chain));
    else
        MUST(CALL(factory, CreateSwapChainForHwnd, queue, desc.OutputWindow, &chain_desc, NULL,
                  NULL, (IDXGISwapChain1 **)&chain));
    present_chain = legacy ? present_legacy : present_dxgi;
}

#else

static const char vulkan_library[] = "libvulkan.so.1", surface_maker[] = "vkCreateXlibSurfaceKHR";

/* Loaded, since only vkd3d-proton asks for a window. */
static struct surface_info
describe_surface(void)
{
    typedef unsigned long xid;
    const char *xlib = "libX11.so.6";
    void *(*open_display)(const char *) = library_function(xlib, "XOpenDisplay");
    xid (*root_window)(void *) = library_function(xlib, "XDefaultRootWindow");
    xid (*create_window)(void *, xid, int, int, unsigned, unsigned, unsigned, xid, xid) =
        library_function(xlib, "XCreateSimpleWindow");
    int (*flush)(void *) = library_function(xlib, "XFlush");
    static void *display;

    display = display ? display : open_display(NULL);
    if (!display)
        die("opening the display", E_FAIL);

    xid window =
        create_window(display, root_window(display), 0, 0, WINDOW_SIZE, WINDOW_SIZE, 0, 0, 0);

    flush(display);
    return (struct surface_info){1000004000, .connection = display, .window = window};
}

static void
open_dxgi(bool legacy)
{
    die("DXGI", E_NOTIMPL);
}

void
hold_key(bool down)
{
}

#endif

static int
create_surface(void *self, void *instance, void *adapter, uint64_t *surface)
{
    void *(*find)(void *, const char *) = library_function(vulkan_library, "vkGetInstanceProcAddr");
    int (*create)(void *, const struct surface_info *, const void *, uint64_t *) =
        find(instance, surface_maker);
    struct surface_info info = describe_surface();

    return create(instance, &info, NULL, surface);
}

static HRESULT
present_vulkan(UINT flags)
{
    return CALL((struct vk_swap_chain *)chain, Present, 0, flags, NULL);
}

static void
open_vulkan(void)
{
    static const struct vk_surface_factory_methods methods = {.CreateSurface = create_surface};
    struct vk_swap_chain_factory *factory;

    MUST(CALL(app.direct.queue, QueryInterface, &IID_IDXGIVkSwapChainFactory, (void **)&factory));
    MUST(CALL(factory, CreateSwapChain, &(struct vk_surface_factory){&methods}, &chain_desc,
              (struct vk_swap_chain **)&chain));
    CALL(factory, Release);
    present_chain = present_vulkan;
}

void
open_swap_chain(void)
{
    if (option_is("present", "vulkan"))
        open_vulkan();
    else if (option_is("present", "dxgi") || option_is("present", "dxgi-legacy"))
        open_dxgi(option_is("present", "dxgi-legacy"));
    keep("swap chain", chain);
}

void
test_present(void)
{
    if (chain)
        MUST(present_chain(DXGI_PRESENT_TEST));
}

void
present(void)
{
    if (chain)
        MUST(present_chain(0));
    app.frame++;
}
