// Bindings and helpers for shaders that trace the courtyard (../harness/scene.h), as ../shaders/common.hlsli has them.
#extension GL_EXT_ray_query : require

layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 0, binding = 0) uniform accelerationStructureEXT scene;
layout(set = 0, binding = 1) readonly buffer Input { float coordinates[]; };
layout(set = 0, binding = 2) writeonly buffer Output { vec4 pixels[]; };
layout(push_constant) uniform Constants { uint width, height, frame; };

struct Ray { vec3 origin; float tMin; vec3 direction; float tMax; };

Ray CameraRay(uvec2 pixel) {
  vec2 uv = (pixel + 0.5 - vec2(width, height) / 2) / height;
  return Ray(vec3(0.1 * frame, 1.9, -5.5), 0, normalize(vec3(uv.x, -uv.y - 0.12, 1.05)), 100);
}
