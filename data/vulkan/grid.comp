// Parallel rays along z, eight to a unit, that commit all they meet.
#version 460
#extension GL_EXT_ray_query : require

layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 0, binding = 0) uniform accelerationStructureEXT scene;

void main() {
  vec2 start = (vec2(gl_GlobalInvocationID.xy) + vec2(0.37, 0.21)) / 8 - 1;
  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, gl_RayFlagsNoneEXT, 0xFF, vec3(start, -5), 0, vec3(0, 0, 1), 100);
  while (rayQueryProceedEXT(query)) {
    if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionTriangleEXT)
      rayQueryConfirmIntersectionEXT(query);
    else if (rayQueryGetIntersectionTEXT(query, true) > 5.5)
      rayQueryGenerateIntersectionEXT(query, 5.5);
  }
}
