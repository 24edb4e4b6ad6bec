#include "instr/capture/scene/updates.h"

#include <string.h>

#include "instr/format/bytes.h"

static uint32_t
load_index(const uint8_t *bytes, uint32_t size)
{
    return size == 4 ? load_le32(bytes) : size == 2 ? bytes[0] | (uint32_t)bytes[1] << 8 : bytes[0];
}

static bool
float_is_nan(const uint8_t *bytes)
{
    return (load_le32(bytes) & 0x7FFFFFFF) > 0x7F800000;
}

static bool
x_is_nan(const struct gathered_geometry *geometry, uint64_t vertex)
{
    const struct gathered *vertices = &geometry->buffers[0];
    uint32_t encoding = geometry->words[GEOMETRY_ENCODING];
    uint64_t at = vertex * vertex_size(encoding, geometry->words[GEOMETRY_AXES]);

    if (at >= vertices->size || encoding > VERTEX_FLOAT16)
        return false;
    if (encoding == VERTEX_FLOAT16)
        return (load_index(vertices->bytes + at, 2) & 0x7FFF) > 0x7C00;
    return float_is_nan(vertices->bytes + at);
}

static bool
primitive_is_active(const struct gathered_geometry *geometry, uint64_t primitive)
{
    uint32_t index_size = geometry->words[GEOMETRY_INDEX_SIZE];

    if (geometry->words[GEOMETRY_SHAPE] == SHAPE_BOXES)
        return !x_is_nan(geometry, 2 * primitive);
    for (size_t column = 0; geometry->buffers[2].size && column < 4; column++) {
        if (float_is_nan(geometry->buffers[2].bytes + sizeof(float) * column))
            return false; /* its transform makes every x a NaN */
    }
    for (uint64_t corner = 3 * primitive; corner < 3 * primitive + 3; corner++) {
        if (x_is_nan(geometry,
                     index_size
                         ? load_index(geometry->buffers[1].bytes + corner * index_size, index_size)
                         : corner))
            return false;
    }
    return true;
}

static enum update_fault
compare_activity(bool is_active, bool was_active)
{
    return is_active == was_active ? UPDATE_LEGAL
           : is_active             ? UPDATE_ACTIVATES
                                   : UPDATE_DEACTIVATES;
}

static uint32_t
count_indices(const struct gathered_geometry *geometry)
{
    uint32_t size = geometry->words[GEOMETRY_INDEX_SIZE];

    return size ? geometry->buffers[1].size / size : 0;
}

/* How indices are kept depends on the counts, so those come before the formats. */
static enum geometry_change
find_change(const struct gathered_geometry *now, const struct gathered_geometry *before)
{
    if (now->words[GEOMETRY_SHAPE] != before->words[GEOMETRY_SHAPE])
        return CHANGED_KIND;
    if (now->words[GEOMETRY_FLAGS] != before->words[GEOMETRY_FLAGS])
        return CHANGED_FLAGS;
    if (now->vertex_count != before->vertex_count)
        return CHANGED_VERTEX_COUNT;
    if (count_indices(now) != count_indices(before))
        return CHANGED_INDEX_COUNT;
    if (memcmp(now->words, before->words, sizeof now->words) != 0 ||
        now->given_indices.size != before->given_indices.size)
        return CHANGED_FORMAT;
    return now->buffers[2].size != before->buffers[2].size ? CHANGED_TRANSFORM : CHANGED_NOTHING;
}

static enum update_fault
compare_geometries(const struct gathered_geometry *now, const struct gathered_geometry *before,
                   uint32_t *element)
{
    uint64_t count = geometry_primitives(now->words, now->buffers[0].size, now->buffers[1].size);
    enum geometry_change change = find_change(now, before);

    if (change != CHANGED_NOTHING) {
        *element = change;
        return UPDATE_CHANGES_GEOMETRY;
    }
    if (now->given_indices.size &&
        memcmp(now->given_indices.bytes, before->given_indices.bytes, now->given_indices.size) != 0)
        return UPDATE_CHANGES_INDICES;
    for (uint32_t i = 0; i < count; i++) {
        enum update_fault fault =
            compare_activity(primitive_is_active(now, i), primitive_is_active(before, i));

        if (fault) {
            *element = i;
            return fault;
        }
    }
    return UPDATE_LEGAL;
}

static bool
instance_is_active(const struct scene_build *top, size_t index)
{
    return load_le64(top->instances.bytes + index * INSTANCE_BYTES + INSTANCE_ADDRESS_AT) != 0;
}

/* Sets the words that say where. */
static enum update_fault
compare_builds_of_update(const struct scene_build *now, const struct scene_build *before,
                         uint32_t *words)
{
    enum update_fault fault = UPDATE_LEGAL;

    if (!before || before->level == LEVEL_UNKNOWN)
        return UPDATE_UNCHECKED;
    if (!before->allows_update)
        return UPDATE_NOT_ALLOWED;
    if (now->level != before->level || now->geometry_count != before->geometry_count ||
        now->instances.size != before->instances.size)
        return UPDATE_CHANGES_COUNT;
    for (uint32_t i = 0; !fault && i < now->instances.size / INSTANCE_BYTES; i++) {
        words[UPDATE_ELEMENT] = i;
        fault = compare_activity(instance_is_active(now, i), instance_is_active(before, i));
    }
    for (uint32_t i = 0; !fault && i < now->geometry_count; i++) {
        words[UPDATE_GEOMETRY] = i;
        fault =
            compare_geometries(&now->geometries[i], &before->geometries[i], &words[UPDATE_ELEMENT]);
    }
    return fault;
}

void
put_update_fault(struct dump_writer *writer, const struct scene_build *inputs,
                 const struct scene_build *origin)
{
    uint32_t words[UPDATE_WORDS] = {0};

    if (inputs->action != ACTION_UPDATE || inputs->level == LEVEL_UNKNOWN)
        return;
    words[UPDATE_FAULT] = compare_builds_of_update(inputs, origin, words);
    if (words[UPDATE_FAULT])
        dump_put_update(writer, words);
}
