/* Random scenes, and a driver for them that shares no code with the replay: it works in floats,
 * tries every primitive in a random order, and lets a shader of random whims decide. */
#ifndef PIXLOG_TESTS_REPLAY_SUPPORT_H
#define PIXLOG_TESTS_REPLAY_SUPPORT_H

#include "decode/scene/replay.h"

enum { WORLD_MESHES = 4, MESH_PRIMITIVES = 48, WORLD_INSTANCES = 14 };
enum { WORLD_PRIMITIVES = MESH_PRIMITIVES * WORLD_INSTANCES };

struct world {
    uint64_t random;
    double scale, shift; /* of everything in it */
    struct primitive primitives[WORLD_MESHES][MESH_PRIMITIVES];
    struct world_instance {
        float transform[3][4];
        uint32_t mesh, mask, flags;
    } instances[WORLD_INSTANCES];
};

void world_make(struct world *world, uint64_t seed, double scale, double shift);

struct staged_world {
    struct mesh_source source;
    struct mesh meshes[WORLD_MESHES];
    struct structure structure;
};

void world_stage(struct staged_world *staged, struct world *world, bool is_for_many);
void world_unstage(struct staged_world *staged);

/* With `at_edges`, it aims at a corner or an edge, and may start or end on a surface. */
struct logged_ray world_ray(struct world *world, bool at_edges);

/* Fills in the ray's result and candidates, which have room for WORLD_PRIMITIVES. */
void world_trace(struct world *world, struct logged_ray *ray, struct report *candidates);

/* Whether the instance's flags and the ray's make it opaque. */
bool world_is_opaque(const struct logged_ray *ray, const struct world_instance *instance,
                     const struct primitive *primitive);

/* The verdict that a mask or a flag gives it, or "". */
const char *world_culling(const struct logged_ray *ray, const struct world_instance *instance,
                          const struct primitive *primitive, bool is_clockwise);

#endif
