#!/usr/bin/env bash
# image, report and .ply, read back by other programs.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"

size_of() {
    pngtopnm "$1" | sed -n 2p
}

# pixels FILE: lines of x, y and colour.
pixels() {
    local width
    read -r width _ < <(size_of "$1")
    pngtopnm "$1" | ppmtoppm | tail -n +4 | od -An -v -w3 -tx1 |
        awk -v w="$width" '{ print (NR - 1) % w, int((NR - 1) / w), $1 $2 $3 }'
}

# drawn TRACE WHAT [OPTION]...: one pixel for each thread, into the table `pixel` of the trace.
drawn() {
    needs pngtopnm
    exits 0 pixlog image "$@" --scale 1 --no-legend -o a.png --force
    pixels a.png >pixels.txt
    sqlite3 "$1" 'DROP TABLE IF EXISTS pixel' 'CREATE TABLE pixel (x INT, y INT, colour TEXT, PRIMARY KEY (x, y))' \
        '.separator " "' '.import pixels.txt pixel'
}

# colours_follow TRACE EXPRESSION CONDITION COUNT: each of COUNT values has one colour, and its own.
colours_follow() {
    same "$4 $4 $4" "$(sql "$1" "SELECT count(DISTINCT v), count(DISTINCT colour), count(DISTINCT v || colour)
        FROM (SELECT quote($2) AS v, colour FROM queries JOIN pixel USING (x, y) WHERE $3)")"
}

NO_RAY="colour IN ('141414', '242424')"

test_the_courtyard_by_instance() {
    decode_capture courtyard
    drawn courtyard.db instance --site 0
    same '144 81' "$(size_of a.png)"
    colours_follow courtyard.db instance 'site_id = 0' 6
    drawn courtyard.db outcome
    colours_follow courtyard.db outcome 'site_id = 0' 3
    drawn courtyard.db "iif(t_hit < 6, 'near', 'far')" --site 0
    colours_follow courtyard.db 'iif(t_hit < 6, 1, 0)' 'site_id = 0' 2
    pixlog image courtyard.db instance --site 0 -o big.png
    [[ $(size_of big.png) == '720 '* ]]
    for what in rays candidates distance primitive direction origin findings; do
        drawn courtyard.db $what
    done
}

# legend FILE NAME: that of the instances, with this name for instance 0, as FILE.ppm.
legend() {
    printf 'instance,name\n0,%s\n' "$2" >names.csv
    decode_capture courtyard --names names.csv --force
    exits 0 pixlog image courtyard.db instance --site 0 --scale 1 -o a.png --force
    pngtopnm a.png | pnmcut -top 81 >"$1.ppm"
}

test_legends_tell_names_apart() {
    local long name count=0
    needs pngtopnm
    long=$(printf 'Level_01/Props/%.0s' {1..30})
    for name in wall Wall стена Стена τοίχος 壁 墙 벽 "${long}a" "${long}b"; do
        legend $((++count)) "$name"
    done
    same 10 "$(md5sum ./*.ppm | cut -d' ' -f1 | sort -u | wc -l)"
}

# Of 144 columns, the last 24 stay and the others are cut short.
test_the_key_has_the_commonest_values() {
    needs pngtopnm
    decode_capture courtyard
    sqlite3 courtyard.db 'UPDATE query_log SET instance = x; DELETE FROM query_log WHERE x < 120 AND y > 40'
    exits 0 pixlog image courtyard.db instance --site 0 --scale 1 -o a.png
    pixels a.png >all.txt
    diff <(awk '$2 == 0 && $1 >= 120 && $1 < 144 { print $3 }' all.txt | sort -u) \
        <(awk '$2 > 80 && $3 !~ /^(ffffff|202020|141414)$/ { print $3 }' all.txt | sort -u)
}

test_no_ray_is_not_zero() {
    decode_capture courtyard
    drawn courtyard.db candidates --site 2
    same "7110 7110" "$(sql courtyard.db "SELECT count(*), count(id) FROM pixel
        LEFT JOIN (SELECT * FROM queries WHERE site_id = 2) USING (x, y) WHERE NOT $NO_RAY")"
    decode_capture repeat
    drawn repeat.db candidates
    colours_follow repeat.db candidate_count 1 2
    same b4b4b4 "$(sql repeat.db 'SELECT colour FROM pixel WHERE x = 1 AND y = 0')"
}

