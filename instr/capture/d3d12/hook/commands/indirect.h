/* Command signatures, for the root arguments that they set. */
#ifndef PIXLOG_HOOK_INDIRECT_H
#define PIXLOG_HOOK_INDIRECT_H

#include "instr/capture/d3d12/hook/commands/recording.h"

void indirect_intercept_device(ID3D12Device *device);

/* Notes this value for each of them.  Direct3D leaves them 0 after ExecuteIndirect().  The
 * recording may be NULL. */
void indirect_set_arguments(ID3D12CommandSignature *signature, struct recording *recording,
                            UINT64 value);

#endif
