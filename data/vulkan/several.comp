// One thread, whose ray N starts at (launch, N, -100): 0 to 2 through an array, 3 through the binding after
// it, and 4 through an address.
#version 460
#extension GL_EXT_ray_query : require

layout(local_size_x = 1) in;
layout(set = 1, binding = 2) uniform accelerationStructureEXT array[3];
layout(set = 1, binding = 3) uniform accelerationStructureEXT after;
layout(push_constant) uniform Constants { uint launch, low, high; };

#define TRACE(scene, ray) \
  rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xFF, vec3(launch, ray, -100), 0, vec3(0, 0, 1), 200); \
  while (rayQueryProceedEXT(query)) {}

void main() {
  rayQueryEXT query;
  for (uint i = 0; i < 3; i++) {
    TRACE(array[i], i)
  }
  TRACE(after, 3)
  TRACE(accelerationStructureEXT(uvec2(low, high)), 4)
}
