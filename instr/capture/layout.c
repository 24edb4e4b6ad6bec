#include "instr/capture/layout.h"

#include "instr/format/steps.h"

bool
layout_is_valid(const struct layout *layout)
{
    return layout->capacity <= LOG_MAX_CAPACITY &&
           (layout->step_bytes ? step_size_is_valid(layout->step_bytes) : layout->capacity != 0);
}

struct buffer_plan
layout_buffer(const struct layout *layout, unsigned buffer)
{
    struct buffer_plan plan = {layout->step_bytes, STEP_REGISTER, true};

    for (unsigned kind = 0; kind < RECORD_KINDS; kind++) {
        uint64_t capacity = kind == CANDIDATES && !layout->candidates ? 0 : layout->capacity;

        if (buffer == counter_buffer(kind)) {
            plan.size = capacity ? COUNTER_BYTES : 0;
            plan.shader_register = log_kinds[kind].counter_register;
        } else if (buffer == record_buffer(kind)) {
            plan.size = capacity * log_kinds[kind].stride;
            plan.shader_register = log_kinds[kind].record_register;
            plan.starts_zeroed = false;
        }
    }
    return plan;
}

unsigned
layout_count_buffers(const struct layout *layout, unsigned end)
{
    unsigned count = 0;

    for (unsigned buffer = 0; buffer < end; buffer++)
        count += layout_buffer(layout, buffer).size != 0;
    return count;
}
