#include "instr/dxil/runtime_data.h"

#include <stdlib.h>

#include "instr/dxil/requirements.h"

/* Returns its offset in bytes. */
static uint32_t
add_shared(struct rdat *rdat, enum rdat_part part, struct span bytes, bool share)
{
    struct map_entry *entry = cx_map_entry(rdat->shader->cx, &rdat->parts[part].known, bytes);

    if (entry->is_new || !share) {
        entry->number = rdat->parts[part].bytes.count;
        blob_add(rdat->shader->cx, &rdat->parts[part].bytes, bytes);
    }
    return (uint32_t)entry->number;
}

uint32_t
rdat_string(struct rdat *rdat, const char *string)
{
    return add_shared(rdat, RDAT_STRINGS,
                      (struct span){(const uint8_t *)string, strlen(string) + 1}, true);
}

uint32_t
rdat_bytes(struct rdat *rdat, struct span bytes)
{
    return add_shared(rdat, RDAT_BYTES, bytes, true);
}

uint32_t
rdat_list(struct rdat *rdat, const uint32_t *words, size_t count)
{
    blob list = {0};

    blob_add_words(rdat->shader->cx, &list, WORDS((uint32_t)count));
    blob_add_words(rdat->shader->cx, &list, words, count);
    return add_shared(rdat, RDAT_LISTS, blob_span(&list), true) / 4;
}

uint32_t
rdat_record(struct rdat *rdat, enum rdat_part table, const uint32_t *words, size_t count)
{
    blob record = {0};

    blob_add_words(rdat->shader->cx, &record, words, count);
    rdat->parts[table].record_bytes = (uint32_t)record.count;
    return add_shared(rdat, table, blob_span(&record), rdat->shader->validator >= VALIDATOR(7)) /
           (uint32_t)record.count;
}

/* Each global's `id` becomes its resource's place in the table. */
static void
add_resources(struct rdat *rdat)
{
    uint32_t place = 0;

    vec_for (struct ir_value *, global, &rdat->shader->module->globals)
        (*global)->id = RDAT_NONE;
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        vec_for (struct dxil_resource *, at, &rdat->shader->resources[dxil_class_order[i]]) {
            const struct dxil_resource *resource = *at;
            uint32_t name = rdat_string(rdat, resource->name);

            rdat_record(rdat, RDAT_RESOURCES,
                        WORDS(resource->class, resource->kind, resource->id, resource->space,
                              resource->first, resource_last(resource), name, resource->flags));
            if (resource->global)
                resource->global->id = place;
            place++;
        }
    }
}

static bool
is_import(const struct ir_function *function)
{
    return !function->entry && !dxop_is_function(function) &&
           strncmp(function->value.name, "llvm.", 5) != 0 &&
           function->value.literals[IR_FUNCTION_LINKAGE] == IR_EXTERNAL;
}

/* Returns the functions by index. */
static struct ir_function **
add_import_names(struct rdat *rdat)
{
    struct ir_module *module = rdat->shader->module;
    uint32_t count = ir_index_functions(module);
    struct ir_function **functions = cx_array(module->cx, struct ir_function *, count);
    bool *called = cx_array(module->cx, bool, count);

    ir_for_functions (function, module) {
        functions[function->index] = function;
        ir_for_instrs (instr, function) {
            if (instr->op == IR_CALL)
                called[instr->function->index] = true;
        }
    }
    ir_for_functions (function, module) {
        if (called[function->index] && is_import(function))
            rdat_string(rdat, function->value.name);
    }
    return functions;
}

