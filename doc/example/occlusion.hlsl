// The third pass, at half resolution: one short ray for each square of four pixels.
#include "trace.hlsli"

static const float Radius = 1;

[numthreads(8, 8, 1)]
void main(uint2 square : SV_DispatchThreadID) {
  uint2 pixel = 2 * square;
  if (pixel.x >= Width || pixel.y >= Height)
    return;
  uint index = pixel.y * Width + pixel.x, seed = ~Seed(pixel);
  Surface surface = Pixels[index].surface;
  RayDesc ray = {surface.position, 0, CosineDirection(surface.normal, seed), Radius};
  if (any(surface.normal) && IsBlocked(ray))
    Pixels[index].openness = 0;
}
