#include "instr/capture/layout.h"

#include "instr/format/bytes.h"
#include "instr/format/steps.h"

static uint32_t
counter_at(enum counter_word word)
{
    return (uint32_t)(word * sizeof(uint32_t));
}

/* Of a buffer of records that has all of its arrays. */
static uint64_t
size_with_detail(const struct layout *layout, unsigned kind)
{
    uint32_t beside = kind == QUERIES ? log_kinds[USER_VALUES].stride : 0;

    return (uint64_t)layout->capacity *
           (log_kinds[kind].stride + beside + log_kinds[kind].detail_stride);
}

bool
layout_is_valid(const struct layout *layout)
{
    return layout->capacity <= LOG_MAX_CAPACITY &&
           (layout->step_bytes ? step_size_is_valid(layout->step_bytes) : layout->capacity != 0);
}

bool
layout_offers_detail(const struct layout *layout)
{
    return layout->capacity && !layout->declines_detail &&
           size_with_detail(layout, QUERIES) <= UINT32_MAX;
}

static struct log_plan
plan_records(const struct layout *layout, unsigned kind)
{
    struct log_plan plan;

    memset(&plan, 0, sizeof plan);
    plan.present = layout->capacity && (kind != CANDIDATES || layout->candidates);
    plan.counters = counter_buffer(kind);
    plan.records = record_buffer(kind);
    plan.wanted_at = counter_at(COUNTER_WANTED);
    plan.stored_at = counter_at(COUNTER_STORED);
    if (layout_offers_detail(layout)) {
        plan.first_wanted = DETAIL_OFFERED;
        plan.detail_at = size_with_detail(layout, kind) -
                         (uint64_t)layout->capacity * log_kinds[kind].detail_stride;
    }
    return plan;
}

static struct log_plan
plan_values(const struct layout *layout)
{
    struct log_plan plan;

    memset(&plan, 0, sizeof plan);
    plan.present = layout_offers_detail(layout);
    plan.counters = counter_buffer(QUERIES);
    plan.records = record_buffer(QUERIES);
    plan.wanted_at = counter_at(COUNTER_VALUES_WANTED);
    plan.stored_at = counter_at(COUNTER_VALUES_STORED);
    plan.records_at = (uint64_t)layout->capacity * log_kinds[QUERIES].stride;
    return plan;
}

struct log_plan
layout_log(const struct layout *layout, unsigned kind)
{
    return kind == USER_VALUES ? plan_values(layout) : plan_records(layout, kind);
}

struct buffer_plan
layout_buffer(const struct layout *layout, unsigned buffer)
{
    struct buffer_plan plan = {layout->step_bytes, STEP_REGISTER, true};
    bool detailed = layout_offers_detail(layout);

    for (unsigned kind = 0; kind < RECORD_KINDS; kind++) {
        if (buffer == counter_buffer(kind)) {
            plan.size = detailed ? counter_at(COUNTER_WORDS) : (uint32_t)COUNTER_BYTES;
            plan.shader_register = log_kinds[kind].counter_register;
        } else if (buffer == record_buffer(kind)) {
            plan.size = detailed ? size_with_detail(layout, kind)
                                 : (uint64_t)layout->capacity * log_kinds[kind].stride;
            plan.shader_register = log_kinds[kind].record_register;
            plan.is_reset = false;
        } else {
            continue;
        }
        if (!layout_log(layout, kind).present)
            plan.size = 0;
    }
    return plan;
}

static void
offer_detail(const struct layout *layout, unsigned kind, uint8_t *counters)
{
    struct log_plan plan = plan_records(layout, kind);

    store_le32(counters + plan.wanted_at, plan.first_wanted);
    store_le32(counters + counter_at(COUNTER_DETAIL_OFFSET), (uint32_t)plan.detail_at);
    if (kind == QUERIES) {
        store_le32(counters + counter_at(COUNTER_VALUES_OFFSET),
                   (uint32_t)plan_values(layout).records_at);
        store_le32(counters + counter_at(COUNTER_VALUES_CAPACITY), layout->capacity);
    }
}

void
layout_reset_buffer(const struct layout *layout, unsigned buffer, uint8_t *bytes)
{
    memset(bytes, 0, (size_t)layout_buffer(layout, buffer).size);
    for (unsigned kind = 0; kind < RECORD_KINDS; kind++) {
        if (buffer == counter_buffer(kind) && layout_offers_detail(layout))
            offer_detail(layout, kind, bytes);
    }
}

unsigned
layout_count_buffers(const struct layout *layout, unsigned end)
{
    unsigned count = 0;

    for (unsigned buffer = 0; buffer < end; buffer++)
        count += layout_buffer(layout, buffer).size != 0;
    return count;
}
