#include "src/arguments.h"
#include "src/launch.h"
#include "src/output/console.h"
#include "src/output/shell.h"

enum { MOST_UNLOGGED_SHOWN = 5 };

/* For "%llu thing%s". */
#define COUNTED(count) (unsigned long long)(count), (count) == 1 ? "" : "s"

struct job {
    const char *program, *output;
    struct hook_settings settings;
    struct pixlog_recording *recording;
    struct pixlog_recorded recorded;
    size_t unlogged;
    bool chooses_threads, was_cut;
};

static const struct {
    const char *word, *name;
} apis[] = {
    [HOOK_ANY] = {"", "Direct3D 12 or Vulkan"},
    [HOOK_D3D12] = {"d3d12", "Direct3D 12"},
    [HOOK_VULKAN] = {"vulkan", "Vulkan"},
};

static bool
parse_api(const char *text, struct hook_settings *settings, error_report *error)
{
    for (enum hook_api api = HOOK_D3D12; text && api <= HOOK_VULKAN; api++) {
        if (strcmp(text, apis[api].word) == 0)
            settings->api = api;
    }
    return !text || settings->api != HOOK_ANY ||
           fail(error, BAD_OPTION, "--api takes d3d12 or vulkan, not \"%s\"", text);
}

static bool
parse_frames(const char *text, struct hook_settings *settings, error_report *error)
{
    if (!text)
        return true;
    if (strcmp(text, "key") == 0) {
        settings->first_frame = settings->last_frame = FRAME_ON_REQUEST;
        return true;
    }

    const char *dash = strchr(text, '-');
    uint64_t first, last;

    if (!text_to_number((struct text){text, strcspn(text, "-")}, FRAME_ON_REQUEST - 1, &first) ||
        !text_to_number(text_of(dash ? dash + 1 : text), FRAME_ON_REQUEST - 1, &last) || !first ||
        last < first)
        return fail(error, BAD_OPTION,
                    "--frames takes a frame from 1, a range such as 10-12, or key, not \"%s\"",
                    text);
    settings->first_frame = (uint32_t)first;
    settings->last_frame = (uint32_t)last;
    return true;
}

static bool
parse_settings(const struct arguments *arguments, struct hook_settings *settings,
               error_report *error)
{
    *settings = (struct hook_settings){
        .candidates = !option_given(arguments, "no-candidates"),
        .scene = !option_given(arguments, "no-scene"),
        .nonuniform = option_given(arguments, "nonuniform"),
        .sample_rate = 1,
        .region_max = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
    };
    return parse_api(option_text(arguments, "api"), settings, error) &&
           parse_frames(option_text(arguments, "frames"), settings, error) &&
           option_number(arguments, "sample-rate", 1, UINT32_MAX, &settings->sample_rate, error) &&
           option_number(arguments, "capacity", 1, UINT32_MAX, &settings->capacity, error) &&
           option_region(arguments, settings->region_min, settings->region_max, error);
}

/* Other commands take options last, and a wildcard may leave a word where the program belongs. */
static bool
check_command(const struct arguments *arguments, error_report *error)
{
    const char *const *words = arguments->operands.items;

    for (size_t i = 1; !arguments->has_separator && words[i]; i++) {
        if (strcmp(words[i], "--") == 0)
            return fail(
                error, BAD_OPTION,
                "%s comes before --, and is no option's value; give --pdb once for each folder",
                words[0]);
        if (strcmp(words[i], "-o") == 0)
            console_note("-o goes to %s; pixlog's options come before the program", words[0]);
    }
    return true;
}

static void
warn_of_unlogged(void *user, const char *what, const char *reason)
{
    struct job *job = user;

    if (++job->unlogged <= MOST_UNLOGGED_SHOWN)
        observer_warn(&console, "not logged: %s: %s", what, reason);
}

