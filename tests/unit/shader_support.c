#include "tests/unit/shader_support.h"

struct shader_test {
    bytes file;
    void (*test)(struct dxil_shader *shader);
};

static void
run(struct context *cx, void *data)
{
    const struct shader_test *test = data;

    test->test(dxil_read(cx, (struct span){test->file.items, test->file.count}));
}

const char *
with_shader(const char *name, void (*test)(struct dxil_shader *shader))
{
    static struct pixlog_result result;
    char path[256];

    snprintf(path, sizeof path, "dxil/%s.dxil", name);

    struct shader_test job = {read_file(data_path(path)), test};

    result.message[0] = '\0';
    cx_run(run, &job, SIZE_MAX, &result);
    free(job.file.items);
    return result.message;
}
