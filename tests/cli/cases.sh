#!/usr/bin/env bash
# The small renderers of data/cases, on the CPU.  Its README has the answers.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"

# render NAME KEY=VALUE...: makes NAME.db.
render() {
    needs llc llvm-dis jq
    mkdir "$1"
    exits 0 pixlog instrument "$data/cases/$1.dxil" -o "$1.dxil" --sites "$1/sites.txt" --capacity 16384
    on_cpu "$1.dxil" entry=main size=64x40 capacity=16384 detail=1 out="$1" "${@:2}"
    rm -f "$1"/{output,effects,steps}.bin
    exits 0 pixlog decode "$1" -o "$1.db"
}

findings_of() {
    pixlog export "$1.db" findings --format json -o view.json --force
    pixlog check "$1.db" --json >out || [[ $? == 1 ]]
    diff <(jq 'map(del(.allowed))' out) <(jq . view.json)
}

# mistake NAME RULE [LEAST MOST]: it breaks that rule alone, so many times, and its fixed twin none.
mistake() {
    render "$1"
    findings_of "$1"
    same "$2" "$(json '.[].rule')"
    if (($# > 2)); then
        holds "$(json '.[0].count')" -ge "$3"
        holds "$(json '.[0].count')" -le "$4"
    fi
    correct "$1-fixed"
}

correct() {
    render "$@"
    findings_of "$1"
    same '[]' "$(json .)"
}

# Rounding decides much here, and the CPU intersects in double precision, so its counts are not a driver's.
test_self_hits() {
    mistake acne_no_bias self_hit 100 1200
    mistake acne_tmin_only self_hit 8 300
    # They are the rays that start under the ground, which is at y = 0, and cross it after TMin.
    same "$(sql acne_tmin_only.db 'SELECT count(*) FROM queries WHERE site_id = 1 AND origin_y + t_min * dir_y < 0')" \
        "$(sql acne_tmin_only.db 'SELECT count FROM findings')"
    mistake bias_wrong_side self_hit 15 30
    mistake wrong_side_glass self_hit 1400 1700
}

test_commits() {
    mistake commit_behind commit_out_of_range 104 108
    exits 1 pixlog check commit_behind.db
    mistake boxes_empty_loop never_commits_boxes 238 238
    mistake unconfirmed never_commits
}

test_lone_proceeds() {
    mistake lone_proceed single_proceed
    mistake lone_proceed_boxes single_proceed 238 238
    exits 0 pixlog check lone_proceed_boxes.db
    has out SKIP_PROCEDURAL_PRIMITIVES
}

test_ranges() {
    mistake endless_shadow past_target
    mistake lamp_blocks_itself hit_at_t_max 100 400
    mistake past_the_lamp overshoot
    mistake swapped_extent t_min_above_t_max
}

test_bad_numbers() {
    mistake total_reflection zero_direction
    mistake nan_tmax nan_ray
    exits 1 pixlog check nan_tmax.db
    has out 'nan_ray (t_max)'
}

test_correct_queries_are_quiet() {
    local name
    for name in lone_proceed abort_after_commit break_after_commit idle_mask idle_zeroed transmittance; do
        correct ok_$name
    done
    same 8.6 "$(sql ok_break_after_commit.db 'SELECT round(100.0 * hits / rays, 1) FROM site_totals WHERE site_id = 1')"
}

test_correct_distances_are_quiet() {
    correct ok_segment
    correct ok_pinhole
    correct ok_infinite_tmax
    correct ok_unnormalized
    correct ok_centimetres scale=100
    correct ok_far_1km shift=1000
}

test_what_no_rule_can_know() {
    local name
    for name in short_gi slow_shadows; do
        correct $name
        correct $name-fixed
    done
    exits 1 pixlog diff short_gi.db short_gi-fixed.db --json
    same t_max "$(json '.inputs[].input')"
    exits 1 pixlog diff slow_shadows.db slow_shadows-fixed.db --json
    same flags "$(json '.inputs[].input')"
    exits 0 pixlog summary slow_shadows.db --json
    same 'NONE NONE' "$(json '.setups[].flags')"
    exits 0 pixlog summary slow_shadows-fixed.db
    has out ACCEPT_FIRST_HIT_AND_END_SEARCH
}

test_template_flags_are_shown() {
    local name flags=()
    for name in micromap_flag_lost micromap_flag_lost-fixed; do
        exits 0 pixlog instrument "$data/cases/$name.dxil" -o $name.dxil --sites $name.txt
        exits 0 pixlog decode "$data/captures/wrap/queries.bin" --sites $name.txt -o $name.db
        flags+=("$(sql $name.db 'SELECT template_flags, query_flags FROM sites WHERE id = 1')")
    done
    same '4 0 4 1' "${flags[*]}"
}

# In render.hlsli, each thread's shadow ray starts from the hit of its view ray.
test_paths() {
    render commit_behind-fixed
    same '0 0 0; 1 1 1' "$(sql commit_behind-fixed.db 'SELECT DISTINCT site_id, depth, parent_id IS NOT NULL
        FROM queries ORDER BY 1')"
    same 0 "$(sql commit_behind-fixed.db 'SELECT count(*) FROM queries AS c JOIN queries AS p ON p.id = c.parent_id
        WHERE (p.x, p.y, p.site_id) <> (c.x, c.y, 0)')"
    exits 0 pixlog rays commit_behind-fixed.db --thread 30,25
    same '0 4' "$(sed -n 's/query [0-9].*//p' out | awk '{ print length }' | paste -sd' ')"
    has out '        t from 0.001 to 50, mask 0x0B'
    exits 0 pixlog rays commit_behind-fixed.db --thread 30,25 --site 1
    has out ', from the hit of query'
    exits 0 pixlog summary commit_behind-fixed.db --json
    same '0xFF 0 100 0 0x0B 0.001 50 1' "$(json '.setups[] | .masks, .min_t_min, .max_t_max, .max_depth')"
}

# The same renderer at two sizes, as two segments that nobody marked.
test_a_smaller_launch_is_kept_apart() {
    render ok_segment
    mkdir half
    on_cpu ok_segment.dxil entry=main size=32x20 capacity=16384 detail=1 out=half
    rm -f half/{output,effects,steps}.bin
    cp ok_segment/sites.txt half
    exits 0 pixlog decode half ok_segment -o both.db
    exits 0 pixlog rays both.db --thread 10,10 --json
    same 2 "$(json '[.queries[].segment_id] | unique[]')"
    same 'Left out: a launch that seems to be 32x20, not 64x40, whose threads may be other pixels' "$(json '.losses[].meaning')"
    exits 0 pixlog rays both.db --thread 10,10 --json --mix-sizes
    same '1 2' "$(json '[.queries[].segment_id] | unique[]')"
    exits 0 pixlog rays both.db --thread 10,10 --json --segment 1
    same '1' "$(json '([.queries[].segment_id] | unique[]), .losses[]')"
    exits 0 pixlog image both.db distance --no-legend -o both.png
    has err 'Left out'
    exits 0 pixlog image ok_segment.db distance --no-legend -o full.png
    cmp full.png both.png
    exits 0 pixlog report both.db -o both.html
    has both.html "$(sql both.db 'SELECT count(*) FROM queries') rays"
}

run_tests
