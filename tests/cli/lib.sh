# Sourced by each test script, which defines test_* functions and then calls run_tests.
# Each function runs in an empty folder, and fails at its first failing command.
# shellcheck shell=bash

data=$PIXLOG_SOURCE/data
SKIPPED=77

fail() {
    echo "$*" >&2
    return 1
}

# same EXPECTED ACTUAL
same() {
    [[ $1 == "$2" ]] || fail "expected:"$'\n'"$1"$'\n'"but got:"$'\n'"$2"
}

# has FILE TEXT
has() {
    grep -qF -- "$2" "$1" || fail "no \"$2\" in $1:"$'\n'"$(head -c 4000 "$1")"
}

lacks() {
    ! grep -qF -- "$2" "$1" || fail "unexpected \"$2\" in $1:"$'\n'"$(head -c 4000 "$1")"
}

# exits STATUS COMMAND...: leaves its output in the files out and err.
exits() {
    local status=0
    "${@:2}" >out 2>err || status=$?
    ((status == $1)) || fail "${*:2} exited with $status, not $1: $(cat err)"
}

# refuses TEXT PIXLOG_ARGUMENT...
refuses() {
    exits 2 pixlog "${@:2}"
    has err "$1"
}

needs() {
    local program
    for program; do
        command -v "$program" >/dev/null || {
            echo "no $program"
            exit $SKIPPED
        }
    done
}

# sql TRACE SQL: through the stock shell, with spaces between values and "; " between rows.
sql() {
    sqlite3 -init /dev/null -batch -separator ' ' -nullvalue NULL "$1" "$2" | sed -z 's/\n$//; s/\n/; /g'
}

# with_raw_files FOLDER PIXLOG_ARGUMENT...: adds a run's buffers, counters and side tables.
with_raw_files() {
    local folder=$1 table tables=()
    for table in "$folder"/sites*.txt; do
        tables+=(--sites "$table")
    done
    pixlog "${@:2}" "$folder/candidates.bin" "$folder/queries.bin" "${tables[@]}" \
        --query-counters "$folder/query-counters.bin" \
        --candidate-counters "$folder/candidate-counters.bin"
}

# decode_capture NAME [OPTION]...: makes NAME.db.
decode_capture() {
    exits 0 with_raw_files "$data/captures/$1" decode -o "$1.db" "${@:2}"
}

run_tests() {
    local name folder status count=0
    for name in $(compgen -A function test_); do
        folder=$(mktemp -d)
        mkdir "$folder/work"
        (
            set -eo pipefail
            shopt -s inherit_errexit
            cd "$folder/work"
            "$name"
        ) >"$folder/log" 2>&1 </dev/null
        status=$?
        count=$((count + 1))
        case $status in
        0) echo "ok $count - $name" ;;
        "$SKIPPED") echo "ok $count - $name # SKIP $(tail -n 1 "$folder/log")" ;;
        *)
            echo "not ok $count - $name"
            sed 's/^/# /' "$folder/log"
            ;;
        esac
        rm -rf "$folder"
    done
    echo "1..$count"
}
