// The twin of ../shaders/courtyard.hlsl: camera rays, one mirror bounce, sun shadows and ambient occlusion.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_flags_primitive_culling : require
#include "courtyard.glsl"

layout(primitive_culling);

const vec3 SUN = normalize(vec3(0.5, 0.8, -0.45));
const vec4 SPHERES[3] = {vec4(-0.4, 0.6, 0.2, 0.6), vec4(0.9, 0.35, -1.0, 0.35), vec4(-1.5, 0.3, -1.3, 0.3)};

struct Surface { bool hit, mirror; vec3 position, normal, albedo; };

vec3 Vertex(int i) { return vec3(coordinates[3 * i], coordinates[3 * i + 1], coordinates[3 * i + 2]); }

float Random(inout uint state) {
  state = state * 1664525 + 1013904223;
  state ^= state >> 15;
  return (state & 0xFFFFFF) / 16777216.0;
}

bool HitSphere(int index, Ray ray, out float t) {
  vec3 offset = ray.origin - SPHERES[index].xyz;
  float b = dot(offset, ray.direction);
  float d = b * b - dot(offset, offset) + SPHERES[index].w * SPHERES[index].w;
  t = -b - sqrt(max(d, 0));
  return d > 0 && t > ray.tMin;
}

bool Solid(int instance, vec2 barycentrics) {
  return instance == 2 ? fract(barycentrics.y * 7) < 0.4 : length(barycentrics - 0.33) < 0.3;
}

bool HasHit(rayQueryEXT query) {
  return rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
}

void Traverse(rayQueryEXT query, Ray ray) {
  while (rayQueryProceedEXT(query)) {
    float t;
    if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionTriangleEXT) {
      if (Solid(rayQueryGetIntersectionInstanceIdEXT(query, false), rayQueryGetIntersectionBarycentricsEXT(query, false)))
        rayQueryConfirmIntersectionEXT(query);
    } else if (HitSphere(rayQueryGetIntersectionPrimitiveIndexEXT(query, false), ray, t) &&
               t < (HasHit(query) ? rayQueryGetIntersectionTEXT(query, true) : ray.tMax)) {
      rayQueryGenerateIntersectionEXT(query, t);
    }
  }
}

Surface Closest(Ray ray) {
  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, gl_RayFlagsNoneEXT, 0xFF, ray.origin, ray.tMin, ray.direction, ray.tMax);
  Traverse(query, ray);
  Surface s = Surface(HasHit(query), false, vec3(0), vec3(0), vec3(0));
  if (!s.hit)
    return s;
  int primitive = rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
  s.position = ray.origin + ray.direction * rayQueryGetIntersectionTEXT(query, true);
  if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionGeneratedEXT) {
    s.normal = normalize(s.position - SPHERES[primitive].xyz);
    s.mirror = primitive == 0;
    s.albedo = vec3(0.9, 0.3, 0.2);
    return s;
  }
  int first = 3 * (rayQueryGetIntersectionInstanceCustomIndexEXT(query, true) +
                   12 * rayQueryGetIntersectionGeometryIndexEXT(query, true) + primitive);
  s.normal = normalize(cross(Vertex(first + 1) - Vertex(first), Vertex(first + 2) - Vertex(first)));
  s.normal *= -sign(dot(s.normal, ray.direction));
  s.albedo = rayQueryGetIntersectionInstanceIdEXT(query, true) == 3 ? vec3(0.2, 0.7, 0.2) : vec3(0.8, 0.75, 0.65);
  return s;
}

bool InShadow(vec3 position) {
  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, gl_RayFlagsTerminateOnFirstHitEXT, 0xFF, position, 0.001, SUN, 50);
  Traverse(query, Ray(position, 0.001, SUN, 50));
  return HasHit(query);
}

bool Occluded(vec3 position, vec3 direction) {
  const uint flags = gl_RayFlagsOpaqueEXT | gl_RayFlagsSkipAABBEXT | gl_RayFlagsTerminateOnFirstHitEXT;
  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, flags, 0x03, position, 0.001, direction, 1.5);
  rayQueryProceedEXT(query);
  return HasHit(query);
}

void main() {
  uvec2 pixel = gl_GlobalInvocationID.xy;
  if (pixel.x >= width || pixel.y >= height)
    return;
  Ray ray = CameraRay(pixel);
  Surface s = Closest(ray);
  if (s.mirror)
    s = Closest(Ray(s.position + s.normal * 0.001, 0.001, reflect(ray.direction, s.normal), 100));
  vec3 colour = vec3(0.5, 0.7, 1.0);
  if (s.hit) {
    vec3 position = s.position + s.normal * 0.001;
    float light = InShadow(position) ? 0 : 0.7 * clamp(dot(s.normal, SUN), 0, 1);
    uint seed = pixel.x * 7919 + pixel.y * 104729 + frame;
    for (int i = 0; i < 2; i++) {
      vec3 offset = vec3(Random(seed), Random(seed), Random(seed)) * 1.1 - 0.55;
      light += Occluded(position, normalize(s.normal + offset)) ? 0 : 0.15;
    }
    colour = s.albedo * light;
  }
  pixels[pixel.y * width + pixel.x] = vec4(colour, 1);
}
