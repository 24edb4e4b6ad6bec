// Ways to use a query.  The comment at each trace has what its site should say: loops, commitsTriangles,
// commitsBoxes and readsCandidates.
#include "common.hlsli"

#define SOLID Solid(q.CandidateInstanceIndex(), q.CandidateTriangleBarycentrics())
#define IS_BOX (q.CandidateType() == CANDIDATE_PROCEDURAL_PRIMITIVE)
#define TRACE q.TraceRayInline(Scene, RAY_FLAG_NONE, 0xFF, ray)
#define WAY(name) float name(RayDesc ray) { RayQuery<RAY_FLAG_CULL_BACK_FACING_TRIANGLES> q;
#define END return q.CommittedRayT(); }

WAY(Empty) TRACE; // 1 0 0 0
  while (q.Proceed()) {}
END

WAY(Lone) TRACE; // 0 0 0 0
  q.Proceed();
END

WAY(LoneCommit) TRACE; // 0 1 0 0
  if (q.Proceed() && SOLID)
    q.CommitNonOpaqueTriangleHit();
END

WAY(LoneRead) TRACE; // 0 0 0 1
  if (q.Proceed())
    return q.CandidateTriangleRayT();
END

WAY(AlphaTest) TRACE; // 1 1 0 0
  while (q.Proceed())
    if (!IS_BOX && SOLID)
      q.CommitNonOpaqueTriangleHit();
END

WAY(BreakAfterCommit) TRACE; // 1 1 0 0
  while (q.Proceed())
    if (SOLID) {
      q.CommitNonOpaqueTriangleHit();
      break;
    }
END

WAY(KeepsNormal) TRACE; // 1 0 1 0
  float normal = 0, t;
  while (q.Proceed())
    if (IS_BOX && HitSphere(q.CandidatePrimitiveIndex(), ray, t)) {
      q.CommitProceduralPrimitiveHit(t);
      normal = t * ray.Direction.x;
    }
  return normal + q.CommittedRayT();
}

WAY(AbortsWithoutCommit) TRACE; // 1 0 0 0
  while (q.Proceed())
    if (SOLID)
      q.Abort();
END

WAY(Bounded) TRACE; // 1 0 0 0
  for (uint turns = 0; turns < Width && q.Proceed(); turns++) {}
END

WAY(Dims) TRACE; // 1 0 0 1
  float through = 1;
  while (q.Proceed())
    through *= SOLID ? 0.4 : 0.9;
  return through;
}

WAY(Counts) TRACE; // 1 0 0 1
  uint count = 0;
  while (q.Proceed())
    count++;
  return count;
}

WAY(StopsAtSolid) TRACE; // 1 0 0 1
  while (q.Proceed())
    if (SOLID)
      return 0;
END

WAY(Flags) TRACE; // 1 0 0 1
  bool blocked = false;
  while (q.Proceed())
    if (SOLID) {
      blocked = true;
      q.Abort();
    }
  return blocked;
}

WAY(Lists) TRACE; // 1 0 0 1
  while (q.Proceed())
    Output.Store(4 * q.CandidatePrimitiveIndex(), 1);
END

WAY(Twice) TRACE; // 1 1 0 0
  while (q.Proceed())
    q.CommitNonOpaqueTriangleHit();
  ray.TMax = q.CommittedRayT();
  TRACE; // 0 0 0 0
  q.Proceed();
END

WAY(InOuterLoop)
  [loop] for (uint i = 0; i < Width; i++) {
    TRACE; // 0 0 0 0
    q.Proceed();
    ray.TMin = q.CommittedRayT();
  }
  return ray.TMin;
}

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
  RayDesc r = CameraRay(pixel);
  Store(pixel, Empty(r) + Lone(r) + LoneCommit(r) + LoneRead(r) + AlphaTest(r) + BreakAfterCommit(r) +
                   KeepsNormal(r) + AbortsWithoutCommit(r) + Bounded(r) + Dims(r) + Counts(r) + StopsAtSolid(r) +
                   Flags(r) + Lists(r) + Twice(r) + InOuterLoop(r));
}
