#!/usr/bin/env bash
# How the records of pipeline rays are put together, on logs that a script writes.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

# decoded STATEMENTS: see pipeline_dump.py.
decoded() {
    needs python3
    python3 "$PIXLOG_SOURCE/tests/cli/pipeline_dump.py" dump.bin "$1"
    exits 0 pixlog decode dump.bin -o run.db --force
}

rows() {
    same "$1" "$(sql run.db "$2")"
}

outcomes() {
    rows "$1" 'SELECT outcome FROM queries'
}

test_one_ray_at_every_depth() {
    decoded 'a = call(1); offer(1, IGNORED); closest(1, 5)
b = call(1, NESTED); offer(1, ACCEPTED, 6); closest(1, 6)
c = call(1, NESTED); miss(1); back(c); back(b)
d = call(1, NESTED); offer(1, IGNORED); back(d); back(a)'
    rows '1 NULL 1 5.0 Closest; 3 1 2 6.0 Closest; 5 3 3 NULL Miss; 7 1 2 NULL NULL' \
        'SELECT id, parent_id, recursion, t_hit, shader FROM queries'
    rows '1 exact ignored; 3 exact accepted; 7 exact ignored' 'SELECT query_id, link, decision FROM candidates'
}

test_offers_that_settle_a_ray() {
    decoded 'a = call(1); offer(1, IGNORED); back(a)
a = call(2); offer(2, ACCEPTED, 7); back(a)
a = call(3); offer(3, ACCEPTED, 9); offer(3, ENDED, 7); back(a)
a = call(4, flags=FIRST_HIT); offer(4, ACCEPTED, 8, FIRST_HIT); back(a)
a = call(5); offer(5, ENDED, 6, shader=INTERSECTION); back(a)
a = call(6); offer(6, ENDED, 7); offer(6, ACCEPTED, 3); back(a)
a = call(7); offer(7, UNKNOWN); back(a)
a = call(8); offer(8, ENDED, shader=INTERSECTION)'
    rows 'unknown NULL; hit NULL; triangle 7.0; triangle 8.0; procedural 6.0; hit NULL; unknown NULL; unknown NULL' \
        'SELECT outcome, t_hit FROM queries'
    rows '8.0' "SELECT origin_x FROM queries WHERE reason = 'exited'"
    exits 0 pixlog check run.db
}

test_a_miss_shader_that_did_not_run() {
    decoded 'missed(1); back(call(2)); back(call(3, miss_index=1)); back(call(float("nan")))
back(call(4, flags=3)); back(call(5, flags=0x800))'
    outcomes 'miss; hit; unknown; unknown; unknown; unknown'
    # Its record may have been lost, or left out.
    decoded 'missed(1); back(call(2)); settings["lost"] = 1'
    outcomes 'miss; unknown'
    decoded 'missed(1); back(call(2)); settings["miss_rate"] = 2'
    outcomes 'miss; unknown'
    # Another launch may have another table.
    decoded 'missed(1); thread(0); back(call(2))'
    outcomes 'miss; unknown'
    decoded 'missed(1); thread(1); back(call(2, OTHER_RAYGEN))'
    outcomes 'miss; unknown'
    decoded 'missed(1); thread(1); back(call(2))'
    outcomes 'miss; hit'
    # A call that is too deep may do nothing.
    decoded 'missed(1); a = call(2); closest(2); back(call(3, NESTED)); back(a); limits += [1, 1, 1]'
    outcomes 'miss; triangle; unknown'
    decoded 'missed(1); a = call(2); back(call(3, NESTED)); back(a); limits += [1, 1, 1]'
    outcomes 'miss; hit; unknown'
}

