/* A shader: its container, its module, and what the module's metadata says. */
#ifndef PIXLOG_DXIL_SHADER_H
#define PIXLOG_DXIL_SHADER_H

#include "instr/container/container.h"
#include "instr/dxil/ops.h"

enum dxil_class { CLASS_SRV, CLASS_UAV, CLASS_CBV, CLASS_SAMPLER, CLASS_COUNT };

enum dxil_kind {
    KIND_TEXTURE_2D_MS = 3,
    KIND_TEXTURE_2D_MS_ARRAY = 8,
    KIND_TYPED_BUFFER = 10, /* and all before it are typed */
    KIND_RAW_BUFFER,
    KIND_STRUCTURED_BUFFER,
    KIND_CBUFFER,
    KIND_SAMPLER,
    KIND_TBUFFER,
    KIND_ACCELERATION_STRUCTURE,
};

/* As in RDAT. */
enum dxil_resource_flag {
    RESOURCE_COHERENT = 1,
    RESOURCE_HAS_COUNTER = 2,
    RESOURCE_ORDERED = 4,
    RESOURCE_ATOMIC_64 = 16,
    RESOURCE_REORDER_COHERENT = 32,
};

struct dxil_resource {
    enum dxil_class class;
    uint32_t id, kind, space, first, count; /* count is UINT32_MAX if unbounded */
    uint32_t flags;
    const char *name;
    struct ir_value *global; /* in a library */
    struct ir_type *type;    /* as HLSL declared it; may be NULL */
};

static inline uint32_t
resource_last(const struct dxil_resource *resource)
{
    return resource->count == UINT32_MAX ? UINT32_MAX : resource->first + resource->count - 1;
}

enum dxil_entry_field {
    ENTRY_FUNCTION,
    ENTRY_NAME,
    ENTRY_SIGNATURES,
    ENTRY_RESOURCES,
    ENTRY_PROPERTIES
};

enum dxil_property {
    PROPERTY_FLAGS = 0,
    PROPERTY_GEOMETRY = 1,
    PROPERTY_DOMAIN = 2,
    PROPERTY_HULL = 3,
    PROPERTY_THREADS = 4,
    PROPERTY_PAYLOAD_SIZE = 6,
    PROPERTY_ATTRIBUTE_SIZE = 7,
    PROPERTY_STAGE = 8,
    PROPERTY_MESH = 9,
    PROPERTY_AMPLIFICATION = 10,
    PROPERTY_WAVE_SIZE = 11,
    PROPERTY_ROOT_SIGNATURE = 12,
    PROPERTY_NODE_LAUNCH = 13,
    PROPERTY_NODE_IS_ENTRY = 14,
    PROPERTY_NODE_ID = 15,
    PROPERTY_NODE_ROOT_INDEX = 16,
    PROPERTY_NODE_SHARES_INPUT = 17,
    PROPERTY_NODE_GRID = 18,
    PROPERTY_NODE_RECURSION = 19,
    PROPERTY_NODE_INPUTS = 20,
    PROPERTY_NODE_OUTPUTS = 21,
    PROPERTY_NODE_MAX_GRID = 22,
    PROPERTY_WAVE_RANGE = 23,
};

/* A library's first entry has no function, and speaks for the whole module. */
struct dxil_entry {
    struct ir_md **node; /* in dx.entryPoints */
    const char *name;
    enum dxil_stage stage;
    struct ir_function *function, *patch_constants;
    bool uses_tools_buffer; /* in the first entry, also if any function does that is no entry */
    unsigned thread_axes;   /* Vulkan's: DXOP_THREAD_ID gives so many, whatever the stage */
};

enum { SUBOBJECT_CONFIG = 0, SUBOBJECT_GLOBAL_ROOT = 1, SUBOBJECT_LOCAL_ROOT = 2 };

/* These live only in RDAT. */
struct dxil_subobject {
    uint32_t kind, numbers[2];
    const char *name;
    struct span root_signature;
    VEC(const char *) strings;
};

/* A validator version, for comparing.  A module that names none counts as the newest. */
#define VALIDATOR(minor) (100 + (minor))

struct dxil_shader {
    struct context *cx;
    struct dxbc container;
    struct ir_module *module;
    struct ir_module *debug; /* from its PDB, or else from dxil_load_debug(); may be NULL */

    enum dxil_stage stage;
    unsigned model; /* the minor number: 6.model */
    unsigned validator;
    uint64_t flags; /* as declared */

    VEC(struct dxil_entry) entries;
    VEC(struct dxil_resource *) resources[CLASS_COUNT];
    VEC(struct dxil_subobject) subobjects;
    struct map entry_of_function, resource_of_global, handles;
    struct map entry_function_of_call; /* Vulkan's: of a trace that only one entry point runs */

