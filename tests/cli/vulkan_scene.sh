#!/usr/bin/env bash
# That the Vulkan layer records acceleration structures, and ties each ray to the one that it traced.
# shellcheck source=tests/cli/vulkan_lib.sh
. "$PIXLOG_SOURCE/tests/cli/vulkan_lib.sh"

# The replay explains every ray, against the structure that its binding had.
agrees() {
    rows '' "SELECT rule, detail FROM findings WHERE rule LIKE '%contradict%'"
    rows 0 "SELECT count(*) - (SELECT sum(sure) FROM replays) FROM query_structures WHERE doubt IS NOT 'null'"
    rows 1 'SELECT DISTINCT is_bound FROM query_structures'
}

test_every_format_from_inputs_that_are_long_gone() {
    runs_alike '--frames 3' formats present=boundary
    has messages "holds the program's meshes"
    agrees
    rows "$(sed -n 's/ formats$//p' plain)" 'SELECT count(DISTINCT instance) FROM queries'
    all_was_logged
}

test_copies_pointers_and_names() {
    runs_alike '' copies
    agrees
    rows 'halves 0 0; halves 1 0; compact 0 0; compact 1 0; boxes 0 0; boxes 0 1' \
        'SELECT DISTINCT instance_name, geometry, primitive FROM queries WHERE t_hit ORDER BY instance, 2, 3'
    rows 'copy 4' 'SELECT action, instances FROM structures JOIN segment_structures ON structure_id = id'
    rows 0 'SELECT count(*) FROM bad_updates'
}

test_an_illegal_update() {
    hooked 0 '' copies illegal=1
    exits 0 pixlog decode dump.bin
    rows 'bad_update a top level: instance 3 became active' 'SELECT rule, detail FROM findings'
}

test_each_frame_has_its_updates() {
    runs_alike '--frames 1-3' updates present=boundary
    agrees
    rows '100.0 0.0 0.0; 105.0 5.0 0.0; 125.0 5.0 20.0' \
        'SELECT DISTINCT t_hit, min_z, m23 FROM queries AS q JOIN query_structures ON query_id = q.id
         JOIN instances USING (structure_id, instance) JOIN meshes ON meshes.id = mesh_id ORDER BY 1'
}

test_a_build_that_runs_twice_in_a_submission_is_known_only_once() {
    runs_alike '' repeats
    rows '1 NULL unrecorded; 2 2 NULL' \
        'SELECT DISTINCT q.instance_id, i.instance_id, doubt FROM queries AS q JOIN query_structures AS s ON query_id = id
         LEFT JOIN instances AS i USING (structure_id) WHERE t_hit ORDER BY 1'
}

test_each_ray_has_the_top_level_of_its_binding() {
    runs_alike '' bindings
    agrees
    rows '10 11 12 13 14; 20 21 22 23 24; 30 31 32 33 34; 40 41 42 43 44; 50 51 52 53 54; 60 null 52 53 64; 71' \
        "SELECT group_concat(traced, ' ') FROM (
             SELECT DISTINCT origin_x, origin_y, coalesce(i.instance_id, doubt) AS traced
             FROM queries JOIN query_structures ON query_id = id LEFT JOIN instances AS i USING (structure_id) ORDER BY 1, 2)
         GROUP BY origin_x"

    # An address is another in each run.
    mv dump.db first.db
    hooked 0 '' bindings
    exits 0 pixlog decode dump.bin
    exits 0 pixlog diff first.db dump.db
}

test_no_scene() {
    runs_alike --no-scene copies
    lacks dump.bin SBUF
    rows 0 'SELECT count(*) FROM query_structures'
}

run_tests
