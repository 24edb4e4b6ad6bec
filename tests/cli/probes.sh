#!/usr/bin/env bash
# Shader model 6.10, and the nonuniform and debugbreak passes.  Expected values follow from
# data/shaders/probes.hlsl, and from the runtime's waves, which are rows of 8 threads.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"

line_that() {
    grep -n "// $1\$" "$data/shaders/probes.hlsl" | cut -d: -f1
}

# probe SHADER PASSES ENTRY SIZE: leaves the trace run.db.
probe() {
    needs llc llvm-dis jq
    rm -rf run
    instrument "$1" --pass "$2" --capacity 1024
    on_cpu "$1.dxil" out=run capacity=1024 detail=1 "entry=$3" "size=$4"
    decode_run
}

FINDINGS="SELECT rule, count, x, y, location, detail FROM findings
          WHERE rule IN ('debug_break', 'nonuniform_index', 'no_rays') ORDER BY rule"

# Six threads of each row differ from its first.  The index that is the row's number never does.
test_an_index_that_differs_is_found() {
    probe probes nonuniform main 8x8
    rows "nonuniform_index 48 1 0 probes.hlsl:$(line_that differs) index(t2,space3)" "$FINDINGS"
    rows '96 96' 'SELECT count(*), sum(value = iif(component, 0, x % 4)) FROM ray_values'
    rows 0 'SELECT count(*) FROM queries'
    exits 1 pixlog check run.db
    has out NonUniformResourceIndex
    exits 0 pixlog rays run.db --thread 3,0
    has out "index(t2,space3) is 3, but 0 in the first lane of its wave, at probes.hlsl:$(line_that differs)"
    exits 0 pixlog summary run.db
    has out 'the trace has 48 values'
}

test_breaks_and_indices_are_found_beside_rays() {
    probe probes-heap rayquery,nonuniform,debugbreak main 8x8
    local broke
    broke="debug_break 3 5 0 probes.hlsl:$(line_that breaks) NULL"
    rows "$broke; nonuniform_index 48 1 0 probes.hlsl:$(line_that differs) index(heap)" "$FINDINGS"
    rows '3 3' "SELECT count(*), sum((q.x, q.y) = (f.x, f.y)) FROM query_findings AS f
                JOIN queries AS q ON q.id = query_id WHERE rule = 'debug_break'"
    exits 0 pixlog rays run.db --thread 5,0
    has out "DebugBreak(), at probes.hlsl:$(line_that breaks)"
}

test_helpers_that_are_not_inlined_know_their_thread() {
    probe probes-library nonuniform,debugbreak Raygen 8x8
    local broke
    broke="debug_break 3 5 0 probes.hlsl:$(line_that breaks) NULL"
    rows "$broke; nonuniform_index 48 1 0 probes.hlsl:$(line_that differs) index(t2,space3)" "$FINDINGS"
}

test_a_run_that_never_breaks_is_sound() {
    probe probes-heap debugbreak main 5x8
    exits 0 pixlog check run.db
}

test_the_break_itself_is_gone() {
    instrument probes-heap --pass debugbreak
    exits 0 pixlog inspect probes-heap.dxil --ir
    lacks out debugBreak
    instrument probes-heap
    exits 0 pixlog inspect probes-heap.dxil --ir
    has out debugBreak
}

# Its indices are marked, or come from a constant buffer or from the wave's first lane.
test_nothing_is_added_to_a_sound_shader() {
    exits 0 instrument probes-sound --pass nonuniform,debugbreak
    has err 'has nothing for these passes to log'
    cmp "$data/dxil/probes-sound.dxil" probes-sound.dxil
}

test_indices_that_only_look_uniform_are_checked() {
    local mark expected=()
    for mark in 'in a grid' 'without end' 'after a loop' 'of a record' 'after a ray'; do
        expected+=("$(line_that "$mark")")
    done
    instrument probes-subtle --pass nonuniform
    same "${expected[*]}" "$(sed -n 's/^value .*probes.hlsl:\([0-9]*\):.*/\1/p' run/sites-probes-subtle.txt | sort -n | xargs)"
}

test_the_passes_need_detail() {
    refuses 'need detail' instrument "$data/dxil/probes.dxil" -o a.dxil --pass nonuniform --no-detail
    refuses 'record version 2' instrument "$data/dxil/probes.dxil" -o a.dxil --pass debugbreak --record-version 1
}

test_the_new_getters_read_candidates() {
    instrument probes-getters
    has run/sites-probes-getters.txt readsCandidates=1
}

test_steps_record_all_nine_coordinates_of_a_triangle() {
    local call
    instrument probes-getters --pass rayquery,debug --thread 0,0
    call=$(sed -n 's/^instruction \([0-9]*\) .*CandidateTriangleObjectPosition.*/\1/p' run/sites-probes-getters.txt)
    same 9 "$(grep -o "[:;]$call,f,[0-9]*,a" run/sites-probes-getters.txt | wc -l)"
}

test_bits_of_a_long_vector() {
    exits 0 pixlog inspect "$data/dxil/probes-vectors.dxil" --verify
}

# DXC marks a model in preview with a digest of twos.
test_a_preview_keeps_its_mark() {
    instrument probes-getters
    same 02020202020202020202020202020202 "$(od -An -tx1 -j4 -N16 probes-getters.dxil | tr -d ' ')"
}

test_outputs_are_valid() {
    local shader
    needs dxv
    for shader in probes probes-heap probes-library probes-getters probes-stages probes-subtle; do
        instrument $shader --pass rayquery,nonuniform,debugbreak,debug --thread 0,0 --position-row 1
        exits 0 dxv $shader.dxil
    done
}

run_tests
