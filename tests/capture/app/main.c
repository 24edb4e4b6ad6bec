#include "tests/capture/app/app.h"

static const char usage[] =
    "usage: app SCENARIO [KEY=VALUE]...\n"
    "  present=none|vulkan|dxgi|dxgi-legacy    how frames end; by default they do not\n"
    "  device=direct|factory|sdk               what makes the device\n"
    "  end=release|exit|quit|crash, status=N   how the program ends\n"
    "  data=FOLDER                             the project's data/\n";

static const struct scenario {
    const char *name, *summary;
    void (*run)(void);
} scenarios[] = {
#define SCENARIO(name, summary) {#name, summary, run_##name},
#include "tests/capture/app/scenarios.def"
#undef SCENARIO
};

struct app app;
static char **arguments;

static struct kept {
    const char *name;
    IUnknown *object;
    void *memory;
} kept[4096];
static _Atomic size_t kept_count;

const char *
option(const char *key, const char *otherwise)
{
    size_t length = strlen(key);

    for (char **argument = arguments; *argument; argument++) {
        if (strncmp(*argument, key, length) == 0 && (*argument)[length] == '=')
            otherwise = *argument + length + 1;
    }
    return otherwise;
}

bool
option_is(const char *key, const char *value)
{
    return strcmp(option(key, ""), value) == 0;
}

UINT
number(const char *key, UINT otherwise)
{
    const char *text = option(key, NULL);

    return text ? (UINT)strtoul(text, NULL, 0) : otherwise;
}

void
die(const char *what, HRESULT code)
{
    fprintf(stderr, "app: %s failed (0x%08x)\n", what, (unsigned)code);
    fflush(NULL);
    _Exit(1);
}

void
must(const char *what, HRESULT result)
{
    if (FAILED(result))
        die(what, result);
}

HRESULT
show(const char *what, HRESULT result)
{
    printf("%s: 0x%08x\n", what, (unsigned)result);
    return result;
}

void
show_references(const char *what, void *object)
{
    CALL((IUnknown *)object, AddRef);
    printf("%s: %u references\n", what, (unsigned)CALL((IUnknown *)object, Release));
}

static struct kept *
next_kept(void)
{
    size_t index = kept_count++;

    if (index >= COUNT(kept))
        die("keeping so many objects", E_OUTOFMEMORY);
    return &kept[index];
}

void *
keep(const char *name, void *object)
{
    *next_kept() = (struct kept){.name = name, .object = object};
    return object;
}

void *
keep_memory(size_t size)
{
    void *memory = calloc(1, size + 1);

    if (!memory)
        die("calloc", E_OUTOFMEMORY);
    *next_kept() = (struct kept){.memory = memory};
    return memory;
}

/* Silent about the many that leave no reference, whose order may depend on threads. */
void
release_kept(void)
{
    while (kept_count) {
        const struct kept *last = &kept[--kept_count];
        unsigned left = last->object ? CALL(last->object, Release) : 0;

        if (left)
            printf("released %s: %u references\n", last->name, left);
        free(last->memory);
    }
}

D3D12_SHADER_BYTECODE
read_file(const char *path)
{
    FILE *file = fopen(path, "rb");

    if (!file)
        return (D3D12_SHADER_BYTECODE){0};
    fseek(file, 0, SEEK_END);

    size_t size = (size_t)ftell(file);
    void *bytes = keep_memory(size);

    rewind(file);
    if (fread(bytes, 1, size, file) != size)
        die(path, E_FAIL);
    fclose(file);
    return (D3D12_SHADER_BYTECODE){bytes, size};
}

static int
run(const struct scenario *scenario)
{
    open_device();
    scenario->run();
    show_tallies();
    show_references("device", app.device);
    fflush(stdout);
    if (option_is("end", "crash"))
        crash();
    if (option_is("end", "quit"))
        _Exit((int)number("status", 0));
    if (!option_is("end", "exit"))
        close_device();
    return (int)number("status", 0);
}

int
main(int argc, char **argv)
{
    arguments = argv + 1;
    for (size_t i = 0; argc > 1 && i < COUNT(scenarios); i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0)
            return run(&scenarios[i]);
    }
    fputs(usage, stderr);
    for (size_t i = 0; i < COUNT(scenarios); i++)
        fprintf(stderr, "%-14s%s\n", scenarios[i].name, scenarios[i].summary);
    return 2;
}
