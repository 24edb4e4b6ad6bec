#!/usr/bin/env bash
# PIXLOG_VALUE().  Expected words follow from data/shaders/values.hlsl.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"
# shellcheck source=tests/cli/raw_logs.sh
. "$PIXLOG_SOURCE/tests/cli/raw_logs.sh"

CAPACITY=1024
ROOM=("capacity=$CAPACITY" detail=1 fill=0xA5)

# load_values SHADER: the view v has each value, with its name, its thread and its query's place there.
load_values() {
    local counters=run/query-counters.bin
    load_log query queries.bin 16 5
    load_words value run/queries.bin "$(counter $counters 3)" 12 "$(counter $counters 6)"
    sed -n 's/^value id=\([0-9]*\) name="\([^"]*\)".*/\1|\2/p' "run/sites-$1.txt" >names.txt
    sqlite3 words.db 'DROP TABLE IF EXISTS name; CREATE TABLE name (id INTEGER, name)' '.import names.txt name' \
        "DROP VIEW IF EXISTS v; CREATE VIEW v AS SELECT name, v.w4 AS x, v.w5 AS y,
            v.w0 AS a, v.w1 AS b, v.w2 AS c, v.w3 AS d, v.w11 AS kind,
            CASE WHEN v.w10 = 0xFFFFFFFF THEN -1 WHEN (q.w8, q.w9) = (v.w4, v.w5) THEN q.w15 >> 24 END AS ray
        FROM value AS v LEFT JOIN name ON id = v.w9 LEFT JOIN query_record AS q ON q.n = v.w10"
}

# every NAME COUNT CONDITION
every() {
    words "$1 $2 $2" "SELECT '$1', count(*), sum($3) FROM v WHERE name = '$1'"
}

# logs_its_values RUNNER SHADER [KEY=VALUE]...
logs_its_values() {
    instrument "$2" --capacity $CAPACITY --site-base 7 --subcall 9
    "$1" "$2.dxil" run "${ROOM[@]}" "${@:3}"
    load_values "$2"
    load_words page run/output.bin 0 4 64
    words 64 'SELECT sum(w0 = CASE n % 8 % 3 WHEN 2 THEN 3 ELSE n % 8 % 3 END) FROM page'
    words "384 $((0x913))" 'SELECT count(*), group_concat(DISTINCT kind) FROM v'
    every before 64 '(a, b, c, d, ray) = (x, y, 0, 0, -1)'
    every throughput 56 '(a, b, d) = (0x3F800000 * ray, 0x3F000000, 0) AND (y <> 2 OR c = 0xC0000000)'
    every odd 32 'y % 2 AND a = -x & 0xFFFFFFFF AND ray = x % 3 - 1'
    every even 32 'NOT y % 2 AND a = -x & 0xFFFFFFFF'
    every flags 8 '(x, a, b, c, d) = (5, 1, y > 3, 0, 1)'
    every narrow 64 'b = 0x3E800000 AND (x <> 3 OR a = 0x40400000)'
    every constant 64 'a = 0x40000000'
    every in_helper 64 'a = x + 100 AND ray = x % 3 - 1'
    exits 0 pixlog decode run/queries.bin --query-counters run/query-counters.bin --sites "run/sites-$2.txt" -o run.db --force
    rows '128 128' "SELECT count(*), sum(value = iif(component, y, x) AND query_id IS NULL) FROM ray_values WHERE name = 'before'"
    rows '32 32' "SELECT count(*), sum(value = -v.x AND coalesce(ordinal, -1) = v.x % 3 - 1)
        FROM ray_values AS v LEFT JOIN queries AS q ON q.id = query_id WHERE name = 'odd'"
    exits 0 pixlog rays run.db --thread 2,1
    same 'value before = (2, 1)' "$(head -n 1 out)"
}

test_values_are_logged() {
    for shader in values values-unoptimized values-rooted; do
        logs_its_values cpu $shader
    done
}

in_library() {
    needs llc llvm-dis
    on_cpu "$1" entry=Raygen out="$2" "${@:3}"
}

test_values_in_a_library() {
    logs_its_values in_library values-library
}

test_values_on_a_device() {
    logs_its_values device values
    logs_its_values device values-unoptimized
}

test_the_table_describes_each_value() {
    exits 0 pixlog instrument "$data"/dxil/{values,values-rayless,wrap}.dxil -o logged --site-base 10
    same "$(seq 10 20)" "$(sed -n 's/^\(site\|value\) id=\([0-9]*\) .*/\2/p' logged/sites.txt)"
    has logged/sites.txt \
        ' name="throughput" type=float components=3 entry=main stage=cs function=main debug="values.hlsl:27:5"'
    same 'alone uint 1; before uint 2; constant float 1; even int 1; flags bool 4; in_helper uint 1; narrow float 2; odd int 1; throughput float 3' \
        "$(sed -n 's/^value .* name="\(.*\)" type=\(.*\) components=\(.\) .*/\1 \2 \3/p' logged/sites.txt |
            sort | sed -z 's/\n$//; s/\n/; /g')"
    refuses '9 sites do not fit' instrument "$data/dxil/values.dxil" -o a.dxil --site-base 65528
}

test_nothing_of_a_marker_is_left() {
    for shader in values values-unoptimized values-library values-rayless; do
        pixlog inspect "$data/dxil/$shader.dxil" --ir >ir
        has ir pixlog_value_
        for options in '' --no-detail '--pass debug --thread 0,0' '--pass rayquery,debug --thread 0,0'; do
            # shellcheck disable=SC2086
            instrument $shader $options
            pixlog inspect $shader.dxil --ir >ir
            for part in pixlog_value_ pixlog.value waveReadLaneAt barrier; do
                lacks ir $part
            done
        done
    done
    instrument values-rayless --no-detail
    pixlog inspect values-rayless.dxil >facts
    lacks facts wave-ops
    lacks facts PIXUAV
}

