// The user's own values.  Each is a simple function of the thread.
#include "common.hlsli"
#include "pixlog.hlsli"

#ifdef ROOT
#define ROOT_SIGNATURE [RootSignature("SRV(t0), UAV(u0), RootConstants(num32BitConstants = 3, b0)")]
#else
#define ROOT_SIGNATURE
#endif

#ifdef APART
[noinline]
#endif
void Helper(uint x) {
  PIXLOG_VALUE(in_helper, x + 100);
}

struct Path {
  void Log() { PIXLOG_VALUE(constant, 2.0); }
};

void Run(uint2 thread) {
  PIXLOG_VALUE(before, thread);
  uint count = 0;
  [loop] for (uint bounce = 0; bounce < thread.x % 3; bounce++) {
    count += CountCandidates(FenceRay(bounce + 1, 0.5));
    PIXLOG_VALUE(throughput, float3(bounce, 0.5, -1.0 * thread.y));
  }
  if (thread.y % 2)
    PIXLOG_VALUE(odd, -int(thread.x));
  else
    PIXLOG_VALUE(even, -int(thread.x));
  if (thread.x == 5)
    PIXLOG_VALUE(flags, bool4(true, thread.y > 3, false, count == 3));
  PIXLOG_VALUE(narrow, min16float2(thread.x, 0.25));
  Path path;
  path.Log();
  Helper(thread.x);
  Store(thread, count);
}

#ifdef RAYLESS_LIBRARY
[shader("compute")]
[numthreads(8, 8, 1)]
void rayless(uint2 thread : SV_DispatchThreadID) { Helper(thread.x); }
#elif defined(LIBRARY)
[shader("raygeneration")]
void Raygen() { Run(DispatchRaysIndex().xy); }
#else
ROOT_SIGNATURE
[numthreads(8, 8, 1)]
void main(uint2 thread : SV_DispatchThreadID) { Run(thread); }

[numthreads(8, 8, 1)]
void rayless(uint2 thread : SV_DispatchThreadID) { PIXLOG_VALUE(alone, thread.x + 8 * thread.y); }

float4 ps(float4 position : SV_Position) : SV_Target {
  PIXLOG_VALUE(position, position.xy);
  return position;
}
#endif
