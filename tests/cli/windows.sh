#!/usr/bin/env bash
# What only pixlog.exe does.  `tests/run --windows` runs these under Wine.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

run=$data/captures/faults

# rays TRACE
rays() {
    pixlog query "$1" 'SELECT count(*) FROM queries' --format csv | tail -n 1
}

# in_shell SHELL.exe: runs the batch file on standard input, with pixlog.exe on its path.
in_shell() {
    sed 's/$/\r/' >commands.bat
    WINEPATH=$PIXLOG_WINDOWS_BUILD wine "$1" /q /c commands.bat
}

test_only_the_systems_libraries_are_needed() {
    local file
    for file in pixlog.exe .libs/pixlog-capture.dll; do
        x86_64-w64-mingw32-objdump -p "$PIXLOG_WINDOWS_BUILD/$file" | sed -n 's/.*DLL Name: //p' >imports
        has imports KERNEL32.dll
        same '' "$(sed -E '/^(advapi32|kernel32|msvcrt|ws2_32)\.dll$/Id' imports)"
    done
}

# write_everything PIXLOG FOLDER
write_everything() {
    mkdir "$2"
    "$1" decode "$data/firefly.bin" -o "$2/a.db" >/dev/null
    "$1" export "$2/a.db" queries -o "$2/a.csv"
    "$1" export "$2/a.db" queries -o "$2/a.ply"
    "$1" summary "$2/a.db" --json >"$2/a.json"
    "$1" report "$2/a.db" -o "$2/a.html"
    "$1" instrument "$data/dxil/courtyard.dxil" -o "$2/a.dxil" --sites "$2/a.txt"
    # Debian's SQLite clears the free bytes of a page, and the default one does not.
    sqlite3 "$2/a.db" .dump >"$2/a.sql"
    rm "$2/a.db"
}

test_it_writes_the_same_bytes_as_on_linux() {
    write_everything pixlog windows
    write_everything "$PIXLOG_BUILD/pixlog" linux
    diff -rq windows linux
}

test_names_in_any_script() {
    local name='光線 луч 🎯'
    cp -r "$run" "$name"
    exits 0 pixlog decode "$name"
    has out "Wrote $name.db: 80 rays"
    exits 0 pixlog export "$name.db" "SELECT '$name' AS \"é\"" -o "$name/$name.csv"
    has "$name/$name.csv" "$name"
    refuses "$name.bin: cannot open: No such file" decode "$name.bin"
}

test_long_paths() {
    local long
    long=$(printf 'a folder with a name of some length %02d/' {1..30})
    mkdir -p "$long"
    cp -r "$run" "$long/run"
    exits 0 pixlog decode "$long/run/../run"
    exits 0 pixlog decode "${long//\//\\}r?n" --force
    same 80 "$(rays "$long/run.db")"
    exits 0 pixlog diff "$long/run.db" "\\\\?\\Z:${PWD//\//\\}\\${long//\//\\}run.db"
    exits 0 pixlog instrument "$data"/dxil/{repeat,wrap}.dxil -o "$long/logged"
    same 'logged run run.db' "$(names_in "$long")"
    holds -s "$long/logged/wrap.dxil"
}

test_the_header_saves_to_long_paths_in_any_script() {
    local long
    long=$(printf 'папка с довольно длинным именем %02d/' {1..12})
    mkdir -p "$long"
    cat >save.c <<END
#include "instr/capture/file.c"
int main(void)
{
    void *file = file_create("$long../part");

    return !file || !file_append(file, "a\\n", 2) || !file_close(file) ||
           file_rename("$long../part", "${long}dump", false) != FAILURE_NONE ||
           !file_close(file_create("part")) || file_rename("part", "${long}dump", false) != FAILURE_EXISTS;
}
END
    x86_64-w64-mingw32-gcc -I"$PIXLOG_SOURCE" save.c -o save.exe
    LC_ALL=C.UTF-8 exits 0 wine save.exe
    cmp "${long}dump" <(echo a)
}

test_drives_and_backslashes() {
    mkdir in
    cp -r "$run" in/run
    exits 0 pixlog decode "Z:${PWD//\//\\}\\in\\run\\"
    same 80 "$(rays in/run.db)"
    exits 0 pixlog pack 'Z:in\run' -o Z:a.bin
    exits 0 pixlog decode Z:a.bin
    same 80 "$(rays Z:a.db)"
    exits 0 env -C in/run pixlog decode Z:
    holds -e in/run/trace.db
    refuses 'is also an input' pack a.bin -o '.\in\..\A.BIN' --force
}

test_names_that_no_file_can_have() {
    local name
    for name in NUL con '\\.\pipe\a'; do
        refuses "$name: is a device" decode "$run" -o "$name" --force
    done
    for name in 'a?.db' 'a|b.db' 'trace.db:stream'; do
        refuses "$name: cannot create: Windows allows no such name" decode "$run" -o "$name"
    done
    refuses 'is a folder, not a file' query . 'SELECT 1'
    refuses 'Is a directory' inspect .
    same 'err out' "$(names_in .)"
}

