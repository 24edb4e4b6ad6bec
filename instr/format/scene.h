/* The parts of a dump that hold its scene; doc/formats.md is the specification.
 *
 *   "SCEN"   nothing.  Starts a scene, whose buffers and builds are each numbered from 1
 *   "SBUF"   a buffer's bytes, which any number of later builds may name
 *   "SBLD"   enum build_word; for a bottom level, enum geometry_word for each geometry; a name
 *   "SUPD"   enum update_word.  The latest build is an update that is not known to be legal
 *   "STIE"   enum tie_word, and a binding or none.  It says what the rays of its log traced
 *
 * Builds are in the order in which they ran, and each replaces what was at its address.  Updates
 * and copies are builds too, and describe their result in full.  Buffer 0 is empty, and counts
 * follow from the sizes of buffers, so no count can pass a buffer's end.
 *
 * Instances and flags have the bits that Direct3D 12 and Vulkan share.
 */
#ifndef PIXLOG_FORMAT_SCENE_H
#define PIXLOG_FORMAT_SCENE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TAG_SCENE "SCEN"
#define TAG_SCENE_BUFFER "SBUF"
#define TAG_SCENE_BUILD "SBLD"
#define TAG_SCENE_UPDATE "SUPD"
#define TAG_SCENE_TIE "STIE"

enum build_word {
    BUILD_LEVEL,
    BUILD_ACTION,
    BUILD_ADDRESS_LOW,
    BUILD_ADDRESS_HIGH,
    BUILD_GEOMETRIES, /* how many; 0 but for a bottom level */
    BUILD_INSTANCES,  /* their buffer; 0 but for a top level */
    BUILD_SEEN,       /* the builds before it, or before the one that it is a copy of */
    BUILD_WORDS,
};

enum build_level {
    LEVEL_BOTTOM,
    LEVEL_TOP,
    LEVEL_UNKNOWN, /* its inputs could not be recorded */
    LEVEL_COUNT,
};

enum build_action { ACTION_BUILD, ACTION_UPDATE, ACTION_COPY, ACTION_COMPACT, ACTION_COUNT };

enum geometry_word {
    GEOMETRY_SHAPE,
    GEOMETRY_FLAGS,
    GEOMETRY_ENCODING,
    GEOMETRY_AXES,       /* 2 or 3 */
    GEOMETRY_INDEX_SIZE, /* in bytes: 1, 2 or 4; or 0 without indices */
    GEOMETRY_VERTICES,   /* a buffer, with no gaps.  A box is its least and its greatest corner */
    GEOMETRY_INDICES,    /* a buffer */
    GEOMETRY_TRANSFORM,  /* a buffer; empty for none */
    GEOMETRY_WORDS,
};

enum { GEOMETRY_BUFFERS = GEOMETRY_WORDS - GEOMETRY_VERTICES };

enum geometry_shape { SHAPE_TRIANGLES, SHAPE_BOXES, SHAPE_COUNT };

enum { GEOMETRY_IS_OPAQUE = 0x1 };

enum vertex_encoding {
    VERTEX_FLOAT32,
    VERTEX_FLOAT16,
    VERTEX_SNORM16,
    VERTEX_UNORM16,
    VERTEX_SNORM8,
    VERTEX_UNORM8,
    VERTEX_UNORM10, /* all axes in one word */
    VERTEX_ENCODING_COUNT,
};

/* A transform is three rows of four floats.  An instance starts with one. */
enum {
    TRANSFORM_BYTES = 48,
    INSTANCE_ID_AND_MASK_AT = 48,      /* 24 bits and 8 */
    INSTANCE_OFFSET_AND_FLAGS_AT = 52, /* likewise */
    INSTANCE_ADDRESS_AT = 56,          /* of its bottom level; 0 if it is inactive */
    INSTANCE_BYTES = 64,
};

enum {
    INSTANCE_CULL_DISABLE = 0x1,
    INSTANCE_FRONT_COUNTERCLOCKWISE = 0x2,
    INSTANCE_FORCE_OPAQUE = 0x4,
    INSTANCE_FORCE_NON_OPAQUE = 0x8,
};

