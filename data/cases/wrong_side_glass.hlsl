// Mistake: a ray that should go through the surface is moved to the side that it came from.
#include "render.hlsli"

float Shade(uint2 pixel) {
  RayDesc view = CameraRay(pixel);
  Surface s = Closest(view, 0x03);
  if (!s.hit)
    return 1;
#ifdef FIXED
  float3 from = s.position - s.normal * 0.001;
#else
  float3 from = s.position + s.normal * 0.001;
#endif
  return Closest(MakeRay(from, refract(view.Direction, s.normal, 0.9), 0, 100), 0x03).hit;
}
