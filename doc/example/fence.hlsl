// A fence and its shadow: a camera ray for each pixel, and a ray from what that hit to the sun.
RaytracingAccelerationStructure Scene : register(t0);
RWByteAddressBuffer Brightness : register(u0);
cbuffer Launch : register(b0) { uint Width, Height, Frame; }

static const float Far = 100;

// How far the ray gets.
float Trace(RayDesc ray) {
  RayQuery<RAY_FLAG_NONE> query;
  query.TraceRayInline(Scene, RAY_FLAG_NONE, 0xFF, ray);
  while (query.Proceed()) {
    float x = ray.Origin.x + ray.Direction.x * query.CandidateTriangleRayT();
    if (frac(2 * x) < 0.6)  // a slat, not a gap
      query.CommitNonOpaqueTriangleHit();
  }
  return query.CommittedStatus() == COMMITTED_NOTHING ? Far : query.CommittedRayT();
}

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
  if (pixel.x >= Width || pixel.y >= Height)
    return;
  float2 screen = (pixel + 0.5 - 0.5 * float2(Width, Height)) / Height;
  RayDesc view = {float3(0, 1.5, -5), 0, normalize(float3(screen.x, -screen.y - 0.1, 1)), Far};
  float distance = Trace(view), brightness = 1;
  if (distance < Far) {
    float3 sun = normalize(float3(0.3 + 0.1 * Frame, 0.8, 0.6));
    RayDesc shadow = {view.Origin + view.Direction * distance, 0.01, sun, Far};
    brightness = Trace(shadow) < Far ? 0.1 : 0.6;
  }
  Brightness.Store<float>(4 * (pixel.y * Width + pixel.x), brightness);
}
