#!/usr/bin/env bash
# CI's check of the layers, on a small tree of its own.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

# judged STATUS FILE TEXT...: of a tree in which FILE holds each TEXT in turn.
judged() {
    local folder text
    needs python3
    for folder in src/{commands,output,picture} decode/{analysis,base,input,join,store} instr/{format,ir} schema; do
        mkdir -p "$folder"
        touch "$folder/a.h"
    done
    mkdir -p {instr,decode}/include
    touch instr/include/pixlog_instr.h decode/include/pixlog_decode.h
    printf 'CREATE TABLE %s (id);\n' query_log site >schema/tables.sql
    for text in "${@:3}"; do
        printf '\n%s\n' "$text" >"$2"
        exits "$1" "$PIXLOG_SOURCE/.ci/layers.py" .
        (($1 == 0)) || has out "$2:2: "
    done
    rm "$2"
}

# includes STATUS FOLDER HEADER...
includes() {
    local lines
    mapfile -t lines < <(printf '#include "%s"\n' "${@:3}")
    judged "$1" "$2/b.c" "${lines[@]}"
}

test_includes() {
    includes 0 src/commands {src/output,src/picture,decode/base}/a.h a.h pixlog_instr.h decode/include/pixlog_decode.h
    includes 1 src/commands {decode/store,decode/analysis,instr/format,schema}/a.h ../../decode/join/a.h instr/made.h
    includes 1 src/output src/{commands,picture}/a.h
    includes 0 decode/store {decode/join,instr/format,schema}/a.h
    includes 1 decode/store {src/output,instr/ir}/a.h pixlog_instr.h
    includes 0 decode/base pixlog_decode.h instr/format/a.h
    includes 1 decode/base decode/input/a.h
    includes 0 decode/analysis decode/base/a.h
    includes 1 decode/analysis decode/{input,join,store}/a.h
    includes 0 instr/ir instr/format/a.h stdio.h
    includes 1 instr/ir {decode/base,src/output,schema}/a.h
    judged 1 instr/b.h ' #  include <pixlog_decode.h>'
}

test_private_tables() {
    judged 1 src/b.c 'f("query_log");' 'f("SELECT * FROM site");' $'f("SELECT * FROM "\n  "main.site");' \
        'f("FROM queries AS q, site");' 'f("JOIN \"site\"");' "f('\"', \"FROM site\");"
    judged 1 src/b.sql 'SELECT * FROM site'
    judged 0 src/b.c 'f("SELECT * FROM sites");' 'f("rays from site 3");' 'int query_log; /* "FROM site" */'
    judged 0 decode/b.c 'f("FROM query_log");'
}

run_tests
