// Correct: the camera's rays start on the film and pass through a pinhole, and idle lanes have no mask and no direction.
#include "render.hlsli"

float Shade(uint2 pixel) {
  RayDesc view = CameraRay(pixel);
  bool idle = pixel.x == 0;
  return Closest(MakeRay(view.Origin - 0.1 * view.Direction, idle ? 0 : view.Direction, 0, 100), idle ? 0 : 0x07).hit;
}
