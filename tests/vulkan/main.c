#include "tests/vulkan/app.h"

static const char usage[] =
    "usage: app SCENARIO [KEY=VALUE]...\n"
    "  present=none|window|boundary   how frames end; by default they do not\n"
    "  api=1.3|1.1                    with 1.1, only what compute and ray pipelines need is on\n"
    "  data=FOLDER                    the project's data/\n";

static const struct {
    const char *name, *summary;
    void (*run)(void);
} scenarios[] = {
#define SCENARIO(name, summary) {#name, summary, run_##name},
#include "tests/vulkan/scenarios.def"
#undef SCENARIO
};

static char **options;

static _Thread_local struct kept {
    struct kept *earlier;
    destroyer destroy;
    void *object;
} * latest;

const char *
option(const char *key, const char *otherwise)
{
    for (char **word = options; *word; word++) {
        const char *equals = strchr(*word, '=');

        if (equals == *word + strlen(key) && strstr(*word, key) == *word)
            return equals + 1;
    }
    return otherwise;
}

bool
option_is(const char *key, const char *value)
{
    return strcmp(option(key, ""), value) == 0;
}

uint32_t
number(const char *key, uint32_t otherwise)
{
    return option(key, NULL) ? (uint32_t)strtoul(option(key, ""), NULL, 0) : otherwise;
}

void
die(const char *what, int code)
{
    fprintf(stderr, "app: %s failed (%d)\n", what, code);
    _Exit(1);
}

void
must(const char *what, VkResult result)
{
    if (result != VK_SUCCESS)
        die(what, result);
}

void
show_checksum(const char *what, const void *bytes, size_t size)
{
    uint32_t sum = 0;

    for (size_t i = 0; i < size; i++)
        sum = sum * 31 + ((const uint8_t *)bytes)[i];
    printf("%s: %08x\n", what, sum);
}

void *
keep(destroyer destroy, void *object)
{
    struct kept *kept = malloc(sizeof *kept);

    if (!kept || !object)
        die("making an object", 0);
    *kept = (struct kept){latest, destroy, object};
    latest = kept;
    return object;
}

void *
keep_memory(size_t size)
{
    return keep(NULL, calloc(1, size));
}

void
release_kept(void)
{
    while (latest) {
        struct kept *kept = latest;

        if (kept->destroy)
            kept->destroy(app.device, kept->object, NULL);
        else
            free(kept->object);
        latest = kept->earlier;
        free(kept);
    }
}

int
main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    for (uint32_t i = 0; argc > 1 && i < COUNT(scenarios); i++) {
        if (strcmp(argv[1], scenarios[i].name) != 0)
            continue;
        options = argv + 2;
        open_instance();
        open_device();
        scenarios[i].run();
        close_window();
        close_device();
        vkDestroyInstance(instance, NULL);
        return 0;
    }
    fputs(usage, stderr);
    for (uint32_t i = 0; i < COUNT(scenarios); i++)
        fprintf(stderr, "%-12s %s\n", scenarios[i].name, scenarios[i].summary);
    return 2;
}
