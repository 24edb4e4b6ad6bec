// The first pass: a camera ray for each pixel, and bounces that look for the sky.
// It has a bug that makes fireflies, which the manual's firefly.md finds.  -DFIXED removes it.
#include "pixlog.hlsli"
#include "trace.hlsli"

static const float3 Albedo = {0.7, 0.6, 0.5}, Sky = {0.5, 0.7, 1};
static const int Bounces = 2;

// Stands in for a normal map.
float3 BumpedNormal(Surface surface) {
  return normalize(surface.normal + 0.3 * sin(7 * surface.position));
}

float3 SkyLight(Surface surface, uint seed) {
  float3 throughput = 1;
  for (int bounce = 0; bounce < Bounces; bounce++) {
    float3 bumped = BumpedNormal(surface), direction = CosineDirection(bumped, seed);
    if (dot(surface.normal, direction) <= 0)  // into the surface
      break;
#ifdef FIXED
    float pdf = dot(bumped, direction) / Pi;
#else
    float pdf = dot(surface.normal, direction) / Pi;
#endif
    throughput *= Albedo / Pi * dot(bumped, direction) / pdf;

    RayDesc ray = {surface.position, 0, direction, Far};
    bool hit = Trace(ray, RAY_FLAG_NONE, surface);
    PIXLOG_VALUE(pdf, pdf);
    PIXLOG_VALUE(throughput, throughput);
    if (!hit)
      return throughput * Sky;
  }
  return 0;
}

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
  if (pixel.x >= Width || pixel.y >= Height)
    return;
  uint seed = Seed(pixel);
  float2 jitter = {Random(seed), Random(seed)};
  float2 screen = (pixel + jitter - 0.5 * float2(Width, Height)) / Height;
  RayDesc view = {float3(0, 1.5, -4), 0, normalize(float3(screen.x, -screen.y - 0.2, 1)), Far};
  Pixel result = {(Surface)0, Sky, 0, 1};
  if (Trace(view, RAY_FLAG_CULL_BACK_FACING_TRIANGLES, result.surface))
    result.sky_light = SkyLight(result.surface, seed);
  Pixels[pixel.y * Width + pixel.x] = result;
}
