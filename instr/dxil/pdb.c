#include "instr/dxil/pdb.h"

#include "instr/bitcode/bitcode.h"
#include "instr/container/msf.h"

static const char what[] = "the source information";

/* After a header of three words come pairs of strings: an option, without its dash, and a value. */
static void
read_arguments(struct ir_module *module, struct span section)
{
    enum { COUNT_AT = 8, PAIRS_AT = 12 };
    struct context *cx = module->cx;
    VEC(struct ir_md *) options = {0};
    uint64_t at = PAIRS_AT;

    for (uint32_t i = 0; i < span_word(cx, section, COUNT_AT, what); i++) {
        const char *option = span_string(cx, section, at, what);

        at += strlen(option) + 1;
        at += strlen(span_string(cx, section, at, what)) + 1;
        vec_push(cx, &options, ir_md_string(module, cx_format(cx, "-%s", option)));
    }
    ir_md_set_first(module, "dx.source.args", ir_md_tuple(module, options.items, options.count));
}

/* DXC moves the compiler's options from the module to the SRCI part.  That and each of its sections
 * start with a size and a word whose high half is their number, or its kind. */
static void
restore_arguments(struct ir_module *module, struct span part)
{
    enum { HEADER_BYTES = 8, ARGUMENTS = 2 };
    struct context *cx = module->cx;
    uint64_t at = HEADER_BYTES;

    for (uint32_t i = 0; part.size && i < span_word(cx, part, 4, what) >> 16; i++) {
        struct span section = span_slice(cx, part, at, span_word(cx, part, at, what), what);

        if (span_word(cx, section, 4, what) >> 16 == ARGUMENTS)
            read_arguments(
                module, span_slice(cx, section, HEADER_BYTES, section.size - HEADER_BYTES, what));
        at += section.size;
    }
}

struct ir_module *
pdb_read_module(struct context *cx, struct span pdb, const struct dxbc *shader)
{
    struct span stream = msf_read_stream(cx, pdb, PDB_CONTAINER_STREAM);

    cx_require(cx, dxbc_has_magic(stream), "is a PDB, but not one of DXC's");

    struct dxbc container = dxbc_read(cx, stream);
    const char *wanted = dxbc_hash_text(cx, shader), *found = dxbc_hash_text(cx, &container);
    struct span program = dxbc_find(&container, PART_DEBUG_PROGRAM);

    if (!wanted || !found)
        cx_fail(cx, BAD_OPTION, "cannot be checked against the shader, since %s has no hash",
                wanted ? "the PDB" : "the shader");
    if (strcmp(wanted, found) != 0)
        cx_fail(cx, BAD_OPTION, "is of another shader, or of another build: its hash is %s, not %s",
                found, wanted);
    if (!program.bytes)
        cx_fail(cx, BAD_OPTION,
                "is a slim PDB, which has no source lines; compile with -Zi, not -Zs");

    struct ir_module *module = bitcode_read(cx, dxil_bitcode(cx, program));

    restore_arguments(module, dxbc_find(&container, PART_SOURCE));
    return module;
}
