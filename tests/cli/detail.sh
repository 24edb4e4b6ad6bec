#!/usr/bin/env bash
# Detail: held to the shader's own getters, and kept out of room that is not offered.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"
# shellcheck source=tests/cli/raw_logs.sh
. "$PIXLOG_SOURCE/tests/cli/raw_logs.sh"

CAPACITY=2048
LAUNCH=("size=48x24" "pages=64" "capacity=$CAPACITY")
FILL=$((0xA5A5A5A5))

# The first site's records and details beside the pages of data/shaders/detail.hlsl.
load_getters() {
    load_logs
    load_words page run/output.bin 0 4 $((48 * 24 * 64))
    sqlite3 words.db "DROP VIEW IF EXISTS q; DROP VIEW IF EXISTS c;
        CREATE VIEW q AS SELECT r.n AS slot, r.w8 + 48 * r.w9 AS pixel, (r.w8 + 3 * r.w9) % 8 AS way,
            r.w12 >> 24 & 3 AS status, r.w12 >> 26 & 3 AS reason, r.w7 AS t,
            d.w0 & 0xFFFFFF AS id, d.w0 >> 24 & 1 AS front, d.w0 >> 25 AS lane, d.w1 AS u, d.w2 AS v,
            d.w3 AS t_max, d.w4 & 0x3FFFFFF AS wave, 1 << (d.w4 >> 26 & 7) AS lanes, d.w4 >> 29 AS read,
            a.w0 AS own_status, a.w1 AS own_t, a.w2 AS own_id, a.w3 AS own_front,
            b.w0 AS own_u, b.w1 AS own_v, b.w2 AS own_t_max, b.w3 AS ending,
            w.w0 AS own_lane, w.w1 AS own_lanes, w.w2 AS own_first, w.w3 AS own_candidates
        FROM query_record AS r JOIN query_detail AS d USING (n) JOIN page AS a ON a.n = pixel
        JOIN page AS b ON b.n = pixel + 1152 JOIN page AS w ON w.n = pixel + 2 * 1152
        WHERE r.w13 & 0xFFFF = 0;
        CREATE VIEW c AS SELECT d.n AS slot, d.w0 AS word, d.w1 AS t, d.w2 AS current_t, a.w1 AS front, a.w2 AS committed,
            a.w3 AS box, a.w0 + (a.w1 << 24) + (a.w2 << 25) AS own_word, b.w0 AS own_t, b.w1 AS own_current_t
        FROM (SELECT n, w4 + 48 * w5 + 1152 * (1 + 2 * row_number() OVER (PARTITION BY w10 ORDER BY n)) AS at
              FROM candidate_record)
        JOIN candidate_detail AS d USING (n) JOIN page AS a ON a.n = at JOIN page AS b ON b.n = at + 1152"
}

# agrees_with_getters RUNNER SHADER
agrees_with_getters() {
    rm -rf run
    instrument "$2" --capacity $CAPACITY
    "$1" "$data/dxil/$2.dxil" plain "${LAUNCH[@]}"
    "$1" "$2.dxil" run "${LAUNCH[@]}" detail=1 fill=0xA5
    cmp plain/output.bin run/output.bin
    load_getters

    words '1056 1056' 'SELECT count(*), sum(t_max = own_t_max AND lane = own_lane AND lanes = own_lanes) FROM q'
    words 0 'SELECT count(*) FROM q WHERE wave IS NOT (SELECT slot FROM q AS first WHERE pixel = q.own_first)'
    words 0 'SELECT count(*) FROM q WHERE ending < 3 AND (status, t, id, front, u, v) <>
        (own_status, iif(own_status, own_t, own_t_max), own_id, own_front, own_u, own_v)'
    words '0 0; 1 0; 1 1; 2 0' 'SELECT DISTINCT status, front FROM q ORDER BY 1, 2'

    # The ending, the reason, RESULT_READ, and whether it was retraced.
    words '0 0 0 0; 0 0 0 1; 2 2 1 1; 2 3 1 0; 3 3 0 0' \
        'SELECT DISTINCT ending, reason, read, way = 3 FROM q WHERE ending <> 1 ORDER BY 1, 2, 3, 4'
    words '1 1; 1 2' 'SELECT DISTINCT reason, status FROM q WHERE ending = 1 ORDER BY 2'
    words '1 1' 'SELECT max(own_status) > 0, min((status, t, id, front, u, v) = (0, own_t_max, 0, 0, 0, 0))
        FROM q WHERE ending = 3'

    words "$(sql words.db 'SELECT sum(own_candidates) FROM q') 0" 'SELECT count(*), sum(word <> own_word) FROM c'
    words '0 0 0; 0 0 1; 0 1 0; 0 1 1; 1 0 0; 1 0 1' 'SELECT DISTINCT box, front, committed FROM c ORDER BY 1, 2, 3'
    words '0 1 1' "SELECT sum((t, current_t) <> (own_t, own_current_t)), max(t = $((0x3E800000))),
        max(t = $((0x447A0000))) FROM c WHERE box AND committed"
    words 0 "SELECT count(*) FROM c WHERE $FILL IN (word, t, current_t)"
    columns_agree_with_getters
}

