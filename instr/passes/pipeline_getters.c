#include "instr/passes/pipeline_getters.h"

#include "instr/format/pipeline_rays.h"

static struct ir_value *
ask(struct point *at, enum dxop of_shader, enum dxop of_hit_object, struct ir_type *type)
{
    return at->query ? point_ask(at, of_hit_object, type)
                     : dxop_call(&at->b, of_shader, type, NULL, 0);
}

static struct ir_value *
ask_axis(struct point *at, enum dxop of_shader, enum dxop of_hit_object, uint8_t axis)
{
    struct ir_module *module = at->b.module;

    if (at->query)
        return dxop_call(&at->b, of_hit_object, module->f32, VALUES(at->query, u32(at, axis)));
    return dxop_call(&at->b, of_shader, module->f32, VALUES(ir_number(module, module->i8, axis)));
}

#define ASK(at, what, type) ask(at, DXOP_##what, DXOP_HIT_OBJECT_##what, (at)->b.module->type)
#define ASK_AXIS(at, what, axis) ask_axis(at, DXOP_##what, DXOP_HIT_OBJECT_##what, axis)

struct ir_value *
getters_current_t(struct point *at)
{
    return ASK(at, RAY_T_CURRENT, f32);
}

static void
describe_line(struct point *at, struct record *query)
{
    for (uint8_t axis = 0; axis < 3; axis++) {
        record_set(query, FIELD_ORIGIN_X + axis, ASK_AXIS(at, WORLD_RAY_ORIGIN, axis));
        record_set(query, FIELD_DIR_X + axis, ASK_AXIS(at, WORLD_RAY_DIRECTION, axis));
    }
    record_set(query, FIELD_T_MIN, ASK(at, RAY_T_MIN, f32));
}

void
getters_describe_ray(struct point *at, struct record *query)
{
    describe_line(at, query);
    record_set(query, FIELD_T_HIT, getters_current_t(at));
    record_set(query, FIELD_FLAGS, ASK(at, RAY_FLAGS, i32));
}

/* As fingerprint_add(). */
static struct ir_value *
add_to_fingerprint(struct point *at, struct ir_value *fingerprint, struct ir_value *bits)
{
    struct ir_builder *b = &at->b;
    struct ir_value *is_normal =
        ir_compare_imm(b, IR_NE, ir_binary_imm(b, IR_AND, bits, FLOAT_EXPONENT_BITS), 0);

    fingerprint = ir_binary(b, IR_XOR, fingerprint, ir_select(b, is_normal, bits, u32(at, 0)));
    fingerprint = ir_binary_imm(b, IR_MUL, fingerprint, FINGERPRINT_FACTOR);
    return ir_binary(b, IR_XOR, fingerprint,
                     ir_binary_imm(b, IR_LSHR, fingerprint, FINGERPRINT_SHIFT));
}

void
getters_identify_ray(struct point *at, struct record *offer)
{
    struct record ray = record_begin(&at->b, QUERIES);
    struct ir_value *flags = ASK(at, RAY_FLAGS, i32);
    struct ir_value *fingerprint = ir_binary_imm(&at->b, IR_AND, flags, FINGERPRINT_FLAGS);

    describe_line(at, &ray);
    for (size_t i = 0; i < COUNT_OF(fingerprint_fields); i++)
        fingerprint = add_to_fingerprint(at, fingerprint, record_word(&ray, fingerprint_fields[i]));
    record_set(offer, FIELD_FLAGS, flags);
    record_set(offer, FIELD_FINGERPRINT, fingerprint);
}

void
getters_describe_primitive(struct point *at, struct record *record, struct record *detail)
{
    record_set(record, FIELD_INSTANCE, ASK(at, INSTANCE_INDEX, i32));
    record_set(record, FIELD_PRIMITIVE, ASK(at, PRIMITIVE_INDEX, i32));
    if (at->log->shader->model >= dxop_needs(DXOP_GEOMETRY_INDEX).model)
        record_set(record, FIELD_GEOMETRY, ASK(at, GEOMETRY_INDEX, i32));
    else
        record_set_number(record, FIELD_LACKS_GEOMETRY, true);
    if (detail)
        record_set(detail, FIELD_INSTANCE_ID, ASK(at, INSTANCE_ID, i32));
}

static void
describe_barycentrics(struct point *at, struct record *record, struct record *detail)
{
    struct ir_value *barycentrics[2];

    if (!attributes_read_barycentrics(&at->b, at->query, barycentrics)) {
        record_set_number(record, FIELD_LACKS_BARYCENTRICS, true);
        return;
    }
    for (unsigned i = 0; i < 2; i++) {
        if (record->kind == QUERIES)
            record_set(detail, FIELD_HIT_U + i, barycentrics[i]);
        else
            record_set(record, FIELD_U + i, barycentrics[i]);
    }
}

/*   if (HitKind() >= HIT_KIND_FRONT_FACE)
 *       status, u, v = TRIANGLE, the attributes;
 *   else
 *       status = PROCEDURAL;
 */
void
getters_describe_surface(struct point *at, struct record *record, struct record *detail)
{
    struct ir_builder *b = &at->b;
    struct ir_value *kind = ASK(at, HIT_KIND, i32);

    record_set(record, FIELD_GIVEN_HIT_KIND, kind);

    struct record box = *record, box_detail = detail ? *detail : box;
    struct ir_if is_triangle = ir_if(b, ir_compare_imm(b, IR_UGE, kind, HIT_KIND_FRONT_FACE));

    record_set_number(record, FIELD_STATUS, STATUS_TRIANGLE);
    if (detail || record->kind == CANDIDATES)
        describe_barycentrics(at, record, detail);
    ir_else(b, &is_triangle);
    record_set_number(&box, FIELD_STATUS, STATUS_PROCEDURAL);
    ir_endif(b, &is_triangle);
    record_merge(record, &is_triangle, &box);
    if (detail)
        record_merge(detail, &is_triangle, &box_detail);
}
