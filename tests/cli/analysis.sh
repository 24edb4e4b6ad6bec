#!/usr/bin/env bash
# summary, check, rays and names.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"

FOUND='sort_by(.site_id)[] | "\(.site_id):\(.rule):\(.count)"'

test_summary() {
    needs jq
    decode_capture courtyard
    has out 'courtyard.hlsl:41'
    exits 0 pixlog summary courtyard.db --json
    same '11664 266 7110 14220' "$(json '.sites[].rays')"
    same '9063 5436' "$(json '(.sites | map(.rays * .hit_rate), map(.rays * .candidates_per_ray)) | add | round')"
    same "$(sql courtyard.db 'SELECT instance, count(*) FROM candidates GROUP BY 1 ORDER BY 2 DESC' | tr -d ';')" \
        "$(json '.instances[] | .instance, .candidates')"
    mv out totals
    exits 0 pixlog summary courtyard.db --json --where 'id > 0 -- all'
    same "$(jq -c '.instances, .setups, (.sites[] | del(.min_dir_length, .max_dir_length))' totals)" \
        "$(jq -c '.instances, .setups, (.sites[] | del(.min_dir_length, .max_dir_length))' out)"
    # Half of 64 rows of 144 rays, give or take ten deviations; a quarter if the filter ran twice.
    exits 0 pixlog summary courtyard.db --json --site 0 --where 'x BETWEEN 0 AND 143 AND y < 64 AND random() & 1'
    same true "$(json '.sites[0].rays | . > 4128 and . < 5088')"
    exits 0 pixlog summary courtyard.db --json --site 0,2 --where 'y = 0'
    same '144 0' "$(json '.sites[].rays')"
    exits 0 pixlog summary courtyard.db
    lacks out $'\e'
    holds "$(wc -l <out)" -le 40
}

test_summary_says_what_it_does_not_know() {
    needs jq
    decode_capture overflow
    has out 'capacity_needed'
    exits 0 pixlog summary overflow.db --json
    same 'null 5588' "$(json '.sites[0].candidates_per_ray, .segments[0].queries_lost')"
    decode_capture repeat --segment '64,96,First Light'
    exits 0 pixlog summary repeat.db --json --segment 'first light'
    same '64 1.5' "$(json '.sites[0] | .rays, .candidates_per_ray')"
    refuses 'has no segment "dusk"' summary repeat.db --segment dusk
    refuses 'has no site 7' check repeat.db --site 7
    refuses 'no such column: colour' rays repeat.db --thread 0,0 --where 'colour > 1'
}

test_check_finds_each_fault() {
    needs jq
    decode_capture faults
    exits 1 pixlog check faults.db --json
    same '1:nan_ray:8 2:infinite_origin:8 3:zero_direction:8 4:t_min_above_t_max:8 5:negative_t_min:8 6:mask_zero:8 7:conflicting_flags:8 8:self_hit:8 9:single_proceed:8' \
        "$(json "$FOUND")"
    same '1 4 5 7' "$(json '.[] | select(.severity == "error").site_id')"
    exits 0 pixlog check faults.db --site 0,8
    has out 'faults.hlsl:20: warning: self_hit'
    exits 1 pixlog check faults.db --site 8 --strict
    exits 1 pixlog check faults.db --json --where 'y = 3 AND x < 3'
    same '1:nan_ray:1 2:infinite_origin:1' "$(json "$FOUND")"
}

test_check_is_quiet_on_healthy_renders() {
    for capture in courtyard sampled; do
        decode_capture $capture
        exits 0 pixlog check $capture.db --strict
        same 'No findings' "$(cat out)"
    done
    decode_capture overflow
    exits 0 pixlog check overflow.db --strict --allow rays_lost
}

test_check_finds_legal_mistakes() {
    needs jq
    logged mistakes '' entry=main
    exits 1 pixlog check run.db --json
    same '1:overshoot:8 2:never_commits:8 3:never_hits:8 4:nan_ray:1' "$(json "$FOUND")"
    logged mistakes '--no-candidates' entry=main
    rows '2 never_hits' 'SELECT site_id, rule FROM findings WHERE site_id = 2'
    logged mistakes '--roi 0,0,0,3,7,0' entry=main
    rows '1 overshoot' 'SELECT site_id, rule FROM findings'
}

test_own_rules() {
    decode_capture courtyard
    printf '\xEF\xBB\xBF-- ours\r\nSELECT %s\r\nFROM queries WHERE candidate_count > 7;\r\n' \
        "'busy' AS rule, 'Error' AS severity, id AS query_id, 'Thin the leaves.' AS advice" >ours.sql
    exits 1 pixlog check courtyard.db --rules ours.sql
    has out 'courtyard.hlsl:8: error: busy at site 0'
    sed -i s/Error/fatal/ ours.sql
    refuses 'ours.sql: a severity is neither' check courtyard.db --rules ours.sql
}

test_rays() {
    needs jq
    decode_capture courtyard
    exits 0 pixlog rays courtyard.db --thread 100,45
    same '0 2 3 3' "$(grep -oP ', site \K\d+' out | xargs)"
    grep -q 'candidate 0: triangle .* instance 2, .*<- the hit' out
    exits 0 pixlog rays courtyard.db --thread 500,0
    has out 'No ray'
    decode_capture faults
    exits 0 pixlog rays faults.db --thread 1,0
    has out 'along (NaN, NaN, NaN)'
    has out 'error: nan_ray'
    decode_capture repeat
    exits 0 pixlog rays repeat.db --thread 3,0
    same 3 "$(grep -c ambiguous out)"
    lacks out 'the hit'
}

