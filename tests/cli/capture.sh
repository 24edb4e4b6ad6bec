#!/usr/bin/env bash
# `pixlog capture` as a command: how it starts, follows and leaves a program.  What the hook logs is
# tested in hook_*.sh.
# shellcheck source=tests/cli/hook_lib.sh
. "$PIXLOG_SOURCE/tests/cli/hook_lib.sh"

exe=${PIXLOG_WINDOWS_BUILD:+.exe}
FRAMES=(frames present=vulkan)

# capture STATUS ARGUMENT...
capture() {
    exits "$1" timeout "$HANG_SECONDS" pixlog capture "${@:2}"
}

await() {
    timeout "$HANG_SECONDS" sh -c "until $1; do sleep 0.05; done"
}

# start_paused FRAME [OPTION]...: leaves the application waiting before that frame, and sets $pixlog.
start_paused() {
    install_app
    env --default-signal=INT pixlog capture "${@:2}" -- "$app" "${FRAMES[@]}" pause="$1" >out 2>messages &
    pixlog=$!
    await '[ -e paused ]'
}

# ends_with STATUS
ends_with() {
    local status=0
    wait "$pixlog" || status=$?
    same "$1" "$status"
}

no_temporary_is_left() {
    same '' "$(find . -name '.pixlog*')"
}

# compile OUTPUT SOURCE [OPTION]...: into program/.
compile() {
    local compiler=${PIXLOG_WINDOWS_BUILD:+x86_64-w64-mingw32-}gcc
    needs "$compiler"
    "$compiler" -D_GNU_SOURCE "$PIXLOG_SOURCE/tests/launch/$2" -o "program/$1" "${@:3}"
}

install_routes() {
    install_app
    if on_windows; then
        printf 'LIBRARY d3d12.dll\nEXPORTS\nD3D12CreateDevice\n' >d3d12.def
        x86_64-w64-mingw32-dlltool -d d3d12.def -y delayed.a
        compile routes.exe routes.c delayed.a
    else
        compile routes routes.c -ldl
    fi
}

# finds_device ROUTE [ARGUMENT]
finds_device() {
    capture 2 -- "program/routes$exe" "$@"
    has err 'exited with status 0'
    has err 'saw 1 Direct3D 12 device,'
}

# The command line

test_bad_options_start_nothing() {
    local frames
    install_routes
    for frames in 0 3-2 2- -2 x 1-2-3 4294967295 ''; do
        refuses "--frames takes a frame from 1, a range such as 10-12, or key, not \"$frames\"" \
            capture --frames "$frames" -- "program/routes$exe"
    done
    refuses '--api takes d3d12 or vulkan' capture --api metal -- "program/routes$exe"
    refuses '--sample-rate takes a whole number from 1' capture --sample-rate 0 -- "program/routes$exe"
    refuses 'is empty' capture --roi 5,0,0,4,9,0 -- "program/routes$exe"
    refuses 'program comes before --' capture --pdb . program -- "program/routes$exe"
    refuses 'name the one that holds it' capture --pdb "$app" -- "program/routes$exe"
    refuses 'program: is a folder' capture -fo program -- "program/routes$exe" program
    refuses 'nowhere: no such folder' capture --pdb nowhere -- "program/routes$exe"
    refuses 'nowhere/a.bin: cannot create' capture -o nowhere/a.bin -- "program/routes$exe"
    refuses 'cannot be written to standard output' capture -o - -- "program/routes$exe"
    refuses 'is also an input' capture -fo "program/routes$exe" -- "program/routes$exe"
    refuses 'too few arguments' capture --
    holds ! -e echoed
    no_temporary_is_left
}

test_an_existing_dump_is_replaced_only_by_force_and_only_with_rays() {
    install_routes
    echo old >dump.bin
    refuses 'dump.bin: exists already; --force replaces it' capture -- "program/routes$exe"
    holds ! -e echoed
    capture 2 --force -- "program/routes$exe"
    same old "$(cat dump.bin)"
    capture 0 --force -- "$app" "${FRAMES[@]}"
    has err 'wrote dump.bin: 160 rays from 4 launches in frame 1'
    same 'pixlog: next: pixlog decode dump.bin' "$(tail -n 1 err)"
    no_temporary_is_left
}

test_a_dump_that_appears_meanwhile_is_not_replaced() {
    start_paused 2
    holds ! -e dump.bin
    echo other >dump.bin
    rm paused
    ends_with 2
    has messages 'dump.bin: cannot create'
    same other "$(cat dump.bin)"
}

