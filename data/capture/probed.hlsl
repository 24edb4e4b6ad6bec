// Shaders with no rays, for DebugBreak() and indices into the heap.
#include "trace.hlsli"

#ifdef LIBRARY
[noinline]
#endif
void Probe(uint x, uint y) {
  RWByteAddressBuffer marked = ResourceDescriptorHeap[NonUniformResourceIndex(1 + x % 2)];
  RWByteAddressBuffer unmarked = ResourceDescriptorHeap[2 - x % 2]; // differs
  RWByteAddressBuffer alike = ResourceDescriptorHeap[1 + x / 1000];

  marked.InterlockedAdd(8 * (32 + Launch), 1);
  unmarked.InterlockedAdd(8 * (32 + Launch), 1);
  alike.InterlockedAdd(8 * (32 + Launch) + 4, 1);
  if (x == 3 && y == 1)
    DebugBreak(); // breaks
}

#ifdef LIBRARY
[shader("raygeneration")] void Raygen() { Probe(DispatchRaysIndex().x, DispatchRaysIndex().y); }
#else
[numthreads(8, 2, 1)] void Compute(uint2 id : SV_DispatchThreadID) { Probe(id.x, id.y); }

void Pixel(float4 colour : COLOR, float4 unread : TEXCOORD, float4 position : SV_Position) {
  Probe(position.x, position.y);
}

// Stands in for Rayless. From frame 2 on, one thread breaks.
[numthreads(8, 2, 1)] void Breaking(uint2 id : SV_DispatchThreadID) {
  if (Frame.Load(0) >= 2 && id.x == 3 && id.y == 1)
    DebugBreak();
}
#endif
