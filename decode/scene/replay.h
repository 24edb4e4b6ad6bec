/* Explains a logged ray by the scene: what became of each primitive on its line, by the rules of
 * the DXR specification, and by the log for what only the shader knew. */
#ifndef PIXLOG_SCENE_REPLAY_H
#define PIXLOG_SCENE_REPLAY_H

#include "decode/base/terms.h"
#include "decode/scene/structure.h"
#include "instr/format/records.h"

enum verdict {
    VERDICT_HIT,
    VERDICT_MASK,
    VERDICT_BACK_FACE,
    VERDICT_FRONT_FACE,
    VERDICT_OPACITY,
    VERDICT_SKIPPED_KIND,
    VERDICT_BEFORE_T_MIN,
    VERDICT_BEYOND_T_MAX,
    VERDICT_BEHIND_HIT,
    VERDICT_NOT_COMMITTED,
    VERDICT_SEARCH_ENDED,
    VERDICT_GRAZING,
    VERDICT_UNKNOWN,
    VERDICT_UNEXPLAINED,
    VERDICT_COUNT,
};

extern const char *const verdict_words[VERDICT_COUNT];

enum cause {
#define CAUSE(id, verdict, words) CAUSE_##id,
#include "decode/scene/causes.def"
#undef CAUSE
    CAUSE_COUNT
};

enum verdict cause_verdict(enum cause cause);

/* Why a ray's unexplained result need not be the driver's fault. */
enum excuse {
    EXCUSE_NONE,
    EXCUSE_STALE,
    EXCUSE_BAD_UPDATE,
    EXCUSE_PRESUMED,
    EXCUSE_UNCHECKED_UPDATE,
    EXCUSE_COUNT,
};

enum { CAUSE_TEXT_BYTES = 256 };

void cause_describe(char text[CAUSE_TEXT_BYTES], enum api api, enum cause cause,
                    unsigned instance_mask, unsigned ray_mask, enum excuse excuse);

/* What only a capture with detail has. */
enum { NOT_LOGGED = -1 };

#define GEOMETRY_NOT_LOGGED UINT32_MAX /* by a pipeline of a model before 6.5 */

/* A hit or a candidate, as the driver reported it. */
struct report {
    struct primitive_name name;
    bool is_box;
    float t;                       /* NaN for a box that is only a candidate */
    int32_t instance_id, is_front; /* or NOT_LOGGED */
    int32_t is_committed;          /* of a candidate; or NOT_LOGGED */
    float committed_t;             /* of a box that is */
};

struct logged_ray {
    float origin[3], direction[3], t_min;
    float t_max; /* infinite if it is not known */
    uint32_t mask, flags;
    bool has_hit, is_unread; /* the latter if its result is not known */
    enum end_reason reason;
    struct report hit;
    struct report *candidates; /* replay() sorts them */
    size_t candidate_count;
    bool has_all_candidates;

    /* Only of a pipeline's ray */
    bool is_of_pipeline;
    bool hit_something;      /* though it is unread */
    bool was_ended;          /* by one of its candidates */
    bool hit_let_it_go_on;   /* an any-hit shader accepted its hit, and did not end the search */
    bool may_skip_triangles; /* by the pipeline's own flags, since no ray of its site hit one */
};

/* Whether the specification says what becomes of it. */
bool ray_is_defined(const struct logged_ray *ray);

/* From TMin to its hit, or else to TMax. */
struct line ray_way(const struct logged_ray *ray);

enum replay_reach {
    REPLAY_WAY,  /* as ray_way(), and whatever else the log names */
    REPLAY_LINE, /* from its origin on */
};

/* Adds the encounters of a defined ray, nearest first, each with its cause.  Fills in the
 * geometries that its reports lack, where the scene shows them. */
bool replay(const struct structure *structure, struct logged_ray *ray, enum replay_reach reach,
            encounter_list *found, error_report *error);

#endif
