#include <stdlib.h>

#include "decode/base/desktop.h"
#include "decode/base/process.h"
#include "src/names.h"
#include "src/output/console.h"
#include "src/viewer/server.h"

/* A dump's trace, for as long as the viewer runs. */
struct decoded {
    char *folder, *path, *usual_path;
};

static bool
is_database(const char *path)
{
    static const char magic[] = "SQLite format 3";
    error_report ignored;
    struct os_file *file = os_open(path, &ignored);
    char start[sizeof magic];
    bool is = file && os_read(file, 0, start, sizeof start, &ignored) &&
              memcmp(start, magic, sizeof magic) == 0;

    os_close(file);
    return is;
}

static bool
decode(struct decoded *decoded, const char *input, const char *names_path, error_report *error)
{
    name_list names = {0};
    bool ok = ((decoded->usual_path = trace_default_path(input)) || fail_memory(error)) &&
              (!names_path || names_read(&names, names_path, error)) &&
              (decoded->folder = desktop_make_private_folder(error)) &&
              ((decoded->path = os_join(decoded->folder, os_base_name(decoded->usual_path))) ||
               fail_memory(error));
    struct pixlog_decode_options options = {
        .size = sizeof options,
        .inputs = {&input, 1},
        .output = decoded->path,
        .warn = console.warn,
        .progress = console.progress,
    };

    names_give(&names, &options);
    ok = ok && pixlog_decode(&options, error);
    console_end_progress();
    names_release(&names);
    return ok;
}

static void
discard(struct decoded *decoded)
{
    if (decoded->path)
        os_remove(decoded->path);
    if (decoded->folder)
        desktop_remove_empty_folder(decoded->folder);
    free(decoded->path);
    free(decoded->folder);
    sqlite3_free(decoded->usual_path);
}

/* What cannot be read is refused here, not in a browser. */
static bool
add_trace(struct viewed *viewed, const char *input, const char *names, struct decoded *decoded,
          error_report *error)
{
    struct viewed_trace *added = &viewed->traces[viewed->trace_count++];

    *added = (struct viewed_trace){input, input};
    if (!is_database(input)) {
        if (!decode(decoded, input, names, error))
            return false;
        added->path = decoded->path;
    } else if (names) {
        return fail(error, BAD_OPTION, "%s: is a trace, which has its names; --names is for a dump",
                    input);
    }

    struct pixlog_analysis *trace = trace_open_whole(added->path, false, error);

    pixlog_analysis_close(trace);
    return trace;
}

static bool
check_folders(struct pixlog_paths folders, error_report *error)
{
    for (size_t i = 0; i < folders.count; i++) {
        if (os_path_kind(folders.items[i]) != OS_FOLDER)
            return fail(error, BAD_OPTION, "%s: is not a folder, which --source takes",
                        folders.items[i]);
    }
    return true;
}

static bool
serve(const struct viewed *viewed, uint16_t port, bool opens_browser, error_report *error)
{
    struct server *server = server_start(viewed, port, error);
    struct sink out = {.stream = stdout};
    error_report cause;

    if (!server)
        return false;

    const char *invitation = opens_browser ? server_invite(server) : NULL;

    sink_format(&out, "%s\n", server_address(server));

    bool ok = sink_finish(&out, true, error);

    if (ok && invitation && !desktop_open_browser(invitation, &cause))
        observer_warn(&console, "%s; open the address yourself", cause.message);
    if (ok && os_is_terminal(2))
        console_note("Ctrl-C stops it");
    while (ok && !console_interrupted())
        process_pause();
    server_stop(server);
    return ok;
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    struct viewed viewed = {.source_folders = option_list(arguments, "source"),
                            .rules = trace_rule_options(arguments)};
    struct decoded decoded[MOST_TRACES] = {0};
    uint32_t port = 0;
    bool ok = option_number(arguments, "port", 0, UINT16_MAX, &port, error) &&
              check_folders(viewed.source_folders, error);

    console_catch_interrupts();
    for (size_t i = 0; ok && i < arguments->operands.count; i++)
        ok = add_trace(&viewed, arguments->operands.items[i], option_text(arguments, "names"),
                       &decoded[i], error);
    ok = ok && serve(&viewed, (uint16_t)port, !option_given(arguments, "no-open"), error);
    for (size_t i = 0; i < MOST_TRACES; i++)
        discard(&decoded[i]);
    return exit_status_of(ok);
}

const struct command command_view = {
    .name = "view",
    .operands = "TRACE.db [B.db]",
    .summary = "explore findings, pictures, threads, the scene and SQL in a browser",
    .description =
        "It prints the page's address, opens that, and runs until Ctrl-C. Only this machine can\n"
        "reach it, and only with the whole address. A dump will do for a trace, and two are "
        "compared.\n",
    .examples = "pixlog view dump.bin\n"
                "pixlog view dump.db --source shaders\n"
                "pixlog view before.db after.db\n",
    .min_operands = 1,
    .max_operands = MOST_TRACES,
    .options = {{"port", "N", "by default any that is free", 0, false},
                {"no-open", NULL, "start no browser", 0, false},
                {"source", "FOLDER", "show each site's code, from the shaders in this folder", 0,
                 true},
                {"names", "FILE.csv", "the engine's names for a dump, as decode takes them", 0,
                 false},
                RULE_OPTIONS},
    .run = run,
};
