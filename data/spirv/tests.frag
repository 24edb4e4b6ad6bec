// A fragment shader whose depth test may come first, unless it is built with one of the macros.
#version 460
#extension GL_EXT_ray_query : require
#extension GL_EXT_demote_to_helper_invocation : require

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Count { uint count; };
layout(binding = 2) uniform texture2D picture;
layout(binding = 3) uniform sampler filtering;
#ifdef READS
layout(input_attachment_index = 0, binding = 4) uniform subpassInput depth;
#endif
#ifdef SAMPLED
layout(location = 0) in Inputs { sample float each; };
#endif
layout(location = 0) out vec4 colour;

void main() {
  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, 0, 0xFF, vec3(0), 0, vec3(0, 0, 1), 1);
  // The Proceed comes between an OpSampledImage and its use.
  colour = texture(sampler2D(picture, filtering), vec2(rayQueryProceedEXT(query)));
#if defined(DEMOTES)
  if (colour.a == 0) demote;
#elif defined(DEPTH)
  gl_FragDepth = colour.a;
#elif defined(STORES)
  count = gl_SampleID;
#elif defined(READS)
  colour += subpassLoad(depth);
#elif defined(SAMPLED)
  colour += each;
#endif
}