test_programs_that_cannot_be_captured() {
    install_app
    refuses 'missing' capture -- missing
    refuses './missing: cannot start: No such file' capture -- ./missing
    if on_windows; then
        echo ret | x86_64-w64-mingw32-as --32 -o small.o
        echo 'SECTIONS { .text 0x401000 : { *(.text) } }' >small.ld
        x86_64-w64-mingw32-ld -m i386pe -T small.ld -e 0x401000 small.o -o small.exe
        refuses 'small.exe: is a 32-bit program' capture -- small.exe
    else
        printf '\177ELF\1' >small
        printf MZ... >game.exe
        chmod +x small game.exe
        refuses './small: is a 32-bit program' capture -- ./small
        refuses './game.exe: is a Windows program' capture -- ./game.exe
        refuses 'small: no such program in PATH; ./small names the one here' capture -- small
        refuses './program: is a folder' capture -- ./program
        compile static routes.c -static 2>/dev/null
        refuses 'the capture library was never loaded' capture -- program/static
    fi
    no_temporary_is_left
}

test_the_program_keeps_its_arguments_streams_and_folder() {
    install_routes
    capture 2 "program/routes$exe" -o --force '*' '' 'a b' 光 <<<'from the user'
    if on_windows; then
        same 'program/routes.exe -o --force * "" "a b" 光' "$(cat out)"
    else
        same '[-o][--force][*][][a b][光]' "$(cat out)"
    fi
    has err 'from the user'
    has err "-o goes to program/routes$exe"
    has err 'no device was seen'
    if on_windows; then has err 'Wine loads no Vulkan layer'; else lacks err 'Vulkan layer'; fi
    holds -e echoed
}

# What is logged

test_options_reach_the_shaders() {
    install_app
    capture 0 --no-candidates --roi 2,1,0,5,1,0 -- "$app" "${FRAMES[@]}"
    exits 0 pixlog decode dump.bin
    rows '16 2 5 1 0' 'SELECT count(*), min(x), max(x), min(y), count(candidate_count) FROM queries'
    capture 0 --sample-rate 4 -f -- "$app" "${FRAMES[@]}"
    exits 0 pixlog decode dump.bin -f
    rows '4 1' 'SELECT min(sample_rate), (SELECT count(*) BETWEEN 1 AND 100 FROM queries) FROM sites'
}

test_lost_rays_are_told() {
    install_app
    capture 0 --capacity 10 --no-candidates -- "$app" "${FRAMES[@]}"
    mv err messages
    exits 0 pixlog decode dump.bin
    has messages "no room for $(sql dump.db 'SELECT 160 - count(*) FROM queries') rays and 0 candidates or values; raise --capacity"
}

test_frames_past_the_end_are_told() {
    install_app
    capture 0 --frames 4-5 -- "$app" "${FRAMES[@]}" frames=5
    has err '320 rays from 8 launches in 2 frames, from 4 to 5'
    lacks err warning
    capture 0 --frames 4-6 -f -- "$app" "${FRAMES[@]}" frames=5
    has err 'warning: the capture ended after frame 5, before frame 6'
    capture 2 --frames key -f -- "$app" "${FRAMES[@]}"
    has err 'no frame was asked for'
}

test_the_cause_of_no_rays_is_told() {
    install_routes
    refuses 'ended before it made a pipeline' capture -- "program/routes$exe" name
    refuses 'never presented' capture --frames 2 -- "$app" frames
    refuses 'no thread that --roi' capture --roi 500,500,0,600,600,0 -- "$app" "${FRAMES[@]}"
    refuses 'none was traced in the frames that were chosen' capture --frames 1 -- "$app" "${FRAMES[@]}" first=3
}

test_what_was_not_logged_is_told() {
    install_app
    capture 0 -- "$app" signatures
    mv err messages
    exits 0 pixlog decode dump.bin
    has messages "warning: not logged: $(sql dump.db "SELECT what || ': ' || reason FROM unlogged LIMIT 1")"
}

# Ends

test_an_interrupt_keeps_the_finished_frames() {
    start_paused 3 --frames 1-9
    kill -INT "$pixlog"
    ends_with "$INTERRUPTED"
    rm paused
    has messages 'pixlog: interrupted'
    on_windows || has messages 'was ended by signal 15'
    decode_and_check
    each_frame '1 2' '1 2 3 4'
    all_was_logged
    no_temporary_is_left
}

test_a_crash_within_a_frame_is_listed() {
    install_app
    capture 0 -- "$app" frames frames=1 end=crash
    exits 0 pixlog decode dump.bin
    rows 'the rest of frame 1' 'SELECT what FROM unlogged'
}