# near COLUMN WORD: SQL for whether it holds that positive float.
near() {
    echo "abs($1 - ieee754($2 & 0x7FFFFF | 0x800000, ($2 >> 23) - 150)) <= 1e-30 + 1e-7 * $1"
}

# The same through the decoder, from the raw buffers and from a dump of them.
columns_agree_with_getters() {
    local attach="ATTACH 'run.db' AS trace;" view
    exits 0 with_raw_files run decode -o run.db --force
    words '1056 1056' "$attach SELECT count(*), sum($(near t.t_max own_t_max) AND t.wave = q.wave + 1 AND
        (t.lane, wave_size) = (own_lane, own_lanes) AND CASE
        WHEN ending = 3 THEN outcome = 'unknown' AND instance_id IS NULL
        WHEN own_status = 0 THEN outcome = 'miss' AND coalesce(instance_id, front_face, t.u) IS NULL
        WHEN own_status = 2 THEN instance_id = own_id AND $(near t_hit own_t) AND coalesce(front_face, t.u) IS NULL
        ELSE (instance_id, front_face) = (own_id, own_front) AND $(near t.u own_u) AND $(near t.v own_v) END)
        FROM q JOIN queries AS t ON t.id = slot + 1"
    words 1 "$attach SELECT min(coalesce(instance_id + (coalesce(front_face, 0) << 24) + (t.committed << 25) = own_word AND
        iif(box AND c.committed, $(near committed_t own_t), committed_t IS NULL), 0))
        FROM c JOIN candidates AS t ON t.id = slot + 1"
    exits 0 with_raw_files run pack -o run.bin --force
    exits 0 pixlog decode run.bin -o packed.db --force
    for view in queries candidates; do
        cmp <(pixlog export run.db $view -o -) <(pixlog export packed.db $view -o -)
    done
}

test_detail_is_what_the_getters_return() {
    for shader in detail detail-array detail-unoptimized; do
        agrees_with_getters cpu $shader
    done
}

test_detail_is_what_a_device_returns() {
    for shader in detail detail-array; do
        agrees_with_getters device $shader
    done
}

# records FILE BYTES: sorted, and without a candidate's owner, since a device's order varies.
records() {
    head -c $((CAPACITY * $2)) "$1" | od -An -v -w"$2" -tx4 | awk 'NF == 12 { $11 = "" } 1' | sort
}

room_is_untouched() {
    only_fill run/queries.bin $((CAPACITY * 64))
    only_fill run/candidates.bin $((CAPACITY * 48))
}

# The room and the longer counters are canaries here.
keeps_out_of_room_that_is_not_offered() {
    local canaries=("${LAUNCH[@]}" detail=1 offer=0 fill=0xA5)

    instrument detail --capacity $CAPACITY --no-detail
    "$1" detail.dxil plain "${LAUNCH[@]}" detail=1 fill=0xA5
    only_fill plain/queries.bin $((CAPACITY * 64))
    instrument detail --capacity $CAPACITY
    "$1" detail.dxil run "${canaries[@]}"
    room_is_untouched
    diff <(records plain/queries.bin 64) <(records run/queries.bin 64)
    diff <(records plain/candidates.bin 48) <(records run/candidates.bin 48)

    for wanted in 0x7FFFFFF0 0x80000000 0xFFFFFFF0; do
        "$1" detail.dxil run "${canaries[@]}" wanted=$wanted
        only_fill run/queries.bin 0
        only_fill run/candidates.bin 0
        holds "$(counter run/query-counters.bin 0)" -gt $((0x80000000))
    done
    same "$((0xFFFFFFFF)) $CAPACITY" "$(counter run/query-counters.bin 0) $(counter run/query-counters.bin 1)"
}

