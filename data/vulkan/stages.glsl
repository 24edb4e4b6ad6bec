// A probe in each stage.  Even threads and all pixels are aimed.  Only compute shaders store, so the
// program needs no feature for stores in the others.
#version 460
#extension GL_GOOGLE_include_directive : require
#if defined(TASK) || defined(MESH)
#extension GL_EXT_mesh_shader : require
#endif
#include "probe.glsl"

vec4 OffScreen(bool hit) { return vec4(hit ? 2 : 3, 0, 0, 1); }

#if defined(COMPUTE)
layout(local_size_x = 8, local_size_y = 2) in;
void main() { Tally(uint(Probe(gl_GlobalInvocationID.x % 2 == 0))); }

#elif defined(FRAGMENT)
layout(location = 0) out vec4 colour;
void main() {
  colour = vec4(Probe(true), launch / 255.0, frame / 255.0, 1);
#if defined(DISCARDS)
  if (uint(gl_FragCoord.x) % 2 == 1)
    discard;
#elif defined(WRITES_DEPTH)
  gl_FragDepth = uint(gl_FragCoord.x) % 2 == 1 ? 0.9 : gl_FragCoord.z;
#endif
}

#elif defined(VERTEX)
void main() {
  gl_Position = OffScreen(Probe(gl_VertexIndex % 2 == 0));
  gl_PointSize = 1;
}

#elif defined(GEOMETRY)
layout(points, invocations = 2) in;
layout(line_strip, max_vertices = 2) out;
void main() {
  gl_Position = OffScreen(Probe(gl_PrimitiveIDIn % 2 == 0));
  EmitVertex();
  gl_Position = OffScreen(false);
  EmitVertex();
}

#elif defined(CONTROL)
layout(vertices = 2) out;
void main() {
  gl_out[gl_InvocationID].gl_Position = OffScreen(Probe(gl_PrimitiveID % 2 == 0));
  gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = 1;
}

#elif defined(EVALUATION)
layout(isolines) in;
void main() { gl_Position = gl_in[0].gl_Position + gl_in[1].gl_Position + OffScreen(Probe(gl_PrimitiveID % 2 == 0)); }

#elif defined(TASK)
layout(local_size_x = 8, local_size_y = 2) in;
taskPayloadSharedEXT uint hits[16];
void main() {
  hits[gl_LocalInvocationIndex] = uint(Probe(gl_GlobalInvocationID.x % 2 == 0));
  EmitMeshTasksEXT(0, 0, 0);
}

#elif defined(MESH)
layout(local_size_x = 8, local_size_y = 2) in;
layout(triangles, max_vertices = 16, max_primitives = 1) out;
void main() {
  SetMeshOutputsEXT(16, 0);
  gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_Position = OffScreen(Probe(gl_GlobalInvocationID.x % 2 == 0));
}
#endif