    /* Those that may come before it, if it is a pixel shader. */
    const struct pixlog_shader *previous_stages;
    size_t previous_stage_count;

    bool is_vulkan; /* it stands for a SPIR-V module, and has no metadata; see spirv/lift.h */
    bool modified;  /* so reflection and debug parts are stale */
};

/* shader.c */

struct dxil_shader *dxil_read(struct context *cx, struct span file);

/* The DXIL part.  Fails, saying what the container holds instead, if there is none. */
struct span dxil_find_program(struct context *cx, const struct dxbc *container);

/* As the DXIL part's header gives it. */
enum { PROGRAM_STAGE_SHIFT = 16 };
uint32_t dxil_program_stage(struct context *cx, struct span part);
uint32_t dxil_program_model(struct context *cx, struct span part); /* the minor number */

/* The bitcode inside a DXIL or ILDB part. */
struct span dxil_bitcode(struct context *cx, struct span part);

/* Of an entry function or its patch-constant function; NULL for any other. */
struct dxil_entry *dxil_entry_of(const struct dxil_shader *shader,
                                 const struct ir_function *function);

/* Tagged lists are tuples of tag, value, tag, value...  The first gives NULL for a missing tag. */
struct ir_md *dxil_tagged(struct ir_module *module, const struct ir_md *list, unsigned tag);
uint64_t dxil_tagged_number(struct ir_module *module, const struct ir_md *list, unsigned tag,
                            uint64_t otherwise);
struct ir_md *dxil_with_tag(struct ir_module *module, const struct ir_md *list, unsigned tag,
                            struct ir_md *value);

const struct ir_md *dxil_properties(const struct dxil_entry *entry);
struct ir_md *dxil_property(const struct dxil_shader *shader, const struct dxil_entry *entry,
                            enum dxil_property tag);
void dxil_set_field(struct dxil_shader *shader, struct dxil_entry *entry,
                    enum dxil_entry_field field, struct ir_md *node);
void dxil_set_property(struct dxil_shader *shader, struct dxil_entry *entry, enum dxil_property tag,
                       struct ir_md *value);

/* All 0 for a stage without groups. */
void dxil_group_size(const struct dxil_shader *shader, const struct dxil_entry *entry,
                     uint32_t size[3]);

/* The least and greatest wave size; both 0 if the entry asks for none. */
void dxil_wave_size(const struct dxil_shader *shader, const struct dxil_entry *entry,
                    uint32_t range[2]);

/* With their type annotations. */
void dxil_keep_functions(struct dxil_shader *shader, const bool *keep);

/* resources.c */

void dxil_read_resources(struct dxil_shader *shader);
struct dxil_resource *dxil_add_resource(struct dxil_shader *shader, enum dxil_class class,
                                        const struct ir_md *node);

/* The order of resources in PSV0 and RDAT. */
extern const enum dxil_class dxil_class_order[CLASS_COUNT];

/* What a handle refers to. */
struct dxil_handle {
    const struct dxil_resource *resource; /* NULL if unknown or from the heap */
    bool from_heap;
    struct ir_value *index;            /* into the heap, or its register; NULL in a library */
    const struct ir_value *element;    /* in a library: the address that was loaded */
    const struct ir_value *properties; /* of its annotation; may be NULL */
};

enum {
    HANDLE_IS_UAV = 1 << 12,
    HANDLE_IS_COHERENT = 1 << 14
}; /* in the first word of those properties */

/* Through annotations; a choice between handles is unknown. */
struct dxil_handle dxil_trace_handle(const struct dxil_shader *shader,
                                     const struct ir_value *handle);

/* The global under casts and addresses of a constant or an instruction; NULL if there is none. */
struct ir_value *dxil_base_global(const struct ir_value *pointer);

/* layout.c */

uint32_t dxil_size_of(const struct dxil_shader *shader, struct ir_type *type);
uint32_t dxil_shared_size(const struct dxil_shader *shader,
                          const struct ir_value *global); /* or 0 */

enum { ADDRESS_SPACE_SHARED = 3 };

/* subobjects.c */

void dxil_read_subobjects(struct dxil_shader *shader, struct span runtime_data);

/* assemble.c */

/* The parts that follow from the module alone, given its flags. */
struct dxbc dxil_derive_parts(struct dxil_shader *shader);

struct span dxil_hash_part(struct context *cx, struct span bitcode);
bool dxil_remove_unused_declarations(struct dxil_shader *shader);

/* Tidies and verifies the module, recomputes its flags, and returns a whole container. */
struct span dxil_write(struct dxil_shader *shader);

/* The same for an unmodified module: only root signatures differ from the input. */
struct span dxil_write_root_signatures(struct dxil_shader *shader);

#endif
