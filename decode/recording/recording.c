#include "decode/include/pixlog_recording.h"

#include <stdlib.h>
#include <string.h>

#include "decode/base/os/port.h"
#include "decode/base/process.h"
#include "decode/input/dump.h"
#include "decode/input/fields.h"
#include "decode/input/pipeline_rays.h"
#include "instr/format/dump_writer.h"

struct pixlog_recording {
    struct output output;
    struct shared_memory memory;
    error_report *error; /* of the call that is writing */
};

static bool
append(void *user, const void *bytes, size_t size)
{
    struct pixlog_recording *recording = user;

    return output_append(&recording->output, bytes, size, recording->error);
}

/* The program may change its working folder. */
static bool
share_path(char shared[CHANNEL_PATH_BYTES], const char *path, error_report *error)
{
    char *absolute = os_absolute_path(path, error);
    bool ok = absolute && (strlen(absolute) < CHANNEL_PATH_BYTES ||
                           fail(error, UNSUPPORTED, "%s: the path is too long", path));

    if (ok)
        memcpy(shared, absolute, strlen(absolute) + 1);
    free(absolute);
    return ok;
}

static bool
share_folders(struct hook_settings *settings, struct pixlog_paths folders, error_report *error)
{
    if (folders.count > CHANNEL_MAX_FOLDERS)
        return fail(error, UNSUPPORTED, "more folders of PDBs than the limit of %d",
                    CHANNEL_MAX_FOLDERS);
    for (size_t i = 0; i < folders.count; i++) {
        enum os_path_kind kind = os_path_kind(folders.items[i]);

        if (kind != OS_FOLDER)
            return fail(error, BAD_OPTION, "%s: %s", folders.items[i],
                        kind == OS_MISSING ? "no such folder"
                                           : "is not a folder; name the one that holds it");
        if (!share_path(settings->pdb_folders[i], folders.items[i], error))
            return false;
    }
    settings->pdb_folder_count = (uint32_t)folders.count;
    return true;
}

static bool
fill_channel(struct pixlog_recording *recording, const struct hook_settings *settings,
             struct pixlog_paths pdb_folders, error_report *error)
{
    struct channel *channel = pixlog_recording_channel(recording);

    channel->version = CHANNEL_VERSION;
    channel->settings = *settings;
    channel->kept_bytes = recording->output.size;
    return share_folders(&channel->settings, pdb_folders, error) &&
           share_path(channel->dump_path, os_real_path(recording->output.file), error);
}

struct pixlog_recording *
pixlog_recording_open(const char *output, bool replace, const struct hook_settings *settings,
                      struct pixlog_paths pdb_folders, error_report *error)
{
    struct pixlog_recording *recording = calloc(1, sizeof *recording);

    if (!recording) {
        (void)fail_memory(error);
        return NULL;
    }
    recording->error = error;
    if (output_open(&recording->output, output, replace, error) &&
        !dump_writer_start(append, recording).failed &&
        shared_memory_create(&recording->memory, sizeof(struct channel), error) &&
        fill_channel(recording, settings, pdb_folders, error))
        return recording;
    pixlog_recording_close(recording);
    return NULL;
}

void
pixlog_recording_close(struct pixlog_recording *recording)
{
    if (!recording)
        return;
    output_close(&recording->output);
    shared_memory_release(&recording->memory);
    free(recording);
}

struct channel *
pixlog_recording_channel(const struct pixlog_recording *recording)
{
    return recording->memory.bytes;
}

const char *
pixlog_recording_channel_name(const struct pixlog_recording *recording)
{
    return recording->memory.name;
}

/* A program that never presents may leave without a word, once its work is done. */
static bool
last_frame_is_cut(const struct channel *channel, bool was_cut)
{
    return channel->kept_frame > channel->whole_frame && !channel->has_exited &&
           (channel->ended_frame || channel->awaits_gpu || was_cut);
}

/* So that a part of a frame does not pass for the whole. */
static void
put_what_is_missing(struct dump_writer *writer, const struct channel *channel, bool was_cut)
{
    char rest[64];

    snprintf(rest, sizeof rest, "the rest of frame %u", (unsigned)channel->kept_frame);
    if (channel->write_error)
        dump_put_unlogged(writer, "the rest of the capture", "the dump could not be written");
    else if (last_frame_is_cut(channel, was_cut))
        dump_put_unlogged(writer, rest, "the program or the capture ended before it");
}