static void
warn_of_gaps(struct job *job, const struct channel *channel)
{
    const struct pixlog_recorded *recorded = &job->recorded;
    uint64_t rivals = channel->seen[SEEN_RIVALS], unhooked = channel->seen[SEEN_UNHOOKED];
    uint32_t last_wanted = job->settings.last_frame;
    size_t last_seen = max_size(channel->ended_frame, recorded->last_frame);
    size_t shown = MOST_UNLOGGED_SHOWN;

    if (!channel->writer && channel->early_omissions) {
        observer_warn(&console, "not logged: %.*s", CHANNEL_TEXT_BYTES, channel->first_omission);
        job->unlogged = channel->early_omissions;
        shown = 1;
    }
    if (job->unlogged > shown)
        observer_warn(&console, "not logged: %zu more", job->unlogged - shown);
    if (recorded->rays_lost || recorded->others_lost)
        observer_warn(
            &console,
            "the log had no room for %llu ray%s%s and %llu candidates or values; %slog fewer with "
            "--no-candidates, --sample-rate or --roi",
            COUNTED(recorded->rays_lost), recorded->has_pipeline ? " or results of rays," : "",
            (unsigned long long)recorded->others_lost,
            job->settings.capacity ? "raise --capacity, or " : "");
    if (recorded->frames && last_wanted != FRAME_ON_REQUEST && last_wanted > last_seen)
        observer_warn(&console, "the capture ended after frame %zu, before frame %u", last_seen,
                      last_wanted);
    if (channel->seen[SEEN_LINELESS])
        observer_warn(&console, "no source lines for %llu shader%s; the first is %.*s",
                      COUNTED(channel->seen[SEEN_LINELESS]), (int)sizeof channel->why_lineless,
                      channel->why_lineless);
    else if (recorded->launches && recorded->lineless_sites)
        console_note("no source lines for %llu site%s; %s", COUNTED(recorded->lineless_sites),
                     channel->seen[SEEN_MODULES]
                         ? "compile SPIR-V with -g, or with DXC's -Zi"
                         : "give --pdb FOLDER, or compile with -Zi -Qembed_debug");
    if (channel->seen[SEEN_MODULES] && job->settings.nonuniform)
        observer_warn(&console, "--nonuniform checks only DXIL, and the program has SPIR-V");
    if (rivals)
        observer_warn(
            &console,
            "only the first process with something to log was captured; %llu more had some",
            (unsigned long long)rivals);
    if (unhooked)
        observer_warn(&console,
                      "pixlog could not follow %s into %llu of the programs that it started, such "
                      "as 32-bit ones",
                      job->program, (unsigned long long)unhooked);
}

/* NULL if none were to be expected, and all that could have been logged was watched. */
static const char *
why_no_rays(const struct job *job, const struct channel *channel)
{
    const struct hook_settings *settings = &job->settings;
    bool traces = channel->seen[SEEN_RAY_SHADERS];

    if (!channel->seen[SEEN_PROCESSES])
        return "the capture library was never loaded: the program did not start, or admits none";
    if (!channel->seen[SEEN_DEVICES])
        return settings->api != HOOK_ANY
                   ? "no device of the API that --api names was seen; without --api, either is "
                     "logged"
                   : "no device was seen. If a launcher hands over to a program that was running "
                     "already, start the game itself";
    if (channel->seen[SEEN_DEVICES] == channel->seen[SEEN_RAYLESS_DEVICES])
        return "the program enabled neither VK_KHR_ray_query nor VK_KHR_ray_tracing_pipeline";
    if (!channel->seen[SEEN_PIPELINES] && !job->unlogged)
        return "the program ended before it made a pipeline";
    if (!traces && !channel->seen[SEEN_OTHER_SHADERS] && !job->unlogged)
        return settings->nonuniform ? "no shader traces any, or has an index that could differ"
                                    : "no shader traces any";
    if (!channel->seen[SEEN_LAUNCHES])
        return job->unlogged ? "no shader that could be logged was launched"
                             : "no shader with something to log was launched";
    if (settings->first_frame > 1 && !channel->ended_frame)
        return channel->seen[SEEN_VULKAN_DEVICES]
                   ? "the program never presented or used VK_EXT_frame_boundary, so its whole run "
                     "is frame 1"
                   : "the program never presented, so its whole run is frame 1";
    if (settings->first_frame == FRAME_ON_REQUEST && !channel->requests)
        return "no frame was asked for";
    if (settings->first_frame > channel->ended_frame + 1 && !channel->requests)
        return "the program never reached the frames that --frames names";
    if (channel->awaits_gpu)
        return "the GPU had not finished the launches";
    if (!traces && !job->unlogged)
        return job->was_cut ? "no shader traces any, and the program did not finish" : NULL;
    if (job->chooses_threads)
        return "no thread that --roi and --sample-rate leave traced one";
    return settings->first_frame ? "none was traced in the frames that were chosen"
                                 : "no launch traced one";
}

