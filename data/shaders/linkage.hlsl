// Stages that may come before a pixel shader that reads only `float2 uv : UV`, and pixel shaders to follow them.
// They draw as stages.hlsl does.
#include "common.hlsli"

static const float2 Corners[6] = {float2(-1, -1), float2(-1, 1), float2(1, 1),
                                  float2(-1, -1), float2(1, 1), float2(1, -1)};

// SV_Position is in row 1. Semantics ignore case.
struct Near { float2 uv : uv; float4 position : SV_POSITION; };

Near near(uint id : SV_VertexID) {
  Near v = {Corners[id], float4(Corners[id], 0, 1)};
  return v;
}

// Declares its IDs with 16 bits.
float4 short_ids(min16uint id : SV_VertexID, min16uint instance : SV_InstanceID) : SV_Position {
  return float4(Corners[id], 0.1 * CountCandidates(FenceRay(instance, 0.3)), 1);
}

// Does not fit: UV is in another row.
struct Swapped { float4 position : SV_Position; float2 uv : UV; };

Swapped swapped() { return (Swapped)0; }

// Does not fit: UV lacks a column.
void narrow(out float u : UV, out float4 position : SV_Position) { u = 0; position = 0; }

// Only its second stream fits, with SV_Position in row 3.
struct Far { float2 uv : UV; float4 padding[2] : PADDING; float4 position : SV_Position; };

[maxvertexcount(2)]
void streams(point Near corner[1], uint primitive : SV_PrimitiveID, inout PointStream<Swapped> first,
             inout PointStream<Far> second) {
  first.Append((Swapped)primitive);
  second.Append((Far)0);
}

// Fits by name, with UV as an attribute of the primitive.
struct Corner { float4 position : SV_Position; };
struct Face { float2 uv : UV; };

[numthreads(1, 1, 1)] [outputtopology("triangle")]
void mesh(out vertices Corner corners[3], out primitives Face faces[1], out indices uint3 triangles[1]) {
  SetMeshOutputCounts(3, 1);
  corners[0].position = 0;
  faces[0].uv = 0;
  triangles[0] = 0;
}

// The compiler puts SV_PrimitiveID and SV_IsFrontFace in row 1.
float4 facing(float2 uv : UV, uint primitive : SV_PrimitiveID, bool front : SV_IsFrontFace) : SV_Target {
  return float4(uv.y, primitive, front, CountCandidates(FenceRay(primitive + 2 * front, 0.3)));
}
