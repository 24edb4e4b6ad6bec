#include "src/command.h"

#include <string.h>

const struct command *const commands[] = {
    &command_capture,
    &command_instrument,
    &command_inspect,
    &command_decode,
    &command_pack,
    &command_view,
    &command_summary,
    &command_check,
    &command_rays,
    &command_why,
    &command_image,
    &command_diff,
    &command_report,
    &command_steps,
    &command_query,
    &command_export,
    &command_views,
    &command_help,
    NULL,
};

const struct command *
command_find(const char *name, error_report *error)
{
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
    }
    (void)fail(error, BAD_OPTION, "\"%s\" is not a command; `pixlog help` lists them", name);
    return NULL;
}
