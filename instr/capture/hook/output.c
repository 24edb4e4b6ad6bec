#include "instr/capture/hook/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "instr/capture/hook/settings.h"
#include "instr/capture/hook/system.h"

static struct {
    struct system_lock lock;
    struct dump_writer writer;
    struct system_file file; /* open only for one turn, since programs close what they find */
    bool is_open;
    uint64_t written_bytes;

    /* A frame can have a great many small parts. */
    uint8_t pending[1 << 16];
    size_t pending_bytes;

    /* Parts from before this process had the dump */
    uint8_t *held;
    size_t held_bytes, held_room;
} output;

static _Atomic uint32_t won_by;

static bool
has_dump(void)
{
    return won_by && won_by == system_process_id();
}

/* A forked process asks anew, and loses. */
bool
hook_output_claim(void)
{
    static struct system_lock lock;
    static uint32_t asked_by;
    uint32_t self = system_process_id(), nobody = 0;

    system_lock(&lock);
    if (asked_by != self) {
        asked_by = self;
        if (atomic_compare_exchange_strong(&hook_channel()->writer, &nobody, self))
            won_by = self;
        else
            hook_count(SEEN_RIVALS, 1);
    }
    system_unlock(&lock);
    return won_by == self;
}

bool
hook_output_is_lost(void)
{
    const struct channel *channel = hook_channel();

    return channel->closed || channel->write_error ||
           (channel->writer && channel->writer != system_process_id());
}

static bool
succeeded(uint32_t error)
{
    uint32_t none = 0;

    if (error)
        atomic_compare_exchange_strong(&hook_channel()->write_error, &none, error);
    return !error;
}

static bool
flush(void)
{
    size_t size = output.pending_bytes;

    output.pending_bytes = 0;
    return succeeded(system_append(output.file, output.pending, size));
}

static bool
append(void *unused, const void *bytes, size_t size)
{
    (void)unused;
    output.written_bytes += size;
    if (size > sizeof output.pending - output.pending_bytes && !flush())
        return false;
    if (size > sizeof output.pending)
        return succeeded(system_append(output.file, bytes, size));
    memcpy(output.pending + output.pending_bytes, bytes, size);
    output.pending_bytes += size;
    return true;
}

struct dump_writer *
hook_output_begin(void)
{
    struct channel *channel = hook_channel();

    system_lock(&output.lock);
    if (hook_output_claim()) {
        channel->writing = true;
        output.is_open = !hook_output_is_lost() &&
                         succeeded(system_open_to_append(channel->dump_path, &output.file));
        channel->writing = output.is_open;
    }
    output.writer = (struct dump_writer){append, NULL, !output.is_open};
    output.written_bytes = 0;
    dump_put(&output.writer, output.held, output.held_bytes);
    output.held_bytes = 0;
    return &output.writer;
}

void
hook_output_end(uint32_t frame)
{
    struct channel *channel = hook_channel();

    if (output.is_open) {
        bool is_whole = !output.writer.failed && flush();

        if (succeeded(system_close(output.file)) && is_whole) {
            channel->kept_bytes += output.written_bytes;
            if (frame > channel->kept_frame)
                channel->kept_frame = frame;
        }
        channel->writing = false;
        output.is_open = false;
    }
    system_unlock(&output.lock);
}

void
hook_output_side_table(const char *text)
{
    dump_put_side_table(hook_output_begin(), text, strlen(text));
    hook_output_end(0);
}

static bool
hold(void *unused, const void *bytes, size_t size)
{
    (void)unused;
    if (size > output.held_room - output.held_bytes) {
        size_t room = 2 * (output.held_bytes + size);
        uint8_t *larger = realloc(output.held, room);

        if (!larger)
            return false;
        output.held = larger;
        output.held_room = room;
    }
    memcpy(output.held + output.held_bytes, bytes, size);
    output.held_bytes += size;
    return true;
}

/* False if it must be written after all.  */
static bool
hold_unlogged(const char *what, const char *reason)
{
    struct channel *channel = hook_channel();
    struct dump_writer writer = {hold, NULL, false};

    system_lock(&output.lock);

    size_t before = output.held_bytes;

    writer.failed = has_dump();
    dump_put_unlogged(&writer, what, reason);
    if (writer.failed)
        output.held_bytes = before;
    else if (!channel->early_omissions++)
        snprintf(channel->first_omission, sizeof channel->first_omission, "%s: %s", what, reason);
    system_unlock(&output.lock);
    return !writer.failed;
}

void
hook_output_unlogged(const char *what, const char *reason)
{
    if (hold_unlogged(what, reason))
        return;
    dump_put_unlogged(hook_output_begin(), what, reason);
    hook_output_end(0);
}

void
hook_output_progress(uint32_t frames_ended, bool awaits_gpu)
{
    struct channel *channel = hook_channel();

    if (!has_dump() || hook_output_is_lost())
        return;
    channel->awaits_gpu = awaits_gpu;
    channel->ended_frame = frames_ended;
    if (!awaits_gpu)
        channel->whole_frame = frames_ended;
}

void
hook_output_exit(void)
{
    if (has_dump() && !hook_output_is_lost())
        hook_channel()->has_exited = true;
}
