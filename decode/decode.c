#include "decode/include/pixlog_decode.h"

#include "decode/base/options.h"
#include "decode/input/dump.h"
#include "decode/store/store.h"
#include "decode/trace/open.h"

enum product { PRODUCT_TRACE, PRODUCT_DUMP };

static bool
copy_options(struct pixlog_decode_options *options, const struct pixlog_decode_options *given,
             error_report *error)
{
    if (!options_copy(options, sizeof *options, given, error))
        return false;
    if (!options->inputs.count || !options->output)
        return fail(error, BAD_OPTION, "the options need their size, an input and an output");
    return output_spares(options->output, options->inputs, error) &&
           output_spares(options->output, options->side_tables, error) &&
           output_spares(options->output, options->query_counters, error) &&
           output_spares(options->output, options->candidate_counters, error);
}

/* A step buffer that cannot be read must not cost the user the rays beside it. */
static bool
load_streams(struct capture *capture, error_report *error)
{
    array_for (struct step_stream, stream, &capture->streams) {
        if (stream_load(stream, &capture->tables.steps, &capture->observer, error))
            continue;
        if (!capture->length[QUERIES] || error->cause == PIXLOG_DECODE_SYSTEM)
            return false;
        observer_warn(&capture->observer, "%s", error->message);
    }
    return true;
}

static void
warn_of_foreign_logs(const struct capture *capture)
{
    array_for (const struct ray_log, log, &capture->logs) {
        array_for (const struct foreign_log, foreign, &log->foreign)
            observer_warn(&capture->observer,
                          "%s: skipped a log of the kind \"%s\", which a newer pixlog may read",
                          log->name, foreign->tag);
    }
}

static bool
write_product(enum product product, struct capture *capture, struct output *output,
              unsigned threads, error_report *error)
{
    if (capture->logs.count && !capture->tables.files.count)
        observer_warn(&capture->observer,
                      "no side table, so `sites` is empty and rays have no source line");
    if (!capture->logs.count && !capture->streams.count)
        observer_warn(&capture->observer, "the inputs hold no ray log");
    if (product == PRODUCT_DUMP)
        return dump_write(capture, output, error);
    warn_of_foreign_logs(capture);
    return load_streams(capture, error) && store_write(capture, output->file, threads, error);
}

static bool
make(enum product product, const struct pixlog_decode_options *given, error_report *error)
{
    struct pixlog_decode_options options = {0};
    struct output output = {0};
    struct capture *capture = NULL;
    bool ok =
        copy_options(&options, given, error) && (capture = capture_open(&options, error)) &&
        (product == PRODUCT_DUMP
             ? output_open_or_stdout(&output, options.output, options.replace, OUTPUT_BINARY, error)
             : output_open(&output, options.output, options.replace, error)) &&
        write_product(product, capture, &output, options.threads, error) &&
        observer_progress(&capture->observer, 1, error) && output_publish(&output, error);

    if (ok && product == PRODUCT_TRACE)
        trace_forget_journals(os_real_path(output.file));
    output_close(&output);
    capture_free(capture);
    return ok;
}

bool
pixlog_decode(const struct pixlog_decode_options *options, struct pixlog_decode_error *error)
{
    return make(PRODUCT_TRACE, options, error);
}

bool
pixlog_pack(const struct pixlog_decode_options *options, struct pixlog_decode_error *error)
{
    return make(PRODUCT_DUMP, options, error);
}
