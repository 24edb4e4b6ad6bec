#!/usr/bin/env bash
# The traceray pass, on whole pipelines.  data/shaders/bounces.hlsl describes the main one.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"

BOTH=(--pass 'rayquery,traceray' --capacity 8192)
TABLES=('miss=Miss,ShadowMiss' 'groups=Closest:Cutout,:ShadowCutout,ClosestBall:Hollow:Ball,::ShadowBall' boxes=2)
LAUNCH=(size=12x8 capacity=8192 detail=1 values=8192)

# pipeline_on_cpu FOLDER 'LIBRARY...' KEY=VALUE...
pipeline_on_cpu() {
    local library shaders=()
    needs llc llvm-dis
    mkdir -p "$1"
    for library in $2; do
        compile_for_cpu "$library" "$1-${library##*/}.so"
        shaders+=("shader=./$1-${library##*/}.so")
    done
    "$PIXLOG_BUILD/tests/runtime/run" "${shaders[@]}" entry=Raygen "out=$1" "${@:3}"
}

pipeline_on_device() {
    local library shaders=()
    mkdir -p "$1"
    for library in $2; do
        shaders+=("lib=$library")
    done
    exits 0 d3d12run space=9000 depth=3 "${shaders[@]}" "out=$1" "${@:3}"
}

PLAIN=$(printf '%s ' "$data"/dxil/bounces-{rays,hits,offers}.dxil)
LOGGED='bounces-rays.dxil bounces-hits.dxil bounces-offers.dxil'

# Each library on its own.
instrument_parts() {
    instrument bounces-rays "${BOTH[@]}" "$@"
    instrument bounces-hits "${BOTH[@]}" --site-base 100 "$@"
    instrument bounces-offers "${BOTH[@]}" --site-base 200 "$@"
}

decode_folder() {
    rm -f run/{effects,steps}.bin
    exits 0 pixlog decode run -o run.db --force
}

none() {
    rows '' "$1"
}

# Each pipeline ray `p`, with the inline ray `q` that its thread traced just before it.
TWINS="queries AS p JOIN queries AS q
    ON (q.x, q.y, q.ordinal, q.kind, p.kind) = (p.x, p.y, p.ordinal - 1, 'inline', 'pipeline')"

# value NAME COMPONENT: as the shader logged it with `queries`.
value() {
    echo "(SELECT value FROM ray_values WHERE query_id = queries.id AND name = '$1' AND component = ${2:-0})"
}

# On lavapipe, a report that is refused overwrites the barycentrics that a shader gets.
agrees_with_twins() {
    none "SELECT p.id FROM $TWINS WHERE
        (p.origin_x, p.origin_y, p.origin_z, p.dir_x, p.dir_y, p.dir_z, p.t_min, p.t_max, p.flags & ~8, p.mask, p.parent_id) IS NOT
        (q.origin_x, q.origin_y, q.origin_z, q.dir_x, q.dir_y, q.dir_z, q.t_min, q.t_max, q.flags, q.mask, q.parent_id)
        OR p.outcome = 'unknown' OR (p.outcome = 'miss') <> (q.outcome = 'miss')
        OR p.flags = 0 AND ((p.outcome, p.instance, p.geometry, p.primitive, p.instance_id, p.front_face) IS NOT
                            (q.outcome, q.instance, q.geometry, q.primitive, q.instance_id, q.front_face)
                            OR abs(p.t_hit - q.t_hit) > 1e-4
                            OR abs(p.u - q.u) + abs(p.v - q.v) > 1e-4 AND p.id NOT IN (
                                SELECT query_id FROM candidates WHERE kind = 'procedural'))"
}

agrees_with_getters() {
    none "SELECT id FROM queries WHERE shader GLOB 'Closest*' AND
        ((t_hit, instance, geometry, primitive, instance_id, hit_kind) IS NOT
         ($(value t), $(value what 0), $(value what 1), $(value what 2), $(value what 3), $(value kind))
         OR (abs(u - $(value uv 0)) + abs(v - $(value uv 1)) < 1e-7) IS NOT (outcome = 'triangle' OR NULL))"
    none "SELECT id FROM queries WHERE kind = 'pipeline' AND mask = 0xFF AND recursion IS NOT $(value level)"
    same "$(sql run.db "SELECT query_id, max(iif(component = 0, value, 0)), round(max(iif(component = 1, value, 0)), 4),
                round(max(iif(component = 2, value, 0)), 4), CAST(max(iif(component = 3, value, 0)) AS INTEGER)
            FROM ray_values WHERE name = 'offered' GROUP BY id ORDER BY query_id, id")" \
        "$(sql run.db "SELECT query_id, t, round(u, 4), round(v, 4), primitive FROM candidates WHERE shader GLOB '*Cutout'
            ORDER BY query_id, id")"
}

