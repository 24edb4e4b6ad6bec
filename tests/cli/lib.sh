# Sourced by each test script, which defines test_* functions and then calls run_tests.
# shellcheck shell=bash

# shellcheck source=tests/cli/harness.sh
. "$PIXLOG_SOURCE/tests/cli/harness.sh"

data=$PIXLOG_SOURCE/data
# What a test program exits with when it cannot run here.
# shellcheck disable=SC2034
SKIPPED=77

# same EXPECTED ACTUAL
same() {
    asserted
    (($# == 2)) || fail "same takes 2 arguments, not $#: $*"
    [[ $1 == "$2" ]] || fail "expected:"$'\n'"$1"$'\n'"but got:"$'\n'"$2"
}

searchable() {
    asserted
    [[ $# == 2 && $2 ]] || fail "expected a file and some text, not: $*"
    [[ -r $1 && ! -d $1 ]] || fail "cannot read $1"
}

# To grep, each line of the text would be an alternative, so newlines are swapped out.
contains() {
    LC_ALL=C grep -qaF -- "${2//$'\n'/$'\1'}" <(tr '\n' '\1' <"$1")
}

# has FILE TEXT
has() {
    searchable "$@"
    contains "$@" || fail "no \"$2\" in $1:"$'\n'"$(head -c 4000 "$1")"
}

lacks() {
    searchable "$@"
    ! contains "$@" || fail "unexpected \"$2\" in $1:"$'\n'"$(head -c 4000 "$1")"
}

cmp() {
    asserted
    command cmp "$@"
}

diff() {
    asserted
    command diff "$@"
}

# holds EXPRESSION: as `test` takes it, such as `holds ! -e a.db` or `holds "$lines" -le 30`.
holds() {
    asserted
    (($# > 1)) || fail "holds takes an expression, not: $*"
    test "$@" || fail "not so: $*"
}

# exits STATUS COMMAND...: leaves its output in the files out and err.
exits() {
    local status=0

    asserted
    if declare -F -- "$2" >/dev/null; then
        # On the left of ||, a function would run on past a failure.
        set +e
        strictly "${@:2}" >out 2>err
        status=$?
        set -e
    else
        "${@:2}" >out 2>err || status=$?
    fi
    [[ $status == "$1" ]] || fail "${*:2} exited with $status, not $1: $(cat err)"
}

# refuses TEXT PIXLOG_ARGUMENT...
refuses() {
    exits 2 pixlog "${@:2}"
    has err "$1"
}

needs() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "no $program"
    done
}

# names_in FOLDER: hidden ones too, on one line.
names_in() {
    find "$1" -mindepth 1 -maxdepth 1 -printf '%f\n' | LC_ALL=C sort | paste -sd' '
}

on_windows() {
    [[ ${PIXLOG_WINDOWS_BUILD-} ]]
}

# The status after Ctrl-C.  Wine passes on the last byte of STATUS_CONTROL_C_EXIT.
# shellcheck disable=SC2034
if on_windows; then INTERRUPTED=$((0x3A)); else INTERRUPTED=130; fi

# windows_lacks WHAT: skips the rest of the test there.  .ci/run lists what it may lack.
windows_lacks() {
    ! on_windows || skip "no $1 on Windows"
}

# sql TRACE SQL: through the stock shell, with spaces between values and "; " between rows.
sql() {
    sqlite3 -init /dev/null -batch -separator ' ' -nullvalue NULL "$1" "$2" | sed -z 's/\n$//; s/\n/; /g'
}

# forge TRACE SQL: edits the tables under the views, so that pixlog must not trust what `decode` derived from them.
forge() {
    sqlite3 "$1" "$2; UPDATE pixlog_traits SET stamp = 0"
}

# json FILTER: of the file out.
json() {
    jq -r "$1" out | paste -sd' '
}

# report_json FILE: puts the data of a report in the file out.
report_json() {
    sed -z 's/.*<script type="application\/json" id="report">\([^<]*\).*/\1/' "$1" >out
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

# decode_faults NAME...: makes NAME.db from each dump of data/faults.
decode_faults() {
    local name
    needs jq
    for name; do
        exits 0 pixlog decode "$data/faults/$name.bin" -o "$name.db"
    done
}
