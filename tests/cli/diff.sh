#!/usr/bin/env bash
# Comparing two traces.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"

CHANGES='.sites[] | "\(.site_a)=\(.site_b):\(.same),\(.ray),\(.result),\(.candidates),\(.only_a),\(.only_b),\(.unknown)"'

test_ignores_the_place_in_the_log() {
    needs jq
    decode_capture faults
    local run=$data/captures/faults
    split -b 64 -d "$run/queries.bin" -a 5 slot
    # shellcheck disable=SC2046
    cat $(printf 'slot%05d\n' {79..0}) >queries.bin
    rm slot*
    exits 0 pixlog decode queries.bin --sites "$run/sites.txt" --query-counters "$run/query-counters.bin"
    exits 0 pixlog diff faults.db queries.db --json
    same '0 80' "$(json '.different, .same')"
}

test_names_each_change() {
    needs jq
    decode_capture courtyard
    cp courtyard.db b.db
    sqlite3 b.db 'UPDATE query_log SET origin_y = origin_y * 1.001 WHERE site_id = 0 AND x = 7 AND y < 2;
        UPDATE query_log SET dir_x = dir_x * 1.000001 WHERE site_id = 1;
        UPDATE query_log SET primitive = 77 WHERE site_id = 0 AND x = 100 AND y = 45;
        UPDATE query_log SET candidate_count = 9 WHERE site_id = 2 AND x = 100 AND y = 45;
        DELETE FROM query_log WHERE id = (SELECT max(id) FROM query_log WHERE x = 100 AND y = 45)'
    exits 1 pixlog diff courtyard.db b.db --json
    same '0=0:11661,2,1,0,0,0,0 1=1:266,0,0,0,0,0,0 2=2:7109,0,0,1,0,0,0 3=3:14219,0,0,0,1,0,0' "$(json "$CHANGES")"
    same '7,0 7,1 100,45' "$(json '.sites[0].example_threads')"
    exits 1 pixlog diff b.db courtyard.db --json --site 3
    same '3=3:14219,0,0,0,0,1,0' "$(json "$CHANGES")"
    exits 0 pixlog diff courtyard.db b.db --tolerance 0.01 --where 'x < 100'
    exits 0 pixlog diff courtyard.db b.db --site 2 --ignore-candidates
    exits 1 pixlog diff courtyard.db b.db --site 1 --tolerance 0
}

test_other_builds_stages_and_segments() {
    needs jq
    logged lifecycle '--site-base 100' entry=main
    mv run.db moved.db
    logged lifecycle '' entry=main
    exits 0 pixlog diff run.db moved.db
    exits 1 pixlog diff run.db moved.db --by-id
    exits 0 pixlog diff run.db moved.db --by-line
    exits 0 pixlog diff run.db moved.db --site 8 --map 8=108
    refuses twice diff run.db moved.db --map 8=108,7=108
    logged lifecycle '--site-base 100 --sample-rate 2' entry=main
    exits 0 pixlog diff moved.db run.db
    has out 'are unknown'

    decode_capture tessellation
    exits 1 pixlog diff tessellation.db tessellation.db --site 0 --map 0=48
    decode_capture repeat --segment 64,96
    exits 1 pixlog diff repeat.db repeat.db --segment 1 --segment-b 2 --json --tolerance 0.001
    same '0=0:16,48,0,0,0,0,0' "$(json "$CHANGES")"
    exits 0 pixlog decode "$data/captures/repeat/queries.bin" -o bare.db
    refuses "no ray's thread is known" diff repeat.db bare.db
}

test_matches_before_it_filters() {
    needs jq
    decode_capture courtyard
    cp courtyard.db b.db
    local first='SELECT min(id) FROM queries WHERE site_id = 3 AND x = 100 AND y = 45'
    sqlite3 b.db "UPDATE query_log SET outcome = 1, t_hit = 1, t_max = NULL, instance = 0, geometry = 0, primitive = 0 WHERE id = ($first)"
    exits 1 pixlog diff courtyard.db b.db --json --site 3 --where "outcome = 'miss' AND x = 100 AND y = 45"
    same '3=3:1,0,1,0,0,0,0' "$(json "$CHANGES")"
}

