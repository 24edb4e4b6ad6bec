#include "instr/container/msf.h"

enum { BLOCK_SIZE_AT = 32, DIRECTORY_SIZE_AT = 44, DIRECTORY_LIST_AT = 52, MIN_BLOCK_SIZE = 512 };

#define DELETED_STREAM UINT32_MAX

static const char what[] = "the PDB";

struct msf {
    struct context *cx;
    struct span file;
    uint64_t block_size;
};

bool
msf_has_magic(struct span file)
{
    static const char magic[] = "Microsoft C/C++ MSF 7.00\r\n\032DS";

    return file.size >= sizeof magic && memcmp(file.bytes, magic, sizeof magic) == 0;
}

/* Joins the blocks that `list` names from `at` on. */
static struct span
gather(const struct msf *msf, struct span list, uint64_t at, uint64_t size)
{
    blob out = {0};

    cx_require(msf->cx, size <= msf->file.size, "%s has a stream that is larger than the file",
               what);
    vec_reserve(msf->cx, &out, (size_t)size);
    for (; out.count < size; at += 4) {
        uint64_t start = span_word(msf->cx, list, at, what) * msf->block_size;
        uint64_t left = size - out.count;

        blob_add(msf->cx, &out,
                 span_slice(msf->cx, msf->file, start,
                            left < msf->block_size ? left : msf->block_size, what));
    }
    return blob_span(&out);
}

static uint64_t
stream_size(struct context *cx, struct span directory, uint64_t index)
{
    uint32_t size = span_word(cx, directory, 4 + 4 * index, what);

    return size == DELETED_STREAM ? 0 : size;
}

struct span
msf_read_stream(struct context *cx, struct span file, uint32_t index)
{
    cx_require(cx, msf_has_magic(file), "is not a PDB");

    struct msf msf = {cx, file, span_word(cx, file, BLOCK_SIZE_AT, what)};

    cx_require(cx, msf.block_size >= MIN_BLOCK_SIZE, "%s claims blocks of %u bytes", what,
               (unsigned)msf.block_size);

    uint64_t list_at = span_word(cx, file, DIRECTORY_LIST_AT, what) * msf.block_size;
    struct span directory =
        gather(&msf, file, list_at, span_word(cx, file, DIRECTORY_SIZE_AT, what));
    uint64_t count = span_word(cx, directory, 0, what), at = 4 + 4 * count;

    if (index >= count)
        return (struct span){0};
    for (uint32_t i = 0; i < index; i++)
        at += 4 * ((stream_size(cx, directory, i) + msf.block_size - 1) / msf.block_size);
    return gather(&msf, directory, at, stream_size(cx, directory, index));
}
