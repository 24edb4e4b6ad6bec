// The second pass: a ray to the sun from each surface that the camera saw.
#include "trace.hlsli"

static const float3 Sun = normalize(float3(0.4, 0.8, 0.6));

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
  if (pixel.x >= Width || pixel.y >= Height)
    return;
  uint index = pixel.y * Width + pixel.x;
  Surface surface = Pixels[index].surface;
  float facing = dot(surface.normal, Sun);
  RayDesc ray = {surface.position, 0, Sun, Far};
  if (facing > 0 && !IsBlocked(ray))
    Pixels[index].sun_light = facing;
}
