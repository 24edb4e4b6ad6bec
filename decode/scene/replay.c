#include "decode/scene/replay.h"

#include <stdio.h>
#include <stdlib.h>

const char *const verdict_words[VERDICT_COUNT] = {
    [VERDICT_HIT] = "hit",
    [VERDICT_MASK] = "mask",
    [VERDICT_BACK_FACE] = "back_face",
    [VERDICT_FRONT_FACE] = "front_face",
    [VERDICT_OPACITY] = "opacity",
    [VERDICT_SKIPPED_KIND] = "skipped_kind",
    [VERDICT_BEFORE_T_MIN] = "before_t_min",
    [VERDICT_BEYOND_T_MAX] = "beyond_t_max",
    [VERDICT_BEHIND_HIT] = "behind_hit",
    [VERDICT_NOT_COMMITTED] = "not_committed",
    [VERDICT_SEARCH_ENDED] = "search_ended",
    [VERDICT_GRAZING] = "grazing",
    [VERDICT_UNKNOWN] = "unknown",
    [VERDICT_UNEXPLAINED] = "unexplained",
};

static const struct {
    enum verdict verdict;
    const char *words;
} causes[CAUSE_COUNT] = {
#define CAUSE(id, verdict, words) {VERDICT_##verdict, words},
#include "decode/scene/causes.def"
#undef CAUSE
};

enum verdict
cause_verdict(enum cause cause)
{
    return causes[cause].verdict;
}

void
cause_describe(char text[CAUSE_TEXT_BYTES], enum api api, enum cause cause, unsigned instance_mask,
               unsigned ray_mask, enum excuse excuse)
{
    static const char *const excuses[EXCUSE_COUNT] = {
        [EXCUSE_STALE] = "the structure was stale",
        [EXCUSE_BAD_UPDATE] = "an update was illegal",
        [EXCUSE_PRESUMED] = "the ray may have traced a null structure or another top level",
        [EXCUSE_UNCHECKED_UPDATE] = "an update that could not be checked may have been illegal",
    };
    char words[CAUSE_TEXT_BYTES];

    if (excuse && cause_verdict(cause) == VERDICT_UNEXPLAINED)
        snprintf(words, sizeof words, "%s; %s", causes[cause].words, excuses[excuse]);
    else
        snprintf(words, sizeof words, causes[cause].words, instance_mask, ray_mask);
    terms_translate(text, CAUSE_TEXT_BYTES, api, words);
}

bool
ray_is_defined(const struct logged_ray *ray)
{
    bool has_direction = false;

    for (int axis = 0; axis < 3; axis++) {
        if (!isfinite(ray->origin[axis]) || !isfinite(ray->direction[axis]))
            return false;
        has_direction |= ray->direction[axis] != 0;
    }
    return has_direction && ray->t_min >= 0 && ray->t_min <= ray->t_max && isfinite(ray->t_min) &&
           !(ray->has_hit && isnan(ray->hit.t)) && !ray_flags_conflict(ray->flags);
}

struct line
ray_way(const struct logged_ray *ray)
{
    return (struct line){{ray->origin[0], ray->origin[1], ray->origin[2]},
                         {ray->direction[0], ray->direction[1], ray->direction[2]},
                         ray->t_min,
                         ray->has_hit ? ray->hit.t : ray->t_max};
}

/* The ray's flags override the instance's, and those the geometry's. */
static bool
is_opaque(const struct logged_ray *ray, const struct instance *instance,
          const struct encounter *met)
{
    if (ray->flags & (RAY_FORCE_OPAQUE | RAY_FORCE_NON_OPAQUE))
        return ray->flags & RAY_FORCE_OPAQUE;
    if (instance->flags & (INSTANCE_FORCE_OPAQUE | INSTANCE_FORCE_NON_OPAQUE))
        return instance->flags & INSTANCE_FORCE_OPAQUE;
    return met->is_opaque;
}