test_calls_that_were_not_logged() {
    # The closest-hit shader of ray 1 logs nothing, and traces ray 2.
    decoded 'a = call(1); offer(2, IGNORED); miss(2); offer(3, IGNORED); back(a)'
    rows '1.0 unknown 255 0 0; 2.0 miss NULL 4 NULL' 'SELECT origin_x, outcome, mask, site_id, depth FROM queries'
    rows '2 inferred NULL; NULL orphan NULL' 'SELECT query_id, link, mask FROM candidates'
    rows 'pipeline; pipeline' 'SELECT kind FROM queries'
    exits 0 pixlog check run.db
    exits 0 pixlog rays run.db --thread 0,0
    has out 'flags NONE; its call was not logged'
    # It traces the same line, but shorter; or twice; or after a hit was accepted.
    decoded 'a = call(1); miss(1, t_max=3); back(a)'
    outcomes 'unknown; miss'
    decoded 'a = call(1); miss(1); miss(1); back(a)'
    outcomes 'unknown; miss'
    decoded 'a = call(1); offer(1, ACCEPTED); miss(1); back(a)'
    rows 'unknown NULL' 'SELECT outcome, shader FROM queries'
    decoded 'a = call(1); offer(1, ENDED, 400); closest(1, 500); back(a)'
    outcomes 'unknown; triangle'
    decoded 'a = call(1); offer(1, ACCEPTED, 3); closest(1, 9); back(a)'
    outcomes unknown
    decoded 'a = call(1); offer(1, ENDED, 3); closest(1, 2); back(a)
a = call(2); offer(2, ACCEPTED, 3); offer(2, ENDED, 7); back(a)
a = call(3); offer(3, ENDED, 3); closest(3, 3); back(a)'
    outcomes 'unknown; unknown; triangle'
    # Ray 3 is of a shader of ray 2, whose call was not logged.
    decoded 'a = call(1); closest(1); closest(2); b = call(3, NESTED); miss(3); back(b); back(a)'
    rows 'miss NULL NULL 2' 'SELECT outcome, parent_id, depth, recursion FROM queries WHERE origin_x = 3'
    # Only the rays of a ray generation shader are known to be roots.
    decoded 'miss(1); inline(20); back(call(30, NESTED)); back(call(40, EXPORTED))'
    rows 'NULL NULL; NULL NULL; NULL 2; NULL 1' 'SELECT depth, recursion FROM queries'
    decoded 'a = call(1); closest(1); inline(20); back(call(30, EXPORTED)); back(a)'
    rows 'NULL 1; 1 NULL; NULL 1' 'SELECT parent_id, recursion FROM queries'
    decoded 'a = call(1); closest(1); back(call(30, EXPORTED)); back(a); limits += [2, 1, 1]'
    rows 'NULL 1; 1 2' 'SELECT parent_id, recursion FROM queries'
}

test_a_shader_is_no_launch_of_its_own() {
    decoded 'for x in range(40): thread(x); a = call(1); x < 3 and miss(2); back(a)'
    exits 0 pixlog rays run.db --thread 0,0
    lacks out 'Left out'
    has out 'site 0'
}

test_launches_that_overlap() {
    decoded 'a = call(1); thread(0); b = call(2); offer(1, IGNORED); closest(1); closest(2, 9)
c = call(3, NESTED); miss(3); back(c); back(a); back(b)'
    rows '5.0 NULL 1; 9.0 NULL 1; NULL NULL 2' 'SELECT t_hit, parent_id, recursion FROM queries'
    rows '1' 'SELECT query_id FROM candidates'
    decoded 'a = call(1); thread(0); b = call(1); offer(1, ENDED); closest(1); back(a); back(b)'
    rows 'unknown NULL; unknown NULL' 'SELECT outcome, candidate_count FROM queries'
    rows 'ambiguous NULL' 'SELECT link, query_id FROM candidates'
    rows '1 1; 1 2' 'SELECT * FROM possible_owners'
}

test_a_hit_object_that_was_not_followed() {
    decoded 'hit_object(1, 5); hit_object(1, 6); hit_object(2, 5); hit_object(2, 5)
a = invoke(1, 5, 9); closest(1, 5); back(call(3, NESTED)); back(a)
a = invoke(2, 5, 9); closest(2, 5); back(call(4, NESTED)); back(a)'
    rows 'Closest 9 NULL 1; NULL 0 NULL 1; NULL 0 NULL 1; NULL 0 NULL 1; NULL NULL 1 2; NULL NULL NULL 2' \
        'SELECT shader, table_index, parent_id, recursion FROM queries'
}

