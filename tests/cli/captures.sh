#!/usr/bin/env bash
# The real captures, against the figures in data/README.md and what their shaders must have done.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

# figures NAME OUTCOMES LINKS
figures() {
    decode_capture "$1"
    same ok "$(sql "$1.db" 'PRAGMA integrity_check')"
    same "$2" "$(sql "$1.db" "SELECT sum(outcome = 'triangle'), sum(outcome = 'procedural'),
        sum(outcome = 'miss'), sum(outcome = 'unknown') FROM queries")"
    same "$3" "$(sql "$1.db" 'SELECT link, count(*) FROM candidates GROUP BY 1')"
    for view in $(pixlog views | cut -d' ' -f1); do
        sql "$1.db" "SELECT * FROM $view" >/dev/null
    done
}

test_courtyard() {
    figures courtyard '8332 731 24197 0' 'exact 5436'
    same '' "$(cat err)"
    same '11664; 266; 7110; 14220' "$(sql courtyard.db 'SELECT count(*) FROM queries GROUP BY site_id')"
    same '143 80 0' "$(sql courtyard.db 'SELECT max(x), max(y), max(z) FROM queries')"
    same '2 cs main main courtyard.hlsl 41 3 NULL NULL NULL NULL NULL NULL NULL NULL NULL NULL NULL NULL NULL NULL d3d12 inline' "$(sql courtyard.db 'SELECT * FROM sites WHERE id = 2')"
}

test_the_sample_dump_is_the_courtyard() {
    with_raw_files "$data/captures/courtyard" pack -o dump.bin
    cmp dump.bin "$data/dump.bin"
    exits 0 pixlog decode dump.bin
    decode_capture courtyard
    for view in queries candidates sites emit_points stats; do
        same "$(sql courtyard.db "SELECT * FROM $view")" "$(sql dump.db "SELECT * FROM $view")"
    done
}

test_lifecycle() {
    figures lifecycle '16 8 48 24' 'exact 152'
    same 'aborted 8; completed 64; exited 16; retraced 8' \
        "$(sql lifecycle.db 'SELECT reason, count(*) FROM queries GROUP BY 1')"
}

test_wrap() {
    figures wrap '0 0 2400 0' 'inferred 3600'
    same 2400 "$(sql wrap.db 'SELECT sum(candidate_count = (i + i / 256 + x + y) % 4)
        FROM (SELECT *, CAST(t_min * 65536 AS INTEGER) AS i FROM queries)')"
}

test_repeat() {
    figures repeat '0 0 128 0' 'ambiguous 192'
    same 384 "$(sql repeat.db 'SELECT count(*) FROM possible_owners')"
    decode_capture repeat --force --segment '64,96,frame 0, first'
    same 'exact 192' "$(sql repeat.db 'SELECT link, count(*) FROM candidates GROUP BY 1')"
    same 128 "$(sql repeat.db 'SELECT sum(candidate_count = iif(t_min, y, x) % 4) FROM queries')"
    same '1 frame 0, first; 2 NULL' "$(sql repeat.db 'SELECT id, label FROM segments')"
}

test_overflow() {
    figures overflow '133 3 864 0' 'inferred 114; orphan 886'
    has err 'a capacity of 6588 would have been enough'
    same '5588; 55' "$(sql overflow.db "SELECT value FROM stats WHERE name LIKE '%dropped'")"
}

test_sampled() {
    figures sampled '703 48 1420 0' 'exact 587'
    same '16 79 8 55 5 300' \
        "$(sql sampled.db 'SELECT min(x), max(x), min(y), max(y), min(subcall), min(site_id) FROM queries')"
}

test_faults() {
    figures faults '24 0 48 8' 'exact 16'
    same '1 dir_x dir_y dir_z 8' \
        "$(sql faults.db 'SELECT site_id, nan_fields, count(*) FROM queries WHERE has_nan GROUP BY 1')"
}

test_raster() {
    figures raster '0 0 126 14' 'ambiguous 266; exact 14'
    same '7 7 NULL' "$(sql raster.db 'SELECT max(x), max(y), max(z) FROM queries WHERE site_id = 16')"
}

test_tessellation() {
    figures tessellation '0 0 104 0' 'ambiguous 120; exact 14; orphan 48'
    same '65535 65535' "$(sql tessellation.db 'SELECT max(y), max(z) FROM queries WHERE site_id = 32')"
}

test_pipeline() {
    figures pipeline '225 0 927 0' 'ambiguous 458; exact 211'
    same 'Raygen; Closest; Miss' "$(sql pipeline.db 'SELECT function FROM sites')"
}

test_queries_alone() {
    exits 0 pixlog decode "$data/captures/courtyard/queries.bin" -o a.db
    for missing in 'no candidate records' 'no query counters' 'no side table' '--stage'; do
        has err "$missing"
    done
    same '33260 0 0' "$(sql a.db 'SELECT count(*), count(x), count(candidate_count) FROM queries')"
    same 'NULL; NULL' "$(sql a.db "SELECT value FROM stats WHERE name LIKE '%dropped'")"
}

test_a_stage_stands_in_for_the_side_table() {
    exits 0 pixlog decode "$data"/captures/wrap/{queries,candidates}.bin -o a.db
    same 'ambiguous' "$(sql a.db 'SELECT DISTINCT link FROM candidates')"
    pixlog pack "$data"/captures/wrap/{queries,candidates}.bin --stage CS -o b.bin
    pixlog decode b.bin
    same 'inferred' "$(sql b.db 'SELECT DISTINCT link FROM candidates')"
}

test_an_overflow_shows_without_counters() {
    exits 0 pixlog decode "$data"/captures/overflow/{queries,candidates}.bin -o a.db
    has err 'may have overflowed'
    same 'inferred; orphan' "$(sql a.db 'SELECT link FROM candidates GROUP BY 1')"
}

test_an_unwritten_candidate_buffer_means_none() {
    head -c 4800 /dev/zero >zeros.bin
    exits 0 pixlog decode zeros.bin "$data/captures/faults/queries.bin" -o a.db
    same '80 80' "$(sql a.db 'SELECT count(*), count(candidate_count) FROM queries')"
}

test_several_inputs() {
    local runs=("$data"/captures/{sampled/queries,courtyard/candidates,courtyard/queries,sampled/candidates}.bin)
    exits 0 pixlog pack "${runs[@]}" -o both.bin
    cp "$data/dump.bin" third.bin
    exits 0 pixlog decode both.bin third.bin
    same '1 exact 587; 2 exact 5436; 3 exact 5436' \
        "$(sql both.db 'SELECT segment_id, link, count(*) FROM candidates GROUP BY 1, 2')"
    cp "${runs[0]}" q1.bin
    cp "${runs[2]}" q2.bin
    cp "${runs[1]}" c.bin
    refuses 'c.bin: cannot tell which query buffer' decode q1.bin q2.bin c.bin
    refuses '--site-base' decode third.bin --sites "$data/captures/wrap/sites.txt"
}

run_tests
