// Queries that pass through functions that are not inlined, and one that commits after it aborts.
#include "common.hlsli"

typedef RayQuery<RAY_FLAG_CULL_OPAQUE> Query;

[noinline] uint Count(uint panels) { return CountCandidates(FenceRay(panels, 0.3)); }

#ifdef LIBRARY
[noinline] void Start(inout Query query, uint panels) { query.TraceRayInline(Scene, 0, 0xFF, FenceRay(panels, 0.3)); }

[noinline] uint Drain(inout Query query) {
  uint count = 0;
  while (query.Proceed())
    count++;
  return count;
}

// Thread x meets 1 candidate, then x % 4, then 2.
[shader("raygeneration")]
void Raygen() {
  uint2 thread = DispatchRaysIndex().xy;
  Query first, second;
  Start(first, 1);
  Start(second, thread.x % 4);
  uint count = Drain(second);
  count += 10 * Drain(first);
  Store(thread, count + 100 * Count(2));
}
#endif

float4 helper(float4 position : SV_Position) : SV_Target { return Count(uint(position.x) % 4); }

[numthreads(8, 8, 1)]
void late(uint2 thread : SV_DispatchThreadID) {
  Query query;
  query.TraceRayInline(Scene, 0, 0xFF, FenceRay(1, 0.3));
  while (query.Proceed()) {
    query.Abort();
    query.CommitNonOpaqueTriangleHit();
  }
  Store(thread, query.CommittedStatus());
}

#ifdef EXPORT
[noinline] export uint Outsider(inout Query query) {
  query.TraceRayInline(Scene, 0, 0xFF, FenceRay(1, 0.3));
  return query.Proceed();
}
#endif
