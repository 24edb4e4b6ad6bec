/* The way in on Linux, where LD_PRELOAD puts this library before all others.  It has Direct3D 12's
 * two entry points, for programs that are linked to them, and dlsym() for those that look them up.
 */
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "instr/capture/d3d12/com.h"
#include "instr/capture/d3d12/hook/device.h"
#include "instr/capture/hook/lifetime.h"
#include "instr/capture/hook/settings.h"

#define EXPORTED __attribute__((visibility("default")))

/* A sanitizer calls dlsym() before it is ready for anything else. */
#define EARLY __attribute__((no_sanitize("address", "undefined")))

#define CREATE_DEVICE "D3D12CreateDevice"
#define GET_INTERFACE "D3D12GetInterface"

typedef void *lookup(void *library, const char *name);

/* The C library's dlsym(), or that of the next tool that stands before it. */
EARLY static lookup *
next_lookup(void)
{
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.2.5"};
    static lookup *_Atomic next;

    for (size_t i = 0; !next && i < sizeof versions / sizeof *versions; i++) {
        lookup *plain = __extension__(lookup *) dlvsym(RTLD_NEXT, "dlsym", versions[i]);

        if (plain)
            next = __extension__(lookup *) plain(RTLD_NEXT, "dlsym");
    }
    return next;
}

static HRESULT
adopt(void **object, HRESULT result)
{
    if (SUCCEEDED(result) && object && hook_captures(HOOK_D3D12)) {
        intercept_d3d12(*object);
        lifetime_watch_for_exit();
    }
    return result;
}

static HRESULT
call_create_device(PFN_D3D12_CREATE_DEVICE real, IUnknown *adapter, D3D_FEATURE_LEVEL level,
                   REFIID iid, void **device)
{
    hook_meet_direct3d();
    return real ? adopt(device, real(adapter, level, iid, device)) : E_NOINTERFACE;
}

static HRESULT
call_get_interface(PFN_D3D12_GET_INTERFACE real, REFCLSID class, REFIID iid, void **object)
{
    hook_meet_direct3d();
    return real ? adopt(object, real(class, iid, object)) : E_NOINTERFACE;
}

static bool
is_ours(const void *symbol)
{
    static const char here;
    Dl_info theirs, ours;

    return dladdr(symbol, &theirs) && dladdr(&here, &ours) && theirs.dli_fbase == ours.dli_fbase;
}

/* Not vkd3d-proton's core, which has only the other entry point; and not Wine's libvkd3d, whose
 * calling convention is that of Windows. */
static bool
is_direct3d(void *library)
{
    void *create = next_lookup()(library, CREATE_DEVICE);

    return create && !is_ours(create) && !next_lookup()(library, "vkd3d_create_instance");
}

/* What a program that is linked to Direct3D 12 would have called.  RTLD_NEXT does not reach the
 * libraries of a plug-in. */
static void *
linked_function(const char *name)
{
    void *function = next_lookup()(RTLD_NEXT, name);

    for (const struct link_map *map = _r_debug.r_map; map && !function; map = map->l_next) {
        void *library = dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD);

        if (library && is_direct3d(library))
            function = next_lookup()(library, name);
        if (library)
            dlclose(library);
    }
    return function;
}

EXPORTED HRESULT WINAPI
D3D12CreateDevice(IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID iid, void **device)
{
    PFN_D3D12_CREATE_DEVICE real =
        __extension__(PFN_D3D12_CREATE_DEVICE) linked_function(CREATE_DEVICE);

    return call_create_device(real, adapter, level, iid, device);
}

EXPORTED HRESULT WINAPI
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
D3D12GetInterface(REFCLSID class, REFIID iid, void **object)
{
    PFN_D3D12_GET_INTERFACE real =
        __extension__(PFN_D3D12_GET_INTERFACE) linked_function(GET_INTERFACE);

    return call_get_interface(real, class, iid, object);
}

/* What the program looked up, in the one library that it may have open at a time. */
static _Atomic PFN_D3D12_CREATE_DEVICE found_create_device;
static _Atomic PFN_D3D12_GET_INTERFACE found_get_interface;

static HRESULT WINAPI
create_device(IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID iid, void **device)
{
    return call_create_device(found_create_device, adapter, level, iid, device);
}

static HRESULT WINAPI
get_interface(REFCLSID class, REFIID iid, void **object)
{
    return call_get_interface(found_get_interface, class, iid, object);
}

/* The lookup that counts comes last, so that dlerror() speaks of it. */
static void *
look_up_entry_point(void *library, const char *name)
{
    bool is_wanted = hook_captures(HOOK_D3D12) && is_direct3d(library);
    void *found = next_lookup()(library, name);

    if (found && is_ours(found)) {
        /* Volatile, because in a tail call RTLD_NEXT would mean the library after the program. */
        void *volatile again = next_lookup()(linked_function(name) ? library : RTLD_NEXT, name);

        return again;
    }
    if (!found || !is_wanted)
        return found;
    if (strcmp(name, CREATE_DEVICE) == 0) {
        found_create_device = __extension__(PFN_D3D12_CREATE_DEVICE) found;
        return __extension__(void *) create_device;
    }
    found_get_interface = __extension__(PFN_D3D12_GET_INTERFACE) found;
    return __extension__(void *) get_interface;
}

lookup *choose_lookup(void *library, const char *name);

EARLY __attribute__((used)) lookup *
choose_lookup(void *library, const char *name)
{
    bool is_entry_point = library != RTLD_NEXT && name && name[0] == 'D' &&
                          (strcmp(name, CREATE_DEVICE) == 0 || strcmp(name, GET_INTERFACE) == 0);

    return is_entry_point ? look_up_entry_point : next_lookup();
}

/* return choose_lookup(library, name)(library, name);
 *
 * But as a jump, which C cannot promise: what RTLD_NEXT and RTLD_DEFAULT find depends on the
 * address that dlsym() returns to.  Elsewhere, only linked programs are captured. */
#ifdef __x86_64__
__asm__(".pushsection .text\n"
        ".globl dlsym\n"
        ".type dlsym, @function\n"
        "dlsym:\n"
        "    endbr64\n"
        "    push %rdi\n"
        "    push %rsi\n"
        "    push %rax\n" /* aligns the stack */
        "    call choose_lookup\n"
        "    pop %rcx\n"
        "    pop %rsi\n"
        "    pop %rdi\n"
        "    jmp *%rax\n"
        ".size dlsym, . - dlsym\n"
        ".popsection\n");
#endif
