// One trace, reached through a namespace, a method and a template.
#include "common.hlsli"

namespace Lights {
uint Shade(uint panels) { return CountCandidates(FenceRay(panels, 0.3)); }
}

struct Surface {
  uint panels;
  uint Shade() { return Lights::Shade(panels); }
};

template <uint N> uint Bounce() { return CountCandidates(FenceRay(N, 0.3)); }

[numthreads(8, 8, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
  Surface surface = {thread.x % 4};
  uint count = surface.Shade();
  Store(thread, count + Bounce<2>());
}
