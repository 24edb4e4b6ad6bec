// Rays that name their launch: each starts at (launch, frame, -100).  It heads for the courtyard's
// first fence panel, its one candidate and its hit, or else away from everything.
bool Trace(RaytracingAccelerationStructure scene, uint launch, uint frame, bool aimed) {
  RayDesc ray;
  ray.Origin = float3(launch, frame, -100);
  ray.Direction = (float3(2.2, 1, -0.6) - ray.Origin) * (aimed ? 1 : -1);
  ray.TMin = 0;
  ray.TMax = 1.004;

  RayQuery<RAY_FLAG_NONE> query;
  query.TraceRayInline(scene, RAY_FLAG_NONE, 0x04, ray);
  while (query.Proceed())
    query.CommitNonOpaqueTriangleHit();
  return query.CommittedStatus() == COMMITTED_TRIANGLE_HIT;
}

// The application's own count of rays and hits, for each frame and each of 32 launches.
void Tally(RWByteAddressBuffer tallies, uint launch, uint frame, bool hit) {
  tallies.InterlockedAdd(8 * (32 * frame + launch), 1);
  tallies.InterlockedAdd(8 * (32 * frame + launch) + 4, hit);
}

#ifndef TALLIES
#define TALLIES register(u0)
#endif

cbuffer Constants : register(b0) { uint Launch; }
RaytracingAccelerationStructure Scene : register(t0);
ByteAddressBuffer Frame : register(t1); // in memory, so that a list can be run in many frames
RWByteAddressBuffer Tallies : TALLIES;

#define ROOT "RootConstants(num32BitConstants=3, b0), SRV(t0), SRV(t1), UAV(u0)"

void TraceAndTally(bool aimed) {
  Tally(Tallies, Launch, Frame.Load(0), Trace(Scene, Launch, Frame.Load(0), aimed));
}
