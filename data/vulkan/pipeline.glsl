// A ray pipeline.  Thread x traces one ray from (launch, frame, -100), and by x % 4:
//   0  hits the wall at t = 100, whose closest-hit shader traces on from z = 1, to the crate at t = 10
//   1  heads away, and the miss shader makes a probe
//   2  is ignored by the wall's any-hit shader, and hits the crate at t = 111
//   3  is ended at the wall by its any-hit shader
// The result is the sum of its hits' distances, and 1 for the probe's hit.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing : require
#include "probe.glsl"

const uint RECURSES = 0, MISSES = 1, PASSES = 2, ENDS = 3;
uint Fate() { return gl_LaunchIDEXT.x % 4; }

#if defined(GENERATION)
layout(location = 0) rayPayloadEXT float sum;
void main() {
  vec3 direction = vec3(0, 0, Fate() == MISSES ? -1 : 1);
  traceRayEXT(scene, gl_RayFlagsNoneEXT, WALL | CRATE, 0, 0, 0, Origin(), 0, direction, 200, 0);
  Tally(uint(round(sum)));
}

#elif defined(MISS)
layout(location = 0) rayPayloadInEXT float sum;
void main() { sum = float(Probe(true)); }

#elif defined(ANY_HIT)
void main() {
  if (Fate() == PASSES)
    ignoreIntersectionEXT;
  if (Fate() == ENDS)
    terminateRayEXT;
}

#elif defined(INTERSECTION)
// The crate's surface is the plane z = 11.  A ray that is to end at the wall must not end here first.
void main() {
  if (Fate() != ENDS)
    reportIntersectionEXT((11 - gl_ObjectRayOriginEXT.z) / gl_ObjectRayDirectionEXT.z, 5);
}

#elif defined(CLOSEST_HIT)
layout(location = 0) rayPayloadInEXT float sum;
layout(location = 1) rayPayloadEXT float further;
void main() {
  further = 0;
  if (gl_InstanceID == 0 && Fate() == RECURSES)
    traceRayEXT(scene, gl_RayFlagsNoneEXT, CRATE, 0, 0, 0, vec3(launch, frame, 1), 0, vec3(0, 0, 1), 50, 1);
  sum = gl_HitTEXT + further;
}
#endif
