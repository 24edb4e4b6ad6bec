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
    refuses 'is a folder' decode . -o a.db
    refuses 'empty.bin: offset 0: the file is empty' decode empty.bin
    refuses 'output.bin: offset 0: is neither' decode "$data/captures/raster/output.bin" -o a.db
    refuses 'pass it with --sites' decode "$run/sites.txt" -o a.db
    refuses '--query-counters' decode "$run/query-counters.bin" -o a.db
    refuses 'is a SQLite database' decode faults.db -o a.db
    refuses 'wide.txt: is UTF-16' decode "$run/queries.bin" --sites wide.txt -o a.db
    refuses 'a counter buffer is two' decode "$run/queries.bin" --query-counters wide.txt -o a.db
    refuses 'is given twice' decode "$run/queries.bin" "$run/../faults/queries.bin" -o a.db
    refuses 'is not a stage' decode "$run/queries.bin" --stage warp -o a.db
    refuses 'is not a pixlog trace' query "$data/dump.bin" 'SELECT 1'
    same 'empty.bin err faults.db out wide.txt' "$(shopt -s dotglob; echo *)"
}

test_a_huge_buffer_is_refused_at_once() {
    cp "$data/captures/faults/queries.bin" huge.bin
    truncate -s 5G huge.bin
    refuses 'larger than the 67108863 query records' decode huge.bin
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
    [[ ! -e dump.db-journal ]]
    ln dump.db trace.csv
    refuses 'is also an input' export dump.db sites -o trace.csv --force
}

test_a_full_disk_leaves_nothing() {
    exits 0 pixlog decode "$data/dump.bin" -o whole.db
    mkdir small
    for blocks in 8 600 2000; do
        (
            ulimit -f $blocks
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
    set -m # or the shell would have its background job ignore SIGINT
    pixlog export faults.db 'WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
        SELECT i FROM n WHERE i % 1000 = 0' -o into/a.csv &
    while [[ -z $(ls -A into) ]] && kill -0 $!; do sleep 0.01; done
    kill -INT $!
    set +m
    exits 130 wait $!
    same '' "$(ls -A into)"
}

test_odd_file_names() {
    for name in 'file:a?b.db' ':memory:' "it's é.db"; do
        exits 0 pixlog decode "$data/dump.bin" -o "$name"
        same 4 "$(pixlog query "$name" 'SELECT count(*) FROM sites' --format csv | tail -n 1)"
    done
}

run_tests
