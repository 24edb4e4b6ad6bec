#!/usr/bin/env bash
# Rules as files, --allow, and the recipe of doc/ci.md.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"

checks=$PIXLOG_SOURCE/schema/checks

test_each_file_is_a_rule_that_runs_alone() {
    local file name
    needs jq
    decode_capture faults
    exits 1 pixlog check faults.db --json
    mv out builtin
    pixlog help check >rules.txt
    for file in "$checks"/*.sql; do
        name=$(basename "$file" .sql)
        has rules.txt "  $name "
        has "$PIXLOG_SOURCE/doc/rules.md" "\`$name\`"
        same "$(jq "[.[] | select(.rule == \"$name\").count] | add // 0" builtin)" \
            "$(sqlite3 -bail faults.db <"$file" | wc -l)"
        exits 1 pixlog check faults.db --json --rules "$file"
        cmp builtin out
    done
}

test_a_threshold_is_only_in_its_file() {
    needs jq
    decode_capture courtyard
    sed 's/1e-10/1e-2/; s/1e-6/1e-2/' "$checks/self_hit.sql" >self_hit.sql
    exits 0 pixlog check courtyard.db --rules self_hit.sql --json
    holds "$(json 'map(.count) | add')" -ge 10
    same "$(sqlite3 courtyard.db <self_hit.sql | wc -l)" "$(json 'map(.count) | add')"

    decode_capture faults
    sed 's/1e-10/1e-20/' "$checks/self_hit.sql" >self_hit.sql
    exits 0 pixlog check faults.db --site 8 --strict --rules self_hit.sql
}

test_a_file_as_users_save_it() {
    decode_capture courtyard
    printf '\xEF\xBB\xBF\r\n-- Ours\r\n--Severity: ERROR\r\n-- ADVICE: Thin; the "leaves".\r\n\r\nselect id as query_id\r\nfrom Queries -- all;\r\nwhere candidate_count > 7;;\r\n' >'busy.v2.sql'
    exits 1 pixlog check courtyard.db --rules busy.v2.sql
    has out "error: busy.v2 at site 0, $(sql courtyard.db 'SELECT count(*) FROM queries WHERE candidate_count > 7 AND site_id = 0') time"
    has out 'Thin; the "leaves".'
}

test_bad_rules_are_refused_by_name() {
    decode_capture faults
    echo 'SELECT id AS query_id FROM queries WHERE 1' >a.sql
    refuses 'a.sql: needs a line "-- severity' check faults.db --rules a.sql
    printf -- '-- severity: fatal\nSELECT 1' >b.sql
    refuses 'b.sql: the severity is error or warning' check faults.db --rules b.sql
    printf -- '-- severity: error\n-- advice: x\nSELECT id AS query_id FROM queries WHERE colour' >c.sql
    refuses 'c.sql: must hold only SELECTs that work on faults.db: no such column: colour' check faults.db --rules c.sql
    printf -- '-- severity: error\n-- advice: x\nDROP VIEW queries' >d.sql
    refuses 'd.sql: must hold only SELECTs' check faults.db --rules d.sql
    echo '-- nothing' >e.sql
    refuses 'e.sql: has no SELECT' check faults.db --rules e.sql
}

test_a_total_of_0_is_no_breach() {
    decode_capture courtyard
    printf -- '-- severity: error\r-- advice: None.\rSELECT count(*) AS count FROM queries WHERE has_nan' >nans.sql
    exits 0 pixlog check courtyard.db --rules nans.sql
    decode_capture faults
    exits 0 pixlog report faults.db --rules nans.sql --allow nan_ray -o a.html
    report_json a.html
    same 'nans 0 nan_ray 1' "$(json '.findings[] | select(.rule | test("nan")) | .rule, .allowed')"
}

test_the_users_tables_are_not_hidden() {
    decode_capture courtyard
    sqlite3 courtyard.db 'CREATE TABLE allowances AS SELECT 7 AS id; CREATE TABLE breaches AS SELECT 7 AS id;
        DROP VIEW launches; CREATE TABLE launches AS SELECT 7 AS id'
    printf -- '-- severity: error\n-- advice: None.\nSELECT id AS query_id FROM allowances JOIN breaches USING (id)' >mine.sql
    exits 1 pixlog check courtyard.db --rules mine.sql
    has out 'mine at site 0, 1 time'
    echo 'JOIN launches USING (id)' | sed 's/^/ /' >>mine.sql
    refuses 'write main.launches or temp.launches' check courtyard.db --rules mine.sql
    sed -i 's/launches/main.launches/' mine.sql
    exits 1 pixlog check courtyard.db --rules mine.sql
}

# As those of a trace from another build may be.
test_stored_views_that_differ_are_not_used() {
    local view
    needs jq
    decode_capture faults
    exits 1 pixlog check faults.db --json
    mv out expected
    exits 0 pixlog query faults.db 'SELECT * FROM findings'
    mv out findings
    for view in queries checked_queries site_segments query_findings; do
        cp faults.db a.db
        sqlite3 a.db '.dbconfig defensive off' "PRAGMA writable_schema = ON;
            UPDATE sqlite_schema SET sql = sql || char(10) || 'LIMIT 0' WHERE name = '$view'" >/dev/null
        same 0 "$(sql a.db "SELECT count(*) FROM $view")"
        exits 1 pixlog check a.db --json
        cmp expected out
        exits 0 pixlog query a.db 'SELECT * FROM findings'
        cmp findings out
    done
}

test_views_are_made_only_if_the_stored_ones_may_differ() {
    local made="SELECT count(*) > 0 AS made FROM temp.sqlite_schema WHERE name = 'queries'"
    decode_capture faults
    sqlite3 faults.db 'CREATE VIEW mine AS SELECT * FROM queries'
    same $'made\n0' "$(pixlog query faults.db "$made" --format csv | tr -d '\r')"
    sqlite3 faults.db 'UPDATE pixlog_traits SET stamp = stamp - 1'
    same $'made\n1' "$(pixlog query faults.db "$made" --format csv | tr -d '\r')"
}

test_a_trace_without_its_traits_is_refused() {
    decode_capture faults
    sqlite3 faults.db 'DROP TABLE pixlog_traits'
    refuses "faults.db: lacks a table or column of pixlog's; decode its dump again" check faults.db
}

test_views_lose_nothing_with_the_sql_that_they_leave_out() {
    local dump view
    decode_capture faults --names "$data/names.csv"
    for dump in dump firefly pipeline scene; do
        exits 0 pixlog decode "$data/$dump.bin" -o "$dump.db"
    done
    for dump in faults dump firefly pipeline scene; do
        cp "$dump.db" whole.db
        sqlite3 whole.db 'UPDATE pixlog_traits SET features = 63, stamp = 0'
        for view in $(sqlite3 whole.db "SELECT name FROM sqlite_schema WHERE type = 'view'"); do
            same "$view 0" "$view $(pixlog query whole.db --format csv "SELECT count(*) FROM
                (SELECT * FROM (SELECT * FROM temp.$view EXCEPT SELECT * FROM main.$view) UNION ALL
                 SELECT * FROM (SELECT * FROM main.$view EXCEPT SELECT * FROM temp.$view))" | tail -n 1 | tr -d '\r')"
        done
    done
}

test_export_takes_no_shortcut_through_a_users_view() {
    decode_capture courtyard
    sqlite3 courtyard.db "CREATE TABLE mine AS SELECT * FROM queries ORDER BY x, y;
        UPDATE mine SET segment_label = 'ray' || id; DROP VIEW queries; CREATE VIEW queries AS SELECT * FROM mine"
    exits 0 pixlog export courtyard.db queries -o -
    same 'ray1 ray2 ray3' "$(grep -om3 'ray[0-9][0-9]*' out | xargs)"
}

test_allow() {
    needs jq
    logged mistakes '' entry=main
    local others=(--allow nan_ray --allow OVERSHOOT:1 --allow never_commits:2)
    local line
    line=$(sql run.db 'SELECT location FROM site_names WHERE site_id = 3')
    exits 1 pixlog check run.db --strict "${others[@]}"
    exits 1 pixlog check run.db --strict "${others[@]}" --allow never_hits:2
    exits 1 pixlog check run.db --strict "${others[@]}" --allow "never_hits:${line%?}"
    has err 'allows nothing'
    exits 0 pixlog check run.db --strict "${others[@]}" --allow "never_hits:$line" --json
    same '1 1 1 1' "$(json '.[].allowed')"
    refuses 'there is no such rule' check run.db --allow never_hit
}

test_the_recipe_for_ci() {
    awk '/^```sh/ { on = 1; next } /^```/ { on = 0 } on' "$PIXLOG_SOURCE/doc/ci.md" >gate.sh
    awk '/^```sql/ { on = 1; next } /^```/ { on = 0 } on' "$PIXLOG_SOURCE/doc/ci.md" >budget.sql
    cp "$data/dump.bin" expected.bin
    cp "$data/dump.bin" dump.bin
    exits 0 sh gate.sh
    has report.html 'No findings'

    sed -i.bak 's/> 4 \*/> 1 */' budget.sql
    exits 1 sh gate.sh
    has out 'error: budget'
    mv budget.sql.bak budget.sql
    for capture in overflow faults sampled; do
        exits 0 with_raw_files "$data/captures/$capture" pack -o dump.bin --force
        exits 1 sh gate.sh
    done
}

run_tests