check_bounces() {
    agrees_with_twins
    agrees_with_getters
    rows 120 'SELECT count(*) FROM queries WHERE recursion = 1'
    rows '0 0 0 1 0; 0 0 0 2 1; 12 1 1 2 1; 12 1 1 3 2' \
        "SELECT DISTINCT flags, hit_group_offset, miss_index, recursion, depth FROM queries WHERE kind = 'pipeline' ORDER BY 1, 4"
    rows 'hit NULL; miss Miss; miss ShadowMiss; procedural NULL; procedural ClosestBall; triangle NULL; triangle Closest' \
        "SELECT DISTINCT outcome, shader FROM queries WHERE kind = 'pipeline' ORDER BY 1, 2"
    # A call's site is in the shader that its parent ran.
    none "SELECT c.id FROM queries AS c JOIN sites ON sites.id = c.site_id LEFT JOIN queries AS p ON p.id = c.parent_id
        WHERE entry IS NOT coalesce(p.shader, 'Raygen')"
    rows exact 'SELECT DISTINCT link FROM candidates'
    rows 'Ball accepted; Ball unreported; Cutout accepted; Cutout ignored; Hollow accepted; Hollow ignored; ShadowCutout ended; ShadowCutout ignored' \
        "SELECT DISTINCT shader, decision FROM candidates WHERE shader <> 'ShadowBall' AND (shader, decision) <> ('Ball', 'ignored') ORDER BY 1, 2"
    # The fence is solid where frac(7 v) < 0.4, and an intersection shader keeps the t that counted.
    none "SELECT id FROM candidates WHERE shader GLOB '*Cutout' AND instance = 2 AND
        (7 * v - CAST(7 * v AS INTEGER) < 0.4) <> committed"
    none "SELECT id FROM queries WHERE outcome = 'procedural' AND kind = 'pipeline' AND NOT EXISTS (
        SELECT 1 FROM candidates WHERE query_id = queries.id AND shader GLOB '*Ball' AND t = t_hit AND committed)"
    exits 0 pixlog check run.db
}

test_the_sample_pipeline() {
    instrument pipeline "${BOTH[@]}"
    pipeline_on_cpu run pipeline.dxil size=24x16 capacity=8192 groups=Closest
    decode_folder
    rows 'inline 1152 0; pipeline 768 0' "SELECT kind, count(*), sum(outcome = 'unknown') FROM queries GROUP BY 1"
    rows 768 "SELECT count(*) FROM queries AS c JOIN queries AS p ON p.id = c.parent_id WHERE p.kind = 'pipeline'"
    # Without its side table, and among records of other kinds.
    exits 0 pixlog decode run/{queries,candidates}.bin -o bare.db
    lacks err malformed
    same 'miss 324; triangle 444' "$(sql bare.db "SELECT outcome, count(*) FROM queries WHERE kind = 'pipeline' GROUP BY 1")"
}

test_bounces() {
    instrument_parts
    pipeline_on_cpu plain "$PLAIN" "${TABLES[@]}" "${LAUNCH[@]}"
    pipeline_on_cpu run "$LOGGED" "${TABLES[@]}" "${LAUNCH[@]}" scene=1
    cmp plain/output.bin run/output.bin
    decode_folder
    check_bounces
    rows 'ended' "SELECT DISTINCT decision FROM candidates WHERE shader = 'ShadowBall' AND committed"

    local thread
    thread=$(sql run.db "SELECT x || ',' || y FROM candidates WHERE shader = 'ShadowCutout' AND committed LIMIT 1")
    exits 0 pixlog rays run.db --thread "$thread"
    has out 'SKIP_CLOSEST_HIT_SHADER, hit group offset 1 and stride 0, miss index 1'
    has out '; ShadowCutout: accepted, and ended the search  <- the hit'
    has out '; ran Closest'
    exits 0 pixlog why run.db --where "outcome = 'hit'"
    has out 'it may be the hit'
    has out 'hit walls'
    lacks out 'passed through walls: unknown'
    exits 0 pixlog summary run.db --json
    same "$(sql run.db "SELECT count(*) FROM candidates WHERE shader = 'Hollow'")" \
        "$(json '.shaders[] | select(.name == "Hollow").runs')"
    exits 0 pixlog summary run.db --json --where "outcome = 'hit'"
    same 1 "$(json '[.sites[] | select(.rays > 0).hit_rate] | unique[]')"
    exits 0 pixlog image run.db shader -o shader.png

    # A hit group table that is too short for the instance of the spheres.
    forge run.db 'UPDATE segment SET hit_group_records = 3'
    exits 0 pixlog query run.db --format csv "SELECT query_id FROM query_findings WHERE rule = 'hit_group_outside_table' ORDER BY 1"
    same "$(sql run.db "SELECT id FROM queries WHERE outcome = 'procedural' AND flags = 12" | tr -d ';')" \
        "$(tail -n +2 out | tr -d '\r' | xargs)"
}

