#!/usr/bin/env bash
# The viewer's server, through curl: whom it answers, what its SQL can do, and that it agrees with the commands.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

ENDLESS='WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)'

# start ARGUMENT...: sets server, address and port.  Bash would make a background job ignore Ctrl-C.
start() {
    needs curl jq
    rm -f printed
    mkfifo printed
    env --default-signal=INT timeout --foreground 120 pixlog view "$@" >printed 2>server.err &
    server=$!
    read -r address <printed
    port=${address##*:}
    port=${port%%/*}
}

serve() {
    start --no-open "$@"
}

stop() {
    local status=0

    kill -INT "$server"
    wait "$server" || status=$?
    same "$INTERRUPTED" "$status"
}

# gets STATUS CURL_ARGUMENT...: leaves the body in out, and the headers in headers.
gets() {
    same "$1" "$(curl -q --noproxy '*' -s -o out -D headers -w '%{http_code}' "${@:2}")"
}

# asks STATUS ROUTE [NAME=VALUE]...
asks() {
    local option options=()

    for option in "${@:3}"; do
        options+=(--data-urlencode "$option")
    done
    gets "$1" --get "${options[@]}" "$address$2"
}

test_it_demands_the_token() {
    local token name

    decode_capture faults
    serve faults.db
    [[ $address =~ ^http://127\.0\.0\.1:[0-9]+/([0-9a-f]{32})/$ ]]
    token=${BASH_REMATCH[1]}
    for name in '' summary view.js "${token%?}/summary" "${token%?}g/summary" "${token}0/summary" "?token=$token"; do
        gets 403 "http://127.0.0.1:$port/$name"
        lacks out "$token"
    done
    gets 200 "$address"
    has headers "Content-Security-Policy: default-src 'none'; script-src 'self';"
    has headers 'Referrer-Policy: no-referrer'
    gets 404 --path-as-is "$address../faults.db"
    gets 405 --data '' "${address}summary"
    asks 400 summary colour=red
    asks 400 summary 'where=x >'
    has out 'Where is not a whole SQL condition: x >'
    asks 400 summary trace=b
    stop

    serve faults.db --port "$port"
    holds "${address%/*/}" = "http://127.0.0.1:$port"
    holds "$address" != "http://127.0.0.1:$port/$token/"
    refuses "cannot listen on 127.0.0.1:$port" view faults.db --no-open --port "$port"
    stop
}

test_it_is_for_this_machine() {
    local host

    decode_capture faults
    serve faults.db
    for host in example.test "example.test:$port" "127.0.0.1.example.test:$port" "localhost:$port@example.test" ''; do
        gets 403 -H "Host:${host:+ $host}" "${address}summary"
    done
    gets 200 -H "Host: localhost:$port" "${address}summary"
    # The kernel lists each listener (state 0A) with its address, in hexadecimal and backwards.
    same 0100007F "$(awk -v port="$(printf %04X "$port")" '$4 == "0A" && $2 ~ ":" port "$" { print substr($2, 1, 8) }' /proc/net/tcp*)"
    stop
}

test_the_browser_is_invited_once() {
    local invitation

    windows_lacks 'stand-in for the browser'
    decode_capture faults
    mkfifo opened
    # shellcheck disable=SC2016
    printf '#!/bin/sh\necho "$1" >opened\n' >browser
    chmod +x browser
    BROWSER=./browser start faults.db
    read -r invitation <opened
    holds "$invitation" != "$address"
    gets 303 "$invitation"
    has headers "Location: /${address#*"$port"/}"
    gets 403 "$invitation"
    stop

    BROWSER=./browser start faults.db
    read -r invitation <opened
    gets 200 "$address"
    gets 403 "$invitation"
    stop
}

test_its_sql_only_reads_the_trace() {
    local sql route

    decode_capture faults
    cp faults.db before.db
    serve faults.db
    for sql in 'DELETE FROM query_log' 'CREATE TEMP TABLE t (x)' "ATTACH 'before.db' AS other" "VACUUM INTO 'copy.db'" \
        'PRAGMA user_version = 9' 'PRAGMA hard_heap_limit = 1' 'BEGIN' "UPDATE sqlite_master SET sql = ''" \
        "SELECT 1; ATTACH 'copy.db' AS other" 'SELECT 1; PRAGMA hard_heap_limit = 1' "SELECT load_extension('none')" \
        'SELECT zeroblob(100000000)' ''; do
        for route in sql csv; do
            asks 400 $route "sql=$sql"
        done
    done
    asks 400 sql "sql=ATTACH 'before.db' AS other"
    has out 'can only read this trace'

    # A condition and a picture are SQL too.  This pragma would act as soon as it was parsed.
    asks 400 summary 'where=1); PRAGMA hard_heap_limit = 1; SELECT (1'
    asks 400 picture 'what=1); PRAGMA hard_heap_limit = 1; SELECT (1'
    asks 400 summary 'where=length(randomblob(20000000))'
    asks 400 summary "where=fts3_tokenizer('t', zeroblob(8)) IS NULL"
    asks 200 sql 'sql=PRAGMA table_info(segments)'
    asks 200 sql "sql=SELECT count(*), sum(value) FROM queries, json_each('[2]')"
    same '80 160' "$(json '.rows[0][]')"
    stop
    cmp before.db faults.db
    holds ! -e copy.db
}

test_results_are_bounded_and_downloads_whole() {
    decode_capture courtyard
    serve courtyard.db
    asks 200 sql "sql=$ENDLESS SELECT i, format('%5000d', i), CAST(x'ff' AS TEXT) FROM n" page=3
    same '200 401 true 2000 \xFF' "$(json '(.rows | length), .rows[0][0], .is_cut, (.rows[0][1].text | length), .rows[0][2].text')"
    asks 200 csv 'sql=SELECT * FROM queries'
    pixlog export courtyard.db queries -o exported.csv
    cmp out exported.csv
    # curl's status for a download that is broken off.
    exits 18 curl -q --noproxy '*' -s --get "${address}csv" \
        --data-urlencode "sql=$ENDLESS SELECT abs(iif(i < 100000, i, -1 << 63)) FROM n"
    stop
}

# await_job NAME IS_RUNNING: at the latest, the server's time limit ends the wait.
await_job() {
    while :; do
        asks 200 progress "of=$1"
        [[ $(json '.fraction != null') != "$2" ]] || break
        sleep 0.1
    done
}

test_long_work_blocks_nothing_and_can_be_left() {
    local waiter

    decode_capture faults
    serve faults.db
    curl -q --noproxy '*' -s --get --data-urlencode "sql=$ENDLESS SELECT count(*) FROM n" "${address}sql?job=7" &
    waiter=$!
    await_job 7 true
    asks 200 summary
    kill "$waiter"
    await_job 7 false

    curl -q --noproxy '*' -s --get --data-urlencode "where=id IN ($ENDLESS SELECT -i FROM n)" "${address}check?job=8" >/dev/null &
    await_job 8 true
    stop
}

# agrees MEMBER STATUS PIXLOG_ARGUMENT...: the last answer's member is that command's JSON.
agrees() {
    jq ".$1" out >served
    exits "$2" pixlog "${@:3}" --json
    diff served <(jq . out)
}

test_other_commands_do_not_load_its_library() {
    windows_lacks 'shared libmicrohttpd'
    mkdir broken
    echo 'not a library' >broken/libmicrohttpd.so.12
    decode_capture faults
    export LD_LIBRARY_PATH=$PWD/broken
    exits 0 pixlog summary faults.db
    refuses 'cannot load a library that the viewer needs' view faults.db --no-open
}

test_it_agrees_with_the_commands() {
    exits 0 pixlog decode "$data/firefly.bin" -o a.db
    cp a.db b.db
    forge b.db 'UPDATE query_log SET t_min = -1 WHERE x = 8; UPDATE query_totals SET min_t_min = -1'
    serve a.db b.db
    asks 200 summary frame=2 'where=y > 9'
    agrees summary 0 summary a.db --frame 2 --where 'y > 9'
    asks 200 check trace=b segment=paths
    agrees findings 1 check b.db --segment paths
    asks 200 thread thread=30,20 frame=1
    agrees rays 0 rays a.db --thread 30,20 --frame 1
    asks 200 why query=1801
    agrees crossings 0 why a.db --query 1801
    asks 200 diff statistical=1
    agrees diff 0 diff a.db b.db --statistical
    stop
}

test_what_no_command_asks() {
    exits 0 pixlog decode "$data/dump.bin" "$data/scene.bin" --names "$data/names.csv" -o a.db
    exits 0 pixlog decode "$data/captures/stepping-0.1.0/rewritten-Od.bin" -o b.db
    serve a.db b.db
    asks 200 about trace=b
    same 'a.db b.db false true' "$(json '.names[], .has_scene, .has_steps')"
    asks 200 steps trace=b skip=1
    same true "$(json '.steps | length > 5')"
    asks 200 views
    same "$(sql a.db "SELECT count(*) FROM sqlite_schema WHERE type = 'view'")" "$(json '.views | length')"
    asks 200 ray query=3671
    same '110 45' "$(json '.place[] | .x, .y')"
    asks 400 ray query=99999
    asks 200 picture what=direction site=0
    has headers "Pixlog-Data-Bytes: $((144 * 81 * (3 * 8 + 3)))"

    asks 200 structure structure=1
    has headers "Pixlog-Data-Bytes: $((5 * 16 * 4))"
    asks 200 meshes "mesh=$(sql a.db "SELECT mesh_id FROM instances WHERE name = 'spheres'")"
    has out '"is_boxes":true'
    asks 400 meshes mesh=first
    asks 200 instances structure=1 search=ENC
    same fence "$(json '.instances[].name')"
    asks 200 instance structure=1 instance=4
    has out 'instance mask 0x08 and ray mask 0x03 share no bit'
    asks 200 sample size=300 structure=1 instance=0 site=0
    same "300 $(sql a.db 'SELECT count(*) FROM queries WHERE instance = 0 AND site_id = 0') true" \
        "$(json '(.rays | length), .total, ([.rays[].y] | max > 75 and min < 55)')"
    stop
}

test_rules_of_ones_own_and_rays_without_a_thread() {
    decode_capture faults
    exits 0 pixlog decode "$data/captures/faults/queries.bin" -o nameless.db
    printf -- '-- severity: error\n-- advice: Mine.\nSELECT id AS query_id FROM queries WHERE x = 0 AND y = 3\n' >mine.sql
    serve faults.db nameless.db --rules mine.sql
    asks 200 thread thread=0,3
    same mine "$(json '.rays.findings[].rule')"
    asks 200 picture what=findings site=0
    has out '"threads":1,"rank":2,"label":"error"'
    asks 200 ray trace=b "query=$(sql nameless.db 'SELECT min(id) FROM queries WHERE has_nan')"
    same 'null nan_ray' "$(json '.place[].x, .rays.findings[].rule')"
    stop
}

test_only_a_rays_id_leads_to_it() {
    local case

    decode_capture faults
    serve faults.db
    for case in 'true * FROM queries' 'true q.id FROM queries q WHERE id < 9 ORDER BY id' 'true query_id FROM candidates' \
        'false id FROM candidates' 'false site_id id FROM queries q WHERE q.id < 9' \
        'false (site_id) AS "id" FROM queries q WHERE q.id < 9' 'false s.id FROM queries q, sites s WHERE q.id = s.id'; do
        asks 200 sql "sql=SELECT ${case#* }"
        same "$case" "$(json '.columns[0].is_ray') ${case#* }"
    done
    stop
}

test_source_comes_only_from_its_folder() {
    decode_capture faults
    mkdir -p shaders/lit
    seq 100 | tee secret.hlsl >shaders/lit/faults.hlsl
    forge faults.db "UPDATE site SET file = CASE id WHEN 0 THEN 'D:\\game\\lit\\faults.hlsl' WHEN 1 THEN '../secret.hlsl'
        WHEN 2 THEN 'lit/../../secret.hlsl' WHEN 3 THEN '..\\secret.hlsl' ELSE '/$PWD/secret.hlsl' END"
    serve faults.db --source shaders
    asks 200 source site=0
    same 'lit/faults.hlsl 9 10 11 12 13 14 15' "$(json '.places[] | .path[8:], .lines[]')"
    for site in 1 2 3 4; do
        asks 200 source site=$site
        same 0 "$(json '.places[].lines | length')"
    done
    stop
}

test_a_dump_leaves_nothing_behind() {
    mkdir temporary
    cp "$data/dump.bin" .
    # Wine looks for its own server by TMPDIR, and gives programs a TMP of its own.
    on_windows || export TMPDIR=temporary
    serve dump.bin --names "$data/names.csv"
    asks 200 thread thread=100,45
    same fence "$(json '.rays.queries[0].instance_name')"
    on_windows || same 1 "$(bash -c "$(json .command)" | grep -c 'result.*(fence)')"
    on_windows || same 700 "$(stat -c %a temporary/*)"
    stop
    same '' "$(ls -A temporary)"
    holds ! -e dump.db
}

test_mistakes() {
    decode_capture faults
    echo 'some text' >notes.txt
    refuses notes.txt view notes.txt --no-open
    refuses missing.db view faults.db missing.db --no-open
    refuses 'is not a folder' view faults.db --source notes.txt --no-open
    refuses '--names is for a dump' view faults.db --names "$data/names.csv" --no-open
    refuses --port view faults.db --port 65536 --no-open
}

run_tests
