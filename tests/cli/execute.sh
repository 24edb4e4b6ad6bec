#!/usr/bin/env bash
# Instrument, execute, decode.  Expected rows follow from data/shaders, or are those of the captures.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"

BY_SITE='SELECT site_id, count(*), sum(candidate_count), min(reason) FROM queries GROUP BY 1'

all_exact() {
    rows exact 'SELECT DISTINCT link FROM candidates'
}

# same_lines EXPECTED_FILE ACTUAL_FILE: in any order, and at least one.
same_lines() {
    [[ -s $1 ]] || fail "$1 is empty"
    sort -o "$1" "$1"
    sort "$2" | diff "$1" -
}

# same_rows TRACE SQL: as in run.db.
same_rows() {
    sqlite3 "$1" "$2" >expected
    sqlite3 run.db "$2" >actual
    same_lines expected actual
}

# like_capture NAME COLUMNS [CONDITION]: the same rows, in any order.
like_capture() {
    decode_capture "$1" --force
    same_rows "$1.db" "SELECT $2, count(*) FROM queries WHERE ${3-1} GROUP BY $2"
}

RAY='site_id, subcall, invocation, x, y, z, origin_x, origin_y, origin_z, dir_x, dir_y, dir_z, t_min,
     t_max, mask, flags, as_index, outcome, reason, instance, geometry'

test_courtyard() {
    for build in courtyard courtyard-release courtyard-unoptimized; do
        logged $build '' entry=main size=144x81
        all_exact
        # Rounding differs from the captured device's, so a few rays at edges may too.
        rows '11664 1 1 1' "SELECT sum(site_id = 0), abs(count(*) - 33260) < 20,
            abs(sum(outcome = 'triangle') - 8332) < 20, abs(sum(outcome = 'procedural') - 731) < 5
            FROM queries"
        like_capture courtyard 'x, y, instance, geometry, primitive, round(t_hit, 1)' 'site_id = 0 AND y = 45'
    done
}

test_sites_tell_inlined_calls_apart() {
    logged courtyard '' entry=main size=2x2
    rows 'Closest courtyard.hlsl:66:15 t0,space0 1 1; Closest courtyard.hlsl:68:9 t0,space0 1 1' \
        'SELECT source_function, inlined_at, binding, sample_rate, logs_candidates FROM sites WHERE id < 2'
}

test_lifecycle() {
    logged lifecycle '' entry=main
    all_exact
    like_capture lifecycle "$RAY, candidate_count"
}

test_wrap_and_repeat_are_exact() {
    logged wrap '' entry=main size=2x2
    all_exact
    like_capture wrap "$RAY, candidate_count"
    logged repeat '' entry=main frames=2
    all_exact
    rows '128 128' 'SELECT count(*), sum(candidate_count = iif(t_min, y, x) % 4) FROM queries'
}

test_version_1_is_the_reference_bit_for_bit() {
    logged wrap '--record-version 1' entry=main size=2x2
    rows 'inferred 3600' 'SELECT link, count(*) FROM candidates GROUP BY 1'
    # Words of candidates only, since t and barycentrics are rounded differently.
    words() { od -An -v -w"$2" -tx4 "$1" | cut -c"$3"- | grep -v '^[ 0]*$'; }
    same_words() {
        words "$data/captures/wrap/$1" "${@:2}" >expected
        words "run/$1" "${@:2}" >actual
        same_lines expected actual
    }
    same_words queries.bin 64 1
    same_words candidates.bin 48 28
}

test_faults() {
    logged faults '' entry=main size=16x8
    like_capture faults 'site_id, x, y, nan_fields, origin_x, t_min, mask, flags, reason'
}

# sample_hash WORD...: sets `hash`, as specified.
sample_hash() {
    local word
    hash=$((0x31415926))
    for word; do
        hash=$((((hash ^ word) * 747796405 + 2891336453) & 0xFFFFFFFF))
        hash=$((((hash >> ((hash >> 28) + 4)) ^ hash) * 277803737 & 0xFFFFFFFF))
        hash=$(((hash >> 22) ^ hash))
    done
}

test_filters() {
    logged wrap '--roi 1,0,0,1,1,0 --subcall 65535 --site-base 65535' entry=main size=2x2
    all_exact
    rows '1 1 65535 65535 1200' 'SELECT min(x), max(x), subcall, site_id, count(*) FROM queries'
}