test_a_capture_from_a_driver() {
    exits 0 pixlog decode "$data/pipeline.bin" -o run.db
    agrees_with_twins
    agrees_with_getters
    rows '3 2 4' 'SELECT DISTINCT max_recursion, miss_records, hit_group_records FROM segments'
    exits 0 pixlog check run.db
}

test_libraries_that_log_nothing() {
    instrument_parts
    pipeline_on_cpu run "$LOGGED" "${TABLES[@]}" "${LAUNCH[@]}" scene=1
    decode_folder
    mv run.db whole.db

    local ray='x, y, origin_x, origin_y, origin_z, dir_x, dir_y, dir_z, flags' part
    for part in rays hits offers; do
        pipeline_on_cpu run "${LOGGED/bounces-$part/$data/dxil/bounces-$part}" "${TABLES[@]}" "${LAUNCH[@]}" scene=1
        decode_folder
        # Whatever it still claims is so.
        none "ATTACH 'whole.db' AS whole;
            SELECT $ray, outcome, t_hit, shader FROM queries WHERE kind = 'pipeline' AND (outcome = 'miss' OR t_hit)
            EXCEPT SELECT $ray, outcome, t_hit, shader FROM whole.queries;
            SELECT $ray FROM queries WHERE outcome = 'hit' EXCEPT SELECT $ray FROM whole.queries WHERE outcome <> 'miss';
            SELECT id FROM queries AS q WHERE recursion > (
                SELECT max(recursion) FROM whole.queries WHERE ($ray) = (q.${ray//, /, q.}))"
        sql run.db "SELECT DISTINCT outcome, mask IS NULL FROM queries WHERE kind = 'pipeline' ORDER BY 1, 2" >"$part.txt"
        exits 0 pixlog check run.db
    done
    same 'procedural 0; procedural 1; triangle 0; triangle 1; unknown 0' "$(cat rays.txt)"
    same 'hit 0; miss 0; miss 1; unknown 0' "$(cat hits.txt)"
    same 'hit 0; miss 0; procedural 0; triangle 0' "$(cat offers.txt)"
}

test_sampling_and_a_full_log() {
    instrument_parts --sample-rate 3
    pipeline_on_cpu run "$LOGGED" "${TABLES[@]}" "${LAUNCH[@]}"
    decode_folder
    agrees_with_twins
    rows 1 'SELECT count(*) BETWEEN 20 AND 60 FROM queries WHERE recursion = 1'

    # A ray takes two records, so the last has no result.
    BOTH=(--pass traceray --capacity 101)
    instrument_parts --no-detail
    pipeline_on_cpu run "$LOGGED" "${TABLES[@]}" size=12x8 capacity=101
    decode_folder
    rows '51 50 1' "SELECT count(*), count(shader), sum(outcome = 'unknown') FROM queries"
}

test_a_model_without_geometry_indices() {
    instrument bounces-6.3 "${BOTH[@]}"
    pipeline_on_cpu run bounces-6.3.dxil "${TABLES[@]}" "${LAUNCH[@]}" scene=1
    decode_folder
    rows '0 0' "SELECT count(geometry), sum(outcome = 'unknown') FROM queries"
    exits 0 pixlog check run.db
    # The replay finds it: the back wall is geometry 0, and the crate 2.
    exits 0 pixlog why run.db --thread 5,3 --where 'recursion = 1'
    has out 'geometry 0, primitive 0'
    exits 0 pixlog why run.db --thread 6,4 --where 'recursion = 1'
    has out 'geometry 2, primitive 0'
}

test_hit_objects() {
    instrument bounces-objects "${BOTH[@]}"
    pipeline_on_cpu plain "$data/dxil/bounces-objects.dxil" "${TABLES[@]}" "${LAUNCH[@]}"
    pipeline_on_cpu run bounces-objects.dxil "${TABLES[@]}" "${LAUNCH[@]}"
    cmp plain/output.bin run/output.bin
    decode_folder
    agrees_with_twins
    agrees_with_getters
    none "SELECT id FROM queries WHERE outcome IN ('hit', 'unknown')"
    none "SELECT id FROM queries WHERE table_index IS NOT
        iif(outcome = 'miss', miss_index, hit_group_offset + 2 * (outcome = 'procedural')) AND kind = 'pipeline'"
    # Row 0 invokes a NOP.  Of two objects for one ray, only the first is invoked.
    none 'SELECT id FROM queries WHERE y = 0 AND mask = 0xFF AND recursion = 1 AND shader IS NOT NULL'
    none "SELECT id FROM queries WHERE y > 0 AND flags = 0 AND mask = 0xFF AND kind = 'pipeline' AND shader IS NULL"
    rows '96 96; 96 0' 'SELECT count(*), count(shader) FROM queries WHERE mask = 1 GROUP BY site_id'
}

test_calls_in_helpers() {
    local tables=('groups=Closest:Any,Closest::Box' boxes=1 "${LAUNCH[@]}")
    instrument bounces-apart "${BOTH[@]}"
    pipeline_on_cpu plain "$data/dxil/bounces-apart.dxil" "${tables[@]}"
    pipeline_on_cpu run bounces-apart.dxil "${tables[@]}"
    cmp plain/output.bin run/output.bin
    decode_folder
    rows '96 raytracing 255 0 0 0' 'SELECT count(DISTINCT x * 8 + y), stage, mask, hit_group_offset, hit_group_stride,
        miss_index FROM queries JOIN sites ON sites.id = site_id WHERE recursion = 1'
    # The first panel is ignored, and attributes of one word have no barycentrics.
    rows '1 1.2 NULL' 'SELECT DISTINCT depth, round(t_hit, 3), u FROM queries WHERE recursion = 2'
    rows 'accepted 3.0' "SELECT DISTINCT decision, t FROM candidates WHERE shader = 'Box' AND current_t > 3"
}

test_the_pool() {
    instrument bounces-6.3 "${BOTH[@]}"
    pipeline_on_cpu run bounces-6.3.dxil "${TABLES[@]}" "${LAUNCH[@]}"
    "$PIXLOG_BUILD/tests/runtime/instrument" 1 1 4 <"$data/dxil/bounces-6.3.dxil" >pooled.dxil
    pipeline_on_cpu pool pooled.dxil "${TABLES[@]}" "${LAUNCH[@]}" pool=1000000
    diff -r run pool -x 'sites*'
    pipeline_on_cpu idle pooled.dxil "${TABLES[@]}" "${LAUNCH[@]}" pool=0
    cmp run/output.bin idle/output.bin
}

test_options_and_validity() {
    refuses 'needs record version 2' instrument "$data/dxil/pipeline.dxil" -o a.dxil --pass traceray --record-version 1
    exits 0 instrument bounces-apart
    has err '--pass traceray'
    instrument bounces-offers --pass traceray --no-candidates --no-detail
    lacks run/sites-bounces-offers.txt shader
    instrument bounces-offers --pass traceray --no-detail
    refuses 'instrumented already' instrument bounces-offers.dxil -o a.dxil --pass traceray

    local name options
    needs dxv
    for name in bounces-{rays,hits,offers,6.3,objects,apart} library; do
        for options in 'rayquery,traceray' 'traceray --no-detail --roi 1,1,0,5,5,0' 'traceray,debug --thread 1,1'; do
            # shellcheck disable=SC2086
            instrument "$name" --pass $options
            exits 0 dxv "$name.dxil"
        done
    done
}

test_on_a_device() {
    needs_device
    instrument_parts
    pipeline_on_device plain "$PLAIN" "${TABLES[@]}" "${LAUNCH[@]}"
    pipeline_on_device run "$LOGGED" "${TABLES[@]}" "${LAUNCH[@]}" scene=1
    cmp plain/output.bin run/output.bin
    decode_folder
    check_bounces
}

run_tests
