/* The DXBC container.
 *
 *   "DXBC"  digest[16]  u32 version  u32 size  u32 part count  u32 offsets[]
 *   each part: tag[4]  u32 size  bytes
 */
#ifndef PIXLOG_CONTAINER_CONTAINER_H
#define PIXLOG_CONTAINER_CONTAINER_H

#include "instr/util/context.h"

enum dxbc_tag {
    PART_PROGRAM = FOURCC('D', 'X', 'I', 'L'),
    PART_DEBUG_PROGRAM = FOURCC('I', 'L', 'D', 'B'),
    PART_DEBUG_NAME = FOURCC('I', 'L', 'D', 'N'),
    PART_DEBUG_INFO = FOURCC('P', 'D', 'B', 'I'),
    PART_SOURCE = FOURCC('S', 'R', 'C', 'I'),
    PART_REFLECTION = FOURCC('S', 'T', 'A', 'T'),
    PART_FEATURES = FOURCC('S', 'F', 'I', '0'),
    PART_INPUTS = FOURCC('I', 'S', 'G', '1'),
    PART_OUTPUTS = FOURCC('O', 'S', 'G', '1'),
    PART_PATCH_CONSTANTS = FOURCC('P', 'S', 'G', '1'),
    PART_PIPELINE_STATE = FOURCC('P', 'S', 'V', '0'),
    PART_RUNTIME_DATA = FOURCC('R', 'D', 'A', 'T'),
    PART_ROOT_SIGNATURE = FOURCC('R', 'T', 'S', '0'),
    PART_HASH = FOURCC('H', 'A', 'S', 'H'),
    PART_MODEL_4_CODE = FOURCC('S', 'H', 'D', 'R'),
    PART_MODEL_5_CODE = FOURCC('S', 'H', 'E', 'X'),
};

struct dxbc_part {
    uint32_t tag;
    struct span data;
};

struct dxbc {
    struct span file;
    VEC(struct dxbc_part) parts;
};

bool dxbc_has_magic(struct span file);

/* Fails, saying what the file is instead, unless it is a container. */
struct dxbc dxbc_read(struct context *cx, struct span file);
struct span dxbc_write(struct context *cx, const struct dxbc *container);

bool dxbc_digest_is_right(const struct dxbc *container);
void dxbc_copy_digest(void *to_file, const void *from_file);

/* Its bytes are NULL if there is no such part. */
struct span dxbc_find(const struct dxbc *container, uint32_t tag);

/* Replaces the part, or adds it before the program. */
void dxbc_set(struct context *cx, struct dxbc *container, uint32_t tag, struct span data);
void dxbc_remove(struct dxbc *container, uint32_t tag);

/* DXC's hash of the shader, in hexadecimal; NULL if the container has none. */
const char *dxbc_hash_text(struct context *cx, const struct dxbc *container);

const char *dxbc_tag_name(struct context *cx, uint32_t tag);

#endif
