/* A serialized root signature: the RTS0 part, in versions 1.0 to 1.2.
 *
 *   version, parameter count and offset, sampler count and offset, flags
 *   each parameter: type, visibility, offset of its payload
 *   payloads, then static samplers
 */
#ifndef PIXLOG_CONTAINER_ROOT_SIGNATURE_H
#define PIXLOG_CONTAINER_ROOT_SIGNATURE_H

#include "instr/util/context.h"

enum root_type { ROOT_TABLE, ROOT_CONSTANTS, ROOT_CBV, ROOT_SRV, ROOT_UAV };

enum { ROOT_VERSION_1_0 = 1, ROOT_VISIBLE_TO_ALL = 0, ROOT_IS_LOCAL = 0x80 };
enum { ROOT_MAX_DWORDS = 64, ROOT_DESCRIPTOR_DWORDS = 2 };

struct root_parameter {
    uint32_t type, visibility;
    struct span payload; /* a table's ranges */
};

struct root_signature {
    uint32_t version, flags, sampler_count;
    VEC(struct root_parameter) parameters;
    struct span samplers;
};

/* A parameter's registers; a table has one of these for each range. */
struct root_binding {
    char letter;           /* b, s, t or u */
    uint32_t first, count; /* count is UINT32_MAX if unbounded */
    uint32_t space, flags;
    uint32_t offset; /* in its table; UINT32_MAX if it follows the range before */
};

struct root_signature root_signature_read(struct context *cx, struct span bytes);
struct span root_signature_write(struct context *cx, const struct root_signature *signature);

size_t root_binding_count(const struct root_signature *signature,
                          const struct root_parameter *parameter);
struct root_binding root_binding_at(const struct root_signature *signature,
                                    const struct root_parameter *parameter, size_t index);
uint32_t root_parameter_dwords(const struct root_parameter *parameter);

/* Root UAVs of one space, in order. */
struct root_uavs {
    uint32_t space, registers[ROOT_MAX_DWORDS / ROOT_DESCRIPTOR_DWORDS];
    size_t count;
};

static inline void
root_uavs_add(struct root_uavs *uavs, uint32_t reg)
{
    uavs->registers[uavs->count++] = reg;
}

/* Appends those that the signature lacks, and returns NULL; or else says why one has no place,
 * calling the signature `name`.  A local signature is only checked for collisions. */
const char *root_signature_add_uavs(struct context *cx, struct root_signature *signature,
                                    const struct root_uavs *uavs, const char *name);

#endif