test_rays_are_told_in_the_order_traced() {
    needs jq
    decode_capture lifecycle
    local x
    x=$(sql lifecycle.db 'SELECT x FROM queries WHERE site_id = 8 LIMIT 1')
    exits 0 pixlog rays lifecycle.db --thread "$x,0" --json
    same '7 8 8 8' "$(json '.queries[].site_id')"
    decode_capture wrap
    exits 0 pixlog rays wrap.db --thread 1,1 --json
    same "$(seq 0 599 | awk '{ print $1 % 256 }' | xargs)" "$(json '.queries[].invocation')"
}

test_what_was_lost_is_not_taken_for_absent() {
    needs jq
    logged courtyard '' entry=main size=16x9
    truncate -s 48 run/candidates.bin
    decode_run
    exits 1 pixlog check run.db --strict
    has out 'warning: candidates_lost'
    exits 0 pixlog rays run.db --thread 0,0
    has out 'candidates is unknown'
    has out 'candidates were lost'
    exits 0 pixlog image run.db candidates -o a.png
    has err 'candidates were lost'

    decode_capture pipeline
    exits 0 pixlog summary pipeline.db --json --site 2 --where 1
    same null "$(json '.sites[0].candidates_per_ray')"
    decode_capture repeat
    same 'never_commits 192 NULL' "$(sql repeat.db 'SELECT rule, count, example_query_id FROM findings')"
    exits 0 pixlog decode "$data/captures/repeat/queries.bin" -o bare.db
    refuses --stage rays bare.db --thread 1,1
}

test_sites_of_one_line_are_told_apart() {
    logged courtyard '' entry=main size=64x36
    local callers
    callers=$(grep -n 's = Closest' "$data/shaders/courtyard.hlsl" | cut -d: -f1)
    exits 0 pixlog report run.db -o a.html
    exits 0 pixlog summary run.db
    mv out summary
    exits 0 pixlog diff run.db run.db
    for line in $callers; do
        for file in summary out a.html; do
            has $file "courtyard.hlsl:8 from courtyard.hlsl:$line:"
        done
    done
    lacks summary 'courtyard.hlsl:41 from'
    printf 'PIX_RAYQUERY_LOG_V1\nsite id=1 entry=Sun stage=cs debug="a:4:1"\nsite id=2 entry=Sky stage=ps debug="a:4:1"\nEND_PIX_RAYQUERY_LOG_V1\n' >sites.txt
    exits 0 pixlog decode "$data/captures/faults/queries.bin" --sites sites.txt -o a.db
    exits 1 pixlog check a.db
    has out 'a:4 in Sun (cs): error: nan_ray (dir_x dir_y dir_z)'
}

test_filters_take_lists_and_threads() {
    decode_capture repeat --segment '32,48,a' --segment '64,96,b' --segment '96,144,a,b'
    same 3 "$(pixlog export repeat.db queries --segment a,b -o - | cut -d, -f2 | sed 1d | sort -u)"
    same '1 2 4' "$(pixlog export repeat.db queries --segment 'b, a,4' -o - | cut -d, -f2 | sed 1d | sort -u | xargs)"
    exits 0 pixlog export repeat.db queries --thread 3,0 -o a.csv
    same 3 "$(wc -l <a.csv)"
    has a.csv ',a,"./common.hlsli:'
}

test_suggested_commands_work() {
    local name command names=(-dash.db "é ü's.db")
    on_windows || names+=($'tab\t\\.db')
    for name in "${names[@]}"; do
        exits 0 with_raw_files "$data/captures/faults" decode --output="$name"
        exits 1 pixlog check --site 1 -- "$name"
        command=$(sed -n 's/^  For example: //p' out)
        exits 0 bash -c "$command"
        has out 'error: nan_ray'
    done
}

test_full_temporary_space_is_an_error() {
    # One thread's 60,000 rays do not fit in SQLite's cache.
    local run=$data/captures/wrap
    for _ in {1..100}; do cat "$run/queries.bin"; done >queries.bin
    exits 0 pixlog decode queries.bin --stage cs
    exits 2 bash -c 'trap "" XFSZ; ulimit -f 8; pixlog rays queries.db --thread 1,1'
    has err 'temporary space'
}

test_names_appear() {
    printf '\xEF\xBB\xBFScene export\r\n\r\nName;Geometry;Instance\r\n"fence; old";;2\r\nwest wall;1;1\r\n=tree\e[2J;;3\r\n' >names.csv
    decode_capture courtyard --names names.csv
    same 'fence; old' "$(sql courtyard.db 'SELECT DISTINCT instance_name FROM candidates WHERE instance = 2')"
    same '1 1' "$(sql courtyard.db "SELECT DISTINCT instance, geometry FROM queries WHERE geometry_name = 'west wall'")"
    exits 0 pixlog summary courtyard.db
    has out '=tree\x1B[2J'
    exits 0 pixlog rays courtyard.db --thread 100,45
    has out 'instance 2 (fence; old)'
    refuses names.csv decode "$data/dump.bin" --names names.csv -o names.csv --force
    has names.csv 'west wall'
}

test_colour_only_on_a_terminal() {
    needs script
    decode_capture faults
    script -qec 'pixlog check faults.db' /dev/null >out || true
    has out $'\e[1;31merror'
    NO_COLOR=1 script -qec 'pixlog check faults.db' /dev/null >out || true
    lacks out $'\e[1;'
    on_windows || lacks out $'\e' # Wine's console hides the cursor
}

run_tests
