// The courtyard's bindings, and the rest of ../shaders/common.hlsli that these shaders need.
#include "../vulkan/courtyard.glsl"

// Along +z through `panels` (0 to 3) of the fence panels, and through nothing else.
#define TRACE_FENCE(query, structure, panels, height) \
  rayQueryInitializeEXT(query, structure, 0, 0xFF, vec3(2.9, height, -1), 0, vec3(0, 0, 1), 0.01 + 0.8 * (panels))

void Store(uint value) { pixels[gl_GlobalInvocationID.y * width + gl_GlobalInvocationID.x] = uintBitsToFloat(uvec4(value)); }
