/* Raw UAVs that passes add for their own output. */
#ifndef PIXLOG_DXIL_TOOLS_BUFFER_H
#define PIXLOG_DXIL_TOOLS_BUFFER_H

#include "instr/dxil/shader.h"

/* NULL unless an earlier request, in this run or another, added one at this register. */
const struct dxil_resource *tools_buffer_find(const struct dxil_shader *shader, uint32_t reg);

/* Declares the buffer.  A second request for it shares the first.  Fails if the register is taken.
 */
const struct dxil_resource *tools_buffer_add(struct dxil_shader *shader, uint32_t reg,
                                             uint32_t space, bool is_coherent);

enum tools_atomic { ATOMIC_ADD = 0, ATOMIC_UMIN = 6, ATOMIC_UMAX = 7 };

/* Returns the word's old value. */
struct ir_value *tools_atomic(struct dxil_shader *shader, struct ir_builder *b,
                              const struct dxil_resource *buffer, enum tools_atomic op,
                              struct ir_value *address, struct ir_value *operand);

static inline bool
tools_can_load(const struct dxil_shader *shader)
{
    return shader->model >= 2;
}

struct ir_value *tools_load(struct dxil_shader *shader, struct ir_builder *b,
                            const struct dxil_resource *buffer, struct ir_value *address);

/* Stores 32-bit words, four at a time, from `offset` bytes past `base`. */
void tools_store(struct dxil_shader *shader, struct ir_builder *b,
                 const struct dxil_resource *buffer, struct ir_value *base, uint32_t offset,
                 struct ir_value *const *words, size_t count);

/* DeviceMemoryBarrier(): stores to a coherent buffer land before any that follow. */
void tools_fence(struct ir_builder *b);

#endif
