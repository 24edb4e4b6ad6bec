// glslang makes all these queries private. Each function runs twice, and only the last goes on with a query.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "fence.glsl"

void Start(rayQueryEXT query) { TRACE_FENCE(query, scene, 3, 0.5); }

uint Plain() {
  rayQueryEXT query;
  TRACE_FENCE(query, scene, 3, 0.5);
  return uint(rayQueryProceedEXT(query));
}

uint ThroughCall() {
  rayQueryEXT query;
  Start(query);
  return uint(rayQueryProceedEXT(query));
}

uint InArray() {
  rayQueryEXT queries[2];
  TRACE_FENCE(queries[1], scene, 3, 0.5);
  return uint(rayQueryProceedEXT(queries[1]));
}

void StartIf(rayQueryEXT query, bool starts) {
  if (starts)
    TRACE_FENCE(query, scene, 3, 0.5);
}

rayQueryEXT lasting;

void GoOn(bool first) {
  StartIf(lasting, first);
  while (rayQueryProceedEXT(lasting) && !first) {}
}

void main() {
  Store(Plain() + Plain() + ThroughCall() + ThroughCall() + InArray() + InArray());
  GoOn(true);
  GoOn(false);
}
