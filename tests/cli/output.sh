#!/usr/bin/env bash
# query, export and help.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

test_a_table_is_aligned() {
    decode_capture faults
    same 'site_id  t_min  t_max  outcome
-------  -----  -----  --------
      0  0.001   NULL  triangle
      4      5    0.5  miss' "$(pixlog query faults.db 'SELECT DISTINCT site_id, t_min, t_max, outcome
        FROM queries WHERE site_id IN (0, 4)')"
}

test_sql_from_standard_input() {
    decode_capture faults
    printf '\xEF\xBB\xBFCREATE TEMP VIEW v AS SELECT 7 AS n;\r\n-- note\r\nSELECT * FROM v;\r\n' >a.sql
    same $'n\n7' "$(pixlog query faults.db --format csv <a.sql)"
}

test_mistakes_in_sql() {
    decode_capture faults
    cp faults.db before.db
    refuses 'no such table: querys' query faults.db 'SELECT * FROM querys'
    has err 'pixlog views'
    refuses 'no such column: t_hti' query faults.db 'SELECT "t_hti" FROM queries'
    refuses 'read-only' query faults.db 'DELETE FROM query_log'
    refuses 'no such table' export faults.db nothing -o a.csv
    refuses 'integer overflow' export faults.db 'SELECT abs(-9223372036854775807 - id) FROM queries' -o a.csv
    refuses 'exactly one' export faults.db 'SELECT 1; SELECT 2' -o a.csv
    refuses '.jsonl' export faults.db sites -o a.xlsx
    [[ ! -e a.csv ]]
    cmp faults.db before.db
}

test_text_stays_text() {
    decode_capture faults --segment $'1,1,=cmd|"x",\e[2J' --segment '2,2,-1' --segment '3,3,é'
    pixlog export faults.db 'SELECT label, -id AS n FROM segments' -o a.csv
    same $'\xEF\xBB\xBFlabel,n\n"\'=cmd|""x"",\e[2J",-1\n"\'-1",-2\n"é",-3\n,-4' "$(cat a.csv)"
    exits 0 pixlog query faults.db 'SELECT label FROM segments'
    has out '=cmd|"x",\x1B[2J'
}

test_json_is_valid_with_infinities() {
    needs jq
    decode_capture faults
    pixlog export faults.db queries -o a.json
    pixlog export faults.db 'SELECT * FROM queries' -o a.jsonl
    same "$(jq -c '.[]' a.json)" "$(jq -c . a.jsonl)"
    same '["Infinity",0.001,80]' "$(jq -c '[(first(.[] | select(.site_id == 2)) | .origin_x, .t_min), length]' a.json)"
    same '[{"id":1,"id:2":"a\"\n"}]' \
        "$(pixlog query faults.db "SELECT 1 AS id, 'a\"' || char(10) AS id" --format json | jq -c .)"
    same '[]' "$(pixlog query faults.db 'SELECT 1 WHERE 0' --format json)"
}

test_a_view_exports_as_its_select_does_in_any_locale() {
    decode_capture courtyard
    LC_ALL=de_DE.UTF-8 pixlog export courtyard.db queries -o a.csv
    pixlog export courtyard.db 'SELECT * FROM queries' -o b.csv
    cmp a.csv b.csv
    sqlite3 courtyard.db '.import --csv a.csv copy'
    same 33260 "$(sql courtyard.db "SELECT count(*) FROM queries AS q JOIN copy AS c ON c.rowid = q.id
        WHERE abs(c.dir_x - q.dir_x) < 6e-8 AND c.outcome = q.outcome AND c.t_min IN ('0', '0.001')")"
}

test_too_many_rows_for_a_spreadsheet() {
    local rows='WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n LIMIT'
    decode_capture faults
    exits 0 pixlog export faults.db "$rows 1048575" -o a.csv
    same '' "$(cat err)"
    exits 0 pixlog export faults.db "$rows 1048576" -o b.csv
    has err '1,048,576'
}

test_help_and_usage() {
    for command in $(pixlog help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p'); do
        exits 0 pixlog "$command" --help
        has out "  pixlog $command"
    done
    exits 0 pixlog --version
    has out 'pixlog 0.'
    refuses 'is not a command' decoed
    refuses '--froce is not an option' decode a.bin --froce
    refuses 'too few arguments' export a.db
}

test_completion() {
    # shellcheck source=src/pixlog.bash
    . "$PIXLOG_SOURCE/src/pixlog.bash"
    COMP_WORDS=(pixlog dec) COMP_CWORD=1
    _pixlog pixlog dec pixlog
    same decode "${COMPREPLY[*]}"
    COMP_WORDS=(pixlog pack --fo) COMP_CWORD=2
    _pixlog pixlog --fo pack
    same --force "${COMPREPLY[*]}"
}

test_every_column_is_documented() {
    decode_capture faults
    for view in $(sqlite3 faults.db "SELECT name FROM sqlite_schema WHERE type = 'view'"); do
        has "$PIXLOG_SOURCE/doc/schema.md" "\`$view\`"
        exits 0 pixlog views "$view"
        for column in $(sqlite3 faults.db "SELECT name FROM pragma_table_info('$view') WHERE '$view' NOT LIKE 'checked%' OR
                name NOT IN (SELECT name FROM pragma_table_info(substr('$view', 9)))"); do
            grep -q "^  $column  *[^ ]" out || fail "$view.$column has no comment"
        done
        (($(sed -n '/^  [a-z_0-9]*  /,$p' out | grep -c '^  ') <= $(sql faults.db "SELECT count(*) FROM pragma_table_info('$view')"))) ||
            fail "$view has a stray comment"
    done
}

# In doc/queries.md, each sql block follows a line "On CAPTURE:" and comes before its result.
test_the_documented_queries() {
    awk '/^On `[a-z]*`:$/ { split($0, words, "`"); name = sprintf("%02d.%s", ++n, words[2]) }
         /^```$/ { file = "" } file { print > file }
         /^```(sql|text)$/ { file = name "." substr($0, 4) }' "$PIXLOG_SOURCE/doc/queries.md"
    local scripts=(*.sql)
    ((${#scripts[@]} >= 10))
    for script in "${scripts[@]}"; do
        capture=$(cut -d. -f2 <<<"$script")
        decode_capture "$capture" --force
        same "$(cat "${script%.sql}.text")" "$(pixlog query "$capture.db" <"$script")"
    done
}

run_tests