/* If the disk has no room even for the end, the dump stays a truncated one. */
static bool
end_dump(struct pixlog_recording *recording, bool was_cut, error_report *error)
{
    struct channel *channel = pixlog_recording_channel(recording);
    struct dump_writer writer = {append, recording, false};

    channel->closed = true;
    while (channel->writing && process_is_running(channel->writer))
        process_pause();

    uint64_t kept = channel->kept_bytes;

    recording->error = error;
    recording->output.size = kept;
    put_what_is_missing(&writer, channel, was_cut);
    return os_truncate(recording->output.file,
                       dump_writer_finish(&writer) ? recording->output.size : kept, error);
}

/* A pipeline's results and invokes belong to its calls, unless none of those was logged. */
static bool
count_rays(struct pixlog_recorded *recorded, const struct buffer *queries, error_report *error)
{
    enum { BLOCK_RECORDS = 1024 };
    uint8_t block[BLOCK_RECORDS * QUERY_BYTES];
    uint64_t counts[1 << 4] = {0}; /* by type */

    for (size_t done = 0; done < queries->slots; done += BLOCK_RECORDS) {
        size_t size = min_size(queries->slots - done, BLOCK_RECORDS) * QUERY_BYTES;

        if (!os_read(queries->file, queries->offset + done * QUERY_BYTES, block, size, error))
            return false;
        for (size_t at = 0; at < size; at += QUERY_BYTES)
            counts[record_field(&(struct record){.bytes = block + at, .kind = QUERIES},
                                FIELD_TYPE)]++;
    }
    recorded->rays +=
        counts[log_kinds[QUERIES].type] + counts[counts[RECORD_CALL] ? RECORD_CALL : RECORD_RESULT];
    return true;
}

static void
count_log(struct pixlog_recorded *recorded, const struct ray_log *log)
{
    recorded->values += log->buffers[USER_VALUES].stored;
    for (enum record_kind kind = 0; kind < LOG_KINDS; kind++)
        *(kind == QUERIES ? &recorded->rays_lost : &recorded->others_lost) +=
            log->buffers[kind].wanted - log->buffers[kind].stored;
    recorded->launches += log->marks.count;
    array_for (const struct mark, mark, &log->marks) {
        uint32_t frame = mark->launch[SEGMENT_FRAME];

        if (frame <= recorded->last_frame)
            continue;
        if (!recorded->frames++)
            recorded->first_frame = frame;
        recorded->last_frame = frame;
    }
}

bool
pixlog_recording_end(struct pixlog_recording *recording, bool was_cut,
                     struct pixlog_recorded *recorded,
                     void (*unlogged)(void *user, const char *what, const char *reason), void *user,
                     error_report *error)
{
    struct capture *capture = calloc(1, sizeof *capture);
    bool ok = (capture || fail_memory(error)) && end_dump(recording, was_cut, error) &&
              dump_read(capture, recording->output.file, error);

    *recorded = (struct pixlog_recorded){0};
    if (ok) {
        recorded->has_pipeline = capture->tables.have_pipeline;
        array_for (const struct ray_log, log, &capture->logs) {
            count_log(recorded, log);
            if (recorded->has_pipeline)
                ok = ok && count_rays(recorded, &log->buffers[QUERIES], error);
            else
                recorded->rays += log->buffers[QUERIES].stored;
        }
        for (size_t id = 0; id < capture->tables.id_limit; id++) {
            const struct site *site = &capture->tables.sites[id];

            recorded->lineless_sites +=
                site->fields.start && !site->is_shader && !fields_get(site->fields, "debug").start;
        }
        array_for (const struct unlogged, entry, &capture->unlogged)
            unlogged(user, entry->what, entry->reason);
    }
    capture_free(capture);
    return ok;
}

bool
pixlog_recording_took_all(const struct pixlog_recording *recording, error_report *error)
{
    return port_did((port_code)pixlog_recording_channel(recording)->write_error, "write",
                    os_name(recording->output.file), error);
}

bool
pixlog_recording_publish(struct pixlog_recording *recording, error_report *error)
{
    return output_publish(&recording->output, error);
}
