// Copies a build's inputs, which Direct3D 12 knows only by their addresses.  After a change, make
// gather_code.h again, as it says.
ByteAddressBuffer Source : register(t0);
ByteAddressBuffer Indices : register(t1);
RWByteAddressBuffer Target : register(u0);

struct Job {
  uint task, threads, bytes, offset, stride, size, count, index_offset, index_size;
  uint address_low, address_high; // of the copies of what pointers point at
};
ConstantBuffer<Job> job : register(b0);

#define LoadSource Source.Load
#define LoadIndices Indices.Load
#define LoadTarget Target.Load
#define StoreTarget Target.Store
#define RaiseTarget Target.InterlockedMax

// A shader cannot follow a pointer, but it can write the arguments of a dispatch that binds one: the
// source, the target, and one group.
void FollowPointers(uint word) {
  if (4 * word % job.size)
    return;
  uint index = 4 * word / job.size, low = job.address_low + 4 * word;
  Target.Store4(32 * index,
                uint4(Source.Load2(job.offset + 8 * index), low, job.address_high + (low < job.address_low)));
  Target.Store4(32 * index + 16, uint4(1, 1, 1, 0));
}

#include "../scene/gather_tasks.inc"

[RootSignature("RootConstants(num32BitConstants = 11, b0), SRV(t0, flags = DATA_VOLATILE), UAV(u0),"
               "SRV(t1, flags = DATA_VOLATILE)")]
[numthreads(64, 1, 1)]
void main(uint thread : SV_DispatchThreadID) { Gather(thread); }
