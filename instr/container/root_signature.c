#include "instr/container/root_signature.h"

enum { HEADER_BYTES = 24, PARAMETER_BYTES = 12, TABLE_BYTES = 8, NEWEST_VERSION = 3 };

#define FIRST_RESERVED_SPACE UINT32_C(0xFFFFFFF0)

static const char what[] = "the root signature";

/* Versions after 1.0 add a word of flags. */
static size_t
flagged(const struct root_signature *signature, size_t bytes)
{
    return bytes + (signature->version == ROOT_VERSION_1_0 ? 0 : 4);
}

static size_t
range_bytes(const struct root_signature *signature)
{
    return flagged(signature, 20);
}

static struct span
read_payload(struct context *cx, const struct root_signature *signature, struct span bytes,
             uint32_t type, uint64_t at)
{
    cx_require(cx, type <= ROOT_UAV, "the root signature has a parameter of unknown type %u", type);
    if (type != ROOT_TABLE)
        return span_slice(cx, bytes, at, type == ROOT_CONSTANTS ? 12 : flagged(signature, 8), what);

    uint64_t count = span_word(cx, bytes, at, what);

    return span_slice(cx, bytes, span_word(cx, bytes, at + 4, what), count * range_bytes(signature),
                      what);
}

struct root_signature
root_signature_read(struct context *cx, struct span bytes)
{
    const uint8_t *header = span_slice(cx, bytes, 0, HEADER_BYTES, what).bytes;
    struct root_signature signature = {
        .version = load_le32(header),
        .sampler_count = load_le32(header + 12),
        .flags = load_le32(header + 20),
    };
    uint64_t count = load_le32(header + 4), payload_bytes = 0;

    if (signature.version < ROOT_VERSION_1_0 || signature.version > NEWEST_VERSION)
        cx_fail(cx, UNSUPPORTED, "is not a root signature of version 1.0 to 1.2");
    for (uint64_t i = 0, at = load_le32(header + 8); i < count; i++, at += PARAMETER_BYTES) {
        const uint8_t *words = span_slice(cx, bytes, at, PARAMETER_BYTES, what).bytes;
        struct root_parameter parameter = {load_le32(words), load_le32(words + 4), {0}};

        parameter.payload =
            read_payload(cx, &signature, bytes, parameter.type, load_le32(words + 8));
        payload_bytes += parameter.payload.size;
        cx_require(cx, payload_bytes <= bytes.size, "the root signature's parameters overlap");
        vec_push(cx, &signature.parameters, parameter);
    }
    if (signature.sampler_count)
        signature.samplers = span_slice(cx, bytes, load_le32(header + 16),
                                        (uint64_t)signature.sampler_count *
                                            (signature.version == NEWEST_VERSION ? 56 : 52),
                                        what);
    return signature;
}

struct span
root_signature_write(struct context *cx, const struct root_signature *signature)
{
    uint32_t count = (uint32_t)signature->parameters.count;
    size_t start = HEADER_BYTES + (size_t)count * PARAMETER_BYTES;
    blob out = {0}, payloads = {0};

    blob_add_words(cx, &out,
                   WORDS(signature->version, count, HEADER_BYTES, signature->sampler_count, 0,
                         signature->flags));
    vec_for (const struct root_parameter, parameter, &signature->parameters) {
        uint32_t at = (uint32_t)(start + payloads.count);

        blob_add_words(cx, &out, WORDS(parameter->type, parameter->visibility, at));
        if (parameter->type == ROOT_TABLE)
            blob_add_words(
                cx, &payloads,
                WORDS((uint32_t)root_binding_count(signature, parameter), at + TABLE_BYTES));
        blob_add(cx, &payloads, parameter->payload);
    }
    blob_add(cx, &out, blob_span(&payloads));
    store_le32(out.items + 16, (uint32_t)out.count);
    blob_add(cx, &out, signature->samplers);
    return blob_span(&out);
}

