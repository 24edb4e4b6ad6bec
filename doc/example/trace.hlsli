// What the passes share: their bindings, random numbers, and the one function that traces.
static const float Pi = 3.14159265, Far = 100;
static const float Bias = 0.001;  // how far from a surface its rays start
static const uint Visible = 0x01, CastsShadows = 0x02;  // bits of an instance's mask

struct Surface {
  float3 position;  // with the bias
  float3 normal;    // towards the ray; zero for the sky
};

struct Pixel {
  Surface surface;
  float3 sky_light;
  float sun_light, openness;
};

RaytracingAccelerationStructure Scene : register(t0);
RWStructuredBuffer<Pixel> Pixels : register(u0);
cbuffer Launch : register(b0) { uint Width, Height, Frame; }  // of the whole picture

uint Seed(uint2 pixel) { return (Frame * Height + pixel.y) * Width + pixel.x; }

// From 0 to just below 1.
float Random(inout uint seed) {
  uint bits = seed = seed * 1664525 + 1013904223;
  for (int i = 0; i < 2; i++)
    bits = (bits ^ bits >> 15) * 0x9E3779B1;
  return (bits >> 8) / 16777216.0;
}

// Its density is dot(normal, direction) / Pi.  z stops short of -1, where the sum could be zero.
float3 CosineDirection(float3 normal, inout uint seed) {
  float z = 1.998 * Random(seed) - 0.999, angle = 2 * Pi * Random(seed);
  return normalize(normal + float3(sqrt(1 - z * z) * float2(cos(angle), sin(angle)), z));
}

// Whether the ray hits the ground, which is instance 0, a slat of the fence, or the pillar.
bool Trace(RayDesc ray, uint flags, out Surface hit, uint mask = Visible) {
  RayQuery<RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES> query;
  query.TraceRayInline(Scene, flags, mask, ray);
  while (query.Proceed()) {
    float x = ray.Origin.x + ray.Direction.x * query.CandidateTriangleRayT();
    if (frac(2 * x) < 0.6)  // a slat, not a gap
      query.CommitNonOpaqueTriangleHit();
  }
  hit = (Surface)0;
  if (query.CommittedStatus() == COMMITTED_NOTHING)
    return false;
  uint instance = query.CommittedInstanceIndex();
  float3 normal = uint3(0, 1, 2) == (instance < 2 ? instance + 1 : query.CommittedPrimitiveIndex() / 4);
  hit.normal = dot(normal, ray.Direction) < 0 ? normal : -normal;
  hit.position = ray.Origin + ray.Direction * query.CommittedRayT() + Bias * hit.normal;
  return true;
}

bool IsBlocked(RayDesc ray) {
  Surface unused;
  return Trace(ray, RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH, unused, CastsShadows);
}
