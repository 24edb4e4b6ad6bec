/* dump.bin; doc/formats.md is the specification.
 *
 *   header    "PIXLOG\r\n"   u32 version   u32 0
 *   part      4-letter tag   u32 0         u64 size   size bytes
 *   ...
 *   "END " part
 */
#ifndef PIXLOG_INPUT_DUMP_H
#define PIXLOG_INPUT_DUMP_H

#include "decode/base/output.h"
#include "decode/input/capture.h"
#include "instr/format/bytes.h"

#define DUMP_MAGIC "PIXLOG\r\n"

enum { DUMP_MAGIC_BYTES = 8, DUMP_VERSION = 1, DUMP_HEADER_BYTES = 16, SEGMENT_END_BYTES = 8 };

enum dump_tag {
    TAG_SIDE_TABLE = FOURCC('S', 'I', 'T', 'E'),
    TAG_NEXT_LOG = FOURCC('N', 'E', 'X', 'T'),
    TAG_STAGE = FOURCC('S', 'T', 'A', 'G'),
    TAG_SEGMENT = FOURCC('S', 'E', 'G', 'M'),
    TAG_QUERY_COUNTERS = FOURCC('Q', 'C', 'N', 'T'),
    TAG_CANDIDATE_COUNTERS = FOURCC('C', 'C', 'N', 'T'),
    TAG_QUERIES = FOURCC('Q', 'R', 'E', 'C'),
    TAG_CANDIDATES = FOURCC('C', 'R', 'E', 'C'),
    TAG_STEPS = FOURCC('S', 'T', 'E', 'P'),
    TAG_END = FOURCC('E', 'N', 'D', ' '),
};

bool dump_read(struct capture *capture, const struct os_file *file, error_report *error);
bool dump_write(const struct capture *capture, struct output *output, error_report *error);

#endif
