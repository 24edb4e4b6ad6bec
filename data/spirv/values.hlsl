// glslang's HLSL has no ray queries.
#include "pixlog.hlsli"

[numthreads(8, 8, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
  PIXLOG_VALUE(before, thread.xy);
  PIXLOG_VALUE(floats, float3(thread.x, 0.5, -1.0 * thread.y));
}
