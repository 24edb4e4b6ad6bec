#include "instr/dxil/shader.h"

#include "instr/bitcode/bitcode.h"

enum { NEWEST_MODEL = 10, NEWEST_VALIDATOR = 9999 };

struct span
dxil_bitcode(struct context *cx, struct span part)
{
    static const char what[] = "the program";
    enum { MAGIC_AT = 8, OFFSET_AT = 16, SIZE_AT = 20 };

    cx_require(cx, span_word(cx, part, MAGIC_AT, what) == PART_PROGRAM, "the program is not DXIL");
    return span_slice(cx, part, (uint64_t)MAGIC_AT + span_word(cx, part, OFFSET_AT, what),
                      span_word(cx, part, SIZE_AT, what), what);
}

uint32_t
dxil_program_stage(struct context *cx, struct span part)
{
    return span_word(cx, part, 0, "the program") >> PROGRAM_STAGE_SHIFT;
}

uint32_t
dxil_program_model(struct context *cx, struct span part)
{
    return span_word(cx, part, 0, "the program") & 0xF;
}

struct span
dxil_find_program(struct context *cx, const struct dxbc *container)
{
    struct span program = dxbc_find(container, PART_PROGRAM);

    if (program.bytes)
        return program;
    if (dxbc_find(container, PART_MODEL_5_CODE).bytes ||
        dxbc_find(container, PART_MODEL_4_CODE).bytes)
        cx_fail(cx, UNSUPPORTED,
                "is DXBC of shader model 5 or earlier, not DXIL; compile it with dxc, for model 6");
    cx_fail(cx, MALFORMED, "is a container with no DXIL part%s",
            dxbc_find(container, PART_ROOT_SIGNATURE).bytes ? ": a root signature, not a shader"
                                                            : "");
}

static size_t
tag_place(struct ir_module *module, const struct ir_md *list, unsigned tag)
{
    size_t place = 0;

    while (place < ir_md_count(list) && ir_md_number_at(module, list, place) != tag)
        place += 2;
    return place;
}

struct ir_md *
dxil_tagged(struct ir_module *module, const struct ir_md *list, unsigned tag)
{
    return ir_md_at(list, tag_place(module, list, tag) + 1);
}

uint64_t
dxil_tagged_number(struct ir_module *module, const struct ir_md *list, unsigned tag,
                   uint64_t otherwise)
{
    size_t place = tag_place(module, list, tag);

    return place < ir_md_count(list) ? ir_md_number_at(module, list, place + 1) : otherwise;
}

struct ir_md *
dxil_with_tag(struct ir_module *module, const struct ir_md *list, unsigned tag, struct ir_md *value)
{
    size_t place = tag_place(module, list, tag);

    return ir_md_with(module,
                      ir_md_with(module, list, place, ir_md_number(module, module->i32, tag)),
                      place + 1, value);
}

const struct ir_md *
dxil_properties(const struct dxil_entry *entry)
{
    return ir_md_at(*entry->node, ENTRY_PROPERTIES);
}

struct ir_md *
dxil_property(const struct dxil_shader *shader, const struct dxil_entry *entry,
              enum dxil_property tag)
{
    return dxil_tagged(shader->module, dxil_properties(entry), tag);
}

void
dxil_set_field(struct dxil_shader *shader, struct dxil_entry *entry, enum dxil_entry_field field,
               struct ir_md *node)
{
    *entry->node = ir_md_with(shader->module, *entry->node, field, node);
    shader->modified = true;
}

void
dxil_set_property(struct dxil_shader *shader, struct dxil_entry *entry, enum dxil_property tag,
                  struct ir_md *value)
{
    dxil_set_field(shader, entry, ENTRY_PROPERTIES,
                   dxil_with_tag(shader->module, dxil_properties(entry), tag, value));
}

void
dxil_group_size(const struct dxil_shader *shader, const struct dxil_entry *entry, uint32_t size[3])
{
    const struct ir_md *threads = dxil_property(shader, entry, PROPERTY_THREADS);

    if (entry->stage == STAGE_MESH || entry->stage == STAGE_AMPLIFICATION)
        threads = ir_md_at(
            dxil_property(shader, entry,
                          entry->stage == STAGE_MESH ? PROPERTY_MESH : PROPERTY_AMPLIFICATION),
            0);
    for (size_t axis = 0; axis < 3; axis++)
        size[axis] = threads ? (uint32_t)ir_md_number_at(shader->module, threads, axis) : 0;
}

void
dxil_wave_size(const struct dxil_shader *shader, const struct dxil_entry *entry, uint32_t range[2])
{
    const struct ir_md *ranged = dxil_property(shader, entry, PROPERTY_WAVE_RANGE);
    const struct ir_md *size = ranged ? ranged : dxil_property(shader, entry, PROPERTY_WAVE_SIZE);

    range[0] = size ? (uint32_t)ir_md_number_at(shader->module, size, 0) : 0;
    range[1] = ranged ? (uint32_t)ir_md_number_at(shader->module, ranged, 1) : 0;
    range[1] = range[1] ? range[1] : range[0];
}

struct dxil_entry *
dxil_entry_of(const struct dxil_shader *shader, const struct ir_function *function)
{
    const struct map_entry *found = cx_map_find(&shader->entry_of_function, KEY_OF(function));

    return found ? &shader->entries.items[found->number] : NULL;
}

