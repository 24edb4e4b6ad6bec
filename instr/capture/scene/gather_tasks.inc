// The shader that runs the steps of gathering.h, in what HLSL and GLSL share.  Whoever includes it
// defines `job`, as struct gather_job, and these, which take offsets in bytes:
//
//   LoadSource(at)  LoadIndices(at)  LoadTarget(at)  StoreTarget(at, word)  RaiseTarget(at, word)
//   FollowPointers(word), which is to bring about that word of the elements behind Source's pointers

#define COPY 0u            // the elements, with no gaps
#define STAMP 1u           // a 1
#define FOLLOW_POINTERS 2u
#define COUNT_USED 3u      // raises a word to the number of elements that the indices reach
#define COPY_USED 4u       // 16 bytes after that word: so many elements, and then zeros
#define COPY_CORNERS 5u    // an element for each index
#define NUMBER_CORNERS 6u  // indices for those.  One that was outside its buffer stays so

uint IndexOf(uint corner) {
  uint at = job.index_offset + corner * job.index_size;
  return LoadIndices(at & ~3u) >> 8u * (at & 3u) & ~0u >> (32u - 8u * job.index_size);
}

// A byte of the packed elements, with those that follow it in the source's word.
uint BytesFrom(uint byte, uint count) {
  uint element = byte / job.size;
  if (job.task == COPY_CORNERS)
    element = IndexOf(element);
  if (element >= count)
    return 0u;
  uint at = job.offset + element * job.stride + byte % job.size;
  return LoadSource(at & ~3u) >> 8u * (at & 3u);
}

uint PackedWord(uint first, uint count) {
  if ((job.offset | job.stride | job.size) % 4u == 0u)
    return BytesFrom(first, count);
  uint word = 0u;
  for (uint i = 0u; i < 4u && first + i < job.bytes; i++)
    word |= (BytesFrom(first + i, count) & 0xFFu) << 8u * i;
  return word;
}

void Gather(uint thread) {
  uint count = job.count, start = 0u, used = 0u;
  if (job.task == COPY_USED) {
    count = LoadTarget(0u);
    start = 16u;
  }
  for (uint i = thread; 4u * i < job.bytes; i += job.threads) {
    if (job.task == FOLLOW_POINTERS) {
      FollowPointers(i);
    } else if (job.task == STAMP) {
      StoreTarget(0u, 1u);
    } else if (job.task == COUNT_USED || job.task == NUMBER_CORNERS) {
      uint index = IndexOf(i);
      if (job.task == NUMBER_CORNERS)
        StoreTarget(4u * i, index < count ? i : ~0u);
      else if (index < count && index >= used)
        used = index + 1u;
    } else {
      StoreTarget(start + 4u * i, PackedWord(4u * i, count));
    }
  }
  if (used != 0u)
    RaiseTarget(0u, used);
}
