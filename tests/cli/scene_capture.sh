#!/usr/bin/env bash
# pixlog_d3d12.h records scenes, on a device that traces rays.  The scenarios are in tests/device/scenes.c.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"
# shellcheck source=tests/cli/directx.sh
. "$PIXLOG_SOURCE/tests/cli/directx.sh"

# capture SCENARIO: makes run.db.
capture() {
    needs dxc jq
    [[ ${D3D12_LIBRARY-} ]] || skip 'no D3D12_LIBRARY'
    dxc -T cs_6_5 "$PIXLOG_SOURCE/tests/device/grid.hlsl" -Fo grid.dxil
    with_d3d12 cc -I"$PIXLOG_SOURCE/instr/include" -I"$PIXLOG_BUILD/instr/include" "$PIXLOG_SOURCE/tests/device/scenes.c" \
        "$PIXLOG_BUILD/instr/.libs/libpixlog-instr.a" "$D3D12_LIBRARY" -Wl,-rpath,"${D3D12_LIBRARY%/*}" -o scenes
    exits 0 ./scenes "$1" grid.dxil run.bin
    mv out printed
    exits 0 pixlog decode run.bin
}

# hits INSTANCES: rays hit these, and the replay agrees with every ray.
hits() {
    exits 0 pixlog why run.db --json
    same '' "$(json '.[] | select(.verdict == "unexplained").instance')"
    same "$1" "$(json 'map(select(.reason == "the hit").instance) | unique[]')"
}

test_every_vertex_and_index_format() {
    capture formats
    hits '0 1 2 3 4 5 6 7 8 9 10 11 12'
}

test_boxes_transforms_and_what_is_inactive() {
    capture shapes
    hits '0 1'
    rows '1 0 3 2; 2 1 3 2' 'SELECT geometries, mirrored_geometries, primitives, active_primitives FROM meshes'
    rows '0 0 0; 0 0 1; 1 0 0; 1 1 0; 2 0 0' 'SELECT DISTINCT instance, geometry, primitive FROM queries WHERE t_hit ORDER BY 1, 2, 3'
    rows 'empty_instance instance 3; unknown_geometry instance 2' 'SELECT rule, detail FROM findings ORDER BY 1'
}

test_marks_of_ray_launches() {
    capture limits
    rows 'direct 3 4 5 2 3 NULL; indirect NULL NULL NULL 7 NULL NULL; plain NULL NULL NULL NULL NULL NULL' \
        'SELECT label, launch_width, launch_height, launch_depth, max_recursion, miss_records, hit_group_records FROM segments'
}

test_instances_behind_pointers() {
    capture pointers
    hits '0 1 2 3 4'
}

test_copies_outlive_their_source() {
    capture copies
    hits '0 1 2'
    rows 'compact top' 'SELECT action, name FROM structures'
    rows 'original 1.0; original 1.0; original 2.0' 'SELECT name, min_z FROM instances JOIN meshes ON id = mesh_id'
}

test_each_ray_finds_its_update() {
    capture updates
    hits 0
    rows '1 8.0 0; 4097 9.0 0; 8193 10.0 0; 12289 10.0 1' \
        'SELECT first_query_id, 5 + min_z, is_stale FROM structure_spans JOIN instances USING (structure_id) JOIN meshes ON id = mesh_id'
    rows 'stale_structure mover 4096' 'SELECT rule, detail, count FROM findings'
    # What was replaced before the capture is gone, and equal buffers are written once.
    rows '2.0; 3.0; 4.0; 5.0' 'SELECT min_z FROM meshes'
    same 6 "$(grep -aoF SBUF run.bin | wc -l)"
}

test_several_top_levels() {
    capture several
    hits 0
    rows 'NULL several; 1 NULL; 2 NULL; NULL unrecorded' 'SELECT structure_id, doubt FROM structure_spans'
}

test_an_illegal_update() {
    capture illegal
    rows 'bad_update top: instance 1 became active' 'SELECT rule, detail FROM findings'
}

test_a_null_structure_is_not_the_fault_of_the_driver() {
    capture null
    rows 'never_hits; rays_contradict_scene' 'SELECT rule FROM findings ORDER BY 1'
}

test_meshes_take_only_their_part_of_a_pool() {
    capture pooled
    hits '0 1 2 3 4 5 6'
    same $((1 << 20)) "$(cat printed)"
    rows '7 0.0' 'SELECT count(*), min(min_z) FROM meshes'
    rows 'unknown_geometry instance 7' 'SELECT rule, detail FROM findings'
}

test_a_mesh_that_is_overwritten_during_a_capture() {
    capture overwritten
    rows 'stale_structure wall after' "SELECT rule, detail, segment_label FROM findings WHERE rule <> 'never_hits'"
}

test_swapped_instances_are_no_difference() {
    capture swapped
    rows '1 0 near; 1 1 far; 2 0 far; 2 1 near' \
        'SELECT DISTINCT segment_id, instance, instance_name FROM queries WHERE t_hit ORDER BY 1, 2'
    exits 0 pixlog diff run.db --frame 1,2
}

test_no_scene() {
    NO_SCENE=1 capture copies
    lacks run.bin SBUF
    refuses 'has no scene' why run.db
}

run_tests
