/* Replays the rays of a trace against its scene, on all cores. */
#ifndef PIXLOG_SCENE_RERUN_H
#define PIXLOG_SCENE_RERUN_H

#include "decode/base/parallel.h"
#include "decode/scene/replay.h"
#include "decode/scene/stored.h"

/* What kept a ray from being replayed.  The first few are those of enum tie_doubt. */
enum { HINDRANCE_NO_SCENE = DOUBT_COUNT, HINDRANCE_NO_CALL, HINDRANCE_UNDEFINED, HINDRANCE_COUNT };

/* Each goes on from "not replayed: ". */
extern const char *const hindrance_words[HINDRANCE_COUNT];

struct replayed {
    uint32_t id, segment, site;
    unsigned hindrance;
    struct logged_ray ray;

    /* Without a hindrance */
    enum replay_reach reach; /* the whole line at a site that never hits, whose TMax may be short */
    enum excuse excuse;
    const struct tie *tie;
    const struct structure *structure;
    const struct encounter *encounters;
    size_t count;
};

typedef ARRAY(uint32_t) id_list;

struct rerun {
    sqlite3 *db;
    id_list queries; /* fastest if they ascend */
    enum replay_reach reach;
    struct parallel_plan plan;

    /* Takes the rays in their order, on the caller's thread and within a transaction on `db`. */
    bool (*visit)(void *user, const struct replayed *replayed, error_report *error);
    void *user;
};

bool rerun(const struct rerun *job, error_report *error);

/* Adds the first column of each row, and frees the statement. */
bool id_list_read(id_list *ids, sqlite3_stmt *rows, error_report *error);

static inline bool
replayed_has_bad_update(const struct replayed *replayed)
{
    return replayed->structure && replayed->structure->update_fault > UPDATE_UNCHECKED;
}

/* The mask of the instance that was met; 0 if the structure has none such. */
static inline unsigned
replayed_mask(const struct replayed *replayed, const struct encounter *met)
{
    const struct structure *structure = replayed->structure;

    return structure && met->name.instance < structure->instances.count
               ? structure->instances.items[met->name.instance].mask
               : 0;
}

#endif
