#include "src/commands/instrument_options.h"

#include <string.h>

#include "decode/base/os.h"
#include "decode/base/text.h"

#define PASS_ROW(constant, value, name, summary) {#name, constant},

struct named_pass {
    const char *name;
    uint32_t bit;
};

static const struct named_pass passes[] = {PIXLOG_PASSES(PASS_ROW){NULL, 0}};

static bool
parse_passes(const char *text, uint32_t *chosen, error_report *error)
{
    if (!text)
        return true;
    *chosen = PIXLOG_PASS_NONE;
    if (text_is(text_of(text), "none"))
        return true;
    for (const char *at = text; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        const struct named_pass *pass = passes;

        while (pass->name && !text_is((struct text){at, strcspn(at, ",")}, pass->name))
            pass++;
        if (!pass->name)
            return fail(error, BAD_OPTION, "--pass takes " PASS_CHOICES ", not \"%s\"", text);
        *chosen |= pass->bit;
    }
    return true;
}

static bool
check_absent(const struct arguments *arguments, const char *const *options, const char *pass,
             error_report *error)
{
    for (; *options; options++) {
        if (option_given(arguments, *options))
            return fail(error, BAD_OPTION, "--%s needs --pass %s", *options, pass);
    }
    return true;
}

/* An option of a pass that does not run would be lost without a word. */
static bool
check_owners(const struct arguments *arguments, uint32_t chosen, error_report *error)
{
    static const char *const of_log[] = {"capacity",       "no-candidates", "site-base",
                                         "subcall",        "sample-rate",   "roi",
                                         "record-version", "no-detail",     NULL};
    static const char *const of_debug[] = {"thread", "buffer-size", "step", NULL};

    return (chosen & ~(uint32_t)PIXLOG_PASS_DEBUG ||
            check_absent(arguments, of_log, "rayquery", error)) &&
           (chosen & PIXLOG_PASS_DEBUG || check_absent(arguments, of_debug, "debug", error));
}

static bool
check_debug_options(const struct arguments *arguments, error_report *error)
{
    const char *stepped = option_text(arguments, "step");

    if (!option_given(arguments, "thread"))
        return fail(error, BAD_OPTION, "--pass debug needs --thread X,Y[,Z], and is for DXIL only");
    if (!stepped)
        return arguments->operands.count == 1 ||
               fail(error, BAD_OPTION,
                    "the debug pass takes one shader at a time; name it with --step");
    for (size_t i = 0; i < arguments->operands.count; i++) {
        if (os_same_file(stepped, arguments->operands.items[i]))
            return true;
    }
    return fail(error, BAD_OPTION, "%s: --step must name one of the shaders to instrument",
                stepped);
}

static bool
check_pdb_folders(struct pixlog_paths folders, error_report *error)
{
    for (size_t i = 0; i < folders.count; i++) {
        if (os_path_kind(folders.items[i]) != OS_FOLDER)
            return fail(error, BAD_OPTION, "%s: --pdb takes a folder of DXC's PDBs",
                        folders.items[i]);
    }
    return true;
}

bool
instrument_parse_options(const struct arguments *arguments, struct pixlog_options *options,
                         error_report *error)
{
    const struct {
        const char *name;
        uint32_t *value;
    } numbers[] = {
        {"space", &options->space},
        {"subgroup-stages", &options->subgroup_stages},
        {"capacity", &options->capacity},
        {"site-base", &options->site_base},
        {"subcall", &options->subcall},
        {"sample-rate", &options->sample_rate},
        {"position-row", &options->position_row},
        {"record-version", &options->record_version},
        {"buffer-size", &options->step_bytes},
    };

    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        if (!option_number(arguments, numbers[i].name, 0, UINT32_MAX, numbers[i].value, error))
            return false;
    }
    options->candidates = !option_given(arguments, "no-candidates");
    options->no_detail = option_given(arguments, "no-detail");
    return parse_passes(option_text(arguments, "pass"), &options->passes, error) &&
           check_owners(arguments, options->passes, error) &&
           (!(options->passes & PIXLOG_PASS_DEBUG) || check_debug_options(arguments, error)) &&
           check_pdb_folders(option_list(arguments, "pdb"), error) &&
           option_region(arguments, options->region_min, options->region_max, error) &&
           option_thread(arguments, options->thread, NULL, error);
}
