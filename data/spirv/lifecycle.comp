// The twin of ../shaders/lifecycle.hlsl.  Its queries are local, or else in an ARRAY, SHARED by
// functions, or passed to them as a PARAMETER.
#version 460
#extension GL_GOOGLE_include_directive : require
#ifdef MEMORY_MODEL
#pragma use_vulkan_memory_model
#endif
#include "fence.glsl"

uint seen = 0;

#if defined(ARRAY)
rayQueryEXT queries[4];
#define query queries[gl_GlobalInvocationID.y % 4]
#define inner queries[3 - gl_GlobalInvocationID.y % 4]
#elif defined(SHARED)
rayQueryEXT query, inner;
#endif

#if defined(PARAMETER)
bool Proceed(rayQueryEXT q) { return rayQueryProceedEXT(q); }
void Trace(rayQueryEXT q, accelerationStructureEXT s, uint panels, float y) { TRACE_FENCE(q, s, panels, y); }
#define PROCEED Proceed(query)
#define PROCEED_INNER Proceed(inner)
#elif defined(SHARED)
bool Proceed() { return rayQueryProceedEXT(query); }
#define PROCEED Proceed()
#define PROCEED_INNER rayQueryProceedEXT(inner)
#else
#define PROCEED rayQueryProceedEXT(query)
#define PROCEED_INNER rayQueryProceedEXT(inner)
#endif
#ifndef PARAMETER
#define Trace TRACE_FENCE
#endif

void main() {
  float y = 0.1 + 0.07 * gl_GlobalInvocationID.y;
#if !defined(ARRAY) && !defined(SHARED)
  rayQueryEXT query, inner;
#endif
  switch (gl_GlobalInvocationID.x) {
  case 0:
    Trace(query, scene, 3, y);
    while (PROCEED)
      seen++;
    break;
  case 1:
    Trace(query, scene, 1, y);
    while (PROCEED)
      rayQueryConfirmIntersectionEXT(query);
    break;
  case 2:
    Trace(query, scene, 3, y);
    while (PROCEED) {
      rayQueryConfirmIntersectionEXT(query);
      rayQueryTerminateEXT(query);
    }
    break;
  case 3:
    Trace(query, scene, 3, y);
    seen = uint(PROCEED);
    Trace(query, scene, 2, y);
    while (PROCEED)
      seen++;
    break;
  case 4:
    Trace(query, scene, 3, y);
    if (PROCEED)
      rayQueryConfirmIntersectionEXT(query);
    seen = rayQueryGetIntersectionTypeEXT(query, true);
    break;
  case 5:
    Trace(query, scene, 3, y);
    break;
  case 6:
    Trace(query, scene, 3, y);
    while (PROCEED) {
      Trace(inner, scene, 2, y);
      while (PROCEED_INNER)
        seen++;
    }
    break;
  default:
    rayQueryInitializeEXT(query, scene, 0, 0x08, vec3(-0.4, y, -3), 0, vec3(0, 0, 1), 10);
    while (PROCEED)
      rayQueryGenerateIntersectionEXT(query, 2.75);
  }
  Store(seen);
}
