/* Wave operations, for lanes that run one after another.  The lanes that make the same call for the
 * Nth time are taken to make it together. */
#include "tests/runtime/runtime.h"

enum { MAX_MEETINGS = 4096 };

static struct meeting {
    uintptr_t call; /* from the entry point, since each lane loads the shader anew */
    uint32_t first_value, last_lane;
} meetings[MAX_MEETINGS];

static size_t meeting_count;
static uintptr_t entry_address;

static uint32_t
lane(void)
{
    return machine.thread[0] % WAVE_LANES;
}

void
wave_begin_lane(const void *entry)
{
    entry_address = (uintptr_t)entry;
    if (lane() == 0)
        meeting_count = 0;
}

static uint32_t
read_first_lane(uintptr_t call, uint32_t value)
{
    for (struct meeting *meeting = meetings; meeting < meetings + meeting_count; meeting++) {
        if (meeting->call == call && meeting->last_lane != lane()) {
            meeting->last_lane = lane();
            return meeting->first_value;
        }
    }
    require(meeting_count < MAX_MEETINGS, "too many wave operations");
    meetings[meeting_count++] = (struct meeting){call, value, lane()};
    return value;
}

bool
wave_operation(uint32_t opcode, union slot *slots)
{
    uintptr_t call = (uintptr_t)slots[CALLER_SLOT].pointer - entry_address;

    switch (opcode) {
    case 111: slots->word = lane(); break;
    case 112: slots->word = WAVE_LANES; break;
    case 117: slots->word = 0; break; /* only markers read a lane, and to no end */
    case 118: slots->word = read_first_lane(call, slots[2].word); break;
    default: return false;
    }
    return true;
}
