/* The ways in which a program may come by Direct3D 12.  tests/cli/capture.sh compiles this as a
 * program, and with -DPLUGIN or -DPROXY as a library.
 *
 *   routes ROUTE [ARGUMENT]    makes one device that way, or fails
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#define LIBRARY "d3d12.dll"
#define open_library LoadLibraryA
#define close_library FreeLibrary
#define look_up (void *)GetProcAddress
#else
#include <dlfcn.h>
#define LIBRARY "libvkd3d-proton-d3d12.so"
#define open_library(name) dlopen(name, RTLD_NOW | RTLD_LOCAL)
#define close_library dlclose
#define look_up dlsym
#endif

typedef int create_device(void *adapter, int level, const void *iid, void **device);

create_device D3D12CreateDevice;

static inline int
use(create_device *create)
{
    static const unsigned iid[] = {0x189819f1, 0x4b571db6, 0x211854be, 0xf7859b33};
    unsigned (***device)(void *) = NULL;

    return !create || create(NULL, 0xb000, iid, (void **)&device) != 0 || (*device)[2](device) != 0;
}

#if defined(PLUGIN)

int
start(void)
{
    return use(D3D12CreateDevice);
}

#elif defined(PROXY)

/* As an overlay does, from the program's folder.  $OTHER is a library of another name. */
int
D3D12CreateDevice(void *adapter, int level, const void *iid, void **device)
{
    create_device *real = look_up(open_library(getenv("REAL")), "D3D12CreateDevice");
    create_device *other =
        getenv("OTHER") ? look_up(open_library(getenv("OTHER")), "D3D12CreateDevice") : real;

    real(adapter, level, iid, NULL); /* only asks whether it could */
    return other(adapter, level, iid, device);
}

#else

static int
by_name(const char *unused)
{
    return use(look_up(open_library(LIBRARY), "D3D12CreateDevice"));
}

static int
after_reloading(const char *unused)
{
    for (int i = 0; i < 3; i++) {
        void *library = open_library(LIBRARY);

        (void)look_up(library, "D3D12CreateDevice");
        close_library(library);
    }
    return by_name(NULL);
}

static int
in_plugin(const char *path)
{
    int (*start)(void) = look_up(open_library(path), "start");

    return start();
}

#ifdef _WIN32

static int
by_ordinal(const char *number)
{
    return use(look_up(open_library(LIBRARY), MAKEINTRESOURCEA(strtol(number, NULL, 10))));
}

static int
by_delay_load(const char *unused)
{
    return GetModuleHandleA(LIBRARY) || use(D3D12CreateDevice);
}

/* The child must stay suspended for just as long as its parent wants.  Its environment is new. */
static int
in_suspended_child(const char *line)
{
    PROCESS_INFORMATION child;
    DWORD status = 1;

    return !CreateProcessA(NULL, (char *)line, NULL, NULL, FALSE, CREATE_SUSPENDED, "ONLY=this\0",
                           NULL, &(STARTUPINFOA){.cb = sizeof(STARTUPINFOA)}, &child) ||
           ResumeThread(child.hThread) != 1 || WaitForSingleObject(child.hProcess, INFINITE) ||
           !GetExitCodeProcess(child.hProcess, &status) || status;
}

#else

/* Before the library is open, the name must be unknown, as it is without pixlog. */
static int
by_global_name(const char *unused)
{
    return dlsym(RTLD_DEFAULT, "D3D12CreateDevice") || !dlerror() ||
           !dlopen(LIBRARY, RTLD_NOW | RTLD_GLOBAL) ||
           use(dlsym(RTLD_DEFAULT, "D3D12CreateDevice"));
}

#endif

/* Makes no device.  On Windows, the arguments are shown as they were typed. */
static int
echo(char **arguments)
{
#ifdef _WIN32
    char line[4096];

    WideCharToMultiByte(CP_UTF8, 0, GetCommandLineW(), -1, line, sizeof line, NULL, NULL);
    printf("%s", line);
#else
    for (; *arguments; arguments++)
        printf("[%s]", *arguments);
#endif
    for (int c; (c = getchar()) != EOF;)
        fputc(c, stderr);
    return !fopen("echoed", "w");
}

int
main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*take)(const char *argument);
    } routes[] = {
        {"name", by_name},       {"reload", after_reloading}, {"plugin", in_plugin},
#ifdef _WIN32
        {"ordinal", by_ordinal}, {"delay", by_delay_load},    {"child", in_suspended_child},
#else
        {"global", by_global_name},
#endif
    };

    for (size_t i = 0; argc > 1 && i < sizeof routes / sizeof *routes; i++) {
        if (strcmp(argv[1], routes[i].name) == 0)
            return routes[i].take(argv[2]);
    }
    return echo(argv + 1);
}

#endif
