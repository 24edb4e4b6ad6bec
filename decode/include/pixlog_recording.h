/* A dump that the capture library is writing from inside another process.  This header is not
 * installed: the two are built together, and only `pixlog capture` brings them together. */
#ifndef PIXLOG_RECORDING_H
#define PIXLOG_RECORDING_H

#include "decode/include/pixlog_decode.h"
#include "instr/format/channel.h"

struct pixlog_recording;

/* Refuses an output that cannot be written.  `pdb_folders` go into a copy of the settings. */
struct pixlog_recording *pixlog_recording_open(const char *output, bool replace,
                                               const struct hook_settings *settings,
                                               struct pixlog_paths pdb_folders,
                                               struct pixlog_decode_error *error);

/* Discards the dump, unless it was published. */
void pixlog_recording_close(struct pixlog_recording *recording);

struct channel *pixlog_recording_channel(const struct pixlog_recording *recording);
const char *pixlog_recording_channel_name(const struct pixlog_recording *recording);

struct pixlog_recorded {
    uint64_t launches;
    uint64_t rays, values;           /* those of the probes too */
    uint64_t rays_lost, others_lost; /* the others are candidates and values */
    uint32_t frames, first_frame, last_frame;
    uint32_t lineless_sites;
    bool has_pipeline; /* so `rays_lost` may count a ray and its result as two */
};

/* Stops the hook's writing, and ends the dump after the last run that is whole.  With `was_cut`,
 * the program did not end of its own accord.  `unlogged` hears of all that the dump lacks. */
bool pixlog_recording_end(struct pixlog_recording *recording, bool was_cut,
                          struct pixlog_recorded *recorded,
                          void (*unlogged)(void *user, const char *what, const char *reason),
                          void *user, struct pixlog_decode_error *error);

/* False, with the cause, if one of the hook's writes failed. */
bool pixlog_recording_took_all(const struct pixlog_recording *recording,
                               struct pixlog_decode_error *error);

bool pixlog_recording_publish(struct pixlog_recording *recording,
                              struct pixlog_decode_error *error);

#endif
