// For shader debugging: locals whose debug information DXC gets wrong or leaves out.
RWByteAddressBuffer Output : register(u0);

struct Part { bool flag; float3 points[2]; float2x3 basis; };
static int table[3];

[numthreads(8, 8, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
  uint i = thread.y & 1, j = thread.x & 1;
  float2x3 columns[2] = {11, 12, 13, 21, 22, 23, 11, 12, 13, 21, 22, 23};
  columns[i]._21 = 600;
  Part parts[2] = (Part[2])0;
  parts[i].points[i].z = 5;
  parts[i].flag = true;
  parts[i].basis._13 = 800;
  table[i] = 4;
  min16float2 halves = 0;
  min16float small = 0.5 * thread.x + halves.y;
  Output.Store((thread.y * 8 + thread.x) * 16,
               columns[j]._21 + parts[j].points[j].z + parts[j].flag + parts[j].basis._13 + table[j] + small);
}

static int debt;
static int owed[3];
struct Packed { uint low : 4; uint high : 4; int whole; };

void Bump(inout int v) { v += 10; }
[noinline] void Borrow(int n) { debt -= n; }

// Optimized, the guarded division runs in every thread.
[numthreads(8, 8, 1)]
void moved(uint2 thread : SV_DispatchThreadID) {
  float zero = thread.y - 1, share = 0;
  if (zero > 0)
    share = zero / zero;
  int count = thread.x;
  Bump(count);
  count *= 3;
  Borrow(thread.x);
  owed[thread.y % 3] = -count;
  Packed packed = {thread.x, thread.y, -count};
  Output.Store((thread.y * 8 + thread.x) * 16, share + count + debt + owed[thread.x % 3] + packed.high + packed.whole);
}
