/* The session: which of the program's frames are captured.  Any thread may call these. */
#ifndef PIXLOG_HOOK_SESSION_H
#define PIXLOG_HOOK_SESSION_H

#include "instr/capture/hook/harvest.h"
#include "instr/format/channel.h"
#include "instr/include/pixlog_instr.h"

struct structures;

/* What every shader is instrumented with, but for its space, site base and neighbours. */
struct pixlog_options hook_shader_options(void);

/* If the frame is captured, it waits until that is in the file, unless the GPU seems to be waiting
 * for the program. */
void session_end_frame(void);

/* Also captures the first frame after the current one that traces rays. */
void session_take_next_frame(void);

/* A program may use both APIs, and a driver may present for one through the other.  Frames are
 * those of the first API to ask, until only the other has submitted rays or builds. */
bool session_ends_frames(enum hook_api api);
void session_note_rays(enum hook_api api);

/* Call it after each present.  It heeds the user's requests, and ends the frame, if that is up to
 * this API. */
void session_present(enum hook_api api);

/* Waits likewise, and lists what is still not in the file.  All that the program has seen the GPU
 * finish is there without it. */
void session_exit(void);

/* The frame of what is submitted now, or 0 if that is not captured. */
uint32_t session_captured_frame(void);

/* A turn is a submission that has the pool to itself.  Each makes these three calls: when it is
 * submitted, when its queue has come to it, and when it is in the file. */
void session_expect_turn(void);
void session_start_turn(void);
void session_end_turn(void);
bool session_expects_turns(void);

/* A frame may have stopped being wanted since its work was submitted. */
bool session_wants(uint32_t frame);

/* Writes what a turn logged, if it is wanted.  Rays end the search for a frame that traces.
 * `is_short` says that the turn had less room than it asked for.  Returns how many of the turn's
 * builds it gave to `structures` on the way; that is NULL without a scene. */
size_t session_save(const struct harvest *harvest, struct structures *structures, uint32_t frame,
                    bool is_short);

/* Lists a cause of missing rays, unless it was listed before.  `omission` is static. */
struct omission {
    const char *what, *reason;
    _Atomic bool is_listed;
};

void session_list(struct omission *omission);
void session_list_no_memory(void);

#endif