test_a_frame_that_was_presented_but_not_finished_is_listed() {
    install_app
    capture 0 -- "$app" stuck present=vulkan
    lacks err 'captured up to'
    decode_and_check
    launches 1:1
    # On Windows even _Exit() gives the hook a last word.
    rows "$(if on_windows; then echo 'the last submissions'; else echo 'the rest of frame 1'; fi)" 'SELECT what FROM unlogged'
}

# Getting in

test_a_library_that_is_looked_up_or_loaded_again() {
    install_routes
    finds_device name
    finds_device reload
}

test_a_plugin_that_is_linked_to_the_library() {
    install_routes
    if on_windows; then
        compile plugin.dll routes.c -shared -DPLUGIN program/d3d12.dll
    else
        compile plugin.dll routes.c -shared -DPLUGIN -fPIC "$D3D12_LIBRARY"
    fi
    finds_device plugin "program/plugin.dll"
}

# in_turn COMMAND...: captures a shell that runs these, in another folder.
in_turn() {
    if on_windows; then
        capture 0 -- cmd /c "cd program$(printf ' & %s' "$@")"
    else
        capture 0 -- sh -c "cd program$(printf '; ./%s' "$@")"
    fi
}

test_only_one_process_writes_the_dump() {
    install_routes
    in_turn 'routes name' "linked-app ${FRAMES[*]}" 'linked-app bundles'
    has err 'only the first process with something to log was captured; 1 more had some'
    decode_and_check
    each_frame 1 '1 2 3 4'
}

test_a_process_that_cannot_log_leaves_the_dump_to_the_next() {
    install_app
    capture 2 -- "$app" unloggable
    has err 'denies this stage access to the root'
    has err 'no shader that could be logged was launched'
    in_turn 'linked-app unloggable' "linked-app ${FRAMES[*]}"
    decode_and_check
    each_frame 1 '1 2 3 4'
    all_was_logged
}

test_a_launcher_that_does_not_wait() {
    local launcher=(sh -c "$(printf '%s ' program/linked-app "${FRAMES[@]}" pause=1 '&')")
    ! on_windows || launcher=(cmd /c start /b 'program\linked-app' "${FRAMES[@]}" pause=1)
    install_app
    pixlog capture -- "${launcher[@]}" >out 2>messages &
    pixlog=$!
    await '[ -e paused ] && grep -q "waiting for what it started" messages'
    rm paused
    ends_with 0
    decode_and_check
    each_frame 1 '1 2 3 4'
}

if on_windows; then
    test_an_ordinal_a_delay_load_and_a_suspended_child() {
        install_routes
        x86_64-w64-mingw32-objdump -p program/d3d12.dll >headers
        finds_device ordinal "$(awk '/^Ordinal Base/ { base = $3 } / D3D12CreateDevice$/ { print base + $2 }' headers)"
        finds_device delay
        finds_device child 'program\routes.exe name'
    }

    test_a_proxy_in_the_programs_folder() {
        install_routes
        mkdir system
        mv program/d3d12.dll system/
        compile d3d12.dll routes.c -shared -DPROXY
        export REAL=Z:$PWD/system/d3d12.dll
        finds_device name
        cp system/d3d12.dll system/other.dll
        OTHER=Z:$PWD/system/other.dll finds_device name
    }

    test_a_wildcard_names_folders_of_pdbs() {
        install_app
        capture 0 --pdb 'prog*' -- "$app" "${FRAMES[@]}"
    }

    test_quotes_stay_as_they_were_typed() {
        install_routes
        printf '%s\r\n' 'pixlog  capture -o "a b.bin" --pdb "program\\" -- program\routes  -x="1 2" "a\"b" c\ ' >typed.bat
        exits 2 env WINEPATH="$PIXLOG_WINDOWS_BUILD" wine cmd /q /c typed.bat
        has out $'program\\routes  -x="1 2" "a\\"b" c\\'
        lacks out capture
    }
