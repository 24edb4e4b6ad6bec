#!/usr/bin/env bash
# Which frames `pixlog capture` takes, and what it keeps however the program ends.
# shellcheck source=tests/cli/hook_lib.sh
. "$PIXLOG_SOURCE/tests/cli/hook_lib.sh"

test_takes_the_first_frame() {
    captures '' frames present=vulkan
    each_frame 1 '1 2 3 4'
    all_was_logged
    has messages '160 rays from 4 launches in frame 1'
    has messages 'exited with status 0'
}

test_passes_over_frames_without_rays() {
    captures '' frames present=vulkan first=3
    each_frame 3 '1 2 3 4'
}

test_takes_chosen_frames() {
    captures '--frames 2-4' frames present=vulkan
    each_frame '2 3 4' '1 2 3 4'
    captures '--frames 5' frames present=vulkan
    each_frame 5 '1 2 3 4'
}

test_takes_all_of_a_program_that_never_presents() {
    captures '' frames frames=2
    launches '1:1 1:2 1:3 1:4 2:1 2:2 2:3 2:4' 'frame, launch'
    rows 1 'SELECT DISTINCT frame FROM segments'
}

test_ends_frames_at_dxgi_on_stand_in() {
    needs_display
    for kind in linked loading; do
        for chain in dxgi dxgi-legacy; do
            captures '--frames 2-3' frames present=$chain
            each_frame '2 3' '1 2 3 4'
        done
    done
}

test_finds_a_library_that_is_loaded_late() {
    kind=loading
    captures '--frames 2' frames present=vulkan
    each_frame 2 '1 2 3 4'
}

test_follows_the_device_factory() {
    captures '--frames 2' frames present=vulkan device=factory
    each_frame 2 '1 2 3 4'
    kind=loading
    captures '--frames 2' frames present=vulkan device=sdk
    each_frame 2 '1 2 3 4'
}

test_follows_a_second_device() {
    captures '' devices
    launches '1:1 1:2'
}

# The request comes in frame 3.  Nothing acknowledges it, so it is given a second to arrive.
test_takes_the_frame_after_the_key() {
    local pixlog
    ! on_windows || needs_display
    install_app present=
    pixlog capture -- "$app" frames present=vulkan pause=3 >out 2>messages &
    pixlog=$!
    timeout "$HANG_SECONDS" sh -c 'until [ -e paused ]; do sleep 0.05; done'
    on_windows || kill -USR1 "$pixlog"
    sleep 1
    rm paused
    wait "$pixlog"
    decode_and_check
    each_frame '1 4' '1 2 3 4'
}

test_follows_tables_that_the_runtime_rewrites_on_stand_in() {
    for mode in 1 2; do
        STANDIN_TABLES=$mode captures '--frames 1-4' frames present=vulkan
        each_frame '1 2 3 4' '1 2 3 4'
    done
}

test_logs_each_run_of_a_list() {
    captures '--frames 2-3' replay present=vulkan
    launches '2:1 2:2 2:1 2:2 3:1 3:2'
    rows '2 4; 3 2' 'SELECT frame, count(*) FROM segments GROUP BY 1'
}

test_lets_queues_wait_for_later_signals() {
    captures '--frames 1-3' waits present=vulkan
    each_frame '1 2 3' '1 2 3'
    captures '--frames 2' waits present=vulkan
    each_frame 2 '1 2 3'
}

test_keeps_many_submissions_apart_on_stand_in() {
    captures '' many count=500
    rows '500 16 16' 'SELECT count(*), min(rays), max(rays)
                      FROM (SELECT count(*) AS rays FROM queries GROUP BY segment_id)'
}

test_keeps_the_frames_before_a_crash() {
    hooked 0 '--frames 2-9' frames present=vulkan frames=3 end=crash
    if on_windows; then has messages 0xC0000005; else has messages 'signal 11'; fi
    decode_and_check
    each_frame '2 3' '1 2 3 4'
}

test_keeps_all_of_a_program_that_releases_nothing() {
    for end in exit quit; do
        captures '--frames 4-5' frames present=vulkan end=$end
        each_frame '4 5' '1 2 3 4'
    done
}

test_reports_the_exit_status() {
    plainly 7 misuse status=7
    hooked 0 '' misuse status=7
    has messages 'exited with status 7'
    decode_and_check
    launches 1:1
}

test_says_what_it_saw_without_rays() {
    hooked 2 '' frames present=vulkan first=99
    has messages '1 Direct3D 12 device, 3 pipelines, 2 shaders with rays, 0 with only hits or values, 0 launches of those, and the end of 5 frames'
    holds ! -e dump.bin
    hooked 2 '--frames 9' frames present=vulkan
    has messages 'never reached'
    holds ! -e dump.bin
}

test_leaves_the_programs_folder_alone() {
    plainly 0 misuse
    find program -printf '%p %s\n' | sort >before
    hooked 0 '' misuse
    diff before <(find program -printf '%p %s\n' | sort)
}

test_runs_unchanged_without_memory_on_stand_in() {
    export STANDIN_BUFFER_BYTES=32768
    plainly 0 frames present=vulkan
    hooked 2 '' frames present=vulkan
    diff plain hooked
    has messages memory
}

test_idle_shaders_write_nothing_on_stand_in() {
    plainly 0 frames present=vulkan
    mv err plain-census
    hooked 2 '--frames key --no-scene' frames present=vulkan
    diff plain hooked
    # Each of the 800 rays adds to two of the application's tallies.
    has plain-census 'shaders wrote 1600 words'
    has messages 'shaders wrote 1600 words'
}

test_counts_what_a_small_gpu_loses_on_stand_in() {
    local all
    hooked 0 '' courtyard width=176 height=99
    exits 0 pixlog decode dump.bin -o all.db
    all=$(sql all.db 'SELECT count(*) FROM queries')
    export STANDIN_BUFFER_BYTES=$((8 << 20))
    hooked 0 '' courtyard width=176 height=99
    has messages 'no room'
    exits 0 pixlog decode dump.bin
    rows "1 $all" 'SELECT queries_lost > 0, queries_lost + (SELECT count(*) FROM queries) FROM segments'
}

# The counts are those of data/captures/courtyard.  The stand-in meets primitives in another order,
# and so has other candidates.
test_courtyard() {
    plainly 0 courtyard
    hooked 0 '' courtyard
    diff plain hooked
    exits 0 pixlog decode dump.bin
    rows 33260 'SELECT count(*) FROM queries'
    rows exact 'SELECT DISTINCT link FROM candidates'
    [[ $library == stand-in ]] || rows 5436 'SELECT count(*) FROM candidates'
}

on_windows || unset -f test_ends_frames_at_dxgi_on_stand_in
prepare_tests
run_tests
