// One function for each requirement that requirements.hlsl lacks.  Those that need shader model 6.7
// or 6.8 are left out for older profiles, which older validators are tried with.
RWByteAddressBuffer Output : register(u0);
RWTexture2D<float4> Colours : register(u1);
RWBuffer<uint64_t> Wide : register(u2);
Texture2D<float> Image : register(t0);
SamplerState Linear : register(s0);
SamplerComparisonState Compare : register(s1);
FeedbackTexture2D<SAMPLER_FEEDBACK_MIN_MIP> Feedback : register(u3);
groupshared uint64_t Shared;

#define FUNCTION [noinline] export

FUNCTION float Later(float x);
FUNCTION float Earlier(float x) { return Later(x); }
FUNCTION float Later(float x) { return ddy(x); }
FUNCTION min16float Narrow(min16float x) { return x * x; }
FUNCTION uint4 Sums(uint x) { return msad4(x, x.xx, x.xxxx); }
FUNCTION float4 Typed(uint2 at) { return Colours[at]; }
FUNCTION float Clamped(float2 uv) { return Image.SampleGrad(Linear, uv, uv, uv, 0, 2); }
FUNCTION void Feeds(float2 uv) { Feedback.WriteSamplerFeedbackLevel(Image, Linear, uv, 0); }
FUNCTION void TypedAtomic(uint i) { InterlockedAdd(Wide[i], 1); }
FUNCTION void SharedAtomic() { InterlockedAdd(Shared, 1); }
FUNCTION void HeapAtomic(uint i) { RWStructuredBuffer<uint64_t> b = ResourceDescriptorHeap[i]; InterlockedAdd(b[0], 1); }
FUNCTION float HeapSampler(uint i) { SamplerState s = SamplerDescriptorHeap[i]; return Image.SampleLevel(s, 0, 0); }
FUNCTION void GroupBarrier() { GroupMemoryBarrierWithGroupSync(); }
FUNCTION void DeviceBarrier() { DeviceMemoryBarrier(); }
FUNCTION float CallsClamped(float2 uv) { return Clamped(uv); }

[shader("compute")] [numthreads(8, 8, 1)] void Compute(uint i : SV_GroupIndex) { Output.Store(0, Earlier(i)); }
[shader("pixel")] float4 Pixel(float3 b : SV_Barycentrics, uint v : SV_ViewID, uint r : SV_ShadingRate,
                               out uint stencil : SV_StencilRef) : SV_Target { stencil = v + r; return b.x; }
[shader("vertex")] uint Vertex() : SV_RenderTargetArrayIndex { return 1; }

struct Payload { float x; };
groupshared Payload Sent;
[shader("amplification")] [numthreads(8, 8, 1)]
void Amplify(uint i : SV_GroupIndex) { Sent.x = Later(i); DispatchMesh(1, 1, 1, Sent); }

#if __SHADER_TARGET_MINOR >= 7
RWTexture2DMS<float> Unused : register(u4);
FUNCTION float Offsets(float2 uv, int2 by) { return Image.SampleLevel(Linear, uv, 0, by); }
FUNCTION void HeapMultisampled(uint i) { RWTexture2DMS<float> t = ResourceDescriptorHeap[i]; t.sample[0][i.xx] = 1; }
#endif

#if __SHADER_TARGET_MINOR >= 8
FUNCTION float Overwritten(float2 uv) { return Image.SampleCmpBias(Compare, uv, 0.5, 1) + Image.Sample(Linear, uv); }
FUNCTION void NodeBarrier() { Barrier(NODE_INPUT_MEMORY, 0); }
FUNCTION void HandleBarrier() { Barrier(Output, DEVICE_SCOPE); }
[shader("vertex")] float4 Located(int start : SV_StartVertexLocation) : SV_Position { return start; }
[Shader("node")] [NodeLaunch("broadcasting")] [NodeDispatchGrid(1, 1, 1)] [NumThreads(8, 8, 1)]
void Node(uint i : SV_GroupIndex) { Output.Store(0, QuadReadAcrossX(i) + Later(i)); SharedAtomic(); }
#endif
