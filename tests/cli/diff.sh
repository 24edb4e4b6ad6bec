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

run_tests