test_lost_records() {
    decoded 'a = call(1); offer(1, ENDED); back(a); settings["lost"] = 2'
    outcomes unknown
    rows '1 inferred' 'SELECT query_id, link FROM candidates'
    # What had returned before the log filled is whole.
    decoded 'a = call(1); offer(1, ENDED); back(a); back(call(2)); missed(3); back(call(4)); settings["lost"] = 1'
    outcomes 'triangle; hit; miss; unknown'
    has out '1 records of rays were lost, and 4 rays kept'
}

test_limits() {
    local rays='a = call(1, offset=1, stride=2); closest(1, geometry=3); b = call(2, NESTED, miss_index=4); miss(2)
back(b); back(a)'
    decoded "$rays; limits += [2, 5, 8]"
    exits 0 pixlog check run.db
    decoded "$rays; limits += [0xFFFFFFFF] * 3"
    exits 0 pixlog check run.db
    decoded "$rays; limits += [1, 4, 7]"
    exits 1 pixlog check run.db
    has out 'recursion_too_deep (depth 2, declared 1)'
    has out '(index 4 in a table of 4)'
    has out '(instance 0, geometry 3, index at least 7 = 1 + 2 * 3, in a table of 7)'
    rows 'hit_group_outside_table 1; miss_outside_table 3; recursion_too_deep 3' \
        'SELECT rule, query_id FROM query_findings ORDER BY 1'
    exits 0 pixlog pack dump.bin -o packed.bin
    exits 0 pixlog decode packed.bin -o run.db --force
    rows '1 4 7' 'SELECT max_recursion, miss_records, hit_group_records FROM segments'
}

test_tables_that_may_not_have_been_used() {
    local limits
    for limits in '1, 0, 1' '1, 1, 0'; do
        decoded "back(call(1)); limits += [$limits]"
        rows may_leave_table 'SELECT rule FROM findings'
    done
    decoded 'hit_object(1, 5); missed(2); back(call(3, flags=13)); back(call(4, flags=13, miss_index=1)); limits += [1, 2, 0]'
    rows '' 'SELECT rule FROM findings'
    decoded 'hit_object(1, 5); back(invoke(1, 5, 2)); limits += [1, 1, 2]'
    rows hit_group_outside_table 'SELECT rule FROM findings'
}

test_diff() {
    decoded 'missed(1); missed(2); back(call(3, flags=FIRST_HIT))'
    mv run.db a.db
    decoded 'missed(1); missed(2); a = call(3, flags=FIRST_HIT); offer(3, ACCEPTED, flags=FIRST_HIT); back(a)'
    exits 1 pixlog diff a.db run.db
    lacks out triangle
    decoded 'missed(1); missed(2, 6); back(call(3, flags=FIRST_HIT))'
    exits 1 pixlog diff a.db run.db
    has out miss_index

    # Shaders go by their names.
    decoded 'missed(1); missed(2); back(call(3, flags=FIRST_HIT)); TABLE = TABLE.replace("entry=Miss", "entry=Sky")'
    exits 1 pixlog diff a.db run.db
    has out 'Miss to Sky'
    decoded 'MISS = 9; TABLE = TABLE.replace("id=4", "id=9"); missed(1); missed(2); back(call(3, flags=FIRST_HIT))'
    exits 0 pixlog diff a.db run.db
}

test_hidden_results_are_not_compared() {
    decoded 'for x in range(99): thread(x); a = call(1); (miss if x % 2 else closest)(1); back(a)'
    mv run.db a.db
    decoded 'for x in range(99): thread(x); a = call(1); x % 2 or closest(1); back(a)'
    exits 1 pixlog diff a.db run.db --json
    same '0 49 50' "$(json '.different, .unknown, .same')"
    exits 0 pixlog diff a.db run.db --allow results_hidden
    exits 1 pixlog diff a.db run.db --statistical
    has out results_hidden
    lacks out 'different'
    exits 0 pixlog summary run.db
    has out '50.5% or more'
    exits 1 pixlog diff run.db run.db
    has out results_hidden

    # A closest-hit shader that no longer runs.
    decoded 'a = call(1); closest(1); back(a); missed(2)'
    mv run.db a.db
    decoded 'back(call(1)); missed(2)'
    exits 1 pixlog diff a.db run.db
    has out results_hidden
}

run_tests
