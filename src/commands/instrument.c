#include <sqlite3.h>
#include <stdlib.h>

#include "src/output/console.h"
#include "src/output/sink.h"
#include "src/shader_file.h"

/* Every output is made in memory first, so that one bad shader leaves nothing behind. */
struct product {
    char *path;
    struct pixlog_result result;
    struct output output;
};

struct job {
    const struct arguments *arguments;
    struct pixlog_options options;
    bool into_folder;
    struct product *products; /* one for each shader, then the side table */
    struct sink table;
};

static bool
parse_passes(const char *text, uint32_t *passes, error_report *error)
{
    *passes = text ? 0 : PIXLOG_PASS_RAYQUERY;
    for (const char *at = text; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        struct text name = {at, strcspn(at, ",")};

        if (text_is(name, "rayquery"))
            *passes |= PIXLOG_PASS_RAYQUERY;
        else if (text_is(name, "debug"))
            *passes |= PIXLOG_PASS_DEBUG;
        else if (!text_is(text_of(text), "none"))
            return fail(error, BAD_OPTION,
                        "--pass takes rayquery, debug, rayquery,debug or none, not \"%s\"", text);
    }
    return true;
}

static bool
parse_region(const char *text, struct pixlog_options *options, error_report *error)
{
    const char *rest = text;
    uint32_t bounds[6];

    if (!text)
        return true;
    if (parse_numbers(&rest, bounds, 6) != 6 || *rest)
        return fail(error, BAD_OPTION, "--roi takes X0,Y0,Z0,X1,Y1,Z1, not \"%s\"", text);
    memcpy(options->region_min, bounds, sizeof options->region_min);
    memcpy(options->region_max, bounds + 3, sizeof options->region_max);
    return true;
}

/* An option of a pass that does not run would be lost without a word. */
static bool
check_owners(const struct arguments *arguments, uint32_t passes, error_report *error)
{
    static const char *const names[] = {
        "thread",  "buffer-size", "capacity", "no-candidates",  "site-base",
        "subcall", "sample-rate", "roi",      "record-version", NULL};

    for (size_t i = 0; names[i]; i++) {
        bool of_debug = i < 2;

        if (option_given(arguments, names[i]) &&
            !(passes & (of_debug ? PIXLOG_PASS_DEBUG : PIXLOG_PASS_RAYQUERY)))
            return fail(error, BAD_OPTION, "--%s needs --pass %s", names[i],
                        of_debug ? "debug" : "rayquery");
    }
    return !(passes & PIXLOG_PASS_DEBUG) || option_given(arguments, "thread") ||
           fail(error, BAD_OPTION, "--pass debug needs --thread X,Y[,Z]");
}

