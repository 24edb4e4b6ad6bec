// Threads with an even x hit, and so do all pixels.
#include "trace.hlsli"

[numthreads(8, 2, 1)] void Compute(uint2 id : SV_DispatchThreadID) { TraceAndTally(id.x % 2 == 0); }
[numthreads(8, 2, 1)] void Stripped(uint2 id : SV_DispatchThreadID) { TraceAndTally(id.x % 2 == 0); }
[numthreads(8, 2, 1)] void Crowded(uint2 id : SV_DispatchThreadID) { TraceAndTally(id.x % 2 == 0); }
[numthreads(8, 2, 1)] void Rayless() { Tally(Tallies, Launch, Frame.Load(0), false); }

[RootSignature(ROOT)]
[numthreads(8, 2, 1)] void Embedded(uint2 id : SV_DispatchThreadID) { TraceAndTally(id.x % 2 == 0); }

// SV_Position is in the third row, and no pixel shader here declares it.
struct Corner { float4 colour : COLOR; float4 unread : TEXCOORD; float4 position : SV_Position; };

// One triangle over the whole viewport.
Corner Cover(uint id : SV_VertexID) {
  Corner corner = {(float4)1, (float4)0, float4(id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0, 1)};
  return corner;
}

float4 Vertex(uint id : SV_VertexID) : SV_Position {
  TraceAndTally(id % 2 == 0);
  return float4(2, 2, 0, 1);
}

[outputtopology("triangle")] [numthreads(8, 2, 1)]
void Mesh(uint2 id : SV_DispatchThreadID, out vertices Corner corners[3], out indices uint3 faces[1]) {
  SetMeshOutputCounts(3, 0);
  corners[id.x % 3] = Cover(0);
  TraceAndTally(id.x % 2 == 0);
}

void Pixel(float4 colour : COLOR) { TraceAndTally(true); }

// It writes no UAV, so it may run in any render pass.
float4 Pure(float4 colour : COLOR) : SV_Target { return Trace(Scene, Launch, Frame.Load(0), true); }

#if __SHADER_TARGET_MINOR >= 6
// It needs no root argument, so it may be denied them all.  It is launch 9 of frame 1.
void Bindless(float4 colour : COLOR) {
  RaytracingAccelerationStructure scene = ResourceDescriptorHeap[0];
  RWByteAddressBuffer tallies = ResourceDescriptorHeap[1];
  Tally(tallies, 9, 1, Trace(scene, 9, 1, true));
}
#endif
