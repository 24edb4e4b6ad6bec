/* Adds up replayed rays: how many of a site met each instance on their way, and to what end. */
#ifndef PIXLOG_SCENE_PASSAGES_H
#define PIXLOG_SCENE_PASSAGES_H

#include "decode/base/insert.h"
#include "decode/base/keyed.h"
#include "decode/scene/rerun.h"

bool passage_counts(const struct replayed *replayed, const struct encounter *met);

/* A ray counts once for each instance and cause.  The table starts out zeroed. */
bool passages_add(struct keyed *passages, const struct replayed *replayed, bool with_hits,
                  error_report *error);

/* Adds a row for each, and empties the table: `segment`, site, structure, instance, verdict, the
 * reason in words, rays, and the first of those. */
void passages_flush(struct keyed *passages, uint32_t segment, enum api api, struct insert *insert);

#endif
