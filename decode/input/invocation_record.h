/* One record of Microsoft's invocation log; doc/formats.md has its layout. */
#ifndef PIXLOG_INPUT_INVOCATION_RECORD_H
#define PIXLOG_INPUT_INVOCATION_RECORD_H

#include "decode/input/record_reader.h"

enum { INVOCATION_BYTES = 52 };

/* No record says which shader it is of, so each stage counts as one.  The last IDs are those of
 * the intersection, any-hit, closest-hit and miss shader. */
enum { FIRST_INVOCATION_SHADER = SITE_ID_COUNT - 4 };

bool invocation_is_valid(const uint8_t *invocation);

/* One that is malformed counts among the queries. */
enum record_kind invocation_kind(const uint8_t *invocation);

/* Makes a result or an offer; or zeros, if it is malformed.  `others_before` counts the earlier
 * records of the other kind. */
void invocation_convert(const uint8_t *invocation, uint32_t others_before, uint8_t *record);

#endif
