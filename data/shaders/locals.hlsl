// For shader debugging: aggregates that stay in memory, wide values, loads and ray query getters.
#include "common.hlsli"

struct Leaf { float2 at; uint marks[3]; };
struct Branch { uint3 first; Leaf leaves[2]; uint last; };

void Mark(inout Branch branch, uint i) {
  uint chosen = i + 40;
  branch.leaves[i & 1].marks[i % 3] = chosen;
  branch.last = 9;
}

[noinline] uint Twice(uint n) { uint doubled = 2 * n; return doubled; }

[numthreads(8, 8, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
  Branch branch = (Branch)0;
  Mark(branch, thread.x);
  int grid[2][3] = {0, 0, 0, 0, 0, 0};
  grid[thread.y & 1][thread.x % 3] = -5;
  uint64_t wide = (uint64_t(thread.x) << 32) + Twice(Twice(thread.y));
  double precise_half = thread.x * 0.5L;
  float loaded = Vertices.Load<float>(0);
  RayQuery<RAY_FLAG_NONE> query;
  query.TraceRayInline(Scene, 0, 0xFF, MakeRay(float3(0, 2, -3), float3(0, -1, 0), 0, 10));
  query.Proceed();
  float distance = query.CommittedRayT();
  Store(thread, uint4(branch.leaves[1].marks[2] + branch.last, grid[1][thread.y % 3], wide >> 31, precise_half + loaded + distance));
}

#ifdef LIBRARY
struct Payload { int3 counts; };

[shader("raygeneration")]
void Raygen() {
  RayDesc ray = CameraRay(DispatchRaysIndex().xy);
  Payload payload = {int3(1, 2, 3)};
  TraceRay(Scene, 0, 0xFF, 0, 0, 0, ray, payload);
  Store(DispatchRaysIndex().xy, payload.counts.z);
}
#endif
