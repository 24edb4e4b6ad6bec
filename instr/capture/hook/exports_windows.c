/* All of this runs under the loader's lock, so it asks the system for nothing but pages. */
#include "instr/capture/hook/exports.h"

#include <string.h>
#include <windows.h>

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

/* `name` is in lower case. */
static bool
has_name(const UNICODE_STRING *path, const WCHAR *name)
{
    size_t length = wcslen(name), whole = path->Length / sizeof(WCHAR);

    if (whole <= length || path->Buffer[whole - length - 1] != '\\')
        return false;
    for (const WCHAR *at = path->Buffer + whole - length; *name; at++, name++) {
        if ((*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at) != *name)
            return false;
    }
    return true;
}

static bool
replace_exports(BYTE *base, const UNICODE_STRING *path)
{
    bool replaced = false;

    for (struct export_hook *const *hook = hooks; *hook; hook++) {
        if (has_name(path, (*hook)->module))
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

/* The one after `module`, or the first after NULL. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds" /* GCC 12 takes gs:0x30 for a null pointer */
static const LDR_DATA_TABLE_ENTRY *
next_module(const LDR_DATA_TABLE_ENTRY *module)
{
    const LIST_ENTRY *all = &NtCurrentTeb()->ProcessEnvironmentBlock->Ldr->InMemoryOrderModuleList;
    const LIST_ENTRY *next = (module ? &module->InMemoryOrderLinks : all)->Flink;

    return next == all ? NULL : CONTAINING_RECORD(next, LDR_DATA_TABLE_ENTRY, InMemoryOrderLinks);
}
#pragma GCC diagnostic pop

static void
replace_all_imports(void)
{
    for (const LDR_DATA_TABLE_ENTRY *module = NULL; (module = next_module(module));)
        replace_imports(module->DllBase);
}

/* Microsoft says that this comes before a module is linked.  Wine has by then linked all that are
 * loaded together. */
static void CALLBACK
on_module(ULONG reason, const struct module_event *event, void *unused)
{
    (void)unused;
    if (reason != MODULE_LOADED) {
        for_each_copy(hook, copy) copy->base = copy->base == event->base ? NULL : copy->base;
    } else if (replace_exports(event->base, event->path)) {
        replace_all_imports();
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
    for (const LDR_DATA_TABLE_ENTRY *module = NULL; (module = next_module(module));)
        replace_exports(module->DllBase, &module->FullDllName);
    replace_all_imports();
    if (listen)
        listen(0, on_module, NULL, &cookie);
}
