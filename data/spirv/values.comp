// The user's own values.  Each is a simple function of the thread.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "pixlog.glsl"
#include "fence.glsl"

void Helper(uint x) { PIXLOG_VALUE("in helper", x + 100); }

void main() {
  uvec2 thread = gl_GlobalInvocationID.xy;
  PIXLOG_VALUE("before", thread);
  rayQueryEXT query;
  TRACE_FENCE(query, scene, 1, 0.5);
  while (rayQueryProceedEXT(query)) {}
  PIXLOG_VALUE("floats", vec3(thread.x, 0.5, -1.0 * thread.y));
  PIXLOG_VALUE("negative", -int(thread.x));
  if (thread.x == 5)
    PIXLOG_VALUE("flags", bvec4(true, thread.y > 3, false, true));
  Helper(thread.x);
#ifdef NARROW
  PIXLOG_VALUE("half", f16vec2(thread.x, 0.25));
  PIXLOG_VALUE("short", -int16_t(thread.x));
  debugPrintfEXT("a message of %u and %u", 7u, thread.x);
#endif
#ifdef WIDE
  PIXLOG_VALUE("wide", double(thread.x));
#endif
}