/* These give CAUSE_HIT where they have nothing against the primitive. */

static enum cause
judge_culling(const struct logged_ray *ray, const struct instance *instance,
              const struct encounter *met)
{
    bool opaque = is_opaque(ray, instance, met);

    if (!(ray->mask & instance->mask))
        return CAUSE_MASK;
    if (ray->flags & (met->is_box ? RAY_SKIP_BOXES : RAY_SKIP_TRIANGLES))
        return met->is_box ? CAUSE_SKIPS_BOXES : CAUSE_SKIPS_TRIANGLES;
    if (ray->flags & (opaque ? RAY_CULL_OPAQUE : RAY_CULL_NON_OPAQUE))
        return opaque ? CAUSE_CULLS_OPAQUE : CAUSE_CULLS_NON_OPAQUE;
    /* Rounding can turn a triangle that is seen edge on, and no crossing of that is sure. */
    if (!met->is_box && met->crossing.is_sure && !(instance->flags & INSTANCE_CULL_DISABLE) &&
        ray->flags & (met->is_front ? RAY_CULL_FRONT : RAY_CULL_BACK))
        return met->is_front ? CAUSE_CULLS_FRONT : CAUSE_CULLS_BACK;
    return CAUSE_HIT;
}

static enum cause
judge_range(const struct logged_ray *ray, const struct crossing *crossing)
{
    if (crossing->last_out < ray->t_min)
        return CAUSE_BEFORE_T_MIN;
    if (crossing->earliest > ray->t_max)
        return CAUSE_BEYOND_T_MAX;
    return ray->has_hit && crossing->earliest > ray->hit.t ? CAUSE_BEHIND_HIT : CAUSE_HIT;
}

static enum cause
judge_rounding(const struct logged_ray *ray, const struct crossing *crossing)
{
    if (!crossing->is_sure)
        return CAUSE_AT_EDGE;
    if (crossing->sure_until <= ray->t_min)
        return CAUSE_AT_T_MIN;
    if (ray->has_hit && greater(crossing->latest, ray->t_min) >= ray->hit.t)
        return CAUSE_AT_HIT;
    return crossing->latest >= ray->t_max ? CAUSE_AT_T_MAX : CAUSE_HIT;
}

static enum cause
judge_ending(const struct logged_ray *ray)
{
    if (ray->has_hit && ray->flags & RAY_ACCEPT_FIRST_HIT)
        return CAUSE_FIRST_HIT_ENDED;
    return ray->reason == REASON_COMPLETED ? CAUSE_HIT
           : ray->reason == REASON_ABORTED ? CAUSE_ABORTED
                                           : CAUSE_LEFT;
}

/* A driver may enlarge boxes, and the t of a hit in one is the shader's. */
static enum cause
judge_report(const struct logged_ray *ray, const struct instance *instance,
             const struct encounter *met, const struct report *report)
{
    const struct crossing *crossing = &met->crossing;

    if (report->is_box != met->is_box)
        return CAUSE_ABSENT;
    if (judge_culling(ray, instance, met) != CAUSE_HIT)
        return CAUSE_EXCLUDED;
    if (report->instance_id != NOT_LOGGED && (uint32_t)report->instance_id != instance->id)
        return CAUSE_MISREPORTED;
    if (met->is_box)
        return CAUSE_HIT;
    if (!encounter_has_t(met))
        return CAUSE_OFF_LINE;
    if (crossing->latest < ray->t_min || crossing->earliest > ray->t_max)
        return CAUSE_EXCLUDED;
    if (report->t < crossing->earliest || report->t > crossing->latest ||
        (crossing->is_sure && report->is_front != NOT_LOGGED && report->is_front != met->is_front))
        return CAUSE_MISREPORTED;
    return CAUSE_HIT;
}

