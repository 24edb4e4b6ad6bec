/* A bounding volume hierarchy with four children to a node, over primitives or instances. */
#ifndef PIXLOG_SCENE_HIERARCHY_H
#define PIXLOG_SCENE_HIERARCHY_H

#include "decode/base/array.h"
#include "decode/scene/bounds.h"

enum { NODE_WIDTH = 4, HIERARCHY_MAX_DEPTH = 48 };

struct item {
    struct bounds bounds; /* finite */
    uint32_t index;
};

/* `count` items from `first`; or, with a count of 0, the node `first`. */
struct branch {
    uint32_t first, count;
};

struct node {
    float planes[6][NODE_WIDTH]; /* the low ones, and then the high */
    struct branch children[NODE_WIDTH];
};

/* Without nodes, all items are in one leaf.  That is the fastest for a few rays. */
struct hierarchy {
    ARRAY(struct node) nodes;
    uint32_t count;
};

/* Puts the items in the order of the leaves.  False if memory runs out. */
bool hierarchy_build(struct hierarchy *hierarchy, struct item *items, uint32_t count,
                     uint32_t leaf_size);

/* A stretch of a line, which meets a box if it comes within `margin` of it along each axis.  Its
 * numbers are finite, so it never meets the empty box of an unused child. */
struct beam {
    float origins[6];   /* for the planes that it enters by, and for those that it leaves by */
    float slopes[3];    /* 1 / direction */
    unsigned planes[6]; /* which those are */
    float from, to;
};

/* The direction is finite and not zero.  The margin must also cover the rounding of the test
 * itself: 4 ROUNDOFF of the origin and of the way to the box. */
static inline void
beam_aim(struct beam *beam, const double origin[3], const double direction[3], double from,
         double to, double margin)
{
    double length = fabs(direction[longest_axis(direction)]);

    UNROLLED
    for (unsigned axis = 0; axis < 3; axis++) {
        double slope = greater(lesser(length / direction[axis], 0x1p60), -0x1p60);
        double lead = copysign(margin, slope);

        beam->slopes[axis] = (float)slope;
        beam->origins[axis] = finite_float(origin[axis] + lead);
        beam->origins[axis + 3] = finite_float(origin[axis] - lead);
        beam->planes[axis] = slope < 0 ? axis + 3 : axis;
        beam->planes[axis + 3] = slope < 0 ? axis : axis + 3;
    }
    beam->from = finite_float(from * length);
    beam->to = finite_float(to * length);
}

struct walk {
    const struct node *nodes;
    const struct beam *beam;
    size_t depth;
    struct branch stack[(NODE_WIDTH - 1) * HIERARCHY_MAX_DEPTH + NODE_WIDTH];
};

static inline void
walk_start(struct walk *walk, const struct hierarchy *hierarchy, const struct beam *beam)
{
    walk->nodes = hierarchy->nodes.items;
    walk->beam = beam;
    walk->depth = hierarchy->count > 0;
    walk->stack[0] = (struct branch){0, hierarchy->nodes.count ? 0 : hierarchy->count};
}

/* Written so that compilers test the four children at once. */
static inline void
node_test(const struct node *node, const struct beam *beam, int32_t meets[NODE_WIDTH])
{
    for (int i = 0; i < NODE_WIDTH; i++) {
        float from = beam->from, to = beam->to;

        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            float enters =
                (node->planes[beam->planes[axis]][i] - beam->origins[axis]) * beam->slopes[axis];
            float leaves = (node->planes[beam->planes[axis + 3]][i] - beam->origins[axis + 3]) *
                           beam->slopes[axis];

            from = enters > from ? enters : from;
            to = leaves < to ? leaves : to;
        }
        meets[i] = from <= to;
    }
}

/* Gives each leaf that the beam meets, in no order. */
static inline bool
walk_next(struct walk *walk, struct branch *leaf)
{
    size_t depth = walk->depth;

    while (depth) {
        struct branch branch = walk->stack[--depth];
        int32_t meets[NODE_WIDTH];

        if (branch.count) {
            walk->depth = depth;
            *leaf = branch;
            return true;
        }

        const struct node *node = &walk->nodes[branch.first];

        node_test(node, walk->beam, meets);
        UNROLLED
        for (int i = 0; i < NODE_WIDTH; i++) {
            walk->stack[depth] = node->children[i];
            depth += (size_t)meets[i];
        }
    }
    walk->depth = 0;
    return false;
}

#endif
