/* dump.bin; doc/formats.md is the specification.
 *
 *   header    "PIXLOG\r\n"   u32 version   u32 0
 *   part      4-letter tag   u32 0         u64 size   size bytes
 *   ...
 *   "END " part
 *
 * The tags of the query and candidate logs are in logs.h.  Any further log is a part of its own:
 *
 *   "LOG "    4-letter kind   u32 stride   u32 wanted   u32 stored   records
 *
 * The parts of a scene are in scene.h.
 *
 * A "SEGX" part says more of the segment whose "SEGM" is before it, in enum segment_word.
 * A "SEGP" part likewise has the limits of its ray tracing pipeline, in enum limit_word.
 * An "UNLG" part has what ran without logging, a zero byte, and the reason.
 */
#ifndef PIXLOG_FORMAT_DUMP_H
#define PIXLOG_FORMAT_DUMP_H

#define DUMP_MAGIC "PIXLOG\r\n"

#define TAG_SIDE_TABLE "SITE"
#define TAG_STAGE "STAG"
#define TAG_SEGMENT "SEGM"
#define TAG_SEGMENT_EXTRA "SEGX"
#define TAG_SEGMENT_LIMITS "SEGP"
#define TAG_STEPS "STEP"
#define TAG_INVOCATIONS "IREC"
#define TAG_INVOCATION_COUNTER "ICNT"
#define TAG_FURTHER_LOG "LOG "
#define TAG_UNLOGGED "UNLG"
#define TAG_NEXT_RUN "NEXT"
#define TAG_END "END "

/* Later versions may add words. */
enum segment_word {
    SEGMENT_FRAME, /* from 1; 0 if unknown */
    SEGMENT_WIDTH, /* of the launch, in threads; 0 if unknown */
    SEGMENT_HEIGHT,
    SEGMENT_DEPTH,
    SEGMENT_VALUES, /* the count of values wanted, at its end */
    SEGMENT_WORDS,
};

/* Each is LIMIT_UNKNOWN if it is not known, or not the same for all of the segment's launches.  So
 * is the size of a table whose stride is 0, since any index then finds its one record. */
enum limit_word {
    LIMIT_RECURSION,    /* as the pipeline declares it */
    LIMIT_MISS_RECORDS, /* that start within the table */
    LIMIT_HIT_GROUP_RECORDS,
    LIMIT_WORDS,
};

#define LIMIT_UNKNOWN 0xFFFFFFFFU

enum {
    DUMP_VERSION = 1,
    DUMP_MAGIC_BYTES = 8,
    DUMP_TAG_BYTES = 4,
    DUMP_HEADER_BYTES = 16, /* of the file, and of a part */
    FURTHER_LOG_HEADER_BYTES = 16,
    SEGMENT_END_BYTES = 8,

    LABEL_MAX_BYTES = 4096,
    UNLOGGED_MAX_BYTES = 2 * LABEL_MAX_BYTES + 1,
    DUMP_MAX_SEGMENTS = 1000000,
    SIDE_TABLE_MAX_BYTES = 256 << 20,
};

#endif