/* A candidate that was committed at `t`, and is not the hit. */
static enum cause
judge_commit(const struct logged_ray *ray, bool is_box, float t)
{
    if (is_box && !(t >= ray->t_min))
        return CAUSE_COMMIT_BEFORE_T_MIN;
    if (is_box && t > ray->t_max)
        return CAUSE_COMMIT_BEYOND_T_MAX;
    if (ray->has_hit && t >= ray->hit.t)
        return t == ray->hit.t ? CAUSE_AT_HIT : is_box ? CAUSE_COMMIT_BEHIND_HIT : CAUSE_BEHIND_HIT;
    return ray->is_unread ? CAUSE_LEFT : CAUSE_COMMIT_LOST;
}

static enum cause
judge_candidate(const struct logged_ray *ray, const struct report *candidate)
{
    if (candidate->is_committed == true)
        return judge_commit(ray, candidate->is_box,
                            candidate->is_box ? candidate->committed_t : candidate->t);
    if (!candidate->is_box && ray->has_hit && candidate->t > ray->hit.t)
        return CAUSE_BEHIND_HIT;
    if (candidate->is_committed == false)
        return CAUSE_NOT_COMMITTED;

    /* Without detail, only the result tells. */
    if (ray->is_unread)
        return CAUSE_LEFT;
    if (candidate->is_box)
        return CAUSE_NO_NEARER_COMMIT;
    return ray->has_hit && candidate->t == ray->hit.t ? CAUSE_AT_HIT : CAUSE_NOT_COMMITTED;
}

/* What the log does not name. */
static enum cause
judge_unreported(const struct logged_ray *ray, const struct instance *instance,
                 const struct encounter *met)
{
    enum cause cause;

    if ((cause = judge_range(ray, &met->crossing)) ||
        (cause = judge_rounding(ray, &met->crossing)) ||
        (cause = judge_culling(ray, instance, met)) || (cause = judge_ending(ray)))
        return cause;
    return !ray->has_all_candidates && (met->is_box || !is_opaque(ray, instance, met))
               ? CAUSE_UNLOGGED_CANDIDATE
               : CAUSE_PASSED_OVER;
}

static int
compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

/* Also of reports and encounters, which start with their name. */
static int
compare_names(const void *first, const void *second)
{
    const struct primitive_name *a = first, *b = second;

    return a->instance != b->instance   ? compare_numbers(a->instance, b->instance)
           : a->geometry != b->geometry ? compare_numbers(a->geometry, b->geometry)
                                        : compare_numbers(a->primitive, b->primitive);
}

/* A primitive may be offered more than once, and then its nearest commit goes first. */
static int
compare_candidates(const void *first, const void *second)
{
    const struct report *a = first, *b = second;
    int order = compare_names(a, b);

    if (order || a->is_committed != b->is_committed)
        return order ? order : compare_numbers(b->is_committed, a->is_committed);
    return compare_numbers(lesser(a->committed_t, INFINITY), lesser(b->committed_t, INFINITY));
}

/* What the line does not cross goes last. */
static int
compare_distances(const void *first, const void *second)
{
    const struct encounter *a = first, *b = second;
    int order = compare_numbers(lesser(a->t, INFINITY), lesser(b->t, INFINITY));

    return order ? order : compare_names(a, b);
}

static void
sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

struct replayer {
    const struct structure *structure;
    const struct logged_ray *ray;
    struct line line;
    encounter_list *found;
    size_t first, crossed; /* in `found`: where this ray's start, and how many the line gave */
    error_report *error;
};

/* A box counts from where the ray is first in it. */
static void
locate(const struct replayer *replayer, struct encounter *met)
{
    const struct instance *instance = &replayer->structure->instances.items[met->name.instance];
    const struct crossing *crossing = &met->crossing;
    double t_min = replayer->ray->t_min;

    met->is_front = crossing->is_clockwise == !(instance->flags & INSTANCE_FRONT_COUNTERCLOCKWISE);
    met->t =
        !met->is_box ? crossing->t : greater(crossing->t, crossing->last_out < t_min ? 0 : t_min);
}

