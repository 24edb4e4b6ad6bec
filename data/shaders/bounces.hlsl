// A recursive pipeline in three libraries: PART 1 has ray generation and misses, 2 closest hits, and 4
// any hits and intersections. Each TraceRay has an inline twin just before it, and each shader logs what
// its own getters return. HIT_OBJECTS traces through those, and PLAIN leaves out all that model 6.3 lacks.
//
//   miss=Miss,ShadowMiss  groups=Closest:Cutout,:ShadowCutout,ClosestBall:Hollow:Ball,::ShadowBall  boxes=2
#include "pixlog.hlsli"
#include "common.hlsli"

struct Payload { uint level, sum; };
struct BallAttributes { uint side; };
typedef BuiltInTriangleIntersectionAttributes TriangleAttributes;

static const uint SHADOW = RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH | RAY_FLAG_SKIP_CLOSEST_HIT_SHADER;

// Both distances at which a unit ray meets the sphere.
bool Roots(uint index, float3 origin, float3 direction, out float2 t) {
  precise float3 offset = origin - Spheres[index].xyz;
  precise float b = dot(offset, direction);
  precise float d = b * b - dot(offset, offset) + Spheres[index].w * Spheres[index].w;
  t = -b + float2(-1, 1) * sqrt(max(d, 0));
  return d > 0;
}

// Only shadows see the near side of sphere 1.
bool IsHole(uint primitive, uint side) { return primitive == 1 && side == 0; }

void Twin(uint flags, RayDesc ray) {
#ifndef PLAIN
  RayQuery<RAY_FLAG_NONE> query;
  query.TraceRayInline(Scene, flags & ~RAY_FLAG_SKIP_CLOSEST_HIT_SHADER, 0xFF, ray);
  while (query.Proceed()) {
    uint primitive = query.CandidatePrimitiveIndex();
    float2 t;
    if (query.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE) {
      if (Solid(query.CandidateInstanceIndex(), query.CandidateTriangleBarycentrics()))
        query.CommitNonOpaqueTriangleHit();
    } else if (Roots(primitive, ray.Origin, ray.Direction, t)) {
      float first = t.x >= ray.TMin && (flags || !IsHole(primitive, 0)) ? t.x : t.y;
      if (first >= ray.TMin && first <= query.CommittedRayT())
        query.CommitProceduralPrimitiveHit(first);
    }
  }
#endif
}

void Trace(uint flags, RayDesc ray, inout Payload payload) {
  Payload next = {payload.level + 1, 0};
  uint table = flags == SHADOW;
  Twin(flags, ray);
#ifdef HIT_OBJECTS
  dx::HitObject hit = dx::HitObject::TraceRay(Scene, flags, 0xFF, table, 0, table, ray, next);
  PIXLOG_VALUE(level, next.level);
  if (DispatchRaysIndex().y == 0)
    hit = dx::HitObject::MakeNop();
  dx::HitObject::Invoke(hit, next);
#else
  TraceRay(Scene, flags, 0xFF, table, 0, table, ray, next);
  PIXLOG_VALUE(level, payload.level + 1);
#endif
  payload.sum = payload.sum * 31 + next.sum;
}

void LogHit() {
  PIXLOG_VALUE(t, RayTCurrent());
#ifndef PLAIN
  PIXLOG_VALUE(what, uint4(InstanceIndex(), GeometryIndex(), PrimitiveIndex(), InstanceID()));
#endif
  PIXLOG_VALUE(kind, HitKind());
}

#if PART & 1
[shader("raygeneration")]
void Raygen() {
  uint2 pixel = DispatchRaysIndex().xy;
  Payload payload = {0, 0};
  // Some threads trace the very same ray twice.
  [loop] for (uint i = 0; i <= (pixel.x % 4 == 0); i++)
    Trace(RAY_FLAG_NONE, CameraRay(pixel), payload);
#ifdef HIT_OBJECTS
  // One object, shaded late and twice; and a miss that was never traced.
  Payload own = {1, 0};
  dx::HitObject first = dx::HitObject::TraceRay(Scene, 0, 0x01, 0, 0, 0, CameraRay(pixel), own);
  dx::HitObject::TraceRay(Scene, 0, 0x01, 0, 0, 0, CameraRay(pixel), own);
  dx::HitObject::Invoke(first, own);
  dx::HitObject::Invoke(first, own);
  dx::HitObject::Invoke(dx::HitObject::MakeMiss(0, 1, CameraRay(pixel)), own);
  payload.sum += own.sum;
#endif
  Store(pixel, payload.sum);
}

[shader("miss")]
void Miss(inout Payload payload) {
  payload.sum = 1;
  // This ray starts nowhere near its parent.
  if (payload.level == 1)
    Trace(RAY_FLAG_NONE, FenceRay(3, 0.05 + 0.11 * DispatchRaysIndex().x), payload);
}

[shader("miss")]
void ShadowMiss(inout Payload payload) { payload.sum = 2; }
#endif

#if PART & 2
void Shade(inout Payload payload) {
  float3 at = WorldRayOrigin() + WorldRayDirection() * (RayTCurrent() - 0.01);
  LogHit();
  payload.sum = 3 + PrimitiveIndex();
  Trace(SHADOW, MakeRay(at, Sun, 0, 50), payload);
  if (payload.level == 1)
    Trace(RAY_FLAG_NONE, MakeRay(at, WorldRayDirection() * float3(1, -1, 1), 0.05, 50), payload);
}

[shader("closesthit")]
void Closest(inout Payload payload, TriangleAttributes attributes) {
  PIXLOG_VALUE(uv, attributes.barycentrics);
  Shade(payload);
}

[shader("closesthit")]
void ClosestBall(inout Payload payload, BallAttributes attributes) { Shade(payload); }
#endif

#if PART & 4
[shader("anyhit")]
void Cutout(inout Payload payload, TriangleAttributes attributes) {
  PIXLOG_VALUE(offered, float4(RayTCurrent(), attributes.barycentrics, PrimitiveIndex()));
  if (!Solid(InstanceIndex(), attributes.barycentrics))
    IgnoreHit();
}

struct Pair { float u, v; };

[shader("anyhit")]
void ShadowCutout(inout Payload payload, Pair attributes) {
  PIXLOG_VALUE(offered, float4(RayTCurrent(), attributes.u, attributes.v, PrimitiveIndex()));
  if (Solid(InstanceIndex(), float2(attributes.u, attributes.v)))
    AcceptHitAndEndSearch();
  IgnoreHit();
}

[shader("anyhit")]
void Hollow(inout Payload payload, BallAttributes attributes) {
  if (IsHole(PrimitiveIndex(), attributes.side))
    IgnoreHit();
}

void Intersect() {
  float2 t;
  if (!Roots(PrimitiveIndex(), WorldRayOrigin(), WorldRayDirection(), t))
    return;
  [loop] for (uint side = 0; side < 2; side++) {
    BallAttributes attributes = {side};
    ReportHit(t[side], 7 + side, attributes);
  }
}

// Lavapipe gives all groups with one intersection shader the same any-hit shader, so there are two.
[shader("intersection")]
void Ball() { Intersect(); }

[shader("intersection")]
void ShadowBall() {
  if (InstanceIndex() == 4)
    Intersect();
}
#endif