test_segments_pair_by_label() {
    decode_capture repeat --segment 64,96,a --segment 128,192,b
    mv repeat.db ab.db
    decode_capture repeat --segment 64,96,b --segment 128,192,a
    exits 1 pixlog diff ab.db repeat.db
    decode_capture repeat --segment 64,96,c --segment 128,192,b --force
    exits 0 pixlog diff ab.db repeat.db
    has err 'other labels'
}

test_says_what_changed() {
    needs jq
    decode_capture courtyard --names "$data/names.csv"
    cp courtyard.db b.db
    local name count
    name=$(sql courtyard.db 'SELECT name FROM names WHERE instance = 2 AND geometry IS NULL')
    count=$(sql courtyard.db 'SELECT count(*) FROM queries WHERE site_id = 2 AND instance = 2')
    sqlite3 b.db 'UPDATE query_log SET mask = 2 WHERE site_id = 2;
        UPDATE query_log SET outcome = 0, t_hit = NULL, t_max = 50, instance = NULL, geometry = NULL, primitive = NULL
        WHERE site_id = 2 AND instance = 2'
    exits 1 pixlog diff courtyard.db b.db
    has out $'Site 2, courtyard.hlsl:41\n  mask: 0xFF to 0x02, 7110\n  result: '"$name to miss, $count"
    exits 1 pixlog diff courtyard.db b.db --json --thread 100,45
    same '1 3 mask 1 255 2' "$(json '.different, .same, (.inputs[] | .input, .rays, .before, .after)')"
}

test_lost_candidates_are_a_doubt() {
    logged courtyard '' entry=main size=16x9
    mv run.db whole.db
    truncate -s 48 run/candidates.bin
    decode_run
    exits 1 pixlog diff whole.db run.db
    has out 'Cannot tell (candidates_lost)'
    exits 0 pixlog diff whole.db run.db --ignore-candidates
}

test_cannot_tell_after_loss() {
    decode_faults lost-passes base empty sampled
    exits 1 pixlog diff lost-passes.db lost-passes.db --segment shadows
    has out 'Cannot tell (rays_lost)'
    exits 1 pixlog diff lost-passes.db lost-passes.db --json
    same 'losses_a 512 unknown 0 256' "$(json 'keys_unsorted[0], .losses_a[0].value, .verdict, .different, .same')"
    exits 0 pixlog diff lost-passes.db lost-passes.db --segment camera
    exits 0 pixlog diff lost-passes.db lost-passes.db --allow rays_lost
    exits 1 pixlog diff empty.db empty.db
    has out 'no ray was compared'
    exits 0 pixlog diff base.db sampled.db
    has out 'logged one ray in 4'
}

# differs A B: prints the number of changed rays and each changed input.
differs() {
    decode_faults "$@"
    exits 1 pixlog diff "$1.db" "$2.db" --json
    json '.different, (.inputs[] | .input, .rays, .before, .after)'
}

test_a_tolerance_forgives_no_edit() {
    same '256 as_index 256 3 9' "$(differs one-structure other-structure)"
    same '256 t_min 256 0 1e-05' "$(differs t-min-0 t-min-1e-5 | sed 's/0.00001/1e-05/')"
    same '256 origin 256 (999999.94, 999999.5, 1000001.5) (1000007.94, 1000007.5, 1000009.5)' "$(differs far far-moved)"
    same '256 direction 256 (0.6639146, 0.74702644, 0.03418866) (NaN, 0, 0)' "$(differs sampled sampled-nan)"
    exits 1 pixlog diff t-min-0.db t-min-1e-5.db
    has out 't_min: 0 to 1e-5, 256'
    exits 0 pixlog diff t-min-0.db t-min-1e-5.db --tolerance 1e-4
    exits 0 pixlog diff t-min-0.db t-min-1e-5.db --allow ray:a.hlsl:10
    exits 1 pixlog diff t-min-0.db t-min-1e-5.db --allow result
}

test_mesh_rays_pair_in_any_order() {
    decode_faults mesh mesh-swapped
    exits 0 pixlog diff mesh.db mesh-swapped.db
}

test_rounding_is_counted() {
    needs jq
    decode_capture courtyard
    cp courtyard.db b.db
    sqlite3 b.db 'UPDATE query_log SET dir_x = dir_x * 1.000001 WHERE site_id = 1'
    exits 0 pixlog diff courtyard.db b.db
    has out '33260 are the same, 266 of them only within rounding'
    exits 0 pixlog diff courtyard.db b.db --json
    same '266 0 266 0 0' "$(json '.rounded, .sites[].rounded')"
}