static enum cause
judge_reported(const struct replayer *replayer, struct encounter *met, const struct report *report,
               enum presence presence)
{
    const struct logged_ray *ray = replayer->ray;
    bool is_hit = report == &ray->hit;

    if (presence == PRESENCE_UNKNOWN || report->name.geometry == GEOMETRY_NOT_LOGGED)
        return is_hit ? CAUSE_UNCHECKED_HIT : judge_candidate(ray, report);
    if (presence == PRESENCE_ABSENT)
        return CAUSE_ABSENT;

    enum cause cause =
        judge_report(ray, &replayer->structure->instances.items[met->name.instance], met, report);

    if (cause || is_hit)
        return cause;
    if (met->is_box && report->is_committed != true && encounter_has_t(met) &&
        (cause = judge_range(ray, &met->crossing)))
        return cause;
    return judge_candidate(ray, report);
}

/* Judges a primitive that the log names, and adds it if the line did not give it. */
static bool
settle_report(const struct replayer *replayer, const struct report *report)
{
    encounter_list *found = replayer->found;
    enum presence presence = PRESENCE_CROSSED;
    struct encounter *met = replayer->crossed
                                ? bsearch(report, found->items + replayer->first, replayer->crossed,
                                          sizeof *met, compare_names)
                                : NULL;

    if (!met) {
        if (!array_reserve(found, found->count + 1))
            return fail_memory(replayer->error);
        met = &found->items[found->count++];
        if (!structure_cross_one(replayer->structure, &replayer->line, report->name, met, &presence,
                                 replayer->error))
            return false;
        met->t = NAN;
        if (presence == PRESENCE_CROSSED)
            locate(replayer, met);
        else if (presence != PRESENCE_OFF_LINE)
            met->is_box = report->is_box;
    }
    met->cause = (uint8_t)judge_reported(replayer, met, report, presence);
    if (report == &replayer->ray->hit || (!report->is_box && !encounter_has_t(met)))
        met->t = met->cause == CAUSE_MISREPORTED ? met->t : report->t;
    else if (report->is_box && report->is_committed == true)
        met->t = report->committed_t;
    return true;
}

static bool
settle_reports(const struct replayer *replayer)
{
    const struct logged_ray *ray = replayer->ray;

    sort(ray->candidates, ray->candidate_count, sizeof *ray->candidates, compare_candidates);
    for (size_t i = 0; i < ray->candidate_count; i++) {
        const struct report *candidate = &ray->candidates[i];

        if ((!i || compare_names(candidate - 1, candidate)) &&
            (!ray->has_hit || compare_names(&ray->hit, candidate)) &&
            !settle_report(replayer, candidate))
            return false;
    }
    return !ray->has_hit || settle_report(replayer, &ray->hit);
}

/* Gives a report that lacks its geometry that of the one primitive on the line that it can be. */
static void
find_geometry(const struct replayer *replayer, struct report *report)
{
    const struct encounter *first = replayer->found->items + replayer->first, *found = NULL;

    for (const struct encounter *met = first; met < first + replayer->crossed; met++) {
        if (met->name.instance != report->name.instance ||
            met->name.primitive != report->name.primitive || met->is_box != report->is_box ||
            (!met->is_box &&
             (report->t < met->crossing.earliest || report->t > met->crossing.latest)))
            continue;
        if (found)
            return;
        found = met;
    }
    if (found)
        report->name.geometry = found->name.geometry;
}

static bool
lacks_geometry(const struct logged_ray *ray)
{
    return (ray->has_hit && ray->hit.name.geometry == GEOMETRY_NOT_LOGGED) ||
           (ray->candidate_count && ray->candidates->name.geometry == GEOMETRY_NOT_LOGGED);
}

