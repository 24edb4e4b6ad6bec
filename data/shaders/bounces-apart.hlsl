// Pipeline calls in functions that are not inlined, and with arguments that were never set.
//
//   miss=Miss  groups=Closest:Any,Closest::Box  boxes=1
#include "common.hlsli"

struct Payload { uint level; };
struct Lone { uint word; };

// Both a ray generation and a closest-hit shader call it.
[noinline] uint Trace(uint level) {
  Payload payload = {level};
  uint2 pixel = DispatchRaysIndex().xy;
  RayDesc ray = CameraRay(pixel);
  if (level)
    ray = FenceRay(3, 0.5);
  // The system takes only the low bits of these.
  TraceRay(Scene, RAY_FLAG_NONE, 0x1FF, 0x10, 0x20, 0x30000, ray, payload);
  return payload.level;
}

[noinline] void Report(float t) {
  Lone attributes = {0};
  ReportHit(t, 0, attributes);
}

[shader("raygeneration")]
void Raygen() { Store(DispatchRaysIndex().xy, Trace(0)); }

[shader("closesthit")]
void Closest(inout Payload payload, Lone attributes) { payload.level = payload.level ? 7 : Trace(1) + 1; }

[shader("miss")]
void Miss(inout Payload payload) {}

[shader("anyhit")]
void Any(inout Payload payload, Lone attributes) {
  if (PrimitiveIndex() < 2)
    IgnoreHit();
}

// The second is accepted, and the third is then too far.
[shader("intersection")]
void Box() {
  Report(-1);
  Report(3);
  Report(3.5);
}

[shader("raygeneration")]
void Unset() {
  Payload payload = {0};
  RayDesc ray;
  ray.TMax = 1;
  TraceRay(Scene, RAY_FLAG_NONE, 0xFF, 0, 0, 0, ray, payload);
}
