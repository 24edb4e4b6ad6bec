/* TraceRay, and what the shaders that it invokes may ask.  It is an inline query underneath, of
 * triangles only, and every any-hit shader accepts. */
#include "tests/capture/standin/shader.h"

enum { FLAGS = 2, MASK, GROUP_OFFSET, GROUP_STRIDE, MISS_INDEX, RAY, PAYLOAD = RAY + 8 };

/* The operations of an inline query */
enum { ALLOCATE = 178, TRACE, PROCEED, COMMIT = 182, STATUS = 184 };
enum { FRONT_FACE = 191, BARYCENTRICS = 193, QUERY_FLAGS = 195, ORIGIN, DIRECTION, T_MIN, T };
enum { INSTANCE = 201, INSTANCE_ID, GEOMETRY, PRIMITIVE };

static union slot
ask(const struct ray *ray, uint32_t opcode, uint32_t component)
{
    union slot in[] = {{.word = opcode}, {.word = ray->query}, {.word = component}}, out = {{0}};

    query_operation(opcode, in, &out);
    return out;
}

/* Takes the opcode that is about the candidate. */
static union slot
ask_of_hit(const struct ray *ray, uint32_t opcode, uint32_t component)
{
    uint32_t to_committed = opcode >= INSTANCE ? 6 : 1;

    return ask(ray, opcode + (ray->is_settled ? to_committed : 0), component);
}

bool
ray_operation(const struct ray *ray, const union value *in, union value *out)
{
    union slot answer;

    switch (ray ? in[0].bits : 0) {
    case 141: answer = ask_of_hit(ray, INSTANCE_ID, 0); break;
    case 142: answer = ask_of_hit(ray, INSTANCE, 0); break;
    case 143: answer.word = 255 - ask_of_hit(ray, FRONT_FACE, 0).word; break;
    case 144: answer = ask(ray, QUERY_FLAGS, 0); break;
    case 147: answer = ask(ray, ORIGIN, in[1].slot.word); break;
    case 148: answer = ask(ray, DIRECTION, in[1].slot.word); break;
    case 153: answer = ask(ray, T_MIN, 0); break;
    case 154: answer = ask_of_hit(ray, T, 0); break;
    case 161: answer = ask_of_hit(ray, PRIMITIVE, 0); break;
    case 213: answer = ask_of_hit(ray, GEOMETRY, 0); break;
    default: return false;
    }
    out->bits = answer.word;
    return true;
}

static void
invoke_hit_group(struct running *caller, const struct launch *launch, struct ray *ray,
                 const union value *in)
{
    uint64_t index =
        in[GROUP_OFFSET].bits + in[GROUP_STRIDE].bits * ask_of_hit(ray, GEOMETRY, 0).word;
    struct record record = table_record(launch, &launch->tables->HitGroupTable, index);
    union value attributes[] = {{ask_of_hit(ray, BARYCENTRICS, 0)},
                                {ask_of_hit(ray, BARYCENTRICS, 1)}};

    if (record.export)
        record.export = state_object_export(
            launch->object, ray->is_settled ? record.export->closest_hit : record.export->any_hit);
    launch_invoke(caller, record, ray, (union value[]){in[PAYLOAD], {.pointer = attributes}});
}

void
ray_trace(struct running *caller, const struct launch *launch, const union value *in)
{
    struct ray ray = {0};

    ray.query = ask(&ray, ALLOCATE, 0).word;

    union slot trace[13] = {[1] = {.word = ray.query}, [3] = in[FLAGS].slot, in[MASK].slot};

    for (size_t i = 0; i < 8; i++)
        trace[5 + i] = in[RAY + i].slot;
    query_operation(TRACE, trace, &(union slot){{0}});
    while (ask(&ray, PROCEED, 0).word) {
        invoke_hit_group(caller, launch, &ray, in);
        ask(&ray, COMMIT, 0);
    }
    ray.is_settled = true;
    if (ask(&ray, STATUS, 0).word)
        invoke_hit_group(caller, launch, &ray, in);
    else
        launch_invoke(caller,
                      table_record(launch, &launch->tables->MissShaderTable, in[MISS_INDEX].bits),
                      &ray, &in[PAYLOAD]);
}

struct record
table_record(const struct launch *launch, const D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE *table,
             uint64_t index)
{
    enum { IDENTIFIER = D3D12_SHADER_IDENTIFIER_SIZE_IN_BYTES };
    uint64_t offset = index * table->StrideInBytes;

    demand(offset + IDENTIFIER <= table->SizeInBytes, "a ray reached past its shader table");

    const uint8_t *bytes =
        buffer_access(launch->submission, table->StartAddress + offset, IDENTIFIER,
                      D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE, false);

    for (size_t i = 0; i < launch->object->count; i++) {
        const struct export *export = &launch->object->exports[i];

        if (memcmp(export->identifier, bytes, IDENTIFIER) == 0)
            return (struct record){export, (const uint32_t *)(bytes + IDENTIFIER)};
    }
    demand(!*bytes, "a shader identifier is not one of the state object's");
    return (struct record){0};
}
