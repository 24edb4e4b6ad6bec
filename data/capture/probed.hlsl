// Stands in for Compute. In launch 7, one thread breaks, and odd threads index the heap unlike the
// even ones. Its one ray misses, and is made without vectors, which the stand-in cannot run.
#include "trace.hlsli"

[numthreads(8, 2, 1)] void Probed(uint2 id : SV_DispatchThreadID) {
  RayDesc ray = {0, 0, -100, 0, 0, 0, -1, 1};
  RayQuery<RAY_FLAG_NONE> query;

  query.TraceRayInline(Scene, RAY_FLAG_NONE, 0x04, ray);
  query.Proceed();
  if (Launch == 7) {
    RWByteAddressBuffer chosen = ResourceDescriptorHeap[id.x % 2];
    if (id.x == 3 && id.y == 1)
      DebugBreak();
    if (id.y == 2)
      chosen.Store(0, 0);
  }
}

// Stands in for Rayless. From frame 2 on, one thread breaks.
[numthreads(8, 2, 1)] void Breaking(uint2 id : SV_DispatchThreadID) {
  if (Frame.Load(0) >= 2 && id.x == 3 && id.y == 1)
    DebugBreak();
}