test_version_1_samples_rays() {
    logged wrap '--record-version 1 --sample-rate 3 --roi 1,0,0,1,1,0' entry=main size=2x2
    has run/sites-wrap.txt 'sampleRate=3 sampleBy=ray'
    rows '1 3' 'SELECT count(*) BETWEEN 340 AND 460, (SELECT sample_rate FROM sites) FROM queries'
    # The rays of the capture, with the counters that they have when none is left out.
    decode_capture wrap
    sqlite3 wrap.db 'SELECT y, CAST(t_min * 65536 AS INTEGER), invocation FROM queries WHERE x = 1' |
        while IFS='|' read -r y trace counter; do
            local bits=0 exponent=0
            while ((trace >> (exponent + 1))); do exponent=$((exponent + 1)); done
            ((trace == 0)) || bits=$(((exponent + 111) << 23 | (trace << (23 - exponent) & 0x7FFFFF)))
            sample_hash 1 "$y" 0x4039999A 0x3E99999A 0xBF800000 0 0 0x3F800000 $bits
            ((hash % 3)) || echo "$y|$trace|$counter"
        done >expected
    sqlite3 run.db 'SELECT y, CAST(t_min * 65536 AS INTEGER), invocation FROM queries' >actual
    same_lines expected actual
}

# kept_threads RATE LOW HIGH: of 8x8, each as x|y.  The identity's words are expressions of x and y.
kept_threads() {
    local x y
    for x in {0..7}; do
        for y in {0..7}; do
            sample_hash $(($2)) $(($3))
            ((hash % $1)) || echo "$x|$y"
        done
    done
}

# keeps_threads RATE LOW HIGH: run.db has just those threads of whole.db, with all of their rays.
keeps_threads() {
    local rays="SELECT $RAY, candidate_count FROM queries"
    kept_threads "$@" >threads
    sqlite3 whole.db "$rays WHERE x || '|' || y IN ('$(paste -sd, threads | sed "s/,/','/g")')" >expected
    sqlite3 run.db "$rays" >actual
    same_lines expected actual
}

# samples_threads NAME LOW HIGH KEY=VALUE...
samples_threads() {
    logged "$1" '' "${@:4}"
    mv run.db whole.db
    for rate in 3 6; do
        logged "$1" "--sample-rate $rate" "${@:4}"
        has "run/sites-$1.txt" "sampleRate=$rate sampleBy=thread"
        lacks "run/sites-$1.txt" sampleBy=ray
        keeps_threads $rate "$2" "$3"
    done
}

test_version_2_samples_whole_threads() {
    samples_threads courtyard x y entry=main
    samples_threads passing-arguments x y entry=Raygen
    samples_threads node x y entry=Node
    samples_threads sampling x y entry=Grid
    samples_threads stages-ps-sample 'x | y << 16' 0 entry=ps_sample pixel=1 size=8x8x4
}

test_rays_without_an_identity_are_sampled_singly() {
    instrument extras-library --sample-rate 2
    same Single "$(sed -n 's/^site .* sampleBy=ray .*entry=\([^ ]*\) .*/\1/p' run/sites-extras-library.txt)"
    logged sampling '--sample-rate 2 --record-version 1' entry=Single size=1x1
    mv run.db reference.db
    logged sampling '--sample-rate 2' entry=Single size=1x1
    rows '1 1' 'SELECT count(*) BETWEEN 20 AND 44, count(*) = sum(invocation = origin_y * 128) FROM queries'
    same_rows reference.db 'SELECT invocation FROM queries'
}

test_without_candidates() {
    logged lifecycle --no-candidates entry=main
    rows '96 0 0' 'SELECT count(*), count(candidate_count), (SELECT count(*) FROM candidates) FROM queries'
    like_capture lifecycle "$RAY"
}

test_a_full_log_stays_in_bounds() {
    needs llc llvm-dis
    instrument lifecycle --capacity 10
    on_cpu lifecycle.dxil out=run entry=main capacity=10
    decode_run
    rows '86; 142' "SELECT value FROM stats WHERE name LIKE '%dropped'"
    on_cpu lifecycle.dxil out=run entry=main capacity=10 wanted=0xFFFFFFF0
    same ' ffffffff 0000000a ffffffff 0000000a' "$(cat run/*-counters.bin | od -An -tx4)"
    head -c $((10 * 64)) /dev/zero | cmp - run/queries.bin
    head -c $((10 * 48)) /dev/zero | cmp - run/candidates.bin
}