size_t
root_binding_count(const struct root_signature *signature, const struct root_parameter *parameter)
{
    return parameter->type == ROOT_TABLE ? parameter->payload.size / range_bytes(signature) : 1;
}

struct root_binding
root_binding_at(const struct root_signature *signature, const struct root_parameter *parameter,
                size_t index)
{
    const uint8_t *at = parameter->payload.bytes + index * range_bytes(signature);
    bool has_flags = signature->version != ROOT_VERSION_1_0 && parameter->type != ROOT_CONSTANTS;

    if (parameter->type != ROOT_TABLE)
        return (struct root_binding){"?bbtu"[parameter->type],
                                     load_le32(at),
                                     1,
                                     load_le32(at + 4),
                                     has_flags ? load_le32(at + 8) : 0,
                                     0};
    return (struct root_binding){"tubs?"[load_le32(at) < 4 ? load_le32(at) : 4],
                                 load_le32(at + 8),
                                 load_le32(at + 4),
                                 load_le32(at + 12),
                                 has_flags ? load_le32(at + 16) : 0,
                                 load_le32(at + range_bytes(signature) - 4)};
}

uint32_t
root_parameter_dwords(const struct root_parameter *parameter)
{
    if (parameter->type == ROOT_CONSTANTS)
        return load_le32(parameter->payload.bytes + 8);
    return parameter->type == ROOT_TABLE ? 1 : ROOT_DESCRIPTOR_DWORDS;
}

static bool
binds_uav(const struct root_signature *signature, const struct root_parameter *parameter,
          uint32_t reg, uint32_t space)
{
    for (size_t i = 0; i < root_binding_count(signature, parameter); i++) {
        struct root_binding binding = root_binding_at(signature, parameter, i);

        if (binding.letter == 'u' && binding.space == space && reg >= binding.first &&
            reg - binding.first < binding.count)
            return true;
    }
    return false;
}

static const char *
add_uav(struct context *cx, struct root_signature *signature, uint32_t reg, uint32_t space,
        const char *name)
{
    bool local = signature->flags & ROOT_IS_LOCAL;
    uint64_t dwords = 0;
    blob payload = {0};

    vec_for (const struct root_parameter, parameter, &signature->parameters) {
        dwords += root_parameter_dwords(parameter);
        if (!binds_uav(signature, parameter, reg, space))
            continue;
        if (!local && parameter->type == ROOT_UAV && parameter->visibility == ROOT_VISIBLE_TO_ALL)
            return NULL;
        return cx_format(
            cx, "parameter %u of %s already covers u%u in space %u; choose another with --space",
            (unsigned)(parameter - signature->parameters.items), name, reg, space);
    }
    if (local)
        return NULL;
    if (space >= FIRST_RESERVED_SPACE)
        return cx_format(cx,
                         "%s cannot bind space 0x%X: Direct3D reserves those from 0x%X; choose "
                         "another with --space",
                         name, space, FIRST_RESERVED_SPACE);
    if (dwords + ROOT_DESCRIPTOR_DWORDS > ROOT_MAX_DWORDS)
        return cx_format(
            cx,
            "%s has no room for u%u: each buffer takes 2 of its %d dwords. Move root constants "
            "or descriptors into a table, or log less with --no-candidates",
            name, reg, ROOT_MAX_DWORDS);
    blob_add_words(cx, &payload, (const uint32_t[]){reg, space, 0}, flagged(signature, 8) / 4);
    vec_push(cx, &signature->parameters,
             (struct root_parameter){ROOT_UAV, ROOT_VISIBLE_TO_ALL, blob_span(&payload)});
    return NULL;
}

const char *
root_signature_add_uavs(struct context *cx, struct root_signature *signature,
                        const struct root_uavs *uavs, const char *name)
{
    const char *obstacle = NULL;

    for (size_t i = 0; !obstacle && i < uavs->count; i++)
        obstacle = add_uav(cx, signature, uavs->registers[i], uavs->space, name);
    return obstacle;
}
