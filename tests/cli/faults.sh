#!/usr/bin/env bash
# Inputs that are easy to misjudge (data/faults), and loss in every output.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

LOSS='512 of 768 rays were lost (67%). Capture again with --capacity 768'

test_each_segment_is_judged_on_its_own() {
    decode_faults bad-segment
    exits 1 pixlog check bad-segment.db --strict
    has out 'never_hits at site 0 in segment bad, 256 times'
    exits 0 pixlog check bad-segment.db --strict --segment 1
    same 'never_hits bad 1' "$(sql bad-segment.db 'SELECT rule, segment_label, segments FROM findings')"
}

test_loss_is_an_error() {
    decode_faults lost-passes empty
    exits 1 pixlog check lost-passes.db --json
    same 'rays_lost error 512 2' "$(json '.[] | .rule, .severity, .count, .segments')"
    exits 1 pixlog check lost-passes.db --site 0 --where 'x = 1'
    exits 0 pixlog check lost-passes.db --segment camera --strict
    exits 0 pixlog check lost-passes.db --allow rays_lost --strict
    has out "$LOSS"
    exits 1 pixlog check empty.db --json
    same 'no_rays error' "$(json '.[] | .rule, .severity')"
}

test_loss_comes_first_in_every_output() {
    decode_faults lost-passes
    same "$LOSS" "$(head -c ${#LOSS} out)"
    for command in summary 'rays --thread 0,0' check; do
        # shellcheck disable=SC2086
        exits "$([[ $command == check ]] && echo 1 || echo 0)" pixlog $command lost-passes.db
        same "$LOSS" "$(head -c ${#LOSS} out)"
    done
    for command in summary 'rays --thread 0,0'; do
        # shellcheck disable=SC2086
        exits 0 pixlog $command lost-passes.db --json
        same 'losses rays_lost 512 true' "$(json 'keys_unsorted[0], (.losses[0] | .name, .value, (.remedy | test("capacity 768")))')"
    done
    exits 0 pixlog summary lost-passes.db --json
    same 'camera 0 shadows 256 ao 256' "$(json '.segments[] | .label, .queries_lost')"
    for command in 'export queries -o a.csv' 'export queries -o a.ply' 'query SELECT(1)' 'image rays -o a.png' 'report -o a.html'; do
        read -ra words <<<"$command"
        exits 0 pixlog "${words[0]}" lost-passes.db "${words[@]:1}"
        has err "$LOSS"
    done
    # That is the text without scripts.  The browser's tests look at the page.
    has a.html "<noscript><pre class=\"page\">$LOSS"
}

test_sampling_is_stated_and_does_not_fail() {
    decode_faults sampled
    exits 0 pixlog check sampled.db --strict
    has out 'logged one ray in 4'
    has out 'such as never_hits, are silent'
    exits 0 pixlog check sampled.db --strict --json
    same 'sites_sampled note' "$(json '.[] | .rule, .severity')"
}

test_a_filter_that_leaves_no_ray_fails() {
    decode_faults base
    exits 1 pixlog check base.db --where 'x < 0' --json
    same 'no_rays error' "$(json '.[] | .rule, .severity')"
    exits 0 pixlog check base.db --where 'x < 0' --allow no_rays
}

test_a_dump_that_ends_between_parts_fails() {
    needs jq
    head -c -16 "$data/faults/base.bin" >cut.bin
    exits 0 pixlog decode cut.bin
    exits 1 pixlog check cut.db --json
    same 'dump_truncated error' "$(json '.[] | .rule, .severity')"
}

test_a_stray_ray_does_not_stretch_the_scene() {
    decode_faults far-stray far-sky
    exits 0 pixlog check far-stray.db --strict
    exits 0 pixlog check far-sky.db --strict
}

test_a_finding_names_each_detail() {
    decode_faults nan-fields
    exits 1 pixlog check nan-fields.db --json
    same 'dir_x; t_min; origin_y t_max' "$(json '.[].detail')"
    same 'dir_x; t_min; origin_y t_max' "$(sql nan-fields.db 'SELECT detail FROM findings')"
}

