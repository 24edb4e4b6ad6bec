// Most threads trace a camera ray, end it in one of eight ways, and store what its getters said.
// Run it with pages=64.
//   page 0       status, t, InstanceID, facing
//   page 1       u, v, TMax, how it ended
//   page 2       lane, lanes, the first lane's pixel, candidates
//   page 3 + 2n  candidate n: InstanceID, facing, whether committed, whether a box
//   page 4 + 2n  the t that counts of those passed, and the current t before it
#include "common.hlsli"

enum Way { Finish, Break, Return, Retrace, ProceedAndLeave, AbortFirst, CommitWildly, NeverCommit };
enum End { Completed, Aborted, LeftAfterCommit, LeftAfterProceed };

static uint2 Pixel;

void Page(uint page, uint4 value) { Store(uint2(Pixel.x, Pixel.y + page * Height), value); }

#ifdef ARRAY
#define query queries[Pixel.y % 2]
#endif

#define STORE_RESULT(end)                                                                       \
  {                                                                                             \
    uint4 hit = uint4(query.CommittedStatus(), 0, 0, 0);                                        \
    float2 uv = 0;                                                                              \
    if (hit.x != COMMITTED_NOTHING)                                                             \
      hit.yz = uint2(asuint(query.CommittedRayT()), query.CommittedInstanceID());               \
    if (hit.x == COMMITTED_TRIANGLE_HIT) {                                                      \
      hit.w = query.CommittedTriangleFrontFace();                                               \
      uv = query.CommittedTriangleBarycentrics();                                               \
    }                                                                                           \
    Page(0, hit);                                                                               \
    Page(1, uint4(asuint(uv), asuint(ray.TMax), end));                                          \
    Page(2, uint4(wave, count));                                                                \
  }

void Trace() {
  uint way = (Pixel.x + 3 * Pixel.y) % 8, count = 0, end = Completed;
  RayDesc ray = CameraRay(Pixel);
  ray.TMin = 0.5;
  ray.TMax = 20 + Pixel.x;
#ifdef ARRAY
  RayQuery<RAY_FLAG_NONE> queries[2];
#else
  RayQuery<RAY_FLAG_NONE> query;
#endif
  uint3 wave = uint3(WaveGetLaneIndex(), WaveGetLaneCount(), WaveReadLaneFirst(Pixel.x + Width * Pixel.y));
  query.TraceRayInline(Scene, RAY_FLAG_NONE, 0xFF, ray);
  while (query.Proceed()) {
    uint page = 3 + 2 * count++;
    bool box = query.CandidateType() == CANDIDATE_PROCEDURAL_PRIMITIVE, front = false, commits;
    float t = 0;
    if (box) {
      commits = HitSphere(query.CandidatePrimitiveIndex(), ray, t) && t < query.CommittedRayT();
    } else {
      front = query.CandidateTriangleFrontFace();
      commits = query.CandidateTriangleBarycentrics().x < 0.6;
    }
    bool leaves = way == ProceedAndLeave && count > 1;
    commits = commits && way != NeverCommit && !leaves;
    Page(page, uint4(query.CandidateInstanceID(), front, commits, box));
    if (leaves) {
      end = LeftAfterProceed;
      break;
    }
    if (!commits)
      continue;
    if (way == AbortFirst)
      query.Abort();
    if (box) {
      // Below TMin, beyond the current t, or in range but not the last.
      float first = Pixel.y % 3 == 0 ? 0.25 : Pixel.y % 3 == 1 ? 1000 : t + 0.001;
      bool wild = way == CommitWildly && Pixel.y % 3 < 2;
      float current = query.CommittedRayT();
      if (way == CommitWildly)
        query.CommitProceduralPrimitiveHit(first);
      Page(page + 1, asuint(wild ? float4(first, current, 0, 0) : float4(t, query.CommittedRayT(), 0, 0)));
      query.CommitProceduralPrimitiveHit(t);
    } else {
      query.CommitNonOpaqueTriangleHit();
    }
    if (way == Return) {
      STORE_RESULT(LeftAfterCommit)
      return;
    }
    if (way == Break || way == Retrace || way == AbortFirst) {
      end = way == AbortFirst ? Aborted : LeftAfterCommit;
      break;
    }
  }
  STORE_RESULT(end)
  if (way == Retrace)
    query.TraceRayInline(Scene, RAY_FLAG_NONE, 0xFF, FenceRay(1, 0.5));
}

void Run(uint3 thread) {
  Pixel = thread.xy;
  if (thread.z == 0 && thread.x < Width && thread.y < Height && thread.x % 8 != thread.y % 16)
    Trace();
}

[numthreads(8, 8, 1)]
void main(uint3 thread : SV_DispatchThreadID) { Run(thread); }
