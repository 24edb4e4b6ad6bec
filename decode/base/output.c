#include "decode/base/output.h"

bool
output_spares(const char *path, struct pixlog_paths inputs, error_report *error)
{
    for (size_t i = 0; i < inputs.count; i++) {
        if (os_same_file(path, inputs.items[i]))
            return fail(error, BAD_OPTION, "%s: is also an input; choose another output", path);
    }
    return true;
}

bool
output_open(struct output *output, const char *path, bool replace, error_report *error)
{
    enum os_path_kind kind = os_path_kind(path);

    *output = (struct output){.replace = replace};
    if (!*path)
        return fail(error, BAD_OPTION, "the output's name is empty");
    if (kind == OS_FOLDER || kind == OS_SPECIAL)
        return fail(error, BAD_OPTION, "%s: is %s; name a file to write", path,
                    kind == OS_FOLDER ? "a folder" : "a device, pipe or broken link");
    if (kind == OS_REGULAR && !replace)
        return fail(error, EXISTS, "%s: exists already", path);
    output->file = os_create_beside(path, error);
    return output->file;
}

bool
output_append(struct output *output, const void *bytes, size_t size, error_report *error)
{
    enum { WORTH_SENDING = 1 << 18 };

    if (!os_write(output->file, output->size, bytes, size, error))
        return false;
    if (size >= WORTH_SENDING)
        os_write_behind(output->file, output->size, size);
    output->size += size;
    return true;
}

bool
output_publish(struct output *output, error_report *error)
{
    return os_publish(output->file, output->replace, error);
}

void
output_close(struct output *output)
{
    os_close(output->file);
    output->file = NULL;
}
