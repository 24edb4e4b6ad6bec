// Shaders that share embedded root signatures. Only `lit` and `Lit` trace.
#include "common.hlsli"

#define NO_VERTEX "RootFlags(DENY_VERTEX_SHADER_ROOT_ACCESS), SRV(t0)"

#ifdef SUBOBJECTS
// As in library.hlsl.
GlobalRootSignature First = {"SRV(t0), SRV(t1), UAV(u0), RootConstants(num32BitConstants=3, b0)"};
#elif defined(ENTRIES)
[shader("vertex")] [RootSignature(NO_VERTEX)]
float4 Denied() : SV_Position { return 0; }

#ifdef TRACES
[shader("pixel")] [RootSignature(NO_VERTEX)]
float4 Lit(float4 position : SV_Position) : SV_Target { return CountCandidates(FenceRay(1, 0.3)); }
#endif
#else
[RootSignature(NO_VERTEX)]
float4 denied() : SV_Position { return 0; }

[RootSignature(NO_VERTEX)]
float4 lit(float4 position : SV_Position) : SV_Target { return CountCandidates(FenceRay(1, 0.3)); }

// Has room for one more buffer.
[numthreads(1, 1, 1)] [RootSignature("RootConstants(num32BitConstants=62, b0)")]
void full() {}
#endif
