// A ray tracing pipeline in three libraries. Its rays are those of trace.hlsli, and use hit group 1.
#include "trace.hlsli"

struct Payload { uint hit; };
struct Attributes { float u, v; }; // with no vector, which the stand-in cannot load

#ifdef TRACER
[shader("raygeneration")] void Tracer() {
  float3 origin = float3(Launch, Frame.Load(0), -100);
  RayDesc ray = {origin, 0, (float3(2.2, 1, -0.6) - origin) * (DispatchRaysIndex().x % 2 ? -1 : 1), 1.004};
  Payload payload = {1};

  TraceRay(Scene, RAY_FLAG_NONE, 0x04, 1, 0, 0, ray, payload);
  Tally(Tallies, Launch, Frame.Load(0), payload.hit == 7);
}
#elif defined(HITS)
cbuffer Local : register(b7) { uint Seven; }

[shader("closesthit")] void Closest(inout Payload payload, Attributes attributes) { payload.hit *= Seven; }
[shader("anyhit")] void Any(inout Payload payload, Attributes attributes) {}
#else
[shader("miss")] void Miss(inout Payload payload) { payload.hit = 0; }

RaytracingPipelineConfig Config = {3};
#endif
