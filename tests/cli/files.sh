#!/usr/bin/env bash
# Wrong input, and output that must not harm what is there.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

test_wrong_files_are_named() {
    local run=$data/captures/faults
    decode_capture faults
    : >empty.bin
    iconv -t UTF-16 "$run/sites.txt" >wide.txt
    refuses 'missing.bin: cannot open: No such file' decode missing.bin
    refuses 'empty.bin: offset 0: the file is empty' decode empty.bin
    refuses 'output.bin: offset 0: is neither' decode "$data/captures/raster/output.bin" -o a.db
    refuses 'sites.txt: is no dump or buffer' decode "$run/sites.txt" -o a.db
    refuses 'query-counters.bin: is no dump or buffer' decode "$run/query-counters.bin" -o a.db
    refuses 'is a SQLite database' decode faults.db -o a.db
    refuses 'wide.txt: is UTF-16' decode "$run/queries.bin" --sites wide.txt -o a.db
    refuses 'a counter buffer is two' decode "$run/queries.bin" --query-counters wide.txt -o a.db
    refuses 'is given twice' decode "$run/queries.bin" "$run/../faults/queries.bin" -o a.db
    refuses 'is not a stage' decode "$run/queries.bin" --stage warp -o a.db
    refuses 'is not a pixlog trace' query "$data/dump.bin" 'SELECT 1'
    same 'empty.bin err faults.db out wide.txt' "$(names_in .)"
}

test_a_huge_buffer_is_refused_at_once() {
    cp "$data/captures/faults/queries.bin" huge.bin
    truncate -s 5G huge.bin
    refuses 'larger than the 67108863 query records' decode huge.bin
}

test_records_past_4_gib() {
    exits 0 pixlog pack "$data/captures/faults" -o near.bin
    # Between the header and the rest goes a hole of 5 GiB, as a part that nobody knows.
    head -c 16 near.bin >far.bin
    printf 'HOLE\0\0\0\0\0\0\0\x40\1\0\0\0' >>far.bin
    truncate -s +5G far.bin
    tail -c +17 near.bin >>far.bin
    exits 0 pixlog pack far.bin -o again.bin
    cmp near.bin again.bin
}

test_a_newer_trace_is_refused() {
    decode_capture faults
    same 1347963975 "$(sql faults.db 'PRAGMA application_id')"
    sql faults.db 'PRAGMA user_version = 99'
    refuses 'schema version 99' query faults.db 'SELECT 1'
}

test_replacing_takes_force_and_spares_inputs() {
    cp "$data/dump.bin" dump.bin
    echo precious >dump.db
    refuses 'dump.db: exists already; --force' decode dump.bin
    refuses 'is not a side table' decode dump.bin --sites dump.db -o other.db
    refuses 'is also an input' decode dump.bin --sites dump.db --force
    same precious "$(cat dump.db)"
    ln -s dump.bin alias.db
    refuses 'is also an input' decode dump.bin -o alias.db --force
    refuses 'is a device' decode dump.bin -o /dev/null --force
    cmp dump.bin "$data/dump.bin"
    echo stale >dump.db-journal
    exits 0 pixlog decode dump.bin --force
    holds ! -e dump.db-journal
    ln dump.db trace.csv
    refuses 'is also an input' export dump.db sites -o trace.csv --force
}

# each_writer CHECK: calls CHECK with an output's name and the arguments that make it.
each_writer() {
    decode_capture faults
    "$1" a.db decode "$data/captures/faults"
    "$1" a.bin pack "$data/captures/faults"
    "$1" a.csv export faults.db sites
    "$1" a.ply export faults.db queries
    "$1" a.png image faults.db rays
    "$1" a.html report faults.db
    "$1" a.dxil instrument "$data/dxil/repeat.dxil"
}

replaces_the_target() {
    echo old >"real/$1"
    chmod 600 "real/$1"
    ln -s "$1" "real/hop-$1"
    ln -s "real/hop-$1" "$1"
    refuses 'exists already' "${@:2}" -o "$1"
    exits 0 pixlog "${@:2}" -o "$1" --force
    exits 0 pixlog "${@:2}" -o "plain-$1"
    cmp "plain-$1" "real/$1"
    same "real/hop-$1 $1 600 644" "$(readlink "$1" "real/hop-$1" | xargs) $(stat -c %a "real/$1" "plain-$1" | xargs)"
}

test_replacing_keeps_links_and_modes() {
    windows_lacks 'Unix links or modes'
    umask 022
    mkdir real
    each_writer replaces_the_target
    ln -s nowhere broken.csv
    refuses 'broken link' export faults.db sites -o broken.csv --force
    echo stale >real/a.db-journal
    for mode in 664 444 750; do
        chmod $mode real/a.db
        exits 0 pixlog decode "$data/captures/faults" -o a.db --force
        same $mode "$(stat -c %a real/a.db)"
    done
    holds ! -e real/a.db-journal
}