static struct ir_function *
claim_function(struct dxil_shader *shader, const struct ir_md *tuple)
{
    const struct ir_value *value = ir_md_value_at(tuple, 0);

    if (!value)
        return NULL;
    cx_require(shader->cx, value->op == IR_FUNCTION && value->function->entry,
               "an entry point is not a defined function");
    cx_map_entry(shader->cx, &shader->entry_of_function, KEY_OF(value->function))->number =
        shader->entries.count;
    return value->function;
}

static void
read_entries(struct dxil_shader *shader)
{
    struct ir_module *module = shader->module;
    struct ir_named_md *list = ir_md_named(module, "dx.entryPoints");

    cx_require(shader->cx, list && list->nodes.count, "the module has no dx.entryPoints");
    vec_for (struct ir_md *, node, &list->nodes) {
        struct dxil_entry entry = {.node = node,
                                   .name = ir_md_string_at(module, *node, ENTRY_NAME)};
        uint64_t stage =
            dxil_tagged_number(module, dxil_properties(&entry), PROPERTY_STAGE, shader->stage);

        entry.function = claim_function(shader, *node);
        entry.patch_constants =
            claim_function(shader, dxil_property(shader, &entry, PROPERTY_HULL));
        cx_require(shader->cx,
                   stage < STAGE_COUNT && !entry.function == (shader->stage == STAGE_LIBRARY &&
                                                              !shader->entries.count),
                   "an entry point has no function or no stage");
        entry.stage = (enum dxil_stage)stage;
        vec_push(shader->cx, &shader->entries, entry);
    }
    shader->flags =
        dxil_tagged_number(module, dxil_properties(shader->entries.items), PROPERTY_FLAGS, 0);
}

static void
read_versions(struct dxil_shader *shader)
{
    struct ir_module *module = shader->module;
    const struct ir_md *model = ir_md_first(module, "dx.shaderModel");
    const struct ir_md *validator = ir_md_first(module, "dx.valver");

    cx_require(shader->cx, model, "the module has no dx.shaderModel");

    const char *stage = ir_md_string_at(module, model, 0);
    uint64_t major = ir_md_number_at(module, model, 1), minor = ir_md_number_at(module, model, 2);

    while (shader->stage < STAGE_COUNT && strcmp(stage, dxil_stage_name(shader->stage)) != 0)
        shader->stage++;
    if (shader->stage == STAGE_COUNT || major != 6 || minor > NEWEST_MODEL)
        cx_fail(shader->cx, UNSUPPORTED,
                "is of profile %.8s_%u_%u; pixlog reads models 6.0 to 6.%d", stage, (unsigned)major,
                (unsigned)minor, NEWEST_MODEL);
    shader->model = (unsigned)minor;
    shader->validator = VALIDATOR(0);
    if (validator)
        shader->validator = ir_md_number_at(module, validator, 0) == 1
                                ? VALIDATOR((uint8_t)ir_md_number_at(module, validator, 1))
                                : NEWEST_VALIDATOR;
    if (shader->validator == NEWEST_VALIDATOR && shader->stage == STAGE_LIBRARY)
        cx_fail(
            shader->cx, UNSUPPORTED,
            "is a library compiled for no validator (-Vd), whose runtime data has no fixed format");
}

struct dxil_shader *
dxil_read(struct context *cx, struct span file)
{
    struct dxil_shader *shader = cx_new(cx, struct dxil_shader);

    if (file.size > PIXLOG_MAX_SHADER_BYTES)
        cx_fail(cx, UNSUPPORTED, "is larger than the limit of %d MiB",
                PIXLOG_MAX_SHADER_BYTES >> 20);
    shader->cx = cx;
    shader->container = dxbc_read(cx, file);
    shader->module = bitcode_read(cx, dxil_bitcode(cx, dxil_find_program(cx, &shader->container)));
    read_versions(shader);
    dxop_check_calls(shader->module);
    read_entries(shader);
    dxil_read_resources(shader);

    struct span runtime_data = dxbc_find(&shader->container, PART_RUNTIME_DATA);

    if (runtime_data.bytes)
        dxil_read_subobjects(shader, runtime_data);
    return shader;
}

/* An annotation is a tag, 1 for functions, and then pairs of a function and its description. */
static struct ir_md *
without_functions(struct ir_module *module, struct ir_md *annotation, const bool *keep)
{
    VEC(struct ir_md *) kept = {0};

    if (ir_md_number_at(module, annotation, 0) != 1)
        return annotation;
    vec_push(module->cx, &kept, ir_md_at(annotation, 0));
    for (size_t i = 1; i < ir_md_count(annotation); i += 2) {
        const struct ir_value *function = ir_md_value_at(annotation, i);

        if (!function || function->op != IR_FUNCTION || keep[function->function->index]) {
            vec_push(module->cx, &kept, ir_md_at(annotation, i));
            vec_push(module->cx, &kept, ir_md_at(annotation, i + 1));
        }
    }
    return ir_md_tuple(module, kept.items, kept.count);
}

void
dxil_keep_functions(struct dxil_shader *shader, const bool *keep)
{
    struct ir_named_md *annotations = ir_md_named(shader->module, "dx.typeAnnotations");

    for (size_t i = 0; annotations && i < annotations->nodes.count; i++)
        annotations->nodes.items[i] =
            without_functions(shader->module, annotations->nodes.items[i], keep);
    ir_keep_functions(shader->module, keep);
    shader->modified = true;
}
