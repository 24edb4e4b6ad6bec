#include <sqlite3.h>
#include <stdlib.h>

#include "src/commands/instrument_options.h"
#include "src/output/console.h"
#include "src/output/sink.h"
#include "src/shader_file.h"

/* Every output is made in memory first, so that one bad shader leaves nothing behind. */
struct product {
    char *input; /* until it is instrumented; a pipe could not be read twice */
    size_t input_size;
    char *path;
    struct pixlog_result result;
    struct output output;
};

struct job {
    const struct arguments *arguments;
    struct pixlog_options options;
    bool into_folder;
    struct product *products; /* one for each shader, then the side table */
    ARRAY(struct pixlog_result) outputs_of_stages;
    ARRAY(struct pixlog_shader) previous_stages; /* their bytes are in those */
    struct sink table;
};

static bool
read_shaders(struct job *job, error_report *error)
{
    for (size_t i = 0; i < job->arguments->operands.count; i++) {
        struct product *product = &job->products[i];

        product->input =
            shader_read(job->arguments->operands.items[i], &product->input_size, error);
        if (!product->input)
            return false;
    }
    return true;
}

/* Adds nothing if no pixel shader can follow this one. */
static bool
add_previous_stage(struct job *job, const char *path, const char *shader, size_t size,
                   error_report *error)
{
    struct pixlog_result outputs;

    if (!shader_succeeded(pixlog_extract_outputs(shader, size, &outputs), &outputs, path, error))
        return false;
    if (!outputs.size || !array_push(&job->outputs_of_stages, outputs)) {
        bool ok = !outputs.size || fail_memory(error);

        pixlog_result_free(&outputs);
        return ok;
    }
    return array_push(&job->previous_stages,
                      (struct pixlog_shader){outputs.bytes, outputs.size, path}) ||
           fail_memory(error);
}

static bool
read_previous_stage(struct job *job, const char *path, error_report *error)
{
    size_t size, before = job->previous_stages.count;
    char *shader = shader_read(path, &size, error);
    bool ok = shader && add_previous_stage(job, path, shader, size, error);

    free(shader);
    return ok && (job->previous_stages.count > before ||
                  fail(error, BAD_OPTION,
                       "%s: --previous-stage takes a vertex, domain, geometry or mesh shader that "
                       "writes SV_Position",
                       path));
}

static int
compare_bytes(const struct pixlog_shader *a, const struct pixlog_shader *b)
{
    return a->size != b->size ? (a->size < b->size ? -1 : 1) : memcmp(a->bytes, b->bytes, a->size);
}

static int
compare_stages(const void *first, const void *second)
{
    const struct pixlog_shader *a = first, *b = second;
    int order = compare_bytes(a, b);

    return order ? order : strcmp(a->name, b->name);
}

/* Thousands of shaders have few sets of outputs, and a pixel shader need try each only once. */
static size_t
keep_distinct(struct pixlog_shader *stages, size_t count)
{
    size_t kept = 0;

    if (count)
        qsort(stages, count, sizeof *stages, compare_stages);
    for (size_t i = 0; i < count; i++) {
        if (!kept || compare_bytes(&stages[kept - 1], &stages[i]))
            stages[kept++] = stages[i];
    }
    return kept;
}

/* Those that --previous-stage names, or else any among the shaders. */
static bool
find_previous_stages(struct job *job, error_report *error)
{
    struct pixlog_paths named = option_list(job->arguments, "previous-stage"),
                        shaders = job->arguments->operands;
    bool ok = true;

    for (size_t i = 0; ok && i < named.count; i++)
        ok = read_previous_stage(job, named.items[i], error);
    for (size_t i = 0; ok && !named.count && i < shaders.count; i++)
        ok = add_previous_stage(job, shaders.items[i], job->products[i].input,
                                job->products[i].input_size, error);
    job->options.previous_stages = job->previous_stages.items;
    job->options.previous_stage_count =
        keep_distinct(job->previous_stages.items, job->previous_stages.count);
    return ok;
}

static struct pixlog_options
options_for(const struct job *job, const char *path)
{
    const char *stepped = option_text(job->arguments, "step");
    struct pixlog_options options = job->options;

    if (stepped && !os_same_file(stepped, path)) {
        options.passes &= ~(uint32_t)PIXLOG_PASS_DEBUG;
        options.other_passes = PIXLOG_PASS_DEBUG;
    }
    return options;
}

static void *
read_pdb(void *user, const char *path, size_t *size)
{
    error_report ignored = {0};

    (void)user;
    return os_path_kind(path) == OS_REGULAR ? shader_read(path, size, &ignored) : NULL;
}