test_possible_loss_is_a_doubt() {
    decode_faults base
    head -c -16 "$data/faults/base.bin" >cut.bin
    exits 0 pixlog decode cut.bin
    exits 1 pixlog diff base.db cut.db
    has out 'Cannot tell (dumps_truncated)'
    exits 0 pixlog diff cut.db base.db --allow dumps_truncated

    local run=$data/captures/overflow
    exits 0 pixlog decode "$run/queries.bin" --sites "$run/sites.txt" -o full.db
    exits 1 pixlog diff full.db full.db
    has out 'Cannot tell (log_full)'
    exits 0 pixlog diff full.db full.db --allow log_full
}

test_a_filter_that_leaves_nothing_is_a_doubt() {
    decode_faults base
    for filter in --thread=999,999 '--where=x < 0'; do
        exits 1 pixlog diff base.db base.db "$filter"
        has out 'no ray was compared'
    done
    logged courtyard '--roi 0,0,0,3,8,0' entry=main size=16x9
    mv run.db left.db
    logged courtyard '--roi 9,0,0,15,8,0' entry=main size=16x9
    exits 1 pixlog diff left.db run.db --site 0
    has out 'no ray was compared'
    exits 1 pixlog diff left.db run.db --site 0 --statistical
    has out 'no ray was compared'
}

test_results_have_their_values() {
    decode_faults base
    sqlite3 base.db 'UPDATE query_log SET t_hit = 1, instance = 4'
    cp base.db b.db
    sqlite3 b.db 'UPDATE query_log SET t_hit = 9, mask = 3, flags = 16'
    exits 1 pixlog diff base.db b.db
    has out $'  flags: 0x00 to 0x10, 256\n  mask: 0xFF to 0x03, 256\n  t_hit on instance 4: 1 to 9, 256'
    sqlite3 b.db 'UPDATE query_log SET reason = 1'
    exits 1 pixlog diff base.db b.db --json
    same 'reason completed aborted' "$(json '.results[] | .differs_in, .value_before, .value_after')"
}

test_a_missing_segment_is_named() {
    decode_faults base bad-segment
    exits 1 pixlog diff bad-segment.db base.db
    has out 'Segment 2 (bad), with 256 rays, is only in A'
    exits 1 pixlog diff base.db bad-segment.db --json --statistical
    same 'B bad 256' "$(json '(.lone_segments[] | .trace, .label), .different')"
}

test_the_legend_states_the_loss_of_either_trace() {
    needs pngtopnm
    decode_faults base
    cp base.db cut.db
    forge cut.db "INSERT OR REPLACE INTO statistic VALUES ('dumps_truncated', 1, '')"
    exits 0 pixlog diff base.db base.db -o whole.png
    exits 1 pixlog diff base.db cut.db -o cut.png
    holds "$(pngtopnm cut.png | wc -c)" -gt "$(pngtopnm whole.png | wc -c)"
}

test_frames() {
    needs jq
    decode_capture repeat --segment 32,48,a --segment 64,96,b --segment 96,144,a --segment 128,192,b
    sqlite3 repeat.db 'UPDATE segment SET frame = iif(id < 3, 3, 4)'
    exits 1 pixlog diff repeat.db repeat.db --segment 1,2 --segment-b 3,4 --json
    mv out expected
    for frames in '--frame 3,4' '--frame 3 --frame 4' '--frame 3 --frame-b 4' 'repeat.db --frame 3 --frame-b 4'; do
        # shellcheck disable=SC2086
        exits 1 pixlog diff repeat.db $frames --json
        diff expected out
    done
    exits 1 pixlog diff repeat.db --frame 4,3 --segment a --json
    same '32 32' "$(json '.sites[0] | .same + .ray + .result + (.only_a, .only_b)')"
    exits 0 pixlog diff repeat.db repeat.db --frame 3,4
    refuses 'no frame 9' diff repeat.db --frame 3,9
    for frames in --json --frame=3 --frame=3,4,5; do
        refuses 'two frames' diff repeat.db $frames
    done
}

