#!/usr/bin/env bash
# From a Vulkan program's shaders to `why`: what its rays did.
# shellcheck source=tests/cli/vulkan_lib.sh
. "$PIXLOG_SOURCE/tests/cli/vulkan_lib.sh"

# line_of FILE TEXT: in data/vulkan.
line_of() {
    grep -nF "$2" "$data/vulkan/$1" | cut -d: -f1
}

# same_rays TRACE: dump.db has its rays, thread by thread, but for rounding.  The order of a search is
# the driver's, and decides which hit ends it and which candidates come before a hit.  It may also
# offer boxes that the ray passes by.
same_rays() {
    rows "$(sql "$1" 'SELECT count(*), count(*) FROM queries')" "
        ATTACH '$1' AS other;
        SELECT (SELECT count(*) FROM main.queries), count(*)
        FROM main.queries AS a JOIN other.queries AS b USING (x, y, ordinal, mask, flags, t_min)
        WHERE abs(a.origin_x - b.origin_x) + abs(a.origin_y - b.origin_y) + abs(a.origin_z - b.origin_z) +
              abs(a.dir_x - b.dir_x) + abs(a.dir_y - b.dir_y) + abs(a.dir_z - b.dir_z) < 0.002
          AND (a.outcome = 'miss') = (b.outcome = 'miss')
          AND (a.outcome = 'miss' OR flags & 4 OR abs(a.t_hit - b.t_hit) < 0.002 AND
               (a.instance, a.geometry, a.primitive) = (b.instance, b.geometry, b.primitive))"

    local offers="SELECT q.x, q.y, q.ordinal, c.instance, c.primitive
                  FROM candidates AS c JOIN queries AS q ON q.id = query_id
                  WHERE outcome = 'miss' AND c.kind = 'triangle' ORDER BY 1, 2, 3, 4, 5"
    diff <(sqlite3 "$1" "$offers") <(sqlite3 dump.db "$offers")
}

# The other capture is of Direct3D 12, by Microsoft's pass.
test_the_courtyard_has_the_rays_of_its_twin() {
    runs_alike '' courtyard
    exits 0 pixlog decode "$data/dump.bin" -o twin.db
    same_rays twin.db
    all_was_logged
    all_is_sound
    rows '1 144 88 vulkan' 'SELECT frame, launch_width, launch_height, (SELECT DISTINCT api FROM sites) FROM segments'
    rows "courtyard.comp $(line_of courtyard.comp 'scene, flags, 0x03') Occluded" \
        'SELECT DISTINCT file, line, coalesce(source_function, function)
         FROM queries JOIN sites ON sites.id = site_id WHERE mask = 3'

    # The twin's query 1927 passes through the fence, which its mask leaves out.
    exits 0 pixlog why dump.db --query "$(sql dump.db "ATTACH 'twin.db' AS twin; SELECT a.id FROM main.queries AS a
        JOIN twin.queries AS b USING (x, y, ordinal) WHERE b.id = 1927")"
    has out 'instance 2 at t 1.46'
    has out 'instance mask 0x04 and ray mask 0x03 share no bit'
}

test_candidates_values_and_mistakes() {
    runs_alike '' courtyard shader=fence width=8 height=1
    rows '0 triangle 0.4 completed; 1 miss NULL completed; 2 triangle 2.0 completed; 3 miss NULL aborted; 4 triangle 0.4 completed' \
        'SELECT x, outcome, round(t_hit, 4), reason FROM queries WHERE x < 5 ORDER BY x'
    rows '0.4 2 50 0; 1.2 2 50 0; 2.0 2 50 0' \
        'SELECT round(t, 4), instance, instance_id, committed FROM candidates WHERE x = 1 ORDER BY t'
    rows 2.0 'SELECT round(t, 4) FROM candidates WHERE x = 2 AND committed'
    rows 6 "SELECT count(*) FROM ray_values JOIN queries ON queries.id = query_id
            WHERE name = 'offers' AND value = candidate_count"
    rows "2.5 fence.comp:$(line_of fence.comp '"mixed"'); -2.0 fence.comp:$(line_of fence.comp '"mixed"')" \
        "SELECT value, location FROM ray_values WHERE name = 'mixed' AND x = 2 ORDER BY component"

    exits 0 pixlog rays dump.db --thread 3,0
    has out 'instance 2 with custom index 50'
    has out 'result: miss, after rayQueryTerminateEXT()'
    exits 0 pixlog why dump.db --thread 1,0
    has out 'a candidate with no rayQueryConfirmIntersectionEXT()'
    exits 1 pixlog check dump.db
    rows 'infinite_origin error 1 5' 'SELECT rule, severity, count, x FROM findings'
}

