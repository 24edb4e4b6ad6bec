#!/usr/bin/env bash
# The tools that test `pixlog capture`, without it.
# shellcheck source=tests/cli/hook_lib.sh
. "$PIXLOG_SOURCE/tests/cli/hook_lib.sh"

# Launch N has 16N threads, of which half hit, or all if they are pixels.
test_the_application_counts_its_rays() {
    plainly 0 frames frames=2 first=2
    same 'frame 1 launch 5: 80 threads, 0 hits
frame 2 launch 1: 16 threads, 8 hits
frame 2 launch 2: 32 threads, 16 hits
frame 2 launch 3: 48 threads, 48 hits
frame 2 launch 4: 64 threads, 32 hits' "$(grep ^frame plain)"
}

test_mistakes_are_refused_on_stand_in() {
    local rule message
    plainly 0 misuse
    while read -r rule message; do
        plainly 70 misuse "rule=$rule" </dev/null
        has err "$message"
    done <<'END'
again submitted again before it had finished
allocator allocator was reset or released while the GPU used it
before a barrier from state 0x400 found a buffer in state 0x800
bounds past the end of a buffer
bundle barrier is not allowed in a bundle
copy copy is not allowed in a render pass
denied denies a shader
linkage has no COLOR in row 0
mismatch root signature is not the pipeline's
overlap binds u0 of space 0 twice
parameter has no such parameter 4
race two queues wrote one buffer
released a pipeline was released while it was still needed
state a buffer in state 0x800 was used in state 0x8
suspended between a suspended render pass and its resumption
unbound lacks a shader's u2 of space 900000
unset root argument 1 is not set
unsupported method of a device is not supported
words more than 64 words
writes a UAV was written in a render pass
END
}

test_leaks_are_counted_on_stand_in() {
    plainly 0 misuse
    same 0 "$(cut -d' ' -f1 err)"
    plainly 0 misuse end=exit
    holds "$(cut -d' ' -f1 err)" -gt 0
}

prepare_tests
run_tests