test_detail_is_compared_where_both_have_it() {
    decode_faults base
    cp base.db plain.db
    sqlite3 base.db 'UPDATE query_log SET t_max = 50, instance_id = 7, front_face = 1, u = 1 << 29, v = 1 << 29,
        wave = 1, lane = 1, wave_size = 32'
    exits 0 pixlog diff base.db plain.db
    lacks out 'within rounding'
    edited() {
        cp base.db b.db
        sqlite3 b.db "UPDATE query_log SET $2"
        exits "$1" pixlog diff base.db b.db
    }
    edited 0 'wave = 2, lane = 3, wave_size = 64'
    edited 0 'u = u + (1 << 10)'
    has out 'within rounding'
    edited 1 't_max = 40'
    has out 't_max: 50 to 40, 256'
    for edit in 'instance_id = 8/7 to 8' 'front_face = 0/1 to 0' 'u = 1 << 30/0.25 to 0.5' 'v = 0/0.25 to 0'; do
        edited 1 "${edit%/*}"
        has out "  ${edit%% *} on instance"
        has out ": ${edit#*/}, "
    done
}

test_statistical() {
    needs jq
    decode_capture courtyard --names "$data/names.csv"
    cp courtyard.db b.db
    sqlite3 b.db 'UPDATE query_log SET dir_x = -dir_x'
    exits 0 pixlog diff courtyard.db b.db --statistical
    has out '0 of '

    local name hits
    name=$(sql courtyard.db 'SELECT name FROM names WHERE instance = 2 AND geometry IS NULL')
    hits=$(sql courtyard.db 'SELECT count(*) FROM queries WHERE site_id = 2 AND instance = 2')
    sqlite3 b.db 'UPDATE query_log SET outcome = 0, instance = NULL WHERE site_id = 2 AND instance = 2'
    exits 1 pixlog diff courtyard.db b.db --statistical --json
    same "1 2 $name 7110 $hits 0" \
        "$(json '.rates_different, (.rates[] | select(.verdict == "different" and .object) | .site_a, .object, .rays_a, .hits_a, .hits_b)')"
    exits 1 pixlog diff courtyard.db b.db --statistical
    has out "$name"
    exits 0 pixlog diff courtyard.db b.db --statistical --allow hit_rate:2
    exits 1 pixlog diff courtyard.db b.db --statistical --allow hit_rate:3
    exits 0 pixlog diff courtyard.db b.db --statistical --site 0,3
    exits 1 pixlog diff courtyard.db b.db --statistical --site 0 --where 'x = 100 AND y < 20'
    has out 'Cannot tell (too_few_rays): site 0 has 20 rays'
    exits 0 pixlog diff courtyard.db b.db --statistical --site 0 --where 'x = 100 AND y < 20' --allow too_few_rays:0
    refuses 'no picture' diff courtyard.db b.db --statistical -o a.png
    holds ! -e a.png

    decode_faults lost-passes
    exits 1 pixlog diff lost-passes.db lost-passes.db --statistical
    has out 'Cannot tell (rays_lost)'
}

# pooled NAME HASH...: the courtyard as `capture` would have it, with each site a shader that has no lines.
pooled() {
    local id=0 hash
    cp -r "$data/captures/courtyard" "$1"
    chmod -R u+w "$1"
    for hash in "${@:2}"; do
        printf 'PIX_RAYQUERY_LOG_V1\noptions pooled=1\nsite id=%d local=0 stage=cs entry=main shader=%s\nEND_PIX_RAYQUERY_LOG_V1\n' $((id++)) "$hash"
    done >"$1/sites.txt"
    exits 0 pixlog decode "$1" -o "$1.db"
}

test_captured_sites_pair_by_their_code_and_never_by_id() {
    needs jq
    pooled a aa bb cc dd
    pooled b bb aa cc dd
    pooled c ee ff cc dd
    sqlite3 b.db 'UPDATE query_log SET origin_y = origin_y + 99999 WHERE site_id < 2'
    sqlite3 c.db 'UPDATE query_log SET origin_y = origin_y + 99999 WHERE site_id < 2'
    exits 1 pixlog diff a.db b.db --json
    same '0 1 1 0 2 2 3 3' "$(json '.sites | sort_by(.site_a)[] | .site_a, .site_b')"
    exits 1 pixlog diff a.db c.db
    has out 'Cannot tell (sites_ambiguous)'
}

run_tests
