/* RDAT: a library's resources, functions and subobjects, for the runtime.
 *
 *   version, part count, offsets; each part: type, size, bytes
 *   a table's bytes: record count, record size, records
 *
 * The validator compares bytes, so the order in which things are added is part of the format.
 */
#ifndef PIXLOG_DXIL_RUNTIME_DATA_H
#define PIXLOG_DXIL_RUNTIME_DATA_H

#include "instr/dxil/shader.h"

enum rdat_part {
    RDAT_STRINGS = 1,
    RDAT_LISTS,
    RDAT_RESOURCES,
    RDAT_FUNCTIONS,
    RDAT_BYTES,
    RDAT_SUBOBJECTS,
    RDAT_NODE_IDS,
    RDAT_NODE_PORT_ATTRIBUTES,
    RDAT_NODE_ATTRIBUTES,
    RDAT_NODE_PORTS,
    RDAT_NODES,
    RDAT_ELEMENTS = 13,
    RDAT_VERTEX,
    RDAT_PIXEL,
    RDAT_HULL,
    RDAT_DOMAIN,
    RDAT_GEOMETRY,
    RDAT_COMPUTE,
    RDAT_MESH,
    RDAT_AMPLIFICATION,
    RDAT_PART_COUNT,
};

#define RDAT_NONE UINT32_MAX

enum { RDAT_TABLE_HEADER_BYTES = 8, RDAT_SUBOBJECT_WORDS = 6 };

typedef VEC(uint32_t) rdat_words;

struct rdat_raw_part {
    uint32_t type;
    struct span bytes;
};

typedef VEC(struct rdat_raw_part) rdat_raw_parts;

/* Of any types, in the file's order. */
rdat_raw_parts rdat_split(struct context *cx, struct span runtime_data);
struct span rdat_join(struct context *cx, const rdat_raw_parts *parts);

struct rdat {
    struct dxil_shader *shader;
    struct {
        blob bytes;
        struct map known;
        uint32_t record_bytes;
    } parts[RDAT_PART_COUNT];
};

/* Each returns a reference to what it added, or to an equal that was there. */
uint32_t rdat_string(struct rdat *rdat, const char *string);
uint32_t rdat_bytes(struct rdat *rdat, struct span bytes);
uint32_t rdat_list(struct rdat *rdat, const uint32_t *words, size_t count);
uint32_t rdat_record(struct rdat *rdat, enum rdat_part table, const uint32_t *words, size_t count);

uint32_t rdat_add_node(struct rdat *rdat, const struct dxil_entry *entry, uint32_t shared_bytes);
uint32_t rdat_add_stage(struct rdat *rdat, const struct dxil_entry *entry, uint32_t shared_bytes,
                        uint8_t *flags);
void rdat_add_subobjects(struct rdat *rdat);

struct span dxil_runtime_data_part(struct dxil_shader *shader);

#endif
