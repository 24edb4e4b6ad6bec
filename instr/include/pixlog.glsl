// Logs a shader's own values beside its rays.
//
//     #extension GL_GOOGLE_include_directive : require
//     #include "pixlog.glsl"
//     ...
//     PIXLOG_VALUE("throughput", path.throughput);
//
// The value is a float, int, uint or bool, or a vector of them; one of 8 or 16 bits is logged with 32.
//
// Unless PIXLOG_VALUES is defined the call is nothing, and its value is not evaluated.  With it, the
// call leaves a marker that binds no resource, and pixlog puts the logging in its place.  The marker
// is a debugPrintfEXT(), so it needs Vulkan 1.3 or VK_KHR_shader_non_semantic_info.
#ifndef PIXLOG_GLSL
#define PIXLOG_GLSL

#ifdef PIXLOG_VALUES
#extension GL_EXT_debug_printf : require
// The number tells the marker from a message.
#define PIXLOG_VALUE(name, value) debugPrintfEXT(name, 0x9C51F00Du, value)
#else
#define PIXLOG_VALUE(name, value)
#endif

#endif