static bool
parse_options(const struct arguments *arguments, struct pixlog_options *options,
              error_report *error)
{
    const struct {
        const char *name;
        uint32_t *value;
    } numbers[] = {
        {"space", &options->space},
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
    return parse_passes(option_text(arguments, "pass"), &options->passes, error) &&
           check_owners(arguments, options->passes, error) &&
           parse_region(option_text(arguments, "roi"), options, error) &&
           option_thread(arguments, options->thread, NULL, error);
}

static bool
instrument_one(struct job *job, size_t index, error_report *error)
{
    const char *path = job->arguments->operands.items[index],
               *output = option_text(job->arguments, "output");
    struct product *product = &job->products[index];
    size_t size;
    char *shader = shader_read(path, &size, error);
    bool ok =
        shader && shader_succeeded(pixlog_instrument(shader, size, &job->options, &product->result),
                                   &product->result, path, error);

    free(shader);
    if (!ok)
        return false;
    if (!product->result.changed)
        observer_warn(&console, "%s: %s", path, product->result.message);
    job->options.site_base += product->result.site_count;
    sink_string(&job->table, product->result.text);
    product->path = job->into_folder ? sqlite3_mprintf("%s/%s", output, os_base_name(path))
                                     : sqlite3_mprintf("%s", output);
    return product->path || fail_memory(error);
}

static bool
write_product(struct job *job, size_t index, const void *bytes, size_t size, error_report *error)
{
    struct product *product = &job->products[index];

    for (size_t i = 0; i < index; i++) {
        const char *other = job->products[i].path;

        if (strcmp(os_base_name(other), os_base_name(product->path)) == 0 &&
            os_same_folder(other, product->path))
            return fail(error, BAD_OPTION, "%s: two outputs would have this name", product->path);
    }
    return output_spares(product->path, job->arguments->operands, error) &&
           output_open(&product->output, product->path, option_given(job->arguments, "force"),
                       error) &&
           output_append(&product->output, bytes, size, error);
}

static bool
write_products(struct job *job, error_report *error)
{
    const char *output = option_text(job->arguments, "output"),
               *sites = option_text(job->arguments, "sites");
    size_t shaders = job->arguments->operands.count, count = shaders;
    bool ok =
        sink_is_well(&job->table, error) && (!job->into_folder || os_make_folder(output, error));

    console_catch_interrupts();
    for (size_t i = 0; ok && i < shaders; i++)
        ok = write_product(job, i, job->products[i].result.bytes, job->products[i].result.size,
                           error);
    if (ok && (sites || (job->into_folder && job->table.bytes.count))) {
        job->products[count++].path =
            sites ? sqlite3_mprintf("%s", sites) : sqlite3_mprintf("%s/sites.txt", output);
        ok = (job->products[shaders].path || fail_memory(error)) &&
             write_product(job, shaders, job->table.bytes.items, job->table.bytes.count, error);
    } else if (ok) {
        job->table.stream = stdout;
    }
    for (size_t i = 0; ok && i < count; i++)
        ok = output_publish(&job->products[i].output, error);
    return ok;
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const char *output = option_text(arguments, "output");
    size_t count = arguments->operands.count;
    struct job job = {
        .arguments = arguments,
        .options = PIXLOG_DEFAULT_OPTIONS,
        .into_folder = output && *output &&
                       (count > 1 || !*os_base_name(output) || os_path_kind(output) == OS_FOLDER),
        .products = calloc(count + 1, sizeof *job.products),
    };
    bool ok = (job.products || fail_memory(error)) &&
              (output || fail(error, BAD_OPTION, "name the shader or folder to write, with -o")) &&
              parse_options(arguments, &job.options, error);

    if (ok && count > 1 && job.options.passes & PIXLOG_PASS_DEBUG)
        ok = fail(error, BAD_OPTION, "the debug pass takes one shader at a time");
    for (size_t i = 0; ok && i < count; i++)
        ok = instrument_one(&job, i, error);
    ok = sink_finish(&job.table, ok && write_products(&job, error), error);
    for (size_t i = 0; job.products && i <= count; i++) {
        output_close(&job.products[i].output);
        pixlog_result_free(&job.products[i].result);
        sqlite3_free(job.products[i].path);
    }
    free(job.products);
    return exit_status_of(ok);
}

#define TEXT_OF(macro) QUOTED(macro)
#define QUOTED(text) #text

const struct command command_instrument = {
    .name = "instrument",
    .operands = "SHADER.dxil... -o OUT",
    .summary = "make compiled shaders log their rays, or one thread's steps",
    .description =
        "OUT is a file or, for several shaders, a folder; their site IDs do not collide.\n"
        "Keep the side table for decode. Without --sites it goes to standard output, or to\n"
        "sites.txt in the folder. Compile with -Zi -Qembed_debug to get source lines.\n",
    .examples =
        "pixlog instrument shader.dxil -o logged.dxil --sites sites.txt\n"
        "pixlog instrument shaders/*.dxil -o logged/ --capacity 8000000\n"
        "pixlog instrument shader.dxil --pass debug --thread 5,1 -o out.dxil --sites steps.txt\n",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options =
        {
            OPTION_OUTPUT("OUT", "the shader or folder to write"),
            OPTION_FORCE,
            {"sites", "FILE", "the side table to write", 0, false},
            {"pass", "PASS", "rayquery (the default), debug, rayquery,debug or none", 0, false},
            {"space", "N",
             "register space of the buffers (" TEXT_OF(
                 PIXLOG_DEFAULT_SPACE) "; PIX's is 0xFFFFFFFE)",
             0, false},
            {"position-row", "N", "input row for SV_Position, if a pixel shader lacks it", 0,
             false},
            {"capacity", "N", "records that each log holds (" TEXT_OF(PIXLOG_DEFAULT_CAPACITY) ")",
             0, false},
            {"no-candidates", NULL, "log queries only", 0, false},
            {"site-base", "N", "the first site's ID (0)", 0, false},
            {"subcall", "N", "a number to put in each record (0)", 0, false},
            {"sample-rate", "N", "log one trace in N", 0, false},
            {"roi", "X0,Y0,Z0,X1,Y1,Z1", "log only these threads, bounds included", 0, false},
            {"record-version", "1|2", "1 writes the records of Microsoft's pass (2)", 0, false},
            {"thread", "X,Y[,Z]", "debug: the thread to record", 0, false},
            {"buffer-size", "BYTES",
             "debug: a power of two (" TEXT_OF(PIXLOG_DEFAULT_STEP_BYTES) ")", 0, false},
        },
    .run = run,
};
