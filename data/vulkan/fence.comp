// Each thread of the first row traces one ray along +z, through the fence's three panels, which are
// 0.4, 1.2 and 2 away.  Its x says what it does.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "courtyard.glsl"
#include "pixlog.glsl"

const uint TAKES_ALL = 0, TAKES_NONE = 1, TAKES_LAST = 2, TERMINATES = 3, SKIPS_CLOSEST_HIT = 4, STARTS_AT_INFINITY = 5;

void main() {
  uint x = gl_GlobalInvocationID.x, offers = 0;
  if (x > STARTS_AT_INFINITY || gl_GlobalInvocationID.y > 0)
    return;
  vec3 origin = vec3(x == STARTS_AT_INFINITY ? uintBitsToFloat(0x7F800000 + frame) : 2.9, 0.25, -1);
  uint flags = x == SKIPS_CLOSEST_HIT ? gl_RayFlagsSkipClosestHitShaderEXT | gl_RayFlagsOpaqueEXT : gl_RayFlagsNoneEXT;

  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, flags, 0x04, origin, 0, vec3(0, 0, 1), 3);
  while (rayQueryProceedEXT(query)) {
    offers++;
    if (x == TAKES_ALL || x == TAKES_LAST && rayQueryGetIntersectionTEXT(query, false) > 1.5)
      rayQueryConfirmIntersectionEXT(query);
    if (x == TERMINATES)
      rayQueryTerminateEXT(query);
  }
  PIXLOG_VALUE("offers", offers);
  PIXLOG_VALUE("mixed", vec2(x + 0.5, -2));
  pixels[x] = vec4(offers, rayQueryGetIntersectionTypeEXT(query, true), 0, 0);
}