test_handles() {
    logged handles-selected '' entry=selected
    rows '0 0 exited 0; 0 1 completed 3; 1 0 completed 1; 1 1 exited 0' \
        'SELECT DISTINCT x & 1, site_id, reason, candidate_count FROM queries ORDER BY 1, 2'
    logged handles-indexed '' entry=indexed
    rows '192 192' "SELECT count(*), sum(iif(invocation = x % 3,
        reason = 'completed' AND candidate_count = x % 3 + 1, reason = 'exited')) FROM queries"
    logged handles-siblings '' entry=siblings
    rows '0 64 3 completed; 1 0 1 completed' \
        'SELECT DISTINCT x & 1, flags, candidate_count, reason FROM queries ORDER BY 1'
    logged handles-reallocated '' entry=reallocated
    rows '0 288 288 exited' "$BY_SITE"
    all_exact
}

test_across_functions() {
    logged across '' entry=main
    rows '0 64 192 completed' "$BY_SITE"
    logged passing-arguments '' entry=Raygen
    all_exact
    rows '192 192 7' "SELECT count(*), sum(reason = 'completed' AND candidate_count =
        CASE invocation WHEN 0 THEN 1 WHEN 1 THEN x % 4 ELSE 2 END AND flags = 64 * (invocation < 2)), max(y)
        FROM queries"
    logged passing-helper '' entry=helper pixel=1 helpers=1
    rows '32 32 7' 'SELECT count(*), sum(candidate_count = x % 4), max(y) FROM queries'
}

test_a_commit_after_abort_is_a_hit() {
    logged passing-late '' entry=late
    rows 'triangle aborted 2 1' 'SELECT DISTINCT outcome, reason, instance, candidate_count FROM queries'
}

test_structure_indices() {
    logged bindings-array '' entry=array size=8x1
    rows '0,1,2,3,0,1,2,3 1 t3+as_index,space0' 'SELECT group_concat(as_index), flags, binding FROM queries, sites'
    logged bindings-heap '' entry=heap size=2x1
    rows '10; 11' 'SELECT as_index FROM queries'
    logged bindings-micromaps '' entry=micromaps size=1x1
    rows 'NULL FORCE_OMM_2_STATE t3,space0' 'SELECT as_index, flag_names, binding FROM queries, sites'
    logged extras-library '' entry=Indexed size=3x1
    rows '0 NULL 1 NULL 2 NULL' "SELECT group_concat(coalesce(as_index, 'NULL'), ' ') FROM queries"
    rows 't3+as_index,space2; t5,space2' "SELECT binding FROM sites WHERE entry = 'Indexed'"
}

test_vertex_and_mesh_stages() {
    logged stages-vs '' entry=vs size=6x2
    rows '12 5 1 12' 'SELECT count(*), max(x), max(y), sum(candidate_count = x % 4) FROM queries'
    logged stages-vs-anonymous '' entry=vs_anonymous size=6x2
    rows '12 5 1' 'SELECT count(DISTINCT x + 6 * y), max(x), max(y) FROM queries'
    logged stages-as '' entry=as size=4x1
    rows '0 0; 1 1; 2 2; 3 3' 'SELECT x, candidate_count FROM queries'
    logged stages-ms '' entry=ms size=3x1
    rows '0 3; 1 2; 2 1' 'SELECT x, candidate_count FROM queries'
}

test_pixel_stage() {
    logged stages-ps '' entry=ps pixel=1 size=8x8x2
    all_exact
    like_capture raster 'x, y, z, t_max, origin_y, outcome, reason' "site_id = (SELECT id FROM sites WHERE stage = 'ps')"
    logged stages-ps-6.5 '' entry=ps pixel=1
    rows 'NULL' 'SELECT DISTINCT helper_lane FROM identities'
    logged stages-ps-anonymous '--position-row 0' entry=ps_anonymous pixel=1 helpers=1 size=4x3
    rows '6 2 2 0' 'SELECT count(*), max(x), max(y), count(z) FROM queries'
    logged stages-ps-sample '' entry=ps_sample pixel=1 size=1x1x4
    rows '0 0; 1 1; 2 2; 3 3' 'SELECT z, candidate_count FROM queries'
    logged extras-sampled '--position-row 1' entry=sampled pixel=1 size=1x1x2
    rows '0; 1' 'SELECT z FROM queries'
}

