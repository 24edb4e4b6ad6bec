/* DXC's PDBs.  One stream of such a file is a container, with the shader's hash and its ILDB part.
 */
#ifndef PIXLOG_DXIL_PDB_H
#define PIXLOG_DXIL_PDB_H

#include "instr/dxil/shader.h"

enum { PDB_CONTAINER_STREAM = 5 };

/* The shader's program, with debug information.  Fails unless the PDB is of this very shader. */
struct ir_module *pdb_read_module(struct context *cx, struct span pdb, const struct dxbc *shader);

#endif
