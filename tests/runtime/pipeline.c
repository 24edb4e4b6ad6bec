/* TraceRay and hit objects, as the specification's control flow has them, on top of query.c. */
#include <string.h>

#include "data/harness/tables.h"
#include "tests/runtime/runtime.h"

enum { NOTHING, TRIANGLE, PROCEDURAL, NOP };
enum { ACCEPT_FIRST = 0x4, SKIP_CLOSEST = 0x8, FRONT_FACE = 254, BACK_FACE, HIT_OBJECTS = 64 };
enum { RETURNED, IGNORED = 155, ENDED }; /* how a shader left: by these operations */

/* What a shader's getters, or a hit object's, return. */
struct state {
    float origin[3], t_min, direction[3], t;
    uint32_t flags, status, instance, instance_id, geometry, primitive, hit_kind, table_index;
    _Alignas(8) float attributes[2];
};

struct traversal {
    struct state closest;
    void *payload;
    bool is_opaque, has_ended;
};

static struct invocation {
    struct state *state;
    struct traversal *traversal;
    jmp_buf exit;
} * current;

static struct shader_table misses, groups;
static uint32_t box_offset;

void
pipeline_bind(const char *miss_table, const char *group_table, uint32_t boxes)
{
    misses = read_shader_table(miss_table);
    groups = read_shader_table(group_table);
    box_offset = boxes;
}

/* An index outside a table finds no shader. */
static const char *
shader_in(const struct shader_table *table, uint32_t index, int part)
{
    index = table == &groups && table->count == 1 ? 0 : index;
    return index < table->count ? table->names[index][part] : "";
}

static int
call_shader(void *entry, struct invocation *invocation, void *payload)
{
    switch (setjmp(invocation->exit)) {
    case IGNORED: return IGNORED;
    case ENDED: return ENDED;
    default: ((void (*)(void *, void *))entry)(payload, invocation->state->attributes);
    }
    return RETURNED;
}

static int
run(const char *name, struct state *state, struct traversal *traversal, void *payload)
{
    struct invocation invocation = {.state = state, .traversal = traversal}, *outer = current;

    if (!*name)
        return RETURNED;

    void *entry = shader_load(name);

    current = &invocation;

    int how = call_shader(entry, &invocation, payload);

    current = outer;
    shader_unload();
    return how;
}

static bool
offer(struct traversal *traversal, struct state hit)
{
    int how = traversal->is_opaque ? RETURNED
                                   : run(shader_in(&groups, hit.table_index, ANY_HIT), &hit,
                                         traversal, traversal->payload);

    if (how != IGNORED) {
        traversal->closest = hit;
        traversal->has_ended = how == ENDED || hit.flags & ACCEPT_FIRST;
    }
    return how != IGNORED;
}

static union slot
ask(uint32_t opcode, uint32_t query, union slot argument)
{
    union slot in[3] = {{.word = opcode}, {.word = query}, argument}, out = {{0}};

    query_operation(opcode, in, &out);
    return out;
}

/* `in` are the arguments of TraceRay.  The opcodes are those for a candidate, or `committed`. */
static struct state
read_primitive(struct state hit, uint32_t query, bool committed, const union slot *in)
{
    const union slot none = {{0}};
    uint32_t first = committed ? 207 : 201;

    hit.status = committed ? TRIANGLE : TRIANGLE + ask(185, query, none).word;
    hit.instance = ask(first, query, none).word;
    hit.instance_id = ask(first + 1, query, none).word;
    hit.geometry = ask(first + 2, query, none).word;
    hit.primitive = ask(first + 3, query, none).word;
    hit.table_index = in[4].word % 16 + in[5].word % 16 * hit.geometry +
                      (hit.status == PROCEDURAL ? box_offset : 0);
    if (hit.status == TRIANGLE) {
        hit.t = ask(199 + committed, query, none).real;
        hit.hit_kind = ask(191 + committed, query, none).word ? FRONT_FACE : BACK_FACE;
        for (uint32_t i = 0; i < 2; i++)
            hit.attributes[i] = ask(193 + committed, query, (union slot){.word = i}).real;
    }
    return hit;
}

/* The query commits opaque triangles by itself. */
static void
catch_up(struct traversal *traversal, uint32_t query, const union slot *in)
{
    const union slot none = {{0}};

    if (ask(184, query, none).word == TRIANGLE && ask(200, query, none).real < traversal->closest.t)
        traversal->closest = read_primitive(traversal->closest, query, true, in);
}

static struct state
ray_of(const union slot *ray, uint32_t flags, uint32_t miss_index)
{
    return (struct state){{ray[0].real, ray[1].real, ray[2].real},
                          ray[3].real,
                          {ray[4].real, ray[5].real, ray[6].real},
                          ray[7].real,
                          .flags = flags,
                          .table_index = miss_index & 0xFFFF};
}