test_a_shader_without_rays() {
    instrument values-rayless --capacity $CAPACITY
    needs llc llvm-dis
    on_cpu values-rayless.dxil entry=rayless out=run "${ROOM[@]}"
    load_values values-rayless
    every alone 64 'a = x + 8 * y AND ray = -1'
    on_cpu values-rayless.dxil entry=rayless out=run "capacity=$CAPACITY" detail=1
    exits 0 with_raw_files run decode -o run.db
    rows '64 64' 'SELECT count(*), sum(value = x + 8 * y) FROM ray_values'
}

test_a_small_raw_buffer_is_known_by_its_records() {
    instrument values --capacity 64
    cpu values.dxil run size=6x1 capacity=64 detail=1
    exits 0 with_raw_files run decode -o run.db
    rows '6 6' "SELECT count(*), (SELECT count(*) FROM ray_values WHERE name = 'constant') FROM queries"
}

test_helper_lanes_log_no_values() {
    needs llc llvm-dis
    instrument values-ps --capacity $CAPACITY
    on_cpu values-ps.dxil entry=ps out=run pixel=1 helpers=1 size=4x1 "${ROOM[@]}"
    load_values values-ps
    words "0 $((0x3F000000)); 2 $((0x40200000))" 'SELECT x, a FROM v'
}

test_filters_keep_the_threads_that_rays_do() {
    instrument values --capacity $CAPACITY --roi 1,1,0,2,6,0 --sample-rate 2
    cpu values.dxil run "${ROOM[@]}"
    load_values values
    words "$(sql words.db 'SELECT DISTINCT w8, w9 FROM query_record')" 'SELECT DISTINCT x, y FROM v'
    words 1 'SELECT count(DISTINCT x + 8 * y) BETWEEN 1 AND 11 FROM v'
}

test_values_keep_to_their_room() {
    instrument values --capacity $CAPACITY
    cpu values.dxil run "${ROOM[@]}" values=10
    same '384 10' "$(counter run/query-counters.bin 5) $(counter run/query-counters.bin 6)"
    for start in offer=0 wanted=0x80000000; do
        cpu values.dxil run "${ROOM[@]}" $start
        only_fill run/queries.bin $((CAPACITY * 64))
        same 0 "$(counter run/query-counters.bin 5)"
    done
    # With buffers of the first manual's sizes, the runtime stops at any use past their ends.
    cpu values.dxil run capacity=$CAPACITY
    cpu values.dxil run capacity=$CAPACITY wanted=0x7FFFFFF0
}

test_lost_values_are_a_finding() {
    instrument values --capacity $CAPACITY
    cpu values.dxil run "capacity=$CAPACITY" detail=1
    exits 0 with_raw_files run decode -o run.db
    rows 0 "SELECT value FROM stats WHERE name = 'values_lost'"
    # Exactly full: no ray is lost, but the values after the last one are.
    local rays
    rays=$(sql run.db 'SELECT count(*) FROM queries')
    instrument values --capacity "$rays"
    cpu values.dxil run "capacity=$rays" detail=1
    exits 0 with_raw_files run decode -o run.db --force
    rows '0 NULL' "SELECT queries_lost, value FROM segments, stats WHERE name = 'values_lost'"
    exits 1 pixlog check run.db --strict
    has out 'warning: values_lost'
    # So it takes one more than the rays.
    instrument values --capacity 8 --no-candidates
    cpu values.dxil run capacity=8 detail=1
    exits 0 with_raw_files run decode -o run.db --force
    has err "a capacity of $((rays + 1)) would have been enough"
    has out "--capacity $((rays + 1)) or more"
}

test_values_without_room_are_a_loss() {
    instrument values --capacity $CAPACITY
    cpu values.dxil run "capacity=$CAPACITY"
    exits 0 with_raw_files run decode -o run.db
    exits 1 pixlog check run.db --strict
    has out 'the buffers offered no room for them'
    has out 'warning: values_lost'
}

test_check_says_that_candidates_were_not_logged() {
    instrument values --capacity $CAPACITY --no-candidates
    cpu values.dxil run "capacity=$CAPACITY" detail=1
    exits 0 with_raw_files run decode -o run.db
    exits 0 pixlog check run.db
    has out 'logged no candidates, so that the rules about those are silent'
}

test_a_call_is_nothing_unless_asked_for() {
    needs dxc
    sed 's/PIXLOG_VALUE(.*);/;/; /pixlog.hlsli/d' "$data/shaders/values.hlsl" >without.hlsl
    for level in -O3 -Od; do
        dxc -T cs_6_5 $level -I "$PIXLOG_SOURCE/instr/include" "$data/shaders/values.hlsl" -Fo with.dxil
        dxc -T cs_6_5 $level -I "$data/shaders" without.hlsl -Fo without.dxil
        cmp with.dxil without.dxil
    done
}

test_the_include_makes_what_the_pass_reads() {
    needs dxc
    for level in -O1 -O3 -Od; do
        dxc -T cs_6_6 $level -WX -DPIXLOG_VALUES -I "$PIXLOG_SOURCE/instr/include" "$data/shaders/values.hlsl" -Fo a.dxil
        exits 0 pixlog instrument a.dxil -o b.dxil --force
        same 8 "$(grep -c '^value ' out)"
    done
}

test_values_survive_linking() {
    needs dxc
    dxc -link "$data/dxil/values-rayless-library.dxil" -T cs_6_5 -E rayless -Fo a.dxil
    exits 0 pixlog instrument a.dxil -o b.dxil
    has out 'value id=0 name="in_helper" type=uint'
}

run_tests
