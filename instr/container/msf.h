/* The multi-stream file that a PDB is, in version 7: equal blocks, of which streams are made.
 *
 *   block 0: magic[32], then u32 block size, free map, block count, directory size, 0, and the
 *            block from which the directory's blocks are listed
 *   the directory: u32 stream count, each stream's size, then each stream's blocks
 */
#ifndef PIXLOG_CONTAINER_MSF_H
#define PIXLOG_CONTAINER_MSF_H

#include "instr/util/context.h"

bool msf_has_magic(struct span file);

/* Empty if the file has no such stream. */
struct span msf_read_stream(struct context *cx, struct span file, uint32_t index);

#endif