test_outputs_that_differ_only_in_case_are_one() {
    local name
    for name in É.DXIL 'é.dxil.'; do
        refuses 'two outputs would have this name' instrument "$data/dxil/repeat.dxil" -o é.dxil --sites "$name"
    done
}

test_wildcards() {
    cp -r "$run" run1
    cp -r "$run" RUN2
    touch run1/queries.binding run3 run1/.hidden.bin
    exits 0 pixlog decode 'run?\q*.BIN' '*/*can*t*.bin' --sites 'run1/s*s.txt' -o a.db
    same 160 "$(rays '*.db')"
    exits 0 pixlog instrument "$data/dxil/stages-?s.dxil" -o logged --pass none
    same "$(echo stages-{as,ds,gs,hs,ms,ps,vs}.dxil)" "$(basename -a logged/*.dxil | xargs)"
    refuses 'run*/*.bi: matches no file' decode 'run*/*.bi'
    refuses 'none/*: matches no file' decode 'none/*'
}

test_sql_has_no_wildcards() {
    decode_capture faults
    touch 'SELECT 2x3' t_hitx2
    same 6 "$(pixlog query faults.db 'SELECT 2*3' --format csv | tail -n 1)"
    exits 0 pixlog export faults.db 'SELECT 2*3' -o a.csv
    exits 0 pixlog image faults.db 't_hit*2' --where 'x*1' -o a.png
}

test_pipes_pass_every_byte() {
    pixlog pack "$data/dump.bin" -o - | cmp - "$data/dump.bin"
    decode_capture faults
    printf "SELECT hex('\r\n\x1A') AS a" | pixlog query faults.db --format csv | cmp - <(printf 'a\n"0D0A1A"\n')
    pixlog --version | cmp - <(pixlog --version | tr -d '\r')
}

test_a_reader_may_leave_early() {
    exits 0 pixlog decode "$data/dump.bin" -o a.db
    exits "$BROKEN_PIPE" bash -o pipefail -c 'pixlog export a.db queries -o - | head -n 1'
    same '' "$(cat err)"
}

test_an_output_that_another_program_holds() {
    decode_capture faults
    cp faults.db before
    mkfifo keys
    pixlog query faults.db <keys >/dev/null &
    exec 3>keys
    head -c 200000 /dev/zero | tr '\0' ' ' >&3 # more than a pipe holds, so the trace is open
    refuses 'faults.db: cannot create: Another program has it open' decode "$data/dump.bin" -o faults.db --force
    echo 'SELECT 1' >&3
    exec 3>&-
    wait $!
    cmp before faults.db
    same 'before err faults.db keys out' "$(names_in .)"
}

# Each thread has a connection, and SQLite lets only one at a time take its lock.
test_readers_wait_for_each_other() {
    local readers=() reader
    decode_capture faults
    for reader in {1..8}; do
        pixlog query faults.db "$(printf 'SELECT count(*) FROM query_log; %.0s' {1..200})" >"$reader" &
        readers+=($!)
    done
    for reader in "${readers[@]}"; do
        exits 0 wait "$reader"
    done
}

test_the_console_shows_any_script() {
    needs script
    decode_capture faults
    exits 0 script -qec "pixlog query faults.db \"SELECT 'луч' AS a, 1 AS b UNION ALL SELECT '光線é', 2\"" /dev/null
    has out 'луч'
    has out 'é'
    pixlog query faults.db "SELECT 'луч' AS a, 1 AS b UNION ALL SELECT '光線é', 2" >table
    same $'луч    1\n光線é  2' "$(tail -n 2 table)"
}

# suggestion SHELL.exe: the first command that `check` suggests for the one trace here.
suggestion() {
    in_shell "$1" <<<'pixlog check *.db >found& exit 0'
    sed -n '/For example: pixlog/ { s/.*For example: //p; q }' found
}

test_suggested_commands_suit_the_shell() {
    local command
    exits 0 pixlog decode "$run" -o "it's \$5 & 100%.db"
    command=$(suggestion cmd.exe)
    same "pixlog rays \"it's \$5 & 100\"^%\".db\"" "${command%% --*}"

    # Only its name tells pixlog which shell it is.
    cp "$WINEPREFIX/drive_c/windows/system32/cmd.exe" pwsh.exe
    command=$(suggestion pwsh.exe)
    same "pixlog rays 'it''s \$5 & 100%.db'" "${command%% --*}"

    mv ./*.db 'a & b.db'
    exits 0 in_shell cmd.exe <<<"$(suggestion cmd.exe)"
    has out nan_ray
}

run_tests
