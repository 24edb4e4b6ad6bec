/* All of this runs under the loader's lock. */
#include "instr/capture/hook/exports.h"

#include <stdlib.h>
#include <string.h>
#include <windows.h>

#define PSAPI_VERSION 2 /* in kernel32.dll */
#include <psapi.h>
#include <winternl.h>

#include "instr/capture/hook/system.h"

/* LdrRegisterDllNotification() is documented, but no header declares it. */
enum { MODULE_LOADED = 1 };

struct module_event {
    ULONG flags;
    const UNICODE_STRING *path, *name;
    void *base;
};

typedef void CALLBACK module_listener(ULONG reason, const struct module_event *event, void *user);
typedef NTSTATUS NTAPI listen_to_modules(ULONG flags, module_listener *listener, void *user,
                                         void **cookie);

static struct export_hook *const *hooks;

#define for_each_copy(hook, copy)                                                                  \
    for (struct export_hook *const *hook = hooks; *hook; hook++)                                   \
        for (struct export_copy *copy = (*hook)->copies;                                           \
             copy < (*hook)->copies + EXPORT_MAX_COPIES; copy++)

/* Empty in a module that has none, or is not 64-bit. */
static IMAGE_DATA_DIRECTORY
directory(const BYTE *base, unsigned index)
{
    const IMAGE_NT_HEADERS *headers =
        (const void *)(base + ((const IMAGE_DOS_HEADER *)base)->e_lfanew);
    const IMAGE_OPTIONAL_HEADER *optional = &headers->OptionalHeader;

    return optional->Magic == IMAGE_NT_OPTIONAL_HDR_MAGIC && index < optional->NumberOfRvaAndSizes
               ? optional->DataDirectory[index]
               : (IMAGE_DATA_DIRECTORY){0};
}

/* Where the function's offset is kept.  NULL if it is missing, or forwarded to another module. */
static DWORD *
find_export(BYTE *base, const char *name)
{
    IMAGE_DATA_DIRECTORY place = directory(base, IMAGE_DIRECTORY_ENTRY_EXPORT);
    const IMAGE_EXPORT_DIRECTORY *table = (const void *)(base + place.VirtualAddress);

    for (DWORD i = 0; place.Size && i < table->NumberOfNames; i++) {
        const DWORD *names = (const void *)(base + table->AddressOfNames);
        const WORD *numbers = (const void *)(base + table->AddressOfNameOrdinals);
        DWORD *offset = (DWORD *)(base + table->AddressOfFunctions) + numbers[i];

        if (strcmp((const char *)base + names[i], name) == 0)
            return *offset - place.VirtualAddress < place.Size ? NULL : offset;
    }
    return NULL;
}

/* An export is a 32-bit offset from its module, so it can reach us only by a jump from nearby. */
static BYTE *
jump_after(BYTE *base, export_function *target)
{
    enum { GRANULE = 1 << 16 };
    static const BYTE jump_to_next_word[] = {0xFF, 0x25, 0, 0, 0, 0};
    const size_t size = sizeof jump_to_next_word + sizeof target;
    MEMORY_BASIC_INFORMATION region;
    BYTE *jump = NULL;
    DWORD before;

    for (BYTE *at = base;
         !jump && at - base < INT32_MAX && VirtualQuery(at, &region, sizeof region);) {
        if (region.State == MEM_FREE)
            jump = VirtualAlloc(at, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
        at += (region.RegionSize + GRANULE - 1) / GRANULE * GRANULE;
    }
    if (!jump)
        return NULL;
    memcpy(jump, jump_to_next_word, sizeof jump_to_next_word);
    memcpy(jump + sizeof jump_to_next_word, &target, sizeof target);
    if (VirtualProtect(jump, size, PAGE_EXECUTE_READ, &before) &&
        FlushInstructionCache(GetCurrentProcess(), jump, size))
        return jump;
    VirtualFree(jump, 0, MEM_RELEASE);
    return NULL;
}

static bool
replace_export(struct export_hook *hook, BYTE *base)
{
    DWORD *offset = find_export(base, hook->name);
    struct export_copy *unused = NULL;

    for (size_t i = EXPORT_MAX_COPIES; i-- > 0;) {
        if (hook->copies[i].base == base)
            return false;
        if (hook->copies[i].replacement && !hook->copies[i].base)
            unused = &hook->copies[i];
    }
    if (!offset || !unused)
        return false;
    unused->base = base;
    unused->real = __extension__(export_function *)(base + *offset);

    BYTE *jump = jump_after(base, unused->replacement);

    if (jump)
        system_overwrite(offset, &(DWORD){(DWORD)(jump - base)}, sizeof *offset);
    return true;
}

static bool
replace_exports(BYTE *base, const WCHAR *name, size_t length)
{
    bool replaced = false;

    for (struct export_hook *const *hook = hooks; *hook; hook++) {
        if (CompareStringOrdinal(name, (int)length, (*hook)->module, -1, TRUE) == CSTR_EQUAL)
            replaced |= replace_export(*hook, base);
    }
    return replaced;
}

/* By address, since a function can be imported by name, by ordinal or through an API set. */
static void
replace_imports(BYTE *base)
{
    IMAGE_DATA_DIRECTORY place = directory(base, IMAGE_DIRECTORY_ENTRY_IMPORT);
    const IMAGE_IMPORT_DESCRIPTOR *import = (const void *)(base + place.VirtualAddress);

    for (; place.Size && import->Name && import->FirstThunk; import++) {
        for (export_function **slot = (void *)(base + import->FirstThunk); *slot; slot++) {
            for_each_copy(hook, copy)
            {
                if (copy->base && *slot == copy->real)
                    system_overwrite(slot, &copy->replacement, sizeof *slot);
            }
        }
    }
}

static void
replace_exports_of(BYTE *base)
{
    WCHAR name[MAX_PATH];

    replace_exports(base, name,
                    GetModuleBaseNameW(GetCurrentProcess(), (HMODULE)base, name, MAX_PATH));
}

static void
visit_modules(void (*visit)(BYTE *base))
{
    DWORD room = 0, size;

    EnumProcessModules(GetCurrentProcess(), NULL, 0, &room);

    HMODULE *modules = malloc(room);

    if (modules && EnumProcessModules(GetCurrentProcess(), modules, room, &size)) {
        for (size_t i = 0; i < (size < room ? size : room) / sizeof *modules; i++)
            visit((BYTE *)modules[i]);
    }
    free(modules);
}

/* Modules that are loaded together may be linked before we hear of any of them. */
static void CALLBACK
on_module(ULONG reason, const struct module_event *event, void *unused)
{
    (void)unused;
    if (reason != MODULE_LOADED) {
        for_each_copy(hook, copy) copy->base = copy->base == event->base ? NULL : copy->base;
    } else if (replace_exports(event->base, event->name->Buffer,
                               event->name->Length / sizeof(WCHAR))) {
        visit_modules(replace_imports);
    } else {
        replace_imports(event->base);
    }
}

void
exports_intercept(struct export_hook *const *list)
{
    listen_to_modules *listen = (listen_to_modules *)(export_function *)GetProcAddress(
        GetModuleHandleW(L"ntdll.dll"), "LdrRegisterDllNotification");
    void *cookie;

    hooks = list;
    visit_modules(replace_exports_of);
    visit_modules(replace_imports);
    if (listen)
        listen(0, on_module, NULL, &cookie);
}
