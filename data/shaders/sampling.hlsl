// A helper that traces for a node with thread IDs, and for one without. Each traces 64 different rays.
#include "common.hlsli"

[noinline] void Sweep() {
  [loop] for (uint i = 0; i < 64; i++)
    CountCandidates(FenceRay(1, i / 128.0));
}

[Shader("node")] [NodeLaunch("broadcasting")] [NodeDispatchGrid(1, 1, 1)] [NumThreads(8, 8, 1)]
void Grid() { Sweep(); }

[Shader("node")] [NodeLaunch("thread")]
void Single() { Sweep(); }