enum update_word {
    UPDATE_FAULT,
    UPDATE_GEOMETRY, /* of a bottom level, from UPDATE_CHANGES_GEOMETRY on */
    UPDATE_ELEMENT,  /* an enum geometry_change; or from UPDATE_ACTIVATES on, the primitive or
                        instance */
    UPDATE_WORDS,
};

/* Against the full build that its line of updates started from. */
enum update_fault {
    UPDATE_LEGAL,
    UPDATE_UNCHECKED,     /* that build was not recorded */
    UPDATE_NOT_ALLOWED,   /* by that build's flags */
    UPDATE_CHANGES_COUNT, /* of geometries or instances */
    UPDATE_CHANGES_GEOMETRY,
    UPDATE_CHANGES_INDICES,
    UPDATE_ACTIVATES,
    UPDATE_DEACTIVATES,
    UPDATE_FAULT_COUNT,
};

enum geometry_change {
    CHANGED_KIND,
    CHANGED_FLAGS,
    CHANGED_FORMAT,
    CHANGED_VERTEX_COUNT,
    CHANGED_INDEX_COUNT,
    CHANGED_TRANSFORM, /* whether it has one */
    CHANGED_NOTHING,
};

/* A tie without a binding lasts until the next such of its log, and says what rays are presumed to
 * have traced.  Those with a binding follow it, and say what the sites with that binding did. */
enum tie_word {
    TIE_QUERIES, /* the count of queries wanted when it starts */
    TIE_DOUBT,
    TIE_BUILD, /* the top level; 0 if there is a doubt */
    TIE_SEEN,  /* the builds that had run */
    TIE_WORDS,
};

/* Why it cannot be known what rays traced. */
enum tie_doubt {
    DOUBT_NONE,
    DOUBT_UNRECORDED, /* the build of their top level was not recorded */
    DOUBT_SEVERAL,    /* there were several, and nothing says which */
    DOUBT_UNORDERED,  /* a structure was replaced, and nothing says whether before them or after */
    DOUBT_NULL,       /* they traced a null structure */
    DOUBT_COUNT,
};

/* The first three are the limits of DXR. */
enum {
    SCENE_MAX_GEOMETRIES = 1 << 24,
    SCENE_MAX_PRIMITIVES = 1 << 29,
    SCENE_MAX_INSTANCES = 1 << 24,
    SCENE_MAX_BUFFER_BYTES = INT32_MAX,
    SCENE_MAX_BINDING_BYTES = 47,
};

/* Of a build with so many geometries; and so also where the geometry with this index starts. */
static inline size_t
build_word_count(uint32_t geometries)
{
    return BUILD_WORDS + (size_t)GEOMETRY_WORDS * geometries;
}

static inline uint32_t
vertex_size(uint32_t encoding, uint32_t axes)
{
    switch (encoding) {
    case VERTEX_FLOAT32: return 4 * axes;
    case VERTEX_UNORM10: return 4;
    case VERTEX_SNORM8:
    case VERTEX_UNORM8: return axes;
    default: return 2 * axes;
    }
}

/* Whether a geometry's words, other than its buffers, make sense. */
static inline bool
geometry_is_valid(const uint32_t *words)
{
    uint32_t axes = words[GEOMETRY_AXES], index_size = words[GEOMETRY_INDEX_SIZE];

    if (words[GEOMETRY_SHAPE] == SHAPE_BOXES)
        return words[GEOMETRY_ENCODING] == VERTEX_FLOAT32 && axes == 3 && !index_size &&
               !words[GEOMETRY_TRANSFORM];
    return words[GEOMETRY_SHAPE] == SHAPE_TRIANGLES &&
           words[GEOMETRY_ENCODING] < VERTEX_ENCODING_COUNT && (axes == 2 || axes == 3) &&
           (index_size <= 2 || index_size == 4);
}

/* Inactive ones count too.  Bytes that make no whole primitive are ignored. */
static inline uint64_t
geometry_primitives(const uint32_t *words, uint64_t vertex_bytes, uint64_t index_bytes)
{
    if (words[GEOMETRY_INDEX_SIZE])
        return index_bytes / words[GEOMETRY_INDEX_SIZE] / 3;
    return vertex_bytes / vertex_size(words[GEOMETRY_ENCODING], words[GEOMETRY_AXES]) /
           (words[GEOMETRY_SHAPE] == SHAPE_BOXES ? 2 : 3);
}

#endif