static int
compare_words(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void
make_set(rdat_words *words)
{
    size_t kept = 0;

    if (words->count)
        qsort(words->items, words->count, sizeof *words->items, compare_words);
    vec_for (const uint32_t, word, words) {
        if (!kept || words->items[kept - 1] != *word)
            words->items[kept++] = *word;
    }
    words->count = kept;
}

/* The lists of its resources and of the functions that it imports. */
static void
add_uses(struct rdat *rdat, const struct ir_function *function,
         struct ir_function *const *functions, uint32_t lists[2])
{
    struct context *cx = rdat->shader->cx;
    rdat_words resources = {0}, imports = {0};

    ir_for_instrs (instr, function) {
        if (instr->op == IR_CALL && is_import(instr->function))
            vec_push(cx, &imports, instr->function->index);
        for (size_t i = 0; i < instr->operand_count; i++) {
            const struct ir_value *global = dxil_base_global(instr->operands[i]);

            if (global && global->id != RDAT_NONE)
                vec_push(cx, &resources, global->id);
        }
    }
    make_set(&resources);
    make_set(&imports);
    vec_for (uint32_t, import, &imports)
        *import = rdat_string(rdat, functions[*import]->value.name);
    lists[0] = resources.count ? rdat_list(rdat, resources.items, resources.count) : RDAT_NONE;
    lists[1] = imports.count ? rdat_list(rdat, imports.items, imports.count) : RDAT_NONE;
}

/* In the function and all that it calls. */
static uint32_t
shared_bytes_used(const struct dxil_shader *shader, const struct ir_function *root)
{
    VEC(const struct ir_function *) pending = {0};
    struct map seen = {0};
    uint32_t bytes = 0;

    vec_push(shader->cx, &pending, root);
    while (pending.count) {
        const struct ir_function *function = pending.items[--pending.count];

        ir_for_instrs (instr, function) {
            if (instr->op == IR_CALL &&
                cx_map_entry(shader->cx, &seen, KEY_OF(instr->function))->is_new)
                vec_push(shader->cx, &pending, instr->function);
            for (size_t i = 0; i < instr->operand_count; i++) {
                const struct ir_value *global = dxil_base_global(instr->operands[i]);

                if (global && cx_map_entry(shader->cx, &seen, KEY_OF(global))->is_new)
                    bytes += dxil_shared_size(shader, global);
            }
        }
    }
    return bytes;
}

static const char *
short_name(struct context *cx, const char *name)
{
    return strncmp(name, "\1?", 2) == 0
               ? cx_format(cx, "%.*s", (int)strcspn(name + 2, "@"), name + 2)
               : name;
}

static void
add_function(struct rdat *rdat, const struct ir_function *function,
             struct ir_function *const *functions, struct dxil_requirements needs)
{
    enum { PREVIEW_MODEL = 10, USES_VIEW_ID = 16 };
    struct dxil_shader *shader = rdat->shader;
    struct ir_module *module = shader->module;
    const struct dxil_entry *entry = dxil_entry_of(shader, function);
    bool is_entry = entry && entry->function == function,
         extended = shader->validator >= VALIDATOR(8);
    const struct ir_md *properties = is_entry ? dxil_properties(entry) : NULL;
    enum dxil_stage stage = is_entry ? entry->stage : STAGE_LIBRARY;
    uint64_t features = dxil_features(needs.flags);
    uint32_t name = rdat_string(rdat, function->value.name);
    uint32_t readable = rdat_string(rdat, short_name(shader->cx, function->value.name));
    uint32_t lists[2], waves[2] = {0}, more = RDAT_NONE;
    uint8_t flags = dxil_tagged_number(module, properties, PROPERTY_NODE_IS_ENTRY, 0) != 0;

    add_uses(rdat, function, functions, lists);
    if (is_entry)
        dxil_wave_size(shader, entry, waves);
    if (stage == STAGE_NODE && extended)
        more = rdat_add_node(rdat, entry, shared_bytes_used(shader, function));
    else if (is_entry && shader->model >= PREVIEW_MODEL && !stage_is_ray(stage) &&
             stage != STAGE_LIBRARY) {
        flags |= needs.flags & FLAG(VIEW_ID) ? USES_VIEW_ID : 0;
        more = rdat_add_stage(rdat, entry, shared_bytes_used(shader, function), &flags);
    }

    const uint32_t record[] = {
        name,
        readable,
        lists[0],
        lists[1],
        stage,
        (uint32_t)dxil_tagged_number(module, properties, PROPERTY_PAYLOAD_SIZE, 0),
        (uint32_t)dxil_tagged_number(module, properties, PROPERTY_ATTRIBUTE_SIZE, 0),
        (uint32_t)features,
        (uint32_t)(features >> 32),
        needs.stages,
        (uint32_t)stage << 16 | 6 << 4 | needs.model,
        FOURCC(waves[0] & 0xFF, waves[1] & 0xFF, flags, 0),
        more,
    };

    rdat_record(rdat, RDAT_FUNCTIONS, record, COUNT_OF(record) - (extended ? 0 : 2));
}

rdat_raw_parts
rdat_split(struct context *cx, struct span runtime_data)
{
    static const char what[] = "the runtime data";
    rdat_raw_parts parts = {0};
    uint64_t total = 0;

    for (uint64_t i = 0; i < span_word(cx, runtime_data, 4, what); i++) {
        uint64_t at = span_word(cx, runtime_data, 8 + 4 * i, what);
        uint32_t type = span_word(cx, runtime_data, at, what);
        uint32_t size = span_word(cx, runtime_data, at + 4, what);

        vec_push(cx, &parts,
                 (struct rdat_raw_part){type, span_slice(cx, runtime_data, at + 8, size, what)});
        total += size;
    }
    cx_require(cx, total <= runtime_data.size, "the parts of %s overlap", what);
    return parts;
}

struct span
rdat_join(struct context *cx, const rdat_raw_parts *parts)
{
    enum { FORMAT_VERSION = 0x10 };
    blob out = {0};

    blob_add_words(cx, &out, WORDS(FORMAT_VERSION, (uint32_t)parts->count));
    blob_add_zeros(cx, &out, 4 * parts->count);
    for (size_t i = 0; i < parts->count; i++) {
        store_le32(out.items + 8 + 4 * i, (uint32_t)out.count);
        blob_add_words(cx, &out, WORDS(parts->items[i].type, (uint32_t)parts->items[i].bytes.size));
        blob_add(cx, &out, parts->items[i].bytes);
    }
    return blob_span(&out);
}

static struct span
write_parts(struct rdat *rdat)
{
    static const enum rdat_part order[] = {
        RDAT_STRINGS,    RDAT_RESOURCES,       RDAT_FUNCTIONS,
        RDAT_LISTS,      RDAT_BYTES,           RDAT_SUBOBJECTS,
        RDAT_NODE_IDS,   RDAT_NODE_ATTRIBUTES, RDAT_NODE_PORT_ATTRIBUTES,
        RDAT_NODE_PORTS, RDAT_NODES,           RDAT_ELEMENTS,
        RDAT_VERTEX,     RDAT_PIXEL,           RDAT_HULL,
        RDAT_DOMAIN,     RDAT_GEOMETRY,        RDAT_COMPUTE,
        RDAT_MESH,       RDAT_AMPLIFICATION};
    struct context *cx = rdat->shader->cx;
    rdat_raw_parts parts = {0};

    for (size_t i = 0; i < COUNT_OF(order); i++) {
        blob *bytes = &rdat->parts[order[i]].bytes, part = {0};
        uint32_t record = rdat->parts[order[i]].record_bytes;

        if (!bytes->count)
            continue;
        blob_align(cx, bytes);
        if (record)
            blob_add_words(cx, &part, WORDS((uint32_t)bytes->count / record, record));
        blob_add(cx, &part, blob_span(bytes));
        vec_push(cx, &parts, (struct rdat_raw_part){order[i], blob_span(&part)});
    }
    return rdat_join(cx, &parts);
}

struct span
dxil_runtime_data_part(struct dxil_shader *shader)
{
    const struct dxil_requirements *needs = dxil_requirements(shader);
    struct rdat rdat = {.shader = shader};

    rdat_string(&rdat, "");
    add_resources(&rdat);

    struct ir_function **functions = add_import_names(&rdat);

    ir_for_functions (function, shader->module) {
        if (function->entry)
            add_function(&rdat, function, functions, needs[function->index]);
    }
    rdat_add_subobjects(&rdat);
    return write_parts(&rdat);
}