/* Leaves `pdb` empty if there is none.  What is wrong with the shader comes out later. */
static void
find_pdb(const struct job *job, const struct product *product, struct pixlog_result *pdb)
{
    struct pixlog_paths folders = option_list(job->arguments, "pdb");
    struct pixlog_pdb_search search = {folders.items, folders.count, read_pdb, NULL};

    *pdb = (struct pixlog_result){0};
    if (folders.count)
        pixlog_find_pdb(product->input, product->input_size, &search, pdb);
}

static bool
instrument_one(struct job *job, size_t index, error_report *error)
{
    const char *path = job->arguments->operands.items[index],
               *output = option_text(job->arguments, "output");
    struct product *product = &job->products[index];
    struct pixlog_options options = options_for(job, path);
    struct pixlog_result pdb;

    find_pdb(job, product, &pdb);
    options.pdb = (struct pixlog_shader){pdb.bytes, pdb.size, pdb.text};

    enum pixlog_status status =
        pixlog_instrument(product->input, product->input_size, &options, &product->result);

    pixlog_result_free(&pdb);
    free(product->input);
    product->input = NULL;
    if (!shader_succeeded(status, &product->result, path, error))
        return false;
    if (options.passes && *product->result.message)
        observer_warn(&console, "%s: %s", path, product->result.message);
    if (*product->result.text && *pdb.message)
        observer_warn(&console, "%s: no source lines: %s", path, pdb.message);
    job->options.site_base += product->result.site_count;
    sink_string(&job->table, product->result.text);
    product->path = job->into_folder ? sqlite3_mprintf("%s/%s", output, os_base_name(path))
                                     : sqlite3_mprintf("%s", output);
    return product->path || fail_memory(error);
}

static bool
check_destinations(const struct job *job, error_report *error)
{
    const char *output = option_text(job->arguments, "output"),
               *sites = option_text(job->arguments, "sites");

    if (!output)
        return fail(error, BAD_OPTION, "name the shader or folder to write, with -o");
    if (!output_is_stdout(output))
        return true;
    if (job->into_folder)
        return fail(error, BAD_OPTION, "standard output takes one shader; name a folder with -o");
    return (sites && !output_is_stdout(sites)) ||
           fail(error, BAD_OPTION, "the shader takes standard output; name a file with --sites");
}

/* Leaves no name if the table goes to standard output. */
static bool
name_table(struct job *job, struct product *table, error_report *error)
{
    const char *sites = option_text(job->arguments, "sites");

    if (sites ? output_is_stdout(sites) : !job->into_folder || !job->table.bytes.count)
        return true;
    table->path = sites ? sqlite3_mprintf("%s", sites)
                        : sqlite3_mprintf("%s/sites.txt", option_text(job->arguments, "output"));
    return table->path || fail_memory(error);
}

static bool
open_products(struct job *job, size_t count, error_report *error)
{
    const char **paths = calloc(count + 1, sizeof *paths);
    struct pixlog_paths outputs = {paths, count};

    if (!paths)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        paths[i] = job->products[i].path;

    bool ok = outputs_are_distinct(outputs, job->arguments->operands, error) &&
              outputs_are_distinct(outputs, option_list(job->arguments, "previous-stage"), error);

    for (size_t i = 0; ok && i < count; i++)
        ok = output_open_or_stdout(&job->products[i].output, paths[i],
                                   option_given(job->arguments, "force"), OUTPUT_BINARY, error);
    free(paths);
    return ok;
}

static bool
write_products(struct job *job, error_report *error)
{
    size_t shaders = job->arguments->operands.count;
    struct product *table = &job->products[shaders];
    bool ok = sink_is_well(&job->table, error) && name_table(job, table, error) &&
              (!job->into_folder || os_make_folder(option_text(job->arguments, "output"), error));
    size_t count = shaders + (table->path != NULL);

    console_catch_interrupts();
    ok = ok && open_products(job, count, error);
    for (struct product *product = job->products; ok && product < table; product++)
        ok = output_append(&product->output, product->result.bytes, product->result.size, error);
    if (ok && table->path)
        ok = output_append(&table->output, job->table.bytes.items, job->table.bytes.count, error);
    else if (ok)
        job->table.stream = stdout;
    for (size_t i = 0; ok && i < count; i++)
        ok = output_publish(&job->products[i].output, error);
    return ok;
}