test_room_must_be_offered() {
    keeps_out_of_room_that_is_not_offered cpu
    # With buffers of the first manual's sizes, the runtime stops at any use past their ends.
    cpu detail.dxil run "${LAUNCH[@]}"
    cpu detail.dxil run "${LAUNCH[@]}" wanted=0x7FFFFFF0
    same 8 "$(wc -c <run/query-counters.bin)"
}

test_room_must_be_offered_on_a_device() {
    keeps_out_of_room_that_is_not_offered device
}

test_a_full_log_keeps_its_detail_in_bounds() {
    instrument detail --capacity 10
    cpu detail.dxil run size=48x24 pages=64 capacity=10 detail=1 values=0 fill=0xA5
    load_logs
    words '10 10' "SELECT count(*), sum($FILL NOT IN (w0, w1, w2, w3, w4)) FROM query_detail"
    same $((0x80000000 + 1056 + 144)) "$(counter run/query-counters.bin 0)"
}

test_the_table_says_whether_there_is_detail() {
    instrument detail
    has run/sites-detail.txt ' detail=1'
    for option in --no-detail --record-version=1; do
        instrument detail $option
        lacks run/sites-detail.txt detail=
        pixlog inspect detail.dxil --ir >ir
        lacks ir rawBufferLoad
    done
    instrument courtyard
    pixlog inspect courtyard.dxil >with
    has with wave-ops
    instrument courtyard --no-detail
    pixlog inspect courtyard.dxil >without
    lacks without wave-ops
}

test_every_stage_has_detail() {
    local shader entry lanes more
    while read -r shader entry lanes more; do
        instrument "$shader" --capacity $CAPACITY
        # shellcheck disable=SC2086
        set -- entry="$entry" capacity=$CAPACITY size=4x2 $more
        needs llc llvm-dis
        mkdir -p plain
        on_cpu "$data/dxil/$shader.dxil" out=plain "$@"
        on_cpu "$shader.dxil" out=run "$@" detail=1 fill=0xA5
        cmp plain/output.bin run/output.bin
        cmp plain/effects.bin run/effects.bin
        load_logs
        words "$shader $lanes 1" "SELECT DISTINCT '$shader', d.w4 >> 26 & 7, d.w3 = r.w7 OR r.w12 >> 24 & 3
            FROM query_record AS r JOIN query_detail AS d USING (n)"
    done <<END
stages-vs vs 0
stages-hs hs 0
stages-ds ds 0
stages-gs gs 0
stages-as as 3
stages-ms ms 3
stages-ps ps 3 pixel=1 helpers=1
stages-ps-6.5 ps 3 pixel=1
passing-arguments Raygen 3
library Any 3
node Node 3
END
}

# draws_alike KEY=SHADER...: with detail and without instrumentation.
draws_alike() {
    local stage originals=() logged=()
    for stage; do
        instrument "${stage#*=}" --capacity $CAPACITY
        originals+=("${stage%=*}=$data/dxil/${stage#*=}.dxil")
        logged+=("$stage.dxil")
    done
    mkdir -p plain
    d3d12run space=9000 out=plain capacity=$CAPACITY "${originals[@]}"
    d3d12run space=9000 out=run capacity=$CAPACITY "${logged[@]}" detail=1 fill=0xA5
    cmp plain/output.bin run/output.bin
    load_logs
    words '1 0' "SELECT count(*) > 0, sum($FILL IN (w0, w1, w2, w3, w4)) FROM query_detail"
    words 0 'SELECT count(*) - count(DISTINCT (w4 & 0x3FFFFFF) * 128 + (w0 >> 25)) FROM query_detail WHERE w4 >> 26 & 7'
}

test_other_stages_on_a_device() {
    needs_device
    draws_alike lib=pipeline
    draws_alike vs=stages-vs ps=stages-ps
    draws_alike vs=stages-vs ps=stages-ps-6.5
}

run_tests
