#!/usr/bin/env bash
# Dumps and traces that released versions wrote (data/released), and traces in awkward places.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

# Makes old/NAME.db, and new/NAME.db from the old dump.
unpack() {
    mkdir -p old new
    gzip -dc "$data/released/$1.db.gz" >"old/$1.db"
    gzip -dc "$data/released/$1.bin.gz" >"$1.bin"
    exits 0 pixlog decode "$1.bin" --names "$data/names.csv" -o "new/$1.db"
}

# As a user who may not write here, which root always may.
as_reader() {
    if ((EUID)); then
        "$@"
    else
        needs setpriv
        setpriv --bounding-set -dac_override,-dac_read_search --inh-caps -all "$@"
    fi
}

# The stock shell reads what that version stored, through its own views.
test_every_stored_value_is_kept() {
    local name view columns
    for name in faults lifecycle tessellation overflow repeat wrap stepping; do
        unpack $name
        for view in queries candidates possible_owners identities sites site_properties emit_points \
            segments site_totals instance_candidates names steps; do
            columns=$(sql old/$name.db "SELECT group_concat(format(iif(name IN ('t_min', 't_max', 't_hit', 't', 'value') OR
                name LIKE '%\_t\_hit' ESCAPE '\', 'iif(typeof(%s) = ''real'', format(''%%.4g'', %s), %s)',
                iif(name LIKE '%\__' ESCAPE '\' OR name IN ('u', 'v') OR name LIKE '%length', 'hex(%s)', '%s')),
                name, name, name)) FROM pragma_table_info('$view')")
            sqlite3 old/$name.db "SELECT json_array($columns) FROM $view ORDER BY 1" >stored
            for age in old new; do
                exits 0 pixlog query $age/$name.db --format json "SELECT json_array($columns) AS row FROM $view ORDER BY 1"
                diff stored <(jq -r '.[].row' out)
            done
        done
    done
}

# Only decoding links rays to their parents, and totals their TMin.
without_paths() {
    LC_ALL=C sed -E 's/"(parent_id|(min_|max_)?depth|m.._t_min|hits_parent|continuing)": ?(null|[-+0-9.e]+)//g
        /^Their inputs, paths/,/^$/d' "$1"
}

test_every_command_answers_as_for_a_new_trace() {
    local name age command status
    for name in faults lifecycle tessellation overflow repeat wrap; do
        unpack $name
        for age in old new; do
            for command in 'summary --json' 'check --json' 'rays --thread 1,0 --json' 'rays --thread 1,1 --json' \
                'report -o -' \
                'export queries -o - --format jsonl' 'export candidates -o -' 'export query_samples -o -' 'export findings -o -' \
                'export site_segments -o - --format jsonl' 'image findings -o -' "diff ../new/$name.db"; do
                read -ra words <<<"$command"
                status=0
                env -C $age pixlog "${words[0]}" $name.db "${words[@]:1}" >>$age.out 2>err || status=$?
                holds $status -lt 2
            done
        done
        cmp <(without_paths old.out) <(without_paths new.out)
    done
    exits 0 pixlog rays old/faults.db --thread 1,0
    has out nan_ray
    diff out <(pixlog rays new/faults.db --thread 1,0)
    has old.out 'error: nan_ray (dir_x dir_y dir_z)'
    has old.out '"rule": "nan_ray"'
    unpack stepping
    exits 0 pixlog steps old/stepping.db
    diff out <(pixlog steps new/stepping.db)
}

test_the_users_tables_stay_theirs() {
    unpack faults
    sqlite3 old/faults.db "CREATE TABLE site_segments AS SELECT 'mine' AS owner;
        CREATE TABLE notes AS SELECT 7 AS id; CREATE VIEW bad AS SELECT id FROM queries WHERE has_nan;
        CREATE INDEX by_site ON query_log (site_id)"
    cp old/faults.db before
    chmod a-w old old/faults.db
    exits 0 as_reader pixlog query old/faults.db --format csv \
        'SELECT owner, (SELECT count(*) FROM bad), ordinal FROM site_segments, queries JOIN notes USING (id)'
    same 'mine,8,0' "$(tail -n 1 out)"
    exits 0 as_reader pixlog export old/faults.db site_segments -o -
    has out mine
    exits 1 as_reader pixlog check old/faults.db --where 'id NOT IN notes'
    has out self_hit
    exits 0 as_reader pixlog diff old/faults.db new/faults.db
    cmp before old/faults.db
}

test_a_write_ahead_log_in_a_read_only_folder() {
    windows_lacks 'Unix links or modes'
    decode_capture faults
    mkdir 'quiet é?' busy
    cp faults.db 'quiet é?'
    sqlite3 'quiet é?/faults.db' 'PRAGMA journal_mode = WAL' >/dev/null
    sqlite3 faults.db 'PRAGMA journal_mode = WAL' 'UPDATE query_log SET mask = 9 WHERE id = 1' \
        '.shell cp faults.db faults.db-wal busy' >/dev/null
    chmod -R a-w 'quiet é?' busy
    exits 0 as_reader pixlog query 'quiet é?/faults.db' 'SELECT count(*) FROM queries'
    has out 80
    exits 1 as_reader pixlog diff 'quiet é?/faults.db' busy/faults.db
    has out 'mask: 0xFF to 0x09, 1'
}

test_an_interrupted_change_is_undone() {
    decode_capture courtyard
    mkdir mine theirs
    sqlite3 courtyard.db 'PRAGMA cache_size = 1' BEGIN 'DELETE FROM query_log WHERE id % 2' \
        '.shell cp courtyard.db courtyard.db-journal mine' '.shell cp courtyard.db courtyard.db-journal theirs'
    exits 0 pixlog query mine/courtyard.db 'SELECT count(*) FROM queries'
    has out 33260
    windows_lacks 'Unix links or modes'
    chmod -R a-w theirs
    exits 2 as_reader pixlog summary theirs/courtyard.db
    has err 'copy it with courtyard.db-journal'
}

run_tests