static void
release_job(struct job *job)
{
    for (size_t i = 0; job->products && i <= job->arguments->operands.count; i++) {
        free(job->products[i].input);
        output_close(&job->products[i].output);
        pixlog_result_free(&job->products[i].result);
        sqlite3_free(job->products[i].path);
    }
    array_for (struct pixlog_result, outputs, &job->outputs_of_stages)
        pixlog_result_free(outputs);
    free(job->products);
    free(job->outputs_of_stages.items);
    free(job->previous_stages.items);
}

static bool
names_folder(const char *path)
{
    return !output_is_stdout(path) && (!*os_base_name(path) || os_path_kind(path) == OS_FOLDER);
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const char *output = option_text(arguments, "output");
    size_t count = arguments->operands.count;
    struct job job = {
        .arguments = arguments,
        .options = PIXLOG_DEFAULT_OPTIONS,
        .into_folder = output && *output && (count > 1 || names_folder(output)),
        .products = calloc(count + 1, sizeof *job.products),
    };
    bool ok = (job.products || fail_memory(error)) && check_destinations(&job, error) &&
              instrument_parse_options(arguments, &job.options, error) &&
              read_shaders(&job, error) && find_previous_stages(&job, error);

    for (size_t i = 0; ok && i < count; i++)
        ok = instrument_one(&job, i, error);
    ok = sink_finish(&job.table, ok && write_products(&job, error), error);
    release_job(&job);
    return exit_status_of(ok);
}

#define PASS_HELP(constant, value, name, summary) "The " #name " pass " summary ".\n"
#define TEXT_OF(macro) QUOTED(macro)
#define QUOTED(text) #text

const struct command command_instrument = {
    .name = "instrument",
    .operands = "SHADER... -o OUT",
    .summary = "make compiled shaders log their rays, or one thread's steps",
    .description =
        "A shader is DXIL, or SPIR-V for the rayquery and traceray passes.\n"
        "OUT is a file or, for several shaders, a folder; their site IDs do not collide.\n"
        "Keep the side table for decode. Without --sites it goes to standard output, or to\n"
        "sites.txt in the folder. For source lines, compile DXIL with -Zi and either\n"
        "-Qembed_debug, or -Fd and give --pdb; and SPIR-V with -g, or DXC's -Zi.\n"
        "Give a Direct3D graphics pipeline's stages together, also those without rays: they\n"
        "share a root signature, and a pixel shader may need the outputs of the one "
        "before.\n" PIXLOG_PASSES(PASS_HELP),
    .examples =
        "pixlog instrument shader.dxil -o logged.dxil --sites sites.txt\n"
        "pixlog instrument shaders/*.dxil -o logged/ --capacity 8000000\n"
        "pixlog instrument shader.spv -o logged.spv --sites sites.txt --space 1\n"
        "pixlog instrument shader.dxil --pass debug --thread 5,1 -o out.dxil --sites steps.txt\n",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options =
        {
            OPTION_OUTPUT("OUT", "the shader or folder to write"),
            OPTION_FORCE,
            {"sites", "FILE", "the side table to write", 0, false},
            {"pdb", "FOLDER", "where DXC's PDBs are, for source lines", 0, true},
            {"pass", "PASS", PASS_CHOICES " (rayquery)", 0, false},
            {"space", "N",
             "register space of the buffers (" TEXT_OF(
                 PIXLOG_DEFAULT_SPACE) "), or descriptor set (" TEXT_OF(PIXLOG_DEFAULT_SET) ")",
             0, false},
            {"subgroup-stages", "FLAGS", "SPIR-V: the stages that may record wave and lane (0)", 0,
             false},
            {"previous-stage", "FILE", "the shader before a pixel shader that lacks SV_Position", 0,
             true},
            {"position-row", "N", "or else the row in which that one writes it", 0, false},
            {"capacity", "N", "records that each log holds (" TEXT_OF(PIXLOG_DEFAULT_CAPACITY) ")",
             0, false},
            {"no-candidates", NULL, "log queries only", 0, false},
            {"no-detail", NULL, "leave out the code for detail and values", 0, false},
            {"site-base", "N", "the first site's ID (0)", 0, false},
            {"subcall", "N", "a number to put in each record (0)", 0, false},
            {"sample-rate", "N", "log one thread in N", 0, false},
            {"roi", "X0,Y0,Z0,X1,Y1,Z1", "log only these threads, bounds included", 0, false},
            {"record-version", "1|2", "1 writes the records of Microsoft's pass (2)", 0, false},
            {"thread", "X,Y[,Z]", "debug: the thread to record", 0, false},
            {"step", "SHADER", "debug: which of several shaders to record", 0, false},
            {"buffer-size", "BYTES",
             "debug: a power of two (" TEXT_OF(PIXLOG_DEFAULT_STEP_BYTES) ")", 0, false},
        },
    .run = run,
};