test_where_may_name_its_view() {
    local where='EXISTS (SELECT 1 FROM candidates AS c WHERE c.query_id = queries.id)'
    decode_capture faults
    exits 1 pixlog check faults.db --where "$where"
    has out 'single_proceed at site 9, 8 times'
    exits 0 pixlog rays faults.db --thread 9,0 --where "$where"
    has out single_proceed
    exits 0 pixlog image faults.db findings --where "$where" -o a.png
}

test_without_counters() {
    local run=$data/captures/faults
    exits 0 pixlog decode "$run/queries.bin" --sites "$run/sites.txt" -o a.db
    exits 1 pixlog check a.db --site 1
    has out 'may be stale'
    exits 0 pixlog rays a.db --thread 1,0
    has out 'may be stale'
    decode_capture faults
    exits 1 pixlog check faults.db
    lacks out stale

    # A full log may have overflowed; candidates without a query show that it did.
    run=$data/captures/overflow
    exits 0 pixlog decode "$run/queries.bin" --sites "$run/sites.txt" -o b.db
    exits 0 pixlog check b.db
    has out 'rays may be lost'
    exits 0 pixlog decode "$run"/{queries,candidates}.bin --sites "$run/sites.txt" -o c.db
    exits 1 pixlog check c.db
    has out 'error: rays_lost'
}

test_a_rule_need_not_name_a_ray() {
    decode_faults base
    echo "SELECT 'budget' AS rule, 'error' AS severity, NULL AS query_id, 'Trace fewer.' AS advice
          FROM site_totals WHERE rays > 100" >old.sql
    exits 1 pixlog check base.db --rules old.sql --where 'x = 1'
    has out 'error: budget'
    printf -- '-- severity: error\n-- advice: Trace\n--   fewer.\nSELECT site_id, rays AS count FROM site_totals' >cost.sql
    exits 1 pixlog check base.db --rules cost.sql --json
    same 'cost 0 256 Trace fewer.' "$(json '.[] | .rule, .site_id, .count, .advice')"
}

test_scale_and_place_are_no_fault() {
    decode_faults far tiny
    exits 0 pixlog check far.db --strict
    exits 0 pixlog check tiny.db --strict
}

test_the_order_of_the_log_is_not_the_order_traced() {
    decode_faults long-thread
    exits 0 pixlog rays long-thread.db --thread 0,0 --site 1 --json
    same "$(seq 2 3 300 | xargs)" "$(json '.queries[].id')"
}

test_numbers_equal_their_digits() {
    decode_capture courtyard
    same '21596 21596' "$(sql courtyard.db 'SELECT sum(t_min = 0.001), sum(t_min <= 0.001 AND t_min > 0) FROM queries')"
    # Every distance, typed back as it was printed.
    exits 0 pixlog query courtyard.db --format csv \
        'SELECT id, t_hit FROM queries WHERE t_hit UNION ALL SELECT -id, t FROM candidates WHERE t'
    awk -F, 'NR > 1 { print "INSERT INTO typed VALUES (" $1 ", " $2 ");" }' out >typed.sql
    same '9063 0 0' "$(sqlite3 -separator ' ' courtyard.db 'CREATE TEMP TABLE typed (key, value)' '.read typed.sql' \
        'SELECT (SELECT count(*) FROM typed JOIN queries ON id = key WHERE t_hit = value),
                (SELECT count(*) FROM typed JOIN candidates ON id = -key WHERE t <> value),
                (SELECT count(*) FROM queries WHERE t_hit < t_min)')"
    exits 0 pixlog query courtyard.db --format csv \
        'SELECT 1000000.125, 1000000.125 AS u, origin_y, origin_y + 0, min(t_min) FROM queries WHERE id = 1'
    same '1000000.125,1000000.125,1.9,1.899999976158142,0' "$(tail -n 1 out)"
    exits 0 pixlog query courtyard.db --format csv 'WITH a (t, u) AS (VALUES (1, 1000000.125)) SELECT u FROM a'
    same 1000000.125 "$(tail -n 1 out)"
}

run_tests
