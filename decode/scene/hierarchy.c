/* Splits from the top down, where the surface area heuristic finds it cheapest. */
#include "decode/scene/hierarchy.h"

#include <stdlib.h>

/* Deeper than this, ranges are halved, which takes any count to a leaf in the depth that is left.
 */
enum { BINS = 16, DEEPEST_CHOICE = HIERARCHY_MAX_DEPTH - 16, MOST_SAMPLES = 256 };

/* So few items are cut across their longest side, which is nearly as good and much faster. */
enum { FEW_ITEMS = 48 };

struct range {
    uint32_t first, count;
    struct bounds bounds;
};

struct builder {
    struct hierarchy *hierarchy;
    struct item *items;
    uint32_t leaf_size;
};

struct bin {
    struct bounds bounds;
    uint32_t count;
};

/* Items whose centre is below `at` go first. */
struct cut {
    int axis;
    float at;
    double cost;
};

static double
area(const struct bounds *bounds)
{
    double x = (double)bounds->high[0] - bounds->low[0],
           y = (double)bounds->high[1] - bounds->low[1],
           z = (double)bounds->high[2] - bounds->low[2];

    return x * y + y * z + z * x;
}

static float
centre(const struct item *item, int axis)
{
    return item->bounds.low[axis] / 2 + item->bounds.high[axis] / 2;
}

static struct range
range_of(const struct item *items, uint32_t first, uint32_t count)
{
    struct bounds bounds = no_bounds;

    for (uint32_t i = first; i < first + count; i++)
        bounds_add(&bounds, &items[i].bounds);
    return (struct range){first, count, bounds};
}

static void
bin_add(struct bin *bin, const struct bounds *bounds, uint32_t count)
{
    bounds_add(&bin->bounds, bounds);
    bin->count += count;
}

/* Looks at every `step`th item. */
static void
try_axis(const struct item *items, uint32_t count, uint32_t step, int axis, struct cut *best)
{
    int bin_count = count < BINS ? (int)count : BINS;
    double low = INFINITY, high = -INFINITY, costs_above[BINS];
    struct bin bins[BINS], side = {no_bounds, 0};

    for (uint32_t i = 0; i < count; i += step) {
        low = lesser(low, centre(&items[i], axis));
        high = greater(high, centre(&items[i], axis));
    }
    if (!(low < high))
        return;

    double scale = bin_count / (high - low);

    for (int i = 0; i < bin_count; i++)
        bins[i] = side;
    for (uint32_t i = 0; i < count; i += step)
        bin_add(&bins[(int)lesser((centre(&items[i], axis) - low) * scale, bin_count - 1)],
                &items[i].bounds, 1);
    for (int i = bin_count - 1; i > 0; i--) {
        bin_add(&side, &bins[i].bounds, bins[i].count);
        costs_above[i] = area(&side.bounds) * side.count;
    }
    side = (struct bin){no_bounds, 0};
    for (int i = 1; i < bin_count; i++) {
        bin_add(&side, &bins[i - 1].bounds, bins[i - 1].count);

        double cost = area(&side.bounds) * side.count + costs_above[i];

        if (cost < best->cost)
            *best = (struct cut){axis, (float)(low + i / scale), cost};
    }
}

/* Returns how many go first. */
static uint32_t
partition(struct item *items, uint32_t count, const struct bounds *bounds)
{
    struct cut cut = {0, -INFINITY, INFINITY};
    uint32_t below = 0;
    double sides[3];

    for (int axis = 0; axis < 3; axis++)
        sides[axis] = (double)bounds->high[axis] - bounds->low[axis];
    for (int i = 0, axis = longest_axis(sides);
         i < 3 && (count > FEW_ITEMS || cut.cost == INFINITY); i++)
        try_axis(items, count, count / MOST_SAMPLES + 1, (axis + i) % 3, &cut);
    for (uint32_t i = 0; i < count; i++) {
        struct item item = items[i];

        items[i] = items[below];
        items[below] = item;
        below += centre(&item, cut.axis) < cut.at;
    }
    return below;
}

/* Leaves the first part in `range`, and returns the second. */
static struct range
split(struct item *items, struct range *range, unsigned depth)
{
    uint32_t first = range->first, count = range->count;
    uint32_t below = depth < DEEPEST_CHOICE ? partition(items + first, count, &range->bounds) : 0;

    if (below == 0 || below == count)
        below = count / 2;
    *range = range_of(items, first, below);
    return range_of(items, first + below, count - below);
}

/* The child that is best split next, or NULL if all are leaves. */
static struct range *
widest_child(const struct builder *builder, struct range *children, size_t count, unsigned depth)
{
    struct range *widest = NULL;

    for (struct range *child = children; child < children + count; child++) {
        if (child->count > builder->leaf_size &&
            (!widest || (depth < DEEPEST_CHOICE ? area(&child->bounds) > area(&widest->bounds)
                                                : child->count > widest->count)))
            widest = child;
    }
    return widest;
}

static bool
add_node(const struct builder *builder, struct range whole, unsigned depth)
{
    struct hierarchy *hierarchy = builder->hierarchy;
    struct range children[NODE_WIDTH] = {whole}, *widest;
    size_t place = hierarchy->nodes.count, count = 1;
    struct node node;

    if (!array_reserve(&hierarchy->nodes, place + 1))
        return false;
    hierarchy->nodes.count++;
    for (; count < NODE_WIDTH && (widest = widest_child(builder, children, count, depth)); count++)
        children[count] = split(builder->items, widest, depth);
    for (size_t i = 0; i < NODE_WIDTH; i++) {
        struct range child = i < count ? children[i] : (struct range){0, 0, no_bounds};
        bool is_leaf = child.count <= builder->leaf_size;

        for (int axis = 0; axis < 3; axis++) {
            node.planes[axis][i] = child.bounds.low[axis];
            node.planes[axis + 3][i] = child.bounds.high[axis];
        }
        node.children[i] = is_leaf ? (struct branch){child.first, child.count}
                                   : (struct branch){(uint32_t)hierarchy->nodes.count, 0};
        if (!is_leaf && !add_node(builder, child, depth + 1))
            return false;
    }
    hierarchy->nodes.items[place] = node;
    return true;
}

bool
hierarchy_build(struct hierarchy *hierarchy, struct item *items, uint32_t count, uint32_t leaf_size)
{
    *hierarchy = (struct hierarchy){.count = count};
    if (count <= leaf_size ||
        add_node(&(struct builder){hierarchy, items, leaf_size}, range_of(items, 0, count), 0))
        return true;
    free(hierarchy->nodes.items);
    *hierarchy = (struct hierarchy){.count = count};
    return false;
}
