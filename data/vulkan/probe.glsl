// Rays that name their launch: each starts at (launch, frame, -100), and heads for the wall at z = 0,
// its one candidate and its hit, or else away from everything.
#extension GL_EXT_ray_query : require

layout(set = 0, binding = 0) uniform accelerationStructureEXT scene;
// In memory, so that a command buffer can be run in many frames.
layout(set = 0, binding = 1) readonly buffer Input { uint frame; };
layout(push_constant) uniform Constants { uint launch; };

const uint WALL = 0x01, CRATE = 0x02; // masks

vec3 Origin() { return vec3(launch, frame, -100); }

bool Probe(bool aimed) {
  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, gl_RayFlagsNoneEXT, WALL, Origin(), 0, vec3(0, 0, aimed ? 1 : -1), 200);
  while (rayQueryProceedEXT(query))
    rayQueryConfirmIntersectionEXT(query);
  return rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionTriangleEXT;
}

// The program's own count of threads and sum of their results, for each of 32 launches in each frame.
#ifdef TALLIES
layout(set = 0, binding = 2) buffer Output { uint tallies[][32][2]; };

void Tally(uint result) {
  atomicAdd(tallies[frame][launch][0], 1);
  atomicAdd(tallies[frame][launch][1], result);
}
#endif