static struct state
traverse(const union slot *in)
{
    struct traversal traversal = {.closest = ray_of(in + 7, in[2].word, in[6].word),
                                  .payload = in[15].pointer};
    const union slot none = {{0}};
    uint32_t query = ask(178, 0, none).word;
    union slot start[13] = {{.word = 179}, {.word = query}, in[1], in[2], in[3]};

    memcpy(start + 5, in + 7, 8 * sizeof *in);
    query_operation(179, start, &(union slot){{0}});
    while (!traversal.has_ended && ask(180, query, none).word) {
        catch_up(&traversal, query, in);

        struct state hit = read_primitive(traversal.closest, query, false, in);
        float before = traversal.closest.t;

        traversal.is_opaque = hit.status == PROCEDURAL && !ask(190, query, none).word;
        if (hit.status == PROCEDURAL)
            run(shader_in(&groups, hit.table_index, INTERSECTION), &hit, &traversal, NULL);
        else
            offer(&traversal, hit);
        if (traversal.closest.t < before)
            ask(181 + hit.status, query, (union slot){.real = traversal.closest.t});
    }
    catch_up(&traversal, query, in);
    return traversal.closest;
}

static void
shade(struct state state, void *payload)
{
    if (state.status == NOTHING)
        run(shader_in(&misses, state.table_index, 0), &state, NULL, payload);
    else if (state.status != NOP && !(state.flags & SKIP_CLOSEST))
        run(shader_in(&groups, state.table_index, CLOSEST_HIT), &state, NULL, payload);
}

static bool
report_hit(const union slot *in)
{
    struct state hit = *current->state;

    if (!(in[1].real >= hit.t_min && in[1].real <= hit.t))
        return false;
    hit.t = in[1].real;
    hit.hit_kind = in[2].word;
    memcpy(hit.attributes, in[3].pointer, sizeof(uint32_t));
    if (!offer(current->traversal, hit))
        return false;
    if (current->traversal->has_ended)
        longjmp(current->exit, ENDED);
    current->state->t = hit.t;
    return true;
}

static struct state *
new_hit_object(struct state state)
{
    static struct state objects[HIT_OBJECTS];
    static size_t made;

    return memcpy(&objects[made++ % HIT_OBJECTS], &state, sizeof state);
}

static const struct state *
with_primitive(const struct state *state)
{
    require(state->status == TRIANGLE || state->status == PROCEDURAL, "a miss has no primitive");
    return state;
}

/* The opcodes are a shader's and a hit object's. */
static bool
get(uint32_t opcode, const struct state *state, uint32_t axis, union slot *out)
{
    switch (opcode) {
    case 141:
    case 283: out->word = with_primitive(state)->instance_id; break;
    case 142:
    case 282: out->word = with_primitive(state)->instance; break;
    case 143:
    case 285: out->word = with_primitive(state)->hit_kind; break;
    case 161:
    case 284: out->word = with_primitive(state)->primitive; break;
    case 213:
    case 281: out->word = with_primitive(state)->geometry; break;
    case 144:
    case 272: out->word = state->flags; break;
    case 147:
    case 275: out->real = state->origin[axis % 3]; break;
    case 148:
    case 276: out->real = state->direction[axis % 3]; break;
    case 153:
    case 273: out->real = state->t_min; break;
    case 154:
    case 274: out->real = state->t; break;
    case 270: out->word = state->status == TRIANGLE || state->status == PROCEDURAL; break;
    case 271: out->word = state->status == NOP; break;
    case 286: out->word = state->table_index; break;
    default: return false;
    }
    return true;
}

bool
pipeline_operation(uint32_t opcode, const union slot *in, union slot *out)
{
    switch (opcode) {
    case 157: shade(traverse(in), in[15].pointer); break;
    case 158: out->word = report_hit(in); break;
    case IGNORED:
    case ENDED: longjmp(current->exit, (int)opcode);
    case 262: out->pointer = new_hit_object(traverse(in)); break;
    case 265: out->pointer = new_hit_object(ray_of(in + 3, in[1].word, in[2].word)); break;
    case 266: out->pointer = new_hit_object((struct state){.status = NOP}); break;
    case 267: shade(*(struct state *)in[1].pointer, in[2].pointer); break;
    case 289: memcpy(in[2].pointer, with_primitive(in[1].pointer)->attributes, 8); break;
    default:
        return opcode > 267 ? get(opcode, in[1].pointer, in[2].word, out)
                            : current && get(opcode, current->state, in[1].word, out);
    }
    return true;
}