static enum hook_api
api_seen(const struct job *job, const uint64_t *seen)
{
    if (!seen[SEEN_DEVICES])
        return job->settings.api;
    if (!seen[SEEN_VULKAN_DEVICES])
        return HOOK_D3D12;
    return seen[SEEN_VULKAN_DEVICES] == seen[SEEN_DEVICES] ? HOOK_VULKAN : HOOK_ANY;
}

static bool
fail_without_rays(const struct job *job, const struct channel *channel, error_report *error)
{
    uint64_t seen[SEEN_KINDS];

    for (size_t i = 0; i < SEEN_KINDS; i++)
        seen[i] = channel->seen[i];
    console_note(
        "saw %llu %s device%s, %llu pipeline%s, %llu shader%s with rays, "
        "%llu with only hits or values, %llu launch%s of those, and the end of %llu frame%s",
        (unsigned long long)seen[SEEN_DEVICES], apis[api_seen(job, seen)].name,
        seen[SEEN_DEVICES] == 1 ? "" : "s", COUNTED(seen[SEEN_PIPELINES]),
        COUNTED(seen[SEEN_RAY_SHADERS]), (unsigned long long)seen[SEEN_OTHER_SHADERS],
        (unsigned long long)seen[SEEN_LAUNCHES], seen[SEEN_LAUNCHES] == 1 ? "" : "es",
        COUNTED(seen[SEEN_FRAMES]));
    if (!seen[SEEN_DEVICES] && job->settings.api != HOOK_D3D12 && process_why_no_layers())
        console_note("%s", process_why_no_layers());
    return fail(error, UNSUPPORTED, "%s: not written, as there are no rays: %s", job->output,
                why_no_rays(job, channel));
}

/* Standard output is the program's. */
static bool
tell_what_was_written(const struct job *job, error_report *error)
{
    const struct pixlog_recorded *recorded = &job->recorded;
    struct sink sink = {.stream = stderr};

    sink_format(&sink, "pixlog: wrote %s: %llu ray%s", job->output, COUNTED(recorded->rays));
    if (recorded->values)
        sink_format(&sink, " and %llu value%s", COUNTED(recorded->values));
    sink_format(&sink, " from %llu launch%s", (unsigned long long)recorded->launches,
                recorded->launches == 1 ? "" : "es");
    if (recorded->frames == 1)
        sink_format(&sink, " in frame %u", recorded->first_frame);
    else if (recorded->frames)
        sink_format(&sink, " in %u frames, from %u to %u", recorded->frames, recorded->first_frame,
                    recorded->last_frame);
    if (pixlog_recording_channel(job->recording)->seen[SEEN_MESHES])
        sink_string(&sink, "\npixlog: it holds the program's meshes; --no-scene leaves them out");
    sink_string(&sink, "\npixlog: next: ");
    shell_write_command(&sink, "decode", job->output, "");
    sink_string(&sink, "\n");
    return sink_finish(&sink, true, error);
}

