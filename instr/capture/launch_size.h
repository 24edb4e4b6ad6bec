#ifndef PIXLOG_CAPTURE_LAUNCH_SIZE_H
#define PIXLOG_CAPTURE_LAUNCH_SIZE_H

#include <stdint.h>

/* In threads; zeros if unknown. */
struct launch_size {
    uint32_t width, height, depth;
};

#endif
