// Copies a build's inputs, which Direct3D 12 knows only by their addresses.  After a change, make
// gather_code.h again, as it says.
ByteAddressBuffer Source : register(t0);
RWByteAddressBuffer Target : register(u0);

// As struct gather_job and its enum, in gather.c.
cbuffer Job : register(b0) {
  uint Task, Offset, Stride, Size, Bytes, Threads, AddressLow, AddressHigh;
}
enum { Copy, Stamp, FollowPointers };

// Where a byte of the packed elements is in the source.
uint Find(uint byte) { return Offset + byte / Size * Stride + byte % Size; }

uint PackedWord(uint first) {
  if ((Offset | Stride | Size) % 4 == 0)
    return Source.Load(Find(first));
  uint word = 0;
  for (uint i = 0; i < 4 && first + i < Bytes; i++) {
    uint at = Find(first + i);
    word |= (Source.Load(at & ~3) >> 8 * (at & 3) & 0xFF) << 8 * i;
  }
  return word;
}

// A shader cannot follow a pointer, but it can write the arguments of a dispatch that binds one: the
// source, the target, and one group.
void WriteDispatch(uint index) {
  uint low = AddressLow + index * Size;
  Target.Store4(32 * index, uint4(Source.Load2(Offset + 8 * index), low, AddressHigh + (low < AddressLow)));
  Target.Store4(32 * index + 16, uint4(1, 1, 1, 0));
}

[RootSignature("RootConstants(num32BitConstants = 8, b0), SRV(t0, flags = DATA_VOLATILE), UAV(u0)")]
[numthreads(64, 1, 1)]
void main(uint thread : SV_DispatchThreadID) {
  for (uint i = thread; i * (Task == FollowPointers ? Size : 4) < Bytes; i += Threads) {
    [branch]
    if (Task == FollowPointers)
      WriteDispatch(i);
    else if (Task == Stamp)
      Target.Store(0, 1);
    else
      Target.Store(4 * i, PackedWord(4 * i));
  }
}
