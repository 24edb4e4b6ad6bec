/* The buffers u2 to u5 as both harnesses make them, from doc/formats.md and these arguments:
 *
 *   capacity=N   records that each log holds
 *   detail=1     offers room for detail, after the records, and then for values=N values
 *   offer=0      has that room and its counters, but does not offer it
 *   wanted=N     both logs start with N records wanted, and stored=N stored, or else full
 *   fill=BYTE    what the buffers of records start with
 */
#include <stdint.h>
#include <stdlib.h>

enum { LOG_COUNTER_WORDS = 7 };

struct log_plan {
    uint32_t counters[LOG_COUNTER_WORDS];
    size_t counter_bytes, record_bytes;
    int fill;
};

typedef const char *option_reader(const char *key, const char *otherwise);

static uint32_t
plan_number(option_reader *read, const char *key, uint32_t otherwise)
{
    return read(key, NULL) ? (uint32_t)strtoul(read(key, NULL), NULL, 0) : otherwise;
}

static struct log_plan
plan_log(option_reader *read, int of_queries)
{
    uint32_t capacity = plan_number(read, "capacity", 65536);
    struct log_plan plan = {.counter_bytes = 8,
                            .record_bytes = (size_t)capacity * (of_queries ? 64 : 48),
                            .fill = (int)plan_number(read, "fill", 0)};

    if (plan_number(read, "detail", 0)) {
        plan.counters[0] = plan_number(read, "offer", 1) ? 0x80000000 : 0;
        plan.counters[2] = (uint32_t)plan.record_bytes;
        plan.counter_bytes = of_queries ? sizeof plan.counters : 12;
        plan.record_bytes += (size_t)capacity * (of_queries ? 20 : 12);
    }
    if (plan.counter_bytes == sizeof plan.counters) {
        plan.counters[3] = (uint32_t)plan.record_bytes;
        plan.counters[4] = plan_number(read, "values", capacity);
        plan.record_bytes += (size_t)plan.counters[4] * 48;
    }
    plan.counters[0] = plan_number(read, "wanted", plan.counters[0]);
    plan.counters[1] = plan_number(read, "stored", read("wanted", NULL) ? capacity : 0);
    return plan;
}
