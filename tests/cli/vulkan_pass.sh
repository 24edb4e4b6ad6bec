#!/usr/bin/env bash
# The SPIR-V pass's code, on a device.  Expected rows are those of Direct3D's captures, or follow
# from the sources in data/spirv.
# shellcheck source=tests/cli/vulkan_lib.sh
. "$PIXLOG_SOURCE/tests/cli/vulkan_lib.sh"

# logged NAME 'OPTIONS' [KEY=VALUE]...: runs 8 by 8 threads of the instrumented shader, and makes dump.db.
logged() {
    local options
    read -ra options <<<"$2"
    install_app
    mkdir -p run
    exits 0 pixlog instrument "$data/spirv/$1.spv" -o logged.spv --sites run/sites.txt --capacity 512 --force "${options[@]}"
    exits 0 "$app" courtyard shader=./logged.spv width=8 height=8 logs=run out=output.bin capacity=512 "${@:3}"
    lacks out Validation
    exits 0 with_raw_files run decode -o dump.db --force
}

# Microsoft's pass writes a query's record when it ends, so ids differ.  Its driver met candidates in
# its own order.
traversals() {
    sql "$1" 'SELECT x, y, invocation, round(origin_y, 4), dir_z, t_min, round(t_max, 4), mask, flags, reason, outcome,
            candidate_count, round(t_hit, 4), instance, geometry, primitive FROM queries ORDER BY 1, 2, 3;
        SELECT c.x, c.y, c.invocation, c.kind, round(t, 4), round(c.u, 4), round(c.v, 4), c.instance, c.geometry, c.primitive,
            non_opaque FROM candidates AS c ORDER BY 1, 2, 3, 5, 10' | tr ';' '\n'
}

test_queries_end_as_in_direct3d_however_they_are_kept() {
    local shape

    decode_capture lifecycle
    traversals lifecycle.db >expected
    for shape in 1.0 array function parameter shared; do
        logged lifecycle-$shape ''
        traversals dump.db >actual
        diff expected actual
        cmp "$data/captures/lifecycle/output.bin" output.bin
        rows '152 152' "SELECT count(*), sum(link = 'exact') FROM candidates"
    done
}

test_detail_has_a_last_commit_and_the_wave() {
    logged lifecycle-parameter '--subgroup-stages 0x20' detail=1
    rows '8 8' "SELECT count(*), sum(outcome = 'triangle' AND reason = 'exited') FROM queries WHERE x = 4"
    rows '8 8' "SELECT count(*), sum(committed AND committed_t = 2.75 AND current_t = 10) FROM candidates WHERE x = 7"
    rows '96 96' 'SELECT count(*), sum(lane = (x + 8 * y) % wave_size) FROM queries'
    logged lifecycle-parameter '' detail=1
    rows '96 0' 'SELECT count(t_max), count(wave) FROM queries'
}

test_a_loop_of_one_block_keeps_its_phis() {
    logged shapes ''
    rows '64 64 0 0' "SELECT count(*), sum(candidate_count = 3 AND mask = 255 AND reason = 'completed'), min(site_id), max(site_id) FROM queries"
    rows 64 'SELECT count(DISTINCT x + 8 * y) FROM queries'
    same '3 0 0 0' "$(od -An -tu4 -w16 -v output.bin | sort -u | xargs)"
}

test_a_query_lives_as_long_as_in_the_source() {
    logged lifetimes ''
    rows 'exited exited exited exited exited exited completed' \
        "SELECT group_concat(reason, ' ') FROM (SELECT reason FROM queries WHERE x + y = 0 ORDER BY invocation)"
    rows 3 'SELECT candidate_count FROM queries WHERE x + y = 0 AND invocation = 6'
    rows 'in InArray; in Plain; in Start; in StartIf' 'SELECT DISTINCT site_name FROM site_names ORDER BY 1'
}

test_values_from_glsl() {
    logged values '' detail=1
    rows 'before 128 128; flags 32 32; floats 192 192; in_helper 64 64; negative 64 64' "SELECT name, count(*), sum(value = CASE name
            WHEN 'before' THEN iif(component, y, x) WHEN 'negative' THEN -x WHEN 'in_helper' THEN x + 100
            WHEN 'flags' THEN CASE component WHEN 1 THEN y > 3 WHEN 2 THEN 0 ELSE 1 END
            ELSE CASE component WHEN 0 THEN x WHEN 1 THEN 0.5 ELSE -y END END
        AND (query_id IS NULL) = (name = 'before')) FROM ray_values GROUP BY name"
}

test_values_from_hlsl() {
    logged values-hlsl '' detail=1
    rows 'before 128 448; floats 192 32' 'SELECT name, count(*), CAST(sum(value) AS INTEGER) FROM ray_values GROUP BY name'
}

test_each_way_to_a_trace_is_a_site() {
    logged lifecycle-parameter ''
    rows '0 1; 1 1; 2 1; 3 2; 4 1; 5 1; 6 2; 7 1; 10' 'SELECT x, count(DISTINCT site_id) FROM queries GROUP BY x; SELECT count(DISTINCT site_id) FROM queries'
    rows '44; 54; 61,63' "SELECT group_concat(DISTINCT substr(inlined_at, 16, 2)) FROM queries JOIN sites ON sites.id = site_id WHERE x IN (0, 2, 3) GROUP BY x"
}

test_a_shader_called_main_goes_by_its_file() {
    export VK_KHRONOS_VALIDATION_UNIQUE_HANDLES=false # or validation crashes on the deferred pipeline
    runs_alike '' rays
    rows pipeline.glsl 'SELECT DISTINCT name FROM ray_shaders'
}

run_tests
