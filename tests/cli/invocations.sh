#!/usr/bin/env bash
# Microsoft's invocation log.  Expected values are the words of the file, as od reads them.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

run=$data/invocations
RECORD=52

rows() {
    same "$1" "$(sql run.db "$2")"
}

# words TYPE [STAGES]: a line for each record, of its 13 words.
words() {
    paste <(od -An -v -w$RECORD -tu4 "$run/invocations.bin" | awk '{ print $1 }') \
        <(od -An -v -w$RECORD "-t$1" "$run/invocations.bin") | awk -v stages="^($2)\$" '$1 ~ stages { $1 = ""; print }'
}

# put_word FILE OFFSET BYTES
put_word() {
    printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

copy_run() {
    mkdir "$1"
    cp "$run"/*.bin "$1"
    chmod u+w "$1"/*
}

test_hits_and_misses_are_queries() {
    exits 0 pixlog decode "$run" -o run.db
    holds ! -s err
    has out '156 rays and 76 candidates'
    diff <(words u4 '10|11' | awk '{ print ($1 == 10 ? "hit" : "miss"), $2, $3, $4, $13 }') \
        <(sqlite3 -separator ' ' run.db 'SELECT outcome, x, y, z, flags FROM queries ORDER BY id')
    words f4 '10|11' | awk '{ print NR, $5, $6, $7, $8, $9, $10, $11, $12 }' >floats
    same 156 "$(sqlite3 -separator ' ' run.db 'CREATE TEMP TABLE given (id INT, ox, oy, oz, dx, dy, dz, near, far)' \
        '.import floats given' 'SELECT count(*) FROM queries JOIN given USING (id) WHERE 1e-5 > max(
            abs(origin_x - ox), abs(origin_y - oy), abs(origin_z - oz), abs(dir_x - dx), abs(dir_y - dy), abs(dir_z - dz),
            abs(t_min - near), abs(iif(outcome = '"'hit'"', t_hit, t_max) - far))')"
    rows 'pipeline closesthit 66; pipeline miss 90' \
        'SELECT kind, stage, count(*) FROM queries JOIN ray_shaders AS s ON s.id = shader_id GROUP BY 1, 2'
    exits 0 pixlog check run.db
    exits 0 pixlog image run.db distance -o run.png
}

test_what_it_lacks_is_null() {
    exits 0 pixlog decode "$run" -o run.db
    rows 0 'SELECT count(coalesce(instance, geometry, primitive, instance_id, mask, as_index, subcall, invocation, u, v,
                                  front_face, hit_kind, miss_index, hit_group_offset, recursion, parent_id, depth, shader,
                                  wave, t_hit * t_max)) FROM queries'
    rows 0 'SELECT count(coalesce(instance, geometry, primitive, instance_id, mask, subcall, invocation, u, v, front_face,
                                  hit_kind, committed, shader)) FROM candidates'
    rows 'procedural unknown 11 0 11; unknown unknown 65 65 0' \
        'SELECT kind, decision, count(*), count(t), count(current_t) FROM candidates GROUP BY 1, 2'
    exits 0 pixlog summary run.db
    lacks out Instances
    exits 0 pixlog rays run.db --thread 0,0
    has out 'result: hit at t 0.39999995; ran its closesthit shader'
    has out 'unknown at t 0.39999995; '
    lacks out NaN
    lacks out null
}

# A shadow ray that hits skips its closest-hit shader, and so leaves no query.
test_candidates_go_to_the_next_result_of_their_ray() {
    local expected
    expected=$(words u4 '8|9|10|11' | awk '
        { ray = $2; for (i = 3; i <= 11; i++) ray = ray " " $i; ray = ray " " $13; thread = $2 " " $3 }
        $1 < 10 { waiting[thread] = waiting[thread] " " ++offers; rays[offers] = ray; next }
        { results++; n = split(waiting[thread], ids); waiting[thread] = ""
          for (i = 1; i <= n; i++) if (rays[ids[i]] == ray) print ids[i], results }' | sort -n)
    exits 0 pixlog decode "$run" -o run.db
    same "$expected" "$(sqlite3 -separator ' ' run.db 'SELECT id, query_id FROM candidates WHERE query_id ORDER BY 1')"
    rows 'inferred 0; inferred 12; orphan 12' 'SELECT DISTINCT link, flags FROM candidates ORDER BY 1, 2'
}

RECORDS='SELECT (SELECT count(*) FROM queries) + (SELECT count(*) FROM candidates), may_lack_queries FROM segments'

# decodes_and_packs EXPECTED INPUT...
decodes_and_packs() {
    exits 0 pixlog pack "${@:2}" -o run.bin --force
    exits 0 pixlog decode run.bin -o packed.db --force
    exits 0 pixlog decode "${@:2}" -o run.db --force
    rows "$1" "$RECORDS"
    diff <(sqlite3 run.db "SELECT * FROM queries; SELECT * FROM candidates; $RECORDS") \
        <(sqlite3 packed.db "SELECT * FROM queries; SELECT * FROM candidates; $RECORDS")
}

test_the_counter_says_where_it_ends() {
    decodes_and_packs '232 0' "$run"/*.bin
    decodes_and_packs '232 0' "$run/invocations.bin"
    has err 'no invocation counter'
    copy_run stale
    put_word stale/invocation-counter.bin 0 '\x0A\0\0\0\0\0\0\0'
    decodes_and_packs '10 0' stale
    head -c 520 /dev/zero | tee stale/invocations.bin >stale/invocation-counter.bin
    decodes_and_packs '0 0' stale
}

test_the_last_record_of_a_full_log_is_not_trusted() {
    copy_run full
    truncate -s $((100 * RECORD)) full/invocations.bin
    decodes_and_packs '99 1' full
    has err 'it has 99 of 232 records'
    exits 1 pixlog check run.db
    has out '133 runs of hit and miss shaders were lost'
    lacks out counters
    decodes_and_packs '100 1' full/invocations.bin
    exits 0 pixlog check run.db
    has out 'Decode it with its counter'
}

test_damage_is_counted() {
    copy_run damaged
    put_word damaged/invocations.bin 0 '\x07'
    put_word damaged/invocations.bin $((RECORD + 8)) '\0\0\x10'
    dd if=/dev/zero of=damaged/invocations.bin bs=$RECORD seek=2 count=1 conv=notrunc status=none
    decodes_and_packs '230 1' damaged
    has err 'skipped 2 malformed'
    rows 1 'SELECT (SELECT count(*) FROM queries WHERE x IS NULL) + (SELECT count(*) FROM candidates WHERE x IS NULL)'
}

test_beside_other_logs() {
    copy_run first
    copy_run second
    exits 0 pixlog decode first "$data/captures/repeat" second -o run.db
    holds ! -s err
    rows '1 pipeline 156; 2 inline 128; 3 pipeline 156' 'SELECT segment_id, kind, count(*) FROM queries GROUP BY 1, 2'
}

test_refusals() {
    copy_run run
    refuses 'has no segments' decode run -o run.db --segment 1,1
    cp run/invocation-counter.bin u0.bin
    refuses 'name that invocation-counter.bin' decode run/invocations.bin u0.bin -o run.db
    cp run/invocations.bin run/more.bin
    refuses 'cannot tell which invocation log' decode run -o run.db
    rm run/more.bin
    echo 'five bytes and more' >run/invocation-counter.bin
    refuses 'one 32-bit word' decode run -o run.db
    holds ! -e run.db
}

run_tests
