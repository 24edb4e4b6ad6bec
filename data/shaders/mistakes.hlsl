// Legal rays that are wrong all the same: one mistake a trace site, each made by a column of threads.
#include "common.hlsli"

[numthreads(8, 8, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
  float along = thread.y / 128.0, zero = Frame;
  float3 floor = float3(along - 1.5, 0.001, 3), lamp = float3(-1, 1, 3.5);
  RayQuery<RAY_FLAG_NONE> q;
  if (thread.x == 0) { // sound: a shadow ray that stops at the lamp
    q.TraceRayInline(Scene, 0, 0x03, MakeRay(floor, lamp - floor + float3(0, 0, thread.y & 1), 0.001, 1));
    q.Proceed();
  } else if (thread.x == 1) { // tMax is the distance, but the direction has that length already
    float3 from = floor - float3(0, 0, 2), to_lamp = lamp - from;
    q.TraceRayInline(Scene, 0, 0x03, MakeRay(from, to_lamp, 0.001, length(to_lamp) - 0.001));
    q.Proceed();
  } else if (thread.x == 2) { // the loop never commits
    q.TraceRayInline(Scene, 0, 0xFF, FenceRay(3, 0.1 + along));
    while (q.Proceed()) {}
  } else if (thread.x == 3) { // the mask selects no instance
    q.TraceRayInline(Scene, 0, 0x80, MakeRay(float3(along, 1, -3), float3(0, -1, 0), 0.001, 10));
    q.Proceed();
  } else if (thread.x == 4) { // row 7 divides by a length of 0
    float3 aim = float3(0, -1, 0) * (thread.y == 7 ? zero : 1);
    float3 direction = aim / length(aim);
    q.TraceRayInline(Scene, 0, 0xFF, MakeRay(float3(along, 1, -3), direction, 0.001, 10));
    q.Proceed();
  }
  Store(thread, 1);
}
