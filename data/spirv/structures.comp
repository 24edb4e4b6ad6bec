// Each way to name a structure, through two functions.  With CROWD there are too many ways to tell apart.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing : require
#include "fence.glsl"

layout(set = 1, binding = 4) uniform accelerationStructureEXT others[3];

uint Count(accelerationStructureEXT structure) {
  rayQueryEXT query;
  TRACE_FENCE(query, structure, 1, 0.5);
  return uint(rayQueryProceedEXT(query));
}

uint Shade(accelerationStructureEXT structure) { return Count(structure); }

void main() {
  uint seen = Count(scene);
  seen += Shade(others[2]);
  seen += Shade(others[gl_GlobalInvocationID.x % 3]);
#ifdef CROWD
#define FOUR (Count(scene) + Count(scene) + Count(scene) + Count(scene))
  seen += FOUR + FOUR + FOUR + FOUR;
#endif
  rayQueryEXT query;
  uvec2 address = floatBitsToUint(vec2(coordinates[0], coordinates[1]));
  if (frame == 1000)
    TRACE_FENCE(query, accelerationStructureEXT(address), 1, 0.5);
  Store(seen);
}
