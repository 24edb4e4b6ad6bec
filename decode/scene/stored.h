/* The scene that a trace holds: which structure each ray traced, and those structures. */
#ifndef PIXLOG_SCENE_STORED_H
#define PIXLOG_SCENE_STORED_H

#include "decode/scene/stored_mesh.h"
#include "decode/scene/structure.h"

enum { ANY_INDEX = -1 };

/* The rays of a site that traced the same thing, in a span of queries. */
struct tie {
    uint32_t first_query, last_query;
    uint32_t site, as_index; /* or ANY_INDEX, for those that have no tie of their own */
    uint32_t structure_id;   /* 0 if there is a doubt */
    enum tie_doubt doubt;
    uint32_t changed; /* the last build that changed a bottom level under it; 0 if none did */
    bool is_bound;    /* or else it is only presumed */
};

struct stored_scene;

/* It runs statements on `db`, which must outlive it.  NULL on failure. */
struct stored_scene *stored_scene_open(sqlite3 *db, bool is_for_many, error_report *error);
void stored_scene_close(struct stored_scene *scene);

/* NULL for a ray that came without a scene. */
const struct tie *stored_scene_tie(const struct stored_scene *scene, uint32_t query_id,
                                   uint32_t site, uint32_t as_index);

/* As it was when those rays ran.  NULL on failure. */
const struct structure *stored_scene_structure(struct stored_scene *scene, const struct tie *tie,
                                               error_report *error);

/* Ends the use of the structures that have been given out, so that they need not all be kept. */
void stored_scene_trim(struct stored_scene *scene);

#endif
