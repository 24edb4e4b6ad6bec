#!/usr/bin/env bash
# That `pixlog capture` records acceleration structures, and ties each launch to the one it traced.
# shellcheck source=tests/cli/hook_lib.sh
. "$PIXLOG_SOURCE/tests/cli/hook_lib.sh"

# Each launch's frame and number, and the ID and name of the first instance that it could meet.
traced() {
    rows "$1" "SELECT DISTINCT printf('%d:%d', origin_y, origin_x), i.instance_id, i.name, doubt
               FROM queries AS q JOIN query_structures AS s ON query_id = q.id
               LEFT JOIN instances AS i ON (i.structure_id, i.instance) = (s.structure_id, 0) ORDER BY q.id"
}

# The courtyard has four meshes of triangles and one of boxes, as data/harness/scene.h says.
test_a_scene_from_long_before_the_frame() {
    captures '--frames 4' frames present=vulkan
    has messages "holds the program's meshes"
    rows '5 1' 'SELECT (SELECT count(*) FROM meshes), count(*) FROM structures'
    rows '1 0' 'SELECT DISTINCT structure_id, is_stale FROM structure_spans'
    rows 1 'SELECT DISTINCT is_bound FROM query_structures'
    rows 160 'SELECT sum(sure) FROM replays'
    rows '' "SELECT rule FROM findings WHERE rule = 'driver_contradicts_scene'"
    all_was_logged
}

test_each_launch_has_the_build_that_it_traced() {
    captures '--frames 2-3' structures present=vulkan
    launches '2:1 2:2 3:1 3:2'
    traced '2:1 0 NULL NULL; 2:2 102 ground NULL; 3:1 0 NULL NULL; 3:2 103 ground NULL'
    rows '5 0' 'SELECT (SELECT count(*) FROM meshes), max(is_stale) FROM structure_spans'
    all_was_logged
}

test_each_ray_has_the_top_level_of_its_binding() {
    captures '' bindings
    rows '0 0 0 NULL; 1 0 NULL null; 2 0 101 NULL; 4 0 102 NULL; 6 0 103 NULL; 6 1 104 NULL' \
        'SELECT x, y, i.instance_id, doubt FROM queries JOIN query_structures AS s ON query_id = id
         LEFT JOIN instances AS i ON (i.structure_id, i.instance) = (s.structure_id, 0)
         WHERE is_bound AND (x = 6 OR y = 0 AND x IN (0, 1, 2, 4)) ORDER BY x, y'
    rows 8 'SELECT sum(sure) FROM replays'
    rows '' "SELECT rule FROM findings WHERE rule LIKE '%contradict%'"
}

test_a_descriptor_that_is_overwritten_settles_nothing_on_stand_in() {
    captures '' bindings clobbered=1
    rows '4 several' 'SELECT DISTINCT x, doubt FROM queries JOIN query_structures ON query_id = id WHERE NOT is_bound'
}

test_registers_that_hold_something_else_too_on_stand_in() {
    captures '' registers
    traced '1:1 0 NULL NULL; 1:2 NULL NULL several'
}

test_only_vertices_that_indices_reach_are_read_on_stand_in() {
    captures '' overstated
    rows '3 2 2 -7.0; 2 1 1 0.0; 2 2 NULL -7.0' \
        'SELECT primitives, active_primitives, bad_primitive, min_x FROM meshes WHERE max_z = 77'
}

test_what_an_indirect_command_cleared_stays_so_on_stand_in() {
    captures '' cleared
    rows '0.0; 1.0' 'SELECT DISTINCT origin_x FROM queries ORDER BY 1'
}

test_legal_updates_long_after_their_build() {
    captures '--frames 4' refits present=vulkan
    rows '0 16' 'SELECT (SELECT count(*) FROM bad_updates), sum(sure) FROM replays'
    lacks dump.bin SUPD
    rows 8 'SELECT active_primitives FROM meshes ORDER BY id DESC LIMIT 1'
}

test_a_list_that_traces_its_last_run_on_stand_in() {
    captures '--frames 3-4' structures present=vulkan behind=1
    traced '3:1 102 ground NULL; 3:2 103 ground NULL; 4:1 103 ground NULL; 4:2 104 ground NULL'
}

test_equal_buffers_are_written_once_on_stand_in() {
    local buffers
    hooked 0 '--frames 1' structures present=vulkan
    buffers=$(grep -aoF SBUF dump.bin | wc -l)
    hooked 0 '--frames 1-4' structures present=vulkan
    same $((buffers + 3)) "$(grep -aoF SBUF dump.bin | wc -l)"
    hooked 0 '' misuse
    same $((buffers - 1)) "$(grep -aoF SBUF dump.bin | wc -l)"
}

test_a_build_under_a_predicate_is_unknown_on_stand_in() {
    captures '' structures present=vulkan predicated=1
    traced '1:1 0 NULL NULL; 1:2 NULL NULL unrecorded'
    has messages 'under a predicate'
}

test_each_device_has_its_own_scene_on_stand_in() {
    captures '' devices
    rows '1 1; 2 2' 'SELECT segment_id, structure_id FROM segment_structures ORDER BY 1'
}

# The harness records its builds before it has a queue or a pipeline.
test_builds_from_before_any_queue_on_stand_in() {
    local harness=${PIXLOG_WINDOWS_BUILD:-$PIXLOG_BUILD}/data/harness/d3d12run${PIXLOG_WINDOWS_BUILD:+.exe}
    install_app
    cp "$harness" program/
    exits 0 pixlog capture -- "program/${harness##*/}" cs="$data/dxil/repeat.dxil" space=9000
    exits 0 pixlog decode dump.bin
    rows '1 5' 'SELECT id, instances FROM structures'
}

test_no_scene_on_stand_in() {
    captures --no-scene structures present=vulkan
    launches '1:1 1:2'
    lacks messages meshes
    lacks dump.bin SBUF
    rows 0 'SELECT count(*) FROM structure_spans'
}

prepare_tests
run_tests
