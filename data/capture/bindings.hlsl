// Each column of threads reaches its top level in another way.  The odd ones trace a null structure.
#include "trace.hlsli"

RaytracingAccelerationStructure Second : register(t2);
RaytracingAccelerationStructure Table[3] : register(t5, space1);

[numthreads(8, 2, 1)] void main(uint2 id : SV_DispatchThreadID) {
  RaytracingAccelerationStructure in_heap = ResourceDescriptorHeap[0];
  uint frame = Frame.Load(0);
  bool hit;

  if (id.x == 0)
    hit = Trace(Scene, Launch, frame, true);
  else if (id.x == 2)
    hit = Trace(Second, Launch, frame, true);
  else if (id.x == 4)
    hit = Trace(in_heap, Launch, frame, true);
  else
    hit = Trace(Table[NonUniformResourceIndex(id.x % 2 ? 2 : id.y)], Launch, frame, id.x == 6);
  Tally(Tallies, Launch, frame, hit);
}
