#include "instr/dxil/pdb.h"

#include "instr/bitcode/bitcode.h"
#include "instr/container/msf.h"

enum { CONTAINER_STREAM = 5 };

struct ir_module *
pdb_read_module(struct context *cx, struct span pdb, const struct dxbc *shader)
{
    struct span stream = msf_read_stream(cx, pdb, CONTAINER_STREAM);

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
    return bitcode_read(cx, dxil_bitcode(cx, program));
}