test_lost_threads_are_not_cropped_away() {
    decode_capture overflow
    sqlite3 overflow.db 'UPDATE segment SET width = 64, height = 36, depth = 1'
    drawn overflow.db rays
    same '64 36' "$(size_of a.png)"
}

test_the_scale_grows_lighter() {
    decode_capture courtyard
    drawn courtyard.db x --where 'y = 0'
    pngtopnm a.png | ppmtopgm | pnmtoplainpnm | tail -n +4 | xargs -n1 | awk 'NR % 8 == 1' >greys
    sort -cnu greys
    drawn courtyard.db rays
    mv a.png rays.png
    drawn courtyard.db 'count(*)'
    cmp a.png rays.png
}

test_findings_and_changes() {
    decode_capture faults
    drawn faults.db findings
    colours_follow faults.db 'CASE WHEN x = 0 THEN 0 WHEN x IN (1, 4, 5, 7) THEN 1 ELSE 2 END' 1 3
    cp faults.db b.db
    sqlite3 b.db 'UPDATE query_log SET t_min = 5 WHERE x = 0 AND y = 3'
    exits 1 pixlog diff faults.db b.db -o diff.png
    same '0 144' "$(pixels diff.png | awk '$3 == "ffe066" { print $1, $2; exit }')"
}

test_lines_volumes_and_sparse_threads() {
    logged repeat '' entry=main size=1000x1
    drawn run.db x
    same '32 32' "$(size_of a.png)"
    rows 24 "SELECT count(*) FROM pixel WHERE $NO_RAY AND y = 31"
    logged repeat '' entry=main size=4x2x3
    drawn run.db z
    same '9 5' "$(size_of a.png)"
    rows '3 3' 'SELECT count(*), count(DISTINCT colour) FROM pixel WHERE (x, y) IN (VALUES (0, 0), (5, 0), (0, 3))'
    decode_capture tessellation
    drawn tessellation.db rays --site 32
    (($(wc -l <pixels.txt) < 1000))
}

test_mistakes() {
    decode_capture faults
    refuses 'WHAT is a picture' image faults.db colour -o a.png
    refuses 'nothing to draw' image faults.db rays --where 'x > 99' -o a.png
    refuses 'ends in .png' image faults.db rays -o a.jpg
    refuses 'cannot be combined' image faults.db instance --combine mean -o a.png
    [[ ! -e a.png ]]
    echo precious | tee a.png >a.html
    refuses exists image faults.db rays -o a.png
    refuses exists report faults.db -o a.html
}

test_ply() {
    decode_capture faults
    exits 0 pixlog export faults.db queries -o all.ply
    has err 'leaves out 16 rays'
    exits 0 pixlog export faults.db 'SELECT * FROM queries WHERE y = 0;' --site 0 -o one.ply
    same 'element vertex 2 element edge 1' "$(grep -a ^element one.ply | xargs)"
    local body=$(($(grep -aob end_header one.ply | cut -d: -f1) + 11))
    same '0 0.999 -3' "$(od -An -tf4 -j$body -N12 one.ply | xargs)"
    same '0 0 -3' "$(od -An -tf4 -j$((body + 15)) -N12 one.ply | xargs)"
    same '0 1' "$(od -An -td4 -j$((body + 30)) one.ply | xargs)"
    refuses 'needs the columns' export faults.db sites -o a.ply
}

# tests/browser.sh opens reports.
test_the_report_keeps_names_as_text() {
    windows_lacks 'names with <'
    decode_capture faults --segment '80,16,</script><script>document.title=1</script>'
    mv faults.db "it's <b>.db"
    pixlog report "it's <b>.db" -o report.html
    exits 1 grep -E '(src|href)="[^d]|<b>|<script>document' report.html
    report_json report.html
    same "pixlog rays 'it'\\''s <b>.db' --site 1 --thread " "$(json '.sites[0].command')"
    same '</script><script>document.title=1</script>' "$(json '.summary.segments[0].label')"
}

run_tests
