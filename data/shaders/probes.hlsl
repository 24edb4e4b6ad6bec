// Indices and DebugBreak() for the passes that look for them. Each line that must be found says so.
#include "common.hlsli"

#ifdef HEAP
#define Tables(i) FromHeap(ResourceDescriptorHeap[i])
ByteAddressBuffer FromHeap(ByteAddressBuffer buffer) { return buffer; }
#else
ByteAddressBuffer Arrayed[4] : register(t2, space3);
#define Tables(i) Arrayed[i]
#endif

#ifdef LIBRARY
[noinline]
#endif
uint Material(uint x) {
  return Tables(x % 4).Load(0); // differs
}

uint Sound(uint2 id) {
  uint sum = Tables(NonUniformResourceIndex(id.x % 3)).Load(4);
  sum += Tables(Frame % 2 + 1).Load(8);
  return sum + Tables(WaveReadLaneFirst(id.x) % 4).Load(12);
}

#ifdef LIBRARY
[noinline]
#endif
void Assert(bool holds) {
#ifdef BREAK
  if (!holds)
    DebugBreak(); // breaks
#endif
}

// It stores one word, since the tests' runtime lacks the vector operations of the newest models.
void Run(uint2 id) {
#ifdef SOUND
  Store(id, Sound(id));
#else
  uint count = CountCandidates(FenceRay(1, 0.3));
  Assert(id.x != 5 || id.y > 2);
  Output.Store(4 * (id.x + Width * id.y), count + Sound(id) + Material(id.x) + Tables(id.y % 4).Load(16));
#endif
}

#ifdef LIBRARY
[shader("raygeneration")] void Raygen() { Run(DispatchRaysIndex().xy); }
#elif !defined(STAGES)
[numthreads(8, 8, 1)] void main(uint2 id : SV_DispatchThreadID) { Run(id); }
#endif

#ifdef GETTERS
// Candidates affect the result only through the getters of model 6.10.
[numthreads(8, 8, 1)] void getters(uint2 id : SV_DispatchThreadID) {
  RayQuery<RAY_FLAG_NONE> query;
  query.TraceRayInline(Scene, 0, 0xFF, FenceRay(1, 0.3));
  while (query.Proceed())
    Store(id, query.CandidateClusterID() + asuint(query.CandidateTriangleObjectPositions().p0.x));
  Store(id + 8, query.CommittedClusterID() + asuint(query.CommittedTriangleObjectPositions().p1.y));
}
#endif

#ifdef SUBTLE
// Only the lines that say so have an index that can differ.
ByteAddressBuffer Grid[4][3] : register(t0, space4);
ByteAddressBuffer Endless[] : register(t5, space5);
cbuffer Record : register(b1) { uint MaterialIndex; }
struct Payload { uint word; };

[shader("raygeneration")] void Subtle() {
  uint2 id = DispatchRaysIndex().xy;
  uint first, sum = Arrayed[MaterialIndex].Load(0);

  sum += Grid[id.x % 2][2].Load(0); // in a grid
  sum += Endless[id.x / 7].Load(0); // without end
  do
    first = WaveReadLaneFirst(id.x % 4);
  while (first != id.x % 4);
  Output.Store(0, sum + Arrayed[first].Load(4)); // after a loop
}

[shader("closesthit")] void Hit(inout Payload payload, BuiltInTriangleIntersectionAttributes attributes) {
  payload.word = Arrayed[MaterialIndex].Load(8); // of a record

  uint first = WaveReadLaneFirst(PrimitiveIndex());
  TraceRay(Scene, 0, 0xFF, 0, 0, 0, FenceRay(1, 0.3), payload);
  payload.word += Arrayed[first].Load(12); // after a ray
}
#endif

#ifdef VECTORS
[numthreads(8, 8, 1)] void vectors() { Output.Store(0, firstbitlow(Vertices.Load<vector<uint, 7> >(0))); }
#endif

#ifdef STAGES
// A library of model 6.10 describes each of these in its runtime data.
struct Corner { float4 position : SV_Position; float2 uv[2] : UV; };
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
struct Load { uint count; };
groupshared Load Shared;

[shader("vertex")] Corner Vertex(uint id : SV_VertexID, uint view : SV_ViewID) { return (Corner)(id + view); }
[shader("pixel")] float Pixel(sample float2 uv : UV) : SV_Depth { return Material(uv.x); }
Factors Constants() { return (Factors)1; }
[shader("hull")] [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("Constants")]
Corner Hull(InputPatch<Corner, 4> patch, uint id : SV_OutputControlPointID) { return patch[id]; }
[shader("domain")] [domain("tri")]
Corner Domain(Factors factors, const OutputPatch<Corner, 3> patch) { return patch[1]; }
[shader("geometry")] [maxvertexcount(5)]
void Geometry(line Corner ends[2], inout TriangleStream<Corner> stream) { stream.Append(ends[0]); }
[shader("compute")] [numthreads(4, 2, 1)] void Compute() { Shared.count = GetGroupWaveIndex(); }
[shader("amplification")] [numthreads(3, 1, 1)] void Amplify() { DispatchMesh(1, 1, 1, Shared); }
[shader("mesh")] [numthreads(2, 1, 1)] [outputtopology("triangle")]
void Mesh(in payload Load load, out vertices Corner corners[6], out indices uint3 faces[2]) {
  SetMeshOutputCounts(1, 0);
  corners[0] = (Corner)load.count;
}
#endif
