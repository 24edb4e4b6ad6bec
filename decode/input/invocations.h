/* The log of Microsoft's hlsl-dxil-pix-dxr-invocations-log pass: a record for each run of a
 * closest-hit, miss, any-hit or intersection shader.
 *
 * It is read as the two logs of instr/format/pipeline_rays.h: results whose calls were not logged,
 * and offers with no decision.  Both are marked as bare, since they do not say what was hit.
 */
#ifndef PIXLOG_INPUT_INVOCATIONS_H
#define PIXLOG_INPUT_INVOCATIONS_H

#include "decode/input/invocation_record.h"

enum { INVOCATION_COUNTER_BYTES = 4 };

/* Whether these first bytes of a file are such records. */
bool invocations_fit(const uint8_t *bytes, size_t size);

/* Makes the log one of invocations, of which `size` bytes are there. */
bool invocations_attach(struct ray_log *log, const struct os_file *file, uint64_t offset,
                        uint64_t size, error_report *error);

/* Sorts its records into the log's queries and candidates, and warns of what they lack. */
bool invocations_settle(struct capture *capture, struct ray_log *log, error_report *error);

/* Of the queries or the candidates, from 0. */
bool invocations_read(const struct invocation_log *log, enum record_kind kind, uint32_t first,
                      size_t count, uint8_t *records, error_report *error);

#endif
