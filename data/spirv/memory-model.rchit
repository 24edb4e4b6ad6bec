// A hit shader that traces, under the Vulkan memory model.  Its attributes are a struct.
#version 460
#extension GL_EXT_ray_tracing : require
#pragma use_vulkan_memory_model

struct Attributes { float u; float rest[3]; };

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(location = 0) rayPayloadInEXT uint payload;
hitAttributeEXT Attributes attributes;

void main() { traceRayEXT(scene, 0, 0xFF, 0, 0, 0, vec3(attributes.u), 0, vec3(0, 0, 1), 1, 0); }
