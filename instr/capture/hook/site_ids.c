#include "instr/capture/hook/site_ids.h"

#include <stdatomic.h>

#include "instr/format/records.h"

bool
site_ids_take(uint32_t count, uint32_t *first)
{
    static _Atomic uint32_t taken;

    *first = taken;
    do {
        if (count > SITE_ID_COUNT - *first)
            return false;
    } while (!atomic_compare_exchange_weak(&taken, first, *first + count));
    return true;
}