test_every_stage_of_a_draw() {
    captures '' stages
    all_was_logged
    all_is_sound
    rows '1 ps 16; 2 vs 32; 3 gs 48; 4 ds 64; 4 hs 64; 5 ms 80; 6 as 96' \
        "SELECT CAST(origin_x AS INTEGER), stage, count(DISTINCT x || ',' || y)
         FROM queries JOIN sites ON sites.id = site_id GROUP BY 1, 2"
}

# data/vulkan/pipeline.glsl says what each x % 4 does.  Launches 1 to 4 have 40 threads of each.
test_ray_pipelines() {
    # With its own handles, validation 1.4.341 crashes once a driver has declined to defer.
    export VK_KHRONOS_VALIDATION_UNIQUE_HANDLES=false
    runs_alike '' rays
    has plain "1:4 has 64 threads and the sum $((16 * (110 + 1 + 111 + 100)))"
    all_was_logged
    all_is_sound
    rows '1 8 2; 2 NULL NULL; 3 24 2; 4 32 2' 'SELECT id, launch_width, launch_height FROM segments'
    rows 0 'SELECT count(*) FROM queries WHERE origin_x <> segment_id'
    same '0 raygeneration 0 triangle 100.0 0 7 40
0 closesthit 1 procedural 10.0 1 9 40
1 raygeneration 0 miss NULL NULL NULL 40
1 miss 1 triangle 100.0 0 7 40
2 raygeneration 0 procedural 111.0 1 9 40
3 raygeneration 0 triangle 100.0 0 7 40' "$(sql dump.db '
        SELECT x % 4, stage, ordinal, outcome, round(t_hit, 3), instance, instance_id, count(*)
        FROM queries JOIN sites ON sites.id = site_id GROUP BY 1, 3, 2, 4, 5, 6, 7' | sed 's/; /\n/g')"
    rows '0 1 40; 1 1 40; 2 0 40; 3 1 40' \
        "SELECT x % 4, committed, count(*) FROM candidates WHERE instance = 0 AND link = 'exact' GROUP BY 1, 2"
    rows "pipeline.glsl $(line_of pipeline.glsl 'vec3(launch, frame, 1)')" \
        "SELECT DISTINCT file, line FROM queries JOIN sites ON sites.id = site_id WHERE stage = 'closesthit'"
}

# The crate's record lies just past the table, where the driver finds it all the same.
test_an_instance_that_points_past_the_table() {
    unset VK_INSTANCE_LAYERS
    hooked 0 '' rays hit_groups=1
    exits 0 pixlog decode dump.bin
    exits 1 pixlog check dump.db
    has out "(instance 1, geometry 0, index 1 = 0 + 0 * 0 + the instance's 1, in a table of 1)"
}

test_structures_that_are_updated() {
    captures '--frames 1-3' updates present=window
    each_frame '1 2 3' 1
    all_is_sound
    rows '1.0 100.0; 2.0 105.0; 3.0 125.0' \
        'SELECT DISTINCT origin_y, round(t_hit, 3) FROM queries WHERE t_hit IS NOT NULL ORDER BY 1'
    rows 'build 0.0 0.0; update 0.0 5.0; update 20.0 5.0' \
        'SELECT action, m23, round(max_z, 3) FROM structures AS s JOIN instances ON structure_id = s.id
         JOIN meshes ON meshes.id = mesh_id WHERE instance = 0 ORDER BY s.id'
}

run_tests