test_replacing_keeps_an_access_list() {
    windows_lacks 'Unix links or modes'
    needs setfacl
    mkdir shared
    touch shared/listed.bin shared/unlisted.bin
    chmod 640 shared/*
    setfacl -m u:12345:rw,g::- shared/listed.bin || skip 'no access lists'
    setfacl -d -m u:54321:r shared
    getfacl -n shared/* >before
    for name in shared/*; do
        exits 0 pixlog pack "$data/captures/faults" -o "$name" --force
    done
    same "$(cat before)" "$(getfacl -n shared/*)"
}

makes_no_file_called_dash() {
    pixlog "${@:2}" -o - >out 2>err || same 2 $?
    holds ! -e ./-
}

test_a_dash_is_not_a_file() {
    each_writer makes_no_file_called_dash
    refuses 'cannot be written to standard output' decode "$data/dump.bin" -o -
    exits 0 pixlog pack "$data/dump.bin" -o ./-
    cmp ./- "$data/dump.bin"
}

streams() {
    local options=()
    [[ $2 != export ]] || options=(--format "${1#a.}")
    [[ $2 != instrument ]] || options=(--sites sites.txt --force)
    [[ $2 != decode ]] || return 0
    exits 0 pixlog "${@:2}" -o "$1"
    exits 0 pixlog "${@:2}" "${options[@]}" -o -
    [[ $1 != a.csv ]] || sed -i '1s/^\xEF\xBB\xBF//' a.csv
    cmp "$1" out
}

test_a_dash_is_standard_output() {
    each_writer streams
    refuses 'diff prints' diff faults.db faults.db -o -
    needs script
    exits 2 script -qec 'pixlog image faults.db rays -o -' /dev/null
    has out 'is a terminal'
}

test_mistyped_options_are_quoted_as_typed() {
    refuses '--force takes no value' decode a.bin --force=yes
    refuses '--json takes no value' check a.db --json=1
    refuses '--help takes no value' decode --help=me
    refuses '--froce is not an option' decode a.bin --froce=yes
    refuses '--s could be --sites or --s' decode a.bin --s x
    refuses ' -f=yes is not an option' decode a.bin -f=yes
    refuses ' -é is not an option' decode a.bin -é
    refuses ' -x is not an option' decode a.bin -fx
    refuses '--output needs a value' decode a.bin --output
    refuses '--output is given twice' decode a.bin -o a.db --output b.db
}

# copies COUNT FILE PREFIX SUFFIX
copies() {
    local names
    mapfile -t names < <(seq -f "$3%04g$4" "$1")
    tee "${names[@]}" <"$2" >/dev/null
}

test_more_shaders_than_open_files() {
    copies 300 "$data/dxil/repeat.dxil" s .dxil
    on_windows || ulimit -n 32
    exits 0 pixlog instrument s*.dxil -o logged
    exits 0 pixlog instrument s0300.dxil -o last.dxil --site-base 299
    cmp last.dxil logged/s0300.dxil
    same 301 "$(find logged -type f | wc -l)"
}

test_more_inputs_than_open_files() {
    local run=$data/captures/faults name
    seq -f run%04g 300 | xargs mkdir
    for name in queries.bin candidates.bin query-counters.bin candidate-counters.bin; do
        copies 300 "$run/$name" run "/$name"
    done
    on_windows || ulimit -n 32
    exits 0 pixlog decode run* --sites "$run/sites.txt" --threads 8 -o a.db
    exits 0 pixlog pack run*/*.bin --sites "$run/sites.txt" -o b.bin
    exits 0 pixlog decode b.bin
    for name in a.db b.db; do
        same '300 24000 4800' "$(sql $name 'SELECT count(DISTINCT segment_id), count(*), sum(candidate_count) FROM queries')"
    done
}

# Blender reads vertex numbers as floats, which count exactly up to 2^24.
test_a_ply_stays_within_what_blender_reads() {
    local rays="WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT 0 AS origin_x, 0 AS origin_y,
        0 AS origin_z, 1 AS dir_x, 0 AS dir_y, 0 AS dir_z, 0 AS t_min, 1 AS t_max, 1 AS t_hit, 'triangle' AS outcome
        FROM n LIMIT"
    decode_capture faults
    exits 0 pixlog export faults.db "$rays 8388608" -o most.ply
    same '16777214 16777215' "$(tail -c 8 most.ply | od -An -td4 | xargs)"
    rm most.ply
    refuses 'more than 8388608 rays' export faults.db "$rays 8388609" -o more.ply
    holds ! -e more.ply
}

test_a_full_disk_leaves_nothing() {
    exits 0 pixlog decode "$data/dump.bin" -o whole.db
    mkdir small
    for blocks in 8 600 2000; do
        (
            ulimit -f $blocks
            if on_windows; then trap '' XFSZ; fi
            refuses 'small/a.db: cannot write' decode "$data/dump.bin" -o small/a.db
            refuses 'small/a.bin: cannot write' pack "$data/dump.bin" -o small/a.bin
            refuses 'small/a.csv: cannot write' export whole.db queries -o small/a.csv
        )
    done
    same '' "$(ls -A small)"
    exits 2 sh -c 'pixlog query whole.db "SELECT * FROM sites" >/dev/full'
}

test_an_interrupt_leaves_nothing() {
    decode_capture faults
    mkdir into
    # A job in the background ignores SIGINT, as does all that such a job starts.
    env --default-signal=INT pixlog export faults.db 'WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
        SELECT i FROM n WHERE i % 1000 = 0' -o into/a.csv &
    while [[ -z $(ls -A into) ]] && kill -0 $!; do sleep 0.01; done
    kill -INT $!
    exits "$INTERRUPTED" wait $!
    same '' "$(ls -A into)"
}

test_odd_file_names() {
    local names=("it's é.db" '#a%41.db')
    on_windows || names+=('file:a?b.db' ':memory:')
    for name in "${names[@]}"; do
        exits 0 pixlog decode "$data/dump.bin" -o "$name"
        same 4 "$(pixlog query "$name" 'SELECT count(*) FROM sites' --format csv | tail -n 1)"
    done
}

run_tests
