#!/usr/bin/env bash
# The memory that `pixlog capture` logs to, and the turns that submissions take with it.
# shellcheck source=tests/cli/hook_lib.sh
. "$PIXLOG_SOURCE/tests/cli/hook_lib.sh"

MIB=$((1 << 20))

lists() {
    sql dump.db 'SELECT what, reason FROM unlogged' >listed
    has listed "$1"
}

test_a_bundle_is_logged_only_for_its_captured_queue() {
    local late
    for late in 0 2 3; do
        captures '--frames 2' shared present=vulkan late=$late
        launches 2:1
        all_was_logged
    done
}

test_a_bundle_that_an_idle_queue_may_run_meanwhile_is_listed() {
    captures '--frames 2-3' shared present=vulkan late=1
    launches 3:1
    lists 'could not be told apart'
}

# logged_words FRAMES: what shaders write beyond the application's own, if frame 1 is captured.
logged_words() {
    plainly 0 frames present=vulkan frames="$1"
    mv err plain-census
    hooked 0 '' frames present=vulkan frames="$1"
    sed -sn 's/.*shaders wrote \([0-9]*\) words.*/\1/p' messages plain-census | paste -sd-
}

test_shaders_are_idle_again_after_a_capture_on_stand_in() {
    local alone followed
    alone=$(logged_words 1)
    followed=$(logged_words 4)
    holds $((alone)) -gt 0
    same $((alone)) $((followed))
}

test_tickets_run_out_and_come_back_on_stand_in() {
    captures '' crowd count=131069
    launches '1:1 1:2 1:3'
    all_was_logged
    captures '' crowd count=131070
    launches '1:1 1:3'
    lists 'more launches that log at once'
}

# Launches 1 and 3 have 16 and 48 rays, of which half have a candidate.
test_losses_are_counted_for_each_launch() {
    hooked 0 '--capacity 30' predication
    exits 0 pixlog decode dump.bin
    rows '16 8; 48 24; 64 32' 'SELECT queries_lost + (SELECT count(*) FROM queries WHERE segment_id = s.id),
            candidates_lost + (SELECT count(*) FROM candidates WHERE segment_id = s.id) FROM segments AS s'
    rows 1 'SELECT count(*) BETWEEN 18 AND 30 FROM queries'
    rows exact 'SELECT DISTINCT link FROM candidates'
}

# Between frames the application makes a heap that fits only if the pool has given its own back.
test_an_idle_pool_gives_its_memory_back_on_stand_in() {
    export STANDIN_HEAP_BYTES=$((200 * MIB))
    captures '' heap present=vulkan bytes=$((190 * MIB))
    launches 1:1
}

# There is memory for the tickets, and for under 64 KiB of cells.
test_short_memory_is_listed_on_stand_in() {
    export STANDIN_HEAP_BYTES=$((5 * MIB))
    plainly 0 courtyard width=32 height=16
    hooked 0 '' courtyard width=32 height=16
    diff plain hooked
    exits 0 pixlog decode dump.bin
    rows 1 'SELECT count(*) BETWEEN 400 AND 713 AND (SELECT queries_lost FROM segments) > 0 FROM queries'
    lists 'the GPU had no more memory'
}

prepare_tests

# Windows forbids this, and so does the stand-in.
test_a_list_twice_in_one_submission_on_vkd3d() {
    use_vkd3d
    captures '' twice
    launches '1:1 1:2 1:1 1:2'
}

run_tests
