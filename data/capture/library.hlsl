#include "trace.hlsli"

[shader("raygeneration")] void NAME() { TraceAndTally(DispatchRaysIndex().x % 2 == 0); }

#ifdef SUBOBJECTS
GlobalRootSignature Root = {ROOT};
#endif
