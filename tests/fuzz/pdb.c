/* A PDB, read for a shader that has the same hash as it does. */
#include "instr/dxil/pdb.h"
#include "instr/api.h"
#include "instr/container/msf.h"
#include "tests/fuzz/fuzz.h"

static void
read_pdb(struct context *cx, void *data)
{
    const struct span *pdb = data;
    struct dxbc itself = dxbc_read(cx, msf_read_stream(cx, *pdb, PDB_CONTAINER_STREAM));

    pdb_read_module(cx, *pdb, &itself);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pixlog_result result;

    api_run(read_pdb, &(struct span){data, size}, size, 0, &result);
    return 0;
}
