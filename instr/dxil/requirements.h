/* What each function needs of the device: feature flags, a shader model and a stage.  The rules
 * follow the validator version that the module names, oddities included, since RDAT must match
 * that validator's byte for byte. */
#ifndef PIXLOG_DXIL_REQUIREMENTS_H
#define PIXLOG_DXIL_REQUIREMENTS_H

#include "instr/dxil/shader.h"

/* Each flag: its bit in the metadata, its bit in SFI0 and RDAT (or -1), and the minor shader model
 * that it needs. */
#define DXIL_FLAGS(X)                                                                              \
    X(DOUBLES, 2, 0, 0, "doubles")                                                                 \
    X(RAW_BUFFERS, 4, -1, 0, "raw-buffers")                                                        \
    X(LOW_PRECISION, 5, 4, 0, "minimum-precision")                                                 \
    X(DOUBLE_EXTENSIONS, 6, 5, 0, "double-extensions")                                             \
    X(MSAD, 7, 6, 0, "msad")                                                                       \
    X(TARGET_INDEX, 9, 13, 0, "viewport-and-target-index")                                         \
    X(INNER_COVERAGE, 10, 10, 0, "inner-coverage")                                                 \
    X(STENCIL_REFERENCE, 11, 9, 0, "stencil-reference")                                            \
    X(TILED_RESOURCES, 12, 8, 0, "tiled-resources")                                                \
    X(TYPED_UAV_LOADS, 13, 11, 0, "typed-uav-loads")                                               \
    X(MANY_UAVS, 15, 3, 0, "64-uavs")                                                              \
    X(UAVS_AT_EVERY_STAGE, 16, 2, 0, "uavs-at-every-stage")                                        \
    X(ORDERED_VIEWS, 18, 12, 0, "rasterizer-ordered-views")                                        \
    X(WAVE_OPS, 19, 14, 0, "wave-ops")                                                             \
    X(INT64, 20, 15, 0, "int64")                                                                   \
    X(VIEW_ID, 21, 16, 1, "view-id")                                                               \
    X(BARYCENTRICS, 22, 17, 1, "barycentrics")                                                     \
    X(NATIVE_16_BIT, 23, 18, 2, "native-16-bit")                                                   \
    X(SHADING_RATE, 24, 19, 4, "shading-rate")                                                     \
    X(RAYTRACING_1_1, 25, 20, 5, "raytracing-1.1")                                                 \
    X(SAMPLER_FEEDBACK, 26, 21, 5, "sampler-feedback")                                             \
    X(ATOMIC_64_TYPED, 27, 22, 6, "atomic64-typed")                                                \
    X(ATOMIC_64_SHARED, 28, 23, 6, "atomic64-groupshared")                                         \
    X(MESH_DERIVATIVES, 29, 24, 0, "mesh-derivatives")                                             \
    X(RESOURCE_HEAP, 30, 25, 6, "resource-heap")                                                   \
    X(SAMPLER_HEAP, 31, 26, 6, "sampler-heap")                                                     \
    X(ATOMIC_64_HEAP, 32, 28, 6, "atomic64-heap")                                                  \
    X(ADVANCED_TEXTURE_OPS, 34, 29, 7, "advanced-texture-ops")                                     \
    X(WRITABLE_MSAA, 35, 30, 7, "writable-msaa")                                                   \
    X(SAMPLE_CMP_GRAD_OR_BIAS, 37, 31, 8, "sample-cmp-gradient-or-bias")                           \
    X(COMMAND_INFO, 38, 32, 8, "extended-command-info")                                            \
    X(DERIVATIVES, 39, 40, 0, "derivatives")                                                       \
    X(NEEDS_GROUP, 40, 41, 0, "needs-group")

enum dxil_flag_bit {
#define X(name, bit, feature, model, text) FLAG_BIT_##name = bit,
    DXIL_FLAGS(X)
#undef X
};

#define FLAG(name) (UINT64_C(1) << FLAG_BIT_##name)

struct dxil_requirements {
    uint64_t flags;
    unsigned model, stages;
};

/* Indexed as by ir_index_functions(), which it calls. */
struct dxil_requirements *dxil_requirements(struct dxil_shader *shader);

/* Flags that cannot be derived, such as early depth, are kept as declared. */
uint64_t dxil_module_flags(struct dxil_shader *shader);

uint64_t dxil_features(uint64_t flags);
const char *dxil_feature_names(struct context *cx, uint64_t flags); /* separated by spaces */

/* function_needs.c: one function by itself. */
struct dxil_requirements dxil_own_needs(const struct dxil_shader *shader,
                                        const struct ir_function *function);

#endif
