// Less common ways to declare a shader.
#include "common.hlsli"

RaytracingAccelerationStructure Scenes[4] : register(t3, space2);

[earlydepthstencil]
float4 early(float4 position : SV_Position) : SV_Target { return position; }

// Runs once a sample, with no SV_SampleIndex.
float4 sampled(sample float2 uv : UV) : SV_Target { return CountCandidates(FenceRay(1, 0.3)) + uv.x; }

struct Corner { float4 position : SV_Position; };

[numthreads(1, 1, 1)] [outputtopology("triangle")]
void indexless(out vertices Corner corners[1]) {
  SetMeshOutputCounts(1, 0);
  corners[0].position = CountCandidates(FenceRay(1, 0.3));
}

#ifdef LIBRARY
LocalRootSignature Local = {"UAV(u3, space=7)"};
TriangleHitGroup Group = {"", "Closest"};
SubobjectToExportsAssociation Association = {"Local", "Group;Indexed"};

[shader("raygeneration")]
void Indexed() {
  RayQuery<RAY_FLAG_NONE> query;
  query.TraceRayInline(Scenes[DispatchRaysIndex().x % 4], 0, 0xFF, FenceRay(0, 0.3));
  query.Proceed();
  query.TraceRayInline(Scenes[2], 0, 0xFF, FenceRay(0, 0.3));
  query.Proceed();
}

[shader("compute")] [numthreads(8, 1, 1)] [RootSignature("SRV(t0)")]
void Signed() { CountCandidates(FenceRay(1, 0.3)); }

struct Record { uint panels; };

[Shader("node")] [NodeLaunch("thread")]
void Single(ThreadNodeInputRecord<Record> input) { CountCandidates(FenceRay(1, 0.3)); }

[Shader("node")] [NodeLaunch("coalescing")] [NumThreads(8, 1, 1)]
void Coalesced([MaxRecords(8)] GroupNodeInputRecords<Record> input, [MaxRecords(2)] NodeOutput<Record> Single) {
  CountCandidates(FenceRay(2, 0.3));
}
#endif

#ifdef DENY
[RootSignature("RootFlags(DENY_PIXEL_SHADER_ROOT_ACCESS)")]
float4 denied() : SV_Target { return 1; }
#endif

#ifdef SITES
#define TEN(x) x x x x x x x x x x
[numthreads(8, 8, 1)]
void many(uint2 thread : SV_DispatchThreadID) {
  uint count = 0;
  [unroll] for (uint i = 0; i < SITES / 10; i++) { TEN(count += CountCandidates(FenceRay(count % 4, 0.3));) }
  Store(thread, count);
}
#endif

// Conservative depth limits how an added SV_Position may be interpolated.
float nearer() : SV_DepthLessEqual { return CountCandidates(FenceRay(1, 0.3)); }

// Only its discard stands against an early depth test.
float4 masked(float4 position : SV_Position) : SV_Target {
  clip(position.x - 1);
  return CountCandidates(FenceRay(1, 0.3));
}