/* A full disk is an error, but what was finished before it is worth having. */
static bool
finish(struct job *job, error_report *error)
{
    const struct channel *channel = pixlog_recording_channel(job->recording);

    if (!pixlog_recording_end(job->recording, job->was_cut, &job->recorded, warn_of_unlogged, job,
                              error))
        return false;
    warn_of_gaps(job, channel);
    if (!job->recorded.launches && why_no_rays(job, channel))
        return pixlog_recording_took_all(job->recording, error) &&
               fail_without_rays(job, channel, error);
    if (!job->recorded.launches)
        console_note("no shader traces rays, and no thread that was logged met a PIXLOG_VALUE%s",
                     job->settings.nonuniform ? ", a DebugBreak() or an index that differs"
                                              : " or a DebugBreak()");
    return pixlog_recording_publish(job->recording, error) && tell_what_was_written(job, error) &&
           pixlog_recording_took_all(job->recording, error);
}

static void
tell_of_program(const char *program, const struct process_state *state)
{
    if (console_interrupted())
        console_note("interrupted");
    if (!state->has_ended)
        console_note("%s has not ended; it is left to itself, with no more capture", program);
    else if (state->succeeded)
        console_note("%s %s", program, state->ending);
    else
        observer_warn(&console, "%s %s", program, state->ending);
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const char *output = option_text(arguments, "output");
    struct job job = {.program = arguments->operands.items[0],
                      .output = output ? output : "dump.bin",
                      .chooses_threads =
                          option_given(arguments, "roi") || option_given(arguments, "sample-rate")};
    struct process_state state;

    console_catch_interrupts();

    bool ok = parse_settings(arguments, &job.settings, error) && check_command(arguments, error) &&
              (job.recording =
                   pixlog_recording_open(job.output, option_given(arguments, "force"),
                                         &job.settings, option_list(arguments, "pdb"), error)) &&
              output_spares(job.output, arguments->operands, error) &&
              launch_and_wait(arguments->operands, job.recording, &state, error);

    if (ok)
        tell_of_program(job.program, &state);
    job.was_cut = ok && (state.crashed || console_interrupted());
    ok = ok && finish(&job, error);
    pixlog_recording_close(job.recording);
    return exit_status_of(ok);
}

const struct command command_capture = {
    .name = "capture",
    .operands = "[-o DUMP.bin] -- PROGRAM [ARG]...",
    .summary = "run a Direct3D 12 or Vulkan program, and log its rays",
    .description =
        "The program needs no change. Frames end at a present and count from 1. By default this\n"
        "takes the first frame that traces rays, or the whole run of a program that never\n"
        "presents. Ctrl+F11 takes the next frame. The dump is written when the program ends\n"
        "or crashes, or on Ctrl-C. The program's exit status is reported, and not passed on.\n",
    .examples = "pixlog capture -- game.exe -windowed\n"
                "pixlog capture --frames 100-102 --pdb shaders/pdb -o flicker.bin -- ./renderer\n",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .takes_program = true,
    .options =
        {
            OPTION_OUTPUT("DUMP.bin", "the dump to write (dump.bin)"),
            OPTION_FORCE,
            {"frames", "A[-B]|key", "the frames to take; key: only those asked for", 0, false},
            {"pdb", "FOLDER", "where DXC's PDBs are, for source lines", 0, true},
            {"no-candidates", NULL, "log queries only", 0, false},
            {"no-scene", NULL, "leave out the acceleration structures and their meshes", 0, false},
            {"nonuniform", NULL, "also log indices that lack NonUniformResourceIndex", 0, false},
            {"sample-rate", "N", "log one thread in N", 0, false},
            {"roi", "X0,Y0,Z0,X1,Y1,Z1", "log only these threads, bounds included", 0, false},
            {"capacity", "N", "room for N queries in each submission; a TraceRay takes two", 0,
             false},
            {"api", "API", "only d3d12 or only vulkan; by default, whichever it uses", 0, false},
        },
    .run = run,
};
