/* The numbers of SPIRV-Headers. */
#ifndef PIXLOG_SPIRV_KHRONOS_H
#define PIXLOG_SPIRV_KHRONOS_H

/* The function is inline, so module.c gives it an external definition: under a name of ours. */
#define SPV_ENABLE_UTILITY_CODE
#define SpvHasResultAndType spv_has_result_and_type

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/NonSemanticDebugPrintf.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/spirv.h>

#endif
