# Running a compute shader, and reading its raw buffers as doc/formats.md lays them out.
# shellcheck shell=bash

# Each takes a compute shader, a folder to fill, and KEY=VALUE...
cpu() {
    needs llc llvm-dis
    mkdir -p "$2"
    on_cpu "$1" entry=main out="$2" "${@:3}"
}

device() {
    needs_device
    mkdir -p "$2"
    d3d12run cs="$1" space=9000 out="$2" "${@:3}"
}

# counter FILE INDEX
counter() {
    od -An -j$((4 * $2)) -N4 -tu4 "$1" | tr -d ' '
}

# load_words TABLE FILE OFFSET WORDS ROWS: into words.db, with the columns n, w0, w1...
load_words() {
    od -An -v -j"$3" -N$((4 * $4 * $5)) -w$((4 * $4)) -tu4 "$2" |
        awk -v OFS='|' '{ $1 = NR - 1 OFS $1; print }' >rows.txt
    sqlite3 words.db "DROP TABLE IF EXISTS $1" \
        "CREATE TABLE $1 (n INTEGER PRIMARY KEY$(printf ', w%d INTEGER' $(seq 0 $(($4 - 1)))))" \
        ".import rows.txt $1"
}

# load_log NOUN FILE RECORD_WORDS DETAIL_WORDS: the tables NOUN_record and NOUN_detail.
load_log() {
    local counters=run/$1-counters.bin
    load_words "$1_record" "run/$2" 0 "$3" "$(counter "$counters" 1)"
    load_words "$1_detail" "run/$2" "$(counter "$counters" 2)" "$4" "$(counter "$counters" 1)"
}

load_logs() {
    load_log query queries.bin 16 5
    load_log candidate candidates.bin 12 3
}

words() {
    same "$1" "$(sql words.db "$2")"
}

# only_fill FILE OFFSET
only_fill() {
    holds "$(wc -c <"$1")" -gt "$2"
    same 0 "$(tail -c +$(($2 + 1)) "$1" | LC_ALL=C tr -d '\245' | wc -c)"
}
