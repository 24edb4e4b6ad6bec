#ifndef PIXLOG_TESTS_UNIT_CHANNEL_H
#define PIXLOG_TESTS_UNIT_CHANNEL_H

#include <check.h>
#include <stdio.h>
#include <stdlib.h>

#include "instr/capture/hook/settings.h"

/* Gives the hook settings that are all zeros. */
static inline void
open_quiet_channel(void)
{
    static const struct channel channel = {.version = CHANNEL_VERSION};
    FILE *file = fopen("channel", "wb");

    ck_assert(file && fwrite(&channel, sizeof channel, 1, file) == 1 && fclose(file) == 0);
    setenv(CHANNEL_VARIABLE, "channel", 1);
}

#endif
