// Copies a build's inputs.  After a change, make gather_code.h again, as it says.
//
// It has no descriptors and no push constants, so it disturbs none of the application's.  Its step
// is in memory, at an address whose low bits are spelled by the group's y and z: see gather.c.
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_GOOGLE_include_directive : require

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint HIGH_WORD = 0;

struct Job {
  uint task, threads, bytes, offset, stride, size, count, index_offset, index_size;
};

layout(buffer_reference, buffer_reference_align = 16) readonly buffer Step {
  uvec2 source, indices, target;
  Job job;
};
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint word; };

Job job;
uvec2 source, indices, target;

Word At(uvec2 start, uint offset) {
  uint carry, low = uaddCarry(start.x, offset, carry);
  return Word(uvec2(low, start.y + carry));
}

#define LoadSource(at) At(source, at).word
#define LoadIndices(at) At(indices, at).word
#define LoadTarget(at) At(target, at).word
#define StoreTarget(at, value) At(target, at).word = (value)
#define RaiseTarget(at, value) atomicMax(At(target, at).word, value)

void FollowPointers(uint word) {
  uint at = job.offset + 8 * (4 * word / job.size);
  StoreTarget(4 * word, At(uvec2(LoadSource(at), LoadSource(at + 4)), 4 * word % job.size).word);
}

#include "../../scene/gather_tasks.inc"

void main() {
  uvec3 group = gl_WorkGroupID;
  Step own = Step(uvec2(group.y << 4 | group.z << 19, HIGH_WORD | group.z >> 13));

  job = own.job;
  source = own.source;
  indices = own.indices;
  target = own.target;
  Gather(gl_GlobalInvocationID.x);
}
