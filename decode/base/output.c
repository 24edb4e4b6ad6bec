#include "decode/base/output.h"

#include <stdlib.h>
#include <string.h>

#include "decode/base/file_map.h"

bool
output_is_stdout(const char *path)
{
    return strcmp(path, "-") == 0;
}

bool
outputs_are_distinct(struct pixlog_paths outputs, struct pixlog_paths inputs, error_report *error)
{
    struct file_map places = {0}; /* in `outputs`, from 1 */
    struct os_identity file;
    bool ok = true;

    for (size_t i = 0; ok && i < outputs.count; i++) {
        const char *path = outputs.items[i];

        if (!os_identify(output_is_stdout(path) ? NULL : path, &file))
            continue;
        ok = file_map_get(&places, file)
                 ? fail(error, BAD_OPTION, "%s: two outputs would have this name", path)
                 : file_map_set(&places, file, i + 1, error);
    }
    for (size_t i = 0; ok && i < inputs.count; i++) {
        bool exists = os_identify(inputs.items[i], &file) && !file.name;
        size_t place = exists ? file_map_get(&places, file) : 0;

        if (place)
            ok = fail(error, BAD_OPTION, "%s: is also an input; choose another output",
                      outputs.items[place - 1]);
    }
    free(places.slots);
    return ok;
}

bool
output_spares(const char *path, struct pixlog_paths inputs, error_report *error)
{
    bool is_new = os_path_kind(path) == OS_MISSING && !output_is_stdout(path);

    return is_new || outputs_are_distinct((struct pixlog_paths){&path, 1}, inputs, error);
}

bool
output_open(struct output *output, const char *path, bool replace, error_report *error)
{
    enum os_path_kind kind = os_path_kind(path);

    *output = (struct output){.replace = replace};
    if (!*path)
        return fail(error, BAD_OPTION, "the output's name is empty");
    if (output_is_stdout(path))
        return fail(error, BAD_OPTION,
                    "-: this cannot be written to standard output; name a file (./- for one "
                    "called -)");
    if (kind == OS_FOLDER || kind == OS_SPECIAL)
        return fail(error, BAD_OPTION, "%s: is %s; name a file to write", path,
                    kind == OS_FOLDER ? "a folder" : "a device, pipe or broken link");
    if (kind == OS_REGULAR && !replace)
        return fail(error, EXISTS, "%s: exists already", path);
    output->file = os_create_beside(path, error);
    return output->file;
}

bool
output_open_or_stdout(struct output *output, const char *path, bool replace,
                      enum output_content content, error_report *error)
{
    if (!output_is_stdout(path))
        return output_open(output, path, replace, error);
    *output = (struct output){0};
    if (content == OUTPUT_BINARY && os_is_terminal(1))
        return fail(error, BAD_OPTION,
                    "standard output is a terminal, which cannot show this; redirect it, or name "
                    "a file");
    output->file = os_open_standard_output(error);
    return output->file;
}

bool
output_append(struct output *output, const void *bytes, size_t size, error_report *error)
{
    if (!os_write_behind(output->file, output->size, bytes, size, error))
        return false;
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