else
    # On Windows the application presses the keys itself, in hook_frames.sh.
    test_ctrl_f11_takes_the_next_frame() {
        needs_display
        needs xdotool
        start_paused 3 --frames key
        await 'grep -q "takes the next frame" messages'
        xdotool keydown ctrl+F11
        await 'grep -q "asked for" messages'
        xdotool keyup ctrl+F11
        rm paused
        ends_with 0
        decode_and_check
        each_frame 4 '1 2 3 4'
    }

    test_a_global_lookup() {
        install_routes
        finds_device global
    }

    test_the_users_own_preload_works() {
        install_routes
        compile own.so preload.c -shared -fPIC -ldl
        echo 'int puts(const char *); int main(void) { puts("hello"); }' | gcc -xc - -o hello
        ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=$PWD/program/own.so capture 2 -- ./hello
        same 'preloaded: hello' "$(cat out)"
    }

    test_a_pixlog_that_was_moved_to_a_folder_with_spaces() {
        install_app
        mkdir -p 'my tools/bin'
        cp "$PIXLOG_BUILD/pixlog" 'my tools/bin/'
        exits 2 'my tools/bin/pixlog' capture -- "$app" "${FRAMES[@]}"
        has err 'libpixlog-capture.so is neither beside'
        local folder
        folder="my tools/bin/$(sed -n 's/.* nor in \(.*\) from there.*/\1/p' err)"
        mkdir -p "$folder"
        cp "$PIXLOG_BUILD/.libs/libpixlog-capture.so" "$folder"
        exits 0 'my tools/bin/pixlog' capture -- "$app" "${FRAMES[@]}"
        has err '160 rays'
    }

    test_a_killed_program_leaves_its_frames() {
        start_paused 3 --frames 2-9
        kill -KILL "$(ps -o pid= --ppid "$pixlog")"
        ends_with 0
        has messages "warning: $app was ended by signal 9"
        decode_and_check
        each_frame 2 '1 2 3 4'
    }

    test_a_program_that_will_not_stop_is_left_running() {
        install_app
        # shellcheck disable=SC2016
        pixlog capture --frames 1-9 -- sh -c 'trap "" TERM; "$@" >result; : >ended' - "$app" "${FRAMES[@]}" pause=2 2>messages &
        pixlog=$!
        await '[ -e paused ]'
        kill -TERM "$pixlog"
        ends_with 143
        has messages 'sh has not ended'
        cp dump.bin published.bin
        rm paused
        await '[ -e ended ]'
        has result 'frame 5 launch 4'
        cmp dump.bin published.bin
        decode_and_check
        each_frame 1 '1 2 3 4'
    }

    # A limit on the size of files stands for it.
    test_a_full_disk_does_not_hurt_the_program() {
        plainly 0 "${FRAMES[@]}" frames=9
        exits 2 prlimit --fsize=100000 pixlog capture --frames 1-9 -- "$app" "${FRAMES[@]}" frames=9
        diff plain out
        has err 'exited with status 0'
        has err 'error: dump.bin: cannot write: File too large'
        decode_and_check
        rows '160 the rest of the capture' 'SELECT count(*), (SELECT what FROM unlogged) FROM queries WHERE origin_y = 1'
        exits 2 prlimit --fsize=100000 pixlog capture -o none.bin -- "$app" courtyard width=32 height=32
        has err 'error: none.bin: cannot write: File too large'
        holds ! -e none.bin
        # A side table is written on the program's own thread, where SIGXFSZ would end it.
        capture 2 -o none.bin -- sh -c 'prlimit --fsize=100 "$@" 2>&1 | cat' - "$app" "${FRAMES[@]}"
        has out 'frame 5 launch 4'
    }
fi

# The harness, on vkd3d-proton

# like_capture NAME KEY=VALUE...: the original shaders give the rays that Microsoft's pass logged, and
# the same output as without pixlog.
like_capture() {
    local rays="SELECT x, y, z, origin_x, origin_y, origin_z, dir_x, dir_y, dir_z, t_hit, outcome, instance,
                       primitive FROM queries WHERE kind = 'inline' ORDER BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13;
                SELECT count(*) FROM candidates"
    use_vkd3d
    install_app
    cp -p "$built/../../data/harness/d3d12run$exe" program/
    mkdir plain run
    exits 0 ${PIXLOG_WINDOWS_BUILD:+wine} "program/d3d12run$exe" out=plain "${@:2}"
    capture 0 -- "program/d3d12run$exe" out=run "${@:2}"
    has err 'exited with status 0'
    cmp plain/output.bin run/output.bin
    exits 0 pixlog decode dump.bin
    decode_capture "$1"
    diff <(sqlite3 "$1.db" "$rays") <(sqlite3 dump.db "$rays")
    rows exact 'SELECT DISTINCT link FROM candidates'
}

test_the_harness_with_the_courtyard() {
    like_capture courtyard "cs=$data/dxil/courtyard.dxil" size=144x81
    rows '33260 5436' 'SELECT count(*), sum(candidate_count) FROM queries'
}

test_the_harness_with_raster_shaders() {
    like_capture raster "vs=$data/dxil/stages-vs.dxil" "ps=$data/dxil/stages-ps.dxil"
}

test_the_harness_with_a_ray_tracing_pipeline() {
    like_capture pipeline "lib=$data/dxil/pipeline.dxil" size=24x16
    rows 'inline 1152; pipeline 768' 'SELECT kind, count(*) FROM queries GROUP BY 1'
    rows 0 "SELECT count(*) FROM queries WHERE kind = 'pipeline' AND outcome = 'unknown'"
}

start_display
run_tests
