#include "instr/container/container.h"

#include "instr/container/checksum.h"

enum {
    DIGEST_AT = 4,
    VERSION_AT = DIGEST_AT + DIGEST_BYTES,
    SIZE_AT = 24,
    COUNT_AT = 28,
    OFFSETS_AT = 32,
    PART_HEADER = 8,
    MAX_PARTS = 1024,
};

static bool
starts_with(struct span file, const char *magic)
{
    return file.size >= strlen(magic) && memcmp(file.bytes, magic, strlen(magic)) == 0;
}

bool
dxbc_has_magic(struct span file)
{
    return starts_with(file, "DXBC");
}

static const char *
describe_stranger(struct span file)
{
    bool text = true;

    for (size_t i = 0; i < file.size && i < 256; i++)
        text &= file.bytes[i] >= '\t';
    if (!file.size)
        return "is empty";
    if (starts_with(file, "\x03\x02\x23\x07") || starts_with(file, "\x07\x23\x02\x03"))
        return "is SPIR-V, which has no root signature and no PDB";
    if (starts_with(file, "BC\xC0\xDE"))
        return "is bare LLVM bitcode, not a DXIL container";
    if (starts_with(file, "Microsoft C/C++ MSF"))
        return "is a PDB; give the shader itself, and the PDB's folder with --pdb";
    if (text || starts_with(file, "\xFF\xFE"))
        return "is text, such as HLSL or GLSL source, not DXIL or SPIR-V; compile it first, with "
               "dxc, glslang or spirv-as";
    return "is not a DXIL container, which starts with \"DXBC\", nor a SPIR-V module";
}

struct dxbc
dxbc_read(struct context *cx, struct span file)
{
    static const char what[] = "the container";

    cx_require(cx, dxbc_has_magic(file), "%s", describe_stranger(file));

    struct dxbc container = {span_slice(cx, file, 0, span_word(cx, file, SIZE_AT, what), what),
                             {0}};
    uint32_t count = span_word(cx, container.file, COUNT_AT, what);
    uint32_t version = span_word(cx, container.file, VERSION_AT, what);
    uint64_t total = 0;

    if (version != 1)
        cx_fail(cx, UNSUPPORTED, "container version 0x%X is unknown", version);
    cx_require(cx, count <= MAX_PARTS, "the container claims %u parts", count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t at = span_word(cx, container.file, OFFSETS_AT + 4 * i, what);
        uint32_t tag = span_word(cx, container.file, at, what);
        uint32_t size = span_word(cx, container.file, at + 4, what);

        vec_push(
            cx, &container.parts,
            (struct dxbc_part){tag, span_slice(cx, container.file, at + PART_HEADER, size, what)});
        total += size;
    }
    cx_require(cx, total <= container.file.size, "the container's parts overlap");
    return container;
}

static struct span
digested(struct span file)
{
    return (struct span){file.bytes + VERSION_AT, file.size - VERSION_AT};
}

/* DXC puts this in place of the digest for a shader model in preview, and Direct3D demands it. */
static bool
is_preview(const struct dxbc *container)
{
    static const uint8_t mark[DIGEST_BYTES] = {2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2};

    return container->file.bytes &&
           memcmp(container->file.bytes + DIGEST_AT, mark, sizeof mark) == 0;
}

struct span
dxbc_write(struct context *cx, const struct dxbc *container)
{
    size_t count = container->parts.count;
    blob out = {0};

    blob_add(cx, &out, string_span("DXBC"));
    blob_add_zeros(cx, &out, DIGEST_BYTES);
    blob_add_words(cx, &out, WORDS(1, 0, (uint32_t)count));
    blob_add_zeros(cx, &out, 4 * count);
    for (size_t i = 0; i < count; i++) {
        const struct dxbc_part *part = &container->parts.items[i];

        store_le32(out.items + OFFSETS_AT + 4 * i, (uint32_t)out.count);
        blob_add_words(cx, &out, WORDS(part->tag, (uint32_t)part->data.size));
        blob_add(cx, &out, part->data);
    }
    store_le32(out.items + SIZE_AT, (uint32_t)out.count);
    if (is_preview(container))
        dxbc_copy_digest(out.items, container->file.bytes);
    else
        dxbc_digest(digested(blob_span(&out)), out.items + DIGEST_AT);
    return blob_span(&out);
}

bool
dxbc_digest_is_right(const struct dxbc *container)
{
    uint8_t digest[DIGEST_BYTES];

    dxbc_digest(digested(container->file), digest);
    return is_preview(container) ||
           memcmp(digest, container->file.bytes + DIGEST_AT, sizeof digest) == 0;
}

void
dxbc_copy_digest(void *to_file, const void *from_file)
{
    memcpy((uint8_t *)to_file + DIGEST_AT, (const uint8_t *)from_file + DIGEST_AT, DIGEST_BYTES);
}

static size_t
place_of(const struct dxbc *container, uint32_t tag)
{
    size_t place = 0;

    while (place < container->parts.count && container->parts.items[place].tag != tag)
        place++;
    return place;
}

struct span
dxbc_find(const struct dxbc *container, uint32_t tag)
{
    size_t place = place_of(container, tag);

    return place < container->parts.count ? container->parts.items[place].data : (struct span){0};
}

void
dxbc_set(struct context *cx, struct dxbc *container, uint32_t tag, struct span data)
{
    size_t place = place_of(container, tag), count = container->parts.count;

    if (place == count) {
        place = place_of(container, PART_PROGRAM);
        vec_push(cx, &container->parts, (struct dxbc_part){0});
        memmove(container->parts.items + place + 1, container->parts.items + place,
                (count - place) * sizeof(struct dxbc_part));
    }
    container->parts.items[place] = (struct dxbc_part){tag, data};
}

void
dxbc_remove(struct dxbc *container, uint32_t tag)
{
    size_t kept = 0;

    vec_for (const struct dxbc_part, part, &container->parts) {
        if (part->tag != tag)
            container->parts.items[kept++] = *part;
    }
    container->parts.count = kept;
}

const char *
dxbc_hash_text(struct context *cx, const struct dxbc *container)
{
    enum { HASH_AT = 4 }; /* after a word of flags */
    struct span part = dxbc_find(container, PART_HASH);
    blob text = {0};

    if (part.size < HASH_AT + DIGEST_BYTES)
        return NULL;
    for (size_t i = 0; i < DIGEST_BYTES; i++)
        blob_print(cx, &text, "%02x", part.bytes[HASH_AT + i]);
    return blob_string(&text);
}

const char *
dxbc_tag_name(struct context *cx, uint32_t tag)
{
    uint8_t *name = cx_array(cx, uint8_t, 5);

    store_le32(name, tag);
    for (size_t i = 0; i < 4; i++)
        name[i] = name[i] >= ' ' && name[i] <= '~' ? name[i] : '?';
    return (const char *)name;
}