/* A pipeline's shaders may be null, or log nothing, so its log proves less than a query's. */
static enum cause
judge_in_pipeline(const struct logged_ray *ray, const struct encounter *met, bool may_have_ended)
{
    switch (met->cause) {
    case CAUSE_NOT_COMMITTED: return met->is_box ? CAUSE_NO_REPORT_ACCEPTED : CAUSE_IGNORED;
    case CAUSE_LEFT: return CAUSE_MAY_BE_HIT;
    case CAUSE_UNLOGGED_CANDIDATE:
    case CAUSE_PASSED_OVER: break;
    default: return met->cause;
    }
    if (ray->is_unread)
        return CAUSE_MAY_BE_HIT;
    if (ray->was_ended)
        return CAUSE_ENDED_BY_SHADER;
    if (may_have_ended)
        return CAUSE_MAY_HAVE_ENDED;
    if (met->is_box)
        return CAUSE_BOX_UNSEEN;
    if (ray->may_skip_triangles)
        return CAUSE_MAY_BE_SKIPPED;
    return met->cause == CAUSE_UNLOGGED_CANDIDATE ? CAUSE_IGNORED_UNSEEN : CAUSE_PASSED_OVER;
}

static void
name_only_possible_hit(struct encounter *first, const struct encounter *end)
{
    struct encounter *only = NULL;

    for (struct encounter *met = first; met < end; met++) {
        if (cause_verdict(met->cause) == VERDICT_GRAZING ||
            (met->cause == CAUSE_MAY_BE_HIT && only))
            return;
        only = met->cause == CAUSE_MAY_BE_HIT ? met : only;
    }
    if (only && !only->is_box)
        only->cause = CAUSE_ONLY_POSSIBLE_HIT;
}

static void
settle_pipeline(const struct replayer *replayer)
{
    const struct logged_ray *ray = replayer->ray;
    struct encounter *first = replayer->found->items + replayer->first,
                     *end = replayer->found->items + replayer->found->count;
    bool may_have_ended = ray->has_hit && !ray->hit_let_it_go_on;

    for (const struct encounter *met = first; met < end; met++) {
        if (met->cause == CAUSE_HIT &&
            is_opaque(ray, &replayer->structure->instances.items[met->name.instance], met))
            may_have_ended = false;
    }
    for (struct encounter *met = first; met < end; met++)
        met->cause = (uint8_t)judge_in_pipeline(ray, met, may_have_ended);
    if (ray->hit_something && !replayer->structure->unknown_count)
        name_only_possible_hit(first, end);
}

bool
replay(const struct structure *structure, struct logged_ray *ray, enum replay_reach reach,
       encounter_list *found, error_report *error)
{
    struct replayer replayer = {structure, ray, ray_way(ray), found, found->count, 0, error};

    if (reach == REPLAY_LINE) {
        replayer.line.from = 0;
        replayer.line.to = INFINITY;
    } else if (lacks_geometry(ray)) {
        replayer.line.to = ray->t_max;
    }
    if (!array_reserve(found, found->count + 1))
        return fail_memory(error);
    if (!structure_cross(structure, &replayer.line, found, error))
        return false;
    replayer.crossed = found->count - replayer.first;
    sort(found->items + replayer.first, replayer.crossed, sizeof *found->items, compare_names);
    for (size_t i = replayer.first; i < found->count; i++) {
        struct encounter *met = &found->items[i];

        locate(&replayer, met);
        met->cause =
            (uint8_t)judge_unreported(ray, &structure->instances.items[met->name.instance], met);
    }
    for (size_t i = 0; i < ray->candidate_count + ray->has_hit; i++) {
        struct report *report = i < ray->candidate_count ? &ray->candidates[i] : &ray->hit;

        if (report->name.geometry == GEOMETRY_NOT_LOGGED)
            find_geometry(&replayer, report);
    }
    if (!settle_reports(&replayer))
        return false;
    if (ray->is_of_pipeline)
        settle_pipeline(&replayer);
    sort(found->items + replayer.first, found->count - replayer.first, sizeof *found->items,
         compare_distances);
    return true;
}
