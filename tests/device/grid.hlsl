// For scenes.c: parallel rays along z, eight to a unit, that commit all they meet.
RaytracingAccelerationStructure Scene : register(t0);
RWStructuredBuffer<float> Distances : register(u0);
cbuffer Launch : register(b0) { uint Width; }

[numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID) {
  RayDesc ray = {float3((id + float2(0.37, 0.21)) / 8 - 1, -5), 0, float3(0, 0, 1), 100};
  RayQuery<RAY_FLAG_NONE> query;
  query.TraceRayInline(Scene, RAY_FLAG_NONE, 0xFF, ray);
  while (query.Proceed()) {
    if (query.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE)
      query.CommitNonOpaqueTriangleHit();
    else if (query.CommittedRayT() > 5.5)
      query.CommitProceduralPrimitiveHit(5.5);
  }
  Distances[id.y * Width + id.x] = query.CommittedRayT();
}