test_tessellation_and_geometry_stages() {
    logged stages-hs '' entry=constants entry=hs size=2x3
    rows 'constants 1 0 12; hs 1 2 6' 'SELECT function, max(x), max(y), sum(candidate_count)
        FROM queries JOIN sites ON sites.id = site_id GROUP BY 1'
    logged stages-ds '' entry=ds size=1x5x2
    rows '0,16384,32768,49151,65535 16384' 'SELECT group_concat(DISTINCT y), max(z) FROM queries'
    logged stages-gs '' entry=gs size=3x2
    rows '0 6 9 completed; 1 6 6 exited' "$BY_SITE"
    all_exact
}

test_libraries() {
    logged pipeline '' entry=Raygen entry=Miss entry=Miss size=24x16
    all_exact
    like_capture pipeline 'x, y, outcome, instance' 'site_id = 0'
    rows '768 768' 'SELECT count(*), sum(candidate_count) FROM queries WHERE site_id = 2'
    logged library '' entry=Raygen entry=Any entry=Intersect entry=Call entry=NoQuery size=2x1
    rows 'raygeneration 6 completed; anyhit 1 completed; intersection 4 completed; callable 1 completed' \
        'SELECT stage, sum(candidate_count), min(reason) FROM queries JOIN sites ON sites.id = site_id GROUP BY site_id'
    rows 'exited' 'SELECT reason FROM queries WHERE site_id = 1 AND x = 1'
}

test_nodes() {
    logged node '' entry=Node
    rows '64 7 64' 'SELECT count(*), max(y), sum(candidate_count = x % 4) FROM queries'
    logged extras-library '' entry=Single entry=Coalesced entry=Signed size=2x1
    all_exact
    rows 'Coalesced 1; Signed 1; Single NULL' \
        'SELECT entry, max(x) FROM queries JOIN sites ON sites.id = site_id GROUP BY 1'
    logged node '--record-version 1' entry=Node
    rows 'invalid 0' 'SELECT DISTINCT state, low FROM identities'
}

# on_device CAPTURE KEY=VALUE...
on_device() {
    d3d12run space=9000 out=run "${@:2}"
    [[ ! -e $data/captures/$1/output.bin || $1 == raster || $1 == tessellation ]] ||
        cmp run/output.bin "$data/captures/$1/output.bin"
    decode_run
    all_exact
    like_capture "$1" "$RAY, t_hit, primitive" "site_id <> 49"
    same_rows "$1.db" 'SELECT count(*) FROM candidates;
        SELECT site_id, x, y, z, invocation, kind, t, u, v, instance, primitive, non_opaque FROM candidates'
    rm -r run
}

test_on_a_device() {
    needs_device
    local room=(--capacity 65536)
    instrument courtyard "${room[@]}"
    on_device courtyard cs=courtyard.dxil size=144x81
    instrument courtyard "${room[@]}" --record-version 1 --sample-rate 4 --roi 16,8,0,79,55,0 --subcall 5 --site-base 300
    on_device sampled cs=courtyard.dxil size=144x81
    instrument lifecycle "${room[@]}"
    on_device lifecycle cs=lifecycle.dxil
    instrument wrap "${room[@]}"
    on_device wrap cs=wrap.dxil size=2x2
    instrument repeat "${room[@]}"
    on_device repeat cs=repeat.dxil frames=2
    instrument faults "${room[@]}"
    on_device faults cs=faults.dxil size=16x8
    instrument pipeline "${room[@]}"
    on_device pipeline lib=pipeline.dxil size=24x16
    instrument stages-vs "${room[@]}"
    instrument stages-ps "${room[@]}" --site-base 16
    on_device raster vs=stages-vs.dxil ps=stages-ps.dxil
    instrument stages-vs "${room[@]}"
    instrument stages-hs "${room[@]}" --site-base 16
    instrument stages-ds "${room[@]}" --site-base 32
    instrument stages-gs "${room[@]}" --site-base 48
    on_device tessellation vs=stages-vs.dxil hs=stages-hs.dxil ds=stages-ds.dxil gs=stages-gs.dxil
    rows '48 exited' 'SELECT count(*), reason FROM queries WHERE site_id = 49'
    instrument courtyard "${room[@]}"
    d3d12run space=9000 out=run cs=courtyard.dxil
    decode_run
    mv run.db whole.db
    instrument courtyard "${room[@]}" --sample-rate 3
    d3d12run space=9000 out=run cs=courtyard.dxil
    decode_run
    keeps_threads 3 x y
    rm -r run
    instrument handles-indexed "${room[@]}"
    d3d12run space=9000 out=run cs=handles-indexed.dxil
    decode_run
    all_exact
    rows 192 'SELECT count(*) FROM queries'
}

run_tests
