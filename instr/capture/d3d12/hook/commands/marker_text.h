/* The text of what BeginEvent() and SetMarker() are given. */
#ifndef PIXLOG_HOOK_MARKER_TEXT_H
#define PIXLOG_HOOK_MARKER_TEXT_H

#include "instr/capture/hook/markers.h"

/* Returns `text`: "" if the data is of no known kind.  It need not be aligned, or end in a zero. */
const char *marker_text(uint32_t metadata, const void *data, size_t size, char text[NAME_BYTES]);

#endif
