#!/usr/bin/env bash
# What `pixlog capture` logs beside inline rays: those of pipelines, DebugBreak() and indices.
# shellcheck source=tests/cli/hook_lib.sh
. "$PIXLOG_SOURCE/tests/cli/hook_lib.sh"

# The stand-in's plain shaders need just 192 bytes of stack.
test_pipelines_by_every_route() {
    local stack=4096
    [[ $library != stand-in ]] || stack=192
    captures '' trace_rays stack=$stack
    launches '1:1 1:2 1:3 1:4 1:5'
    has messages '240 rays from 5 launches'
    has hooked "the stack has $stack bytes"
    rows 'pipeline miss Miss 120; pipeline triangle Closest 120' \
        'SELECT kind, outcome, shader, count(*) FROM queries GROUP BY 1, 2, 3'
    rows 'Any accepted' 'SELECT DISTINCT shader, decision FROM candidates'
    rows '1 1 2; 1 2 3; 2 3 4; 3 NULL 5; 3 NULL NULL' 'SELECT max_recursion, miss_records, hit_group_records FROM segments'
    all_was_logged
}

test_hit_shaders_that_cannot_log_on_stand_in() {
    plainly 0 mixed_rays
    hooked 0 '' mixed_rays
    diff plain hooked
    exits 0 pixlog decode dump.bin
    rows 'hit 8; miss 8' 'SELECT outcome, count(*) FROM queries GROUP BY 1'
    rows '1; 1' "SELECT what LIKE 'library of Any%' AND reason LIKE '%no global root%' OR
                        what LIKE '%First%' AND reason LIKE '%local root%' FROM unlogged"
}

line_that() {
    grep -n "// $1\$" "$data/capture/probed.hlsl" | cut -d: -f1
}

# findings RULE: for each launch, its number, the count and the line.
findings() {
    sql dump.db "SELECT launch_width / 8, count, replace(location, 'probed.hlsl:', '')
                 FROM findings JOIN segments ON segments.id = segment_id WHERE rule = '$1' ORDER BY 1"
}

# Neither library can run a DebugBreak() that is left in.  Every wave has as many odd threads as
# even ones.
test_breaks_and_indices() {
    local breaks differs
    breaks=$(line_that breaks)
    differs=$(line_that differs)
    hooked 0 '' probes
    has messages '0 rays and 3 values from 3 launches'
    hooked 0 --nonuniform probes
    has hooked 'launch 2: 64 threads, 32 hits'
    exits 0 pixlog decode dump.bin
    same "1 1 $breaks; 2 1 $breaks; 3 1 $breaks" "$(findings debug_break)"
    rows '3 1' "SELECT DISTINCT x, y FROM findings WHERE rule = 'debug_break'"
    same "1 8 $differs; 2 16 $differs; 3 24 $differs" "$(findings nonuniform_index)"
    rows 0 "SELECT count(*) FROM ray_values WHERE name = 'index(heap)' AND component = 0 AND value <> 2 - x % 2"
    rows 'debug_break; nonuniform_index' 'SELECT DISTINCT rule FROM findings ORDER BY 1'
}

test_the_first_frame_that_breaks_is_kept_on_stand_in() {
    mkdir -p swapped/capture
    cp "$data"/capture/*.dxil swapped/capture/
    cp "$data/capture/breaking.dxil" swapped/capture/rayless.dxil
    hooked 0 '' frames present=vulkan data=swapped first=9 frames=3
    has messages '0 rays and 1 value from 1 launch in frame 2'
    hooked 0 '' frames present=vulkan data=swapped first=4 frames=4
    has messages 'in 2 frames, from 2 to 4'
    hooked 2 '' frames present=vulkan data=swapped first=9 frames=1
    has messages '2 shaders with rays, 1 with only hits or values, 1 launch of those'
    cp swapped/capture/rayless.dxil swapped/capture/compute.dxil
    hooked 0 '' many count=2 data=swapped
    has messages 'no thread that was logged met'
    exits 0 pixlog decode dump.bin
    exits 0 pixlog check dump.db
}

prepare_tests
run_tests
