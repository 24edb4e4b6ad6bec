#!/usr/bin/env bash
# decode and pack on folders of saved buffers.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

# saved NAME: a copy of a capture in run/, and in whole.bin what its files pack to when named singly.
saved() {
    cp -r --no-preserve=mode "$data/captures/$1" run
    with_raw_files run pack -o whole.bin
}

# packs_whole ARGUMENT...
packs_whole() {
    exits 0 pixlog pack "$@" -o a.bin --force
    cmp whole.bin a.bin
}

test_every_capture_as_a_folder_and_by_wildcard() {
    local run name
    for run in "$data"/captures/*/queries.bin; do
        run=${run%/*} name=${run##*/}
        decode_capture "$name"
        mv err warnings
        for inputs in "$run" "$run/" "$run/*.bin" "$run/*"; do
            IFS=''
            # shellcheck disable=SC2086
            exits 0 pixlog decode $inputs -o a.db --force
            unset IFS
            cmp "$name.db" a.db
            diff warnings err
        done
    done
}

test_inside_the_folder() {
    saved raster
    cd run || exit
    exits 0 pixlog pack ./*.bin -o ../a.bin
    exits 0 pixlog pack . -o ../b.bin
    cmp ../whole.bin ../a.bin
    cmp ../whole.bin ../b.bin
}

test_a_step_buffer() {
    local run=$data/captures/stepping
    exits 0 pixlog pack "$run/steps.bin" --sites "$run/report.txt" -o whole.bin
    packs_whole "$run"
    mkdir idle
    cp "$run/report.txt" idle
    head -c 65536 /dev/zero | tee idle/steps.bin >idle/output.bin
    exits 0 pixlog decode idle -o idle.db
    same 'pixlog: warning: idle/steps.bin: the step buffer is empty: the selected thread did not run' "$(cat err)"
}

test_other_files_are_passed_over() {
    saved faults
    exits 0 pixlog decode run -o run/trace.db
    pixlog export run/trace.db queries -o run/queries.csv
    pixlog image run/trace.db candidates -o run/candidates.png
    pixlog report run/trace.db -o run/report.html
    cp "$data/dxil/faults.dxil" "$data/shaders/faults.hlsl" run
    cp run/queries.bin run/.hidden.bin
    cp run/queries.bin run/output.bin
    mkdir run/older
    mkfifo run/pipe
    : >run/empty.log
    packs_whole run
    same '' "$(cat err)"

    head -c 4096 /dev/zero >run/depth.bin
    cp "$data/captures/raster/output.bin" run/colour.bin
    packs_whole run/*.bin
    has err 'run/depth.bin: passed over'
    has err 'run/colour.bin: passed over'
    refuses 'colour.bin: offset 0: is neither' decode run/queries.bin run/colour.bin -o a.db
}

test_a_damaged_log_is_not_passed_over() {
    saved faults
    sed 's/\r$//' whole.bin >run/frame.bin
    refuses 'run/frame.bin: offset 0:' decode run -o a.db
    rm run/frame.bin
    iconv -t UTF-16 "$data/captures/faults/sites.txt" >run/sites.txt
    refuses 'run/sites.txt: is UTF-16' decode run -o a.db
    rm run/sites.txt
    cp "$data/captures/raster/output.bin" run/candidates.bin
    refuses 'run/candidates.bin: offset 0: is neither' decode run -o a.db
    if ! on_windows; then
        ln -sf gone run/candidates.bin
        refuses 'run/candidates.bin: cannot open' decode run -o a.db
    fi
    mkdir nothing
    refuses 'nothing: is a folder with no dump' decode nothing -o a.db
}

test_counters_are_never_guessed() {
    saved faults
    mv run/query-counters.bin run/u2.bin
    refuses 'run/u2.bin: looks like a counter buffer' decode run -o a.db
    mv run/candidate-counters.bin run/query_candidate_counters.bin
    refuses 'counters.bin: looks like a counter buffer' decode run --query-counters run/u2.bin -o a.db
    mv run/query_candidate_counters.bin run/u4.bin
    packs_whole run --query-counters run/u2.bin --candidate-counters run/u4.bin
    packs_whole run/*.bin --query-counters run/u2.bin --candidate-counters run/u4.bin
    mv run/u2.bin run/RayQueryCounter.raw
    mv run/u4.bin run/CandidateCounter.raw
    truncate -s 256 run/*.raw
    packs_whole run
    cp run/RayQueryCounter.raw run/old-query-counters.bin
    refuses 'has its query counters already' decode run -o a.db
}

test_side_tables() {
    saved faults
    packs_whole run --sites run/sites.txt
    mv run/sites.txt right.txt
    cp "$data/captures/wrap/sites.txt" run/wrong.txt
    packs_whole run/*.bin --sites right.txt
    packs_whole run/*.bin right.txt
}

test_a_run_that_logged_nothing() {
    saved faults
    for name in run/*.bin; do
        head -c "$(stat -c %s "$name")" /dev/zero >zeros
        mv zeros "$name"
    done
    exits 0 pixlog pack run -o a.bin
    same '' "$(cat err)"
    cp "$data"/captures/faults/quer*.bin run
    exits 0 pixlog decode run -o a.db
    same '' "$(cat err)"
    same '80 0' "$(sql a.db 'SELECT count(candidate_count), sum(candidate_count) FROM queries')"
    cp "$data/captures/faults/candidate-counters.bin" run
    exits 0 pixlog decode run -o b.db
    has err 'candidates.bin: starts with no record'
}

test_several_runs() {
    exits 0 pixlog decode "$data"/captures/{sampled,courtyard} -o a.db
    same '' "$(cat err)"
    same '1 2171 587; 2 33260 5436' "$(sql a.db 'SELECT segment_id, count(*), sum(candidate_count) FROM queries GROUP BY 1')"
    saved faults
    cp -r run again
    decode_capture faults
    exits 0 pixlog decode run again -o twice.db
    same "$(sql faults.db 'SELECT * FROM emit_points')" "$(sql twice.db 'SELECT * FROM emit_points')"
    refuses 'is given twice' decode run ./run -o b.db
    rm run/candidate* again/quer*
    refuses 'again/candidates.bin: cannot tell which query buffer' decode run again -o b.db
}

test_a_folder_of_dumps() {
    saved faults
    mkdir frames
    pixlog pack run --segment 80,16,second -o frames/b.bin
    pixlog pack run --segment 80,16,first -o frames/a.dump
    exits 0 pixlog decode frames -o a.db
    same 'first; second' "$(sql a.db 'SELECT label FROM segments ORDER BY id')"
    cp whole.bin run
    refuses 'run/whole.bin: may hold the same rays' decode run -o b.db
    refuses 'run/whole.bin: may hold the same rays' decode run/*.bin -o b.db
}

test_what_is_found_is_not_replaced() {
    saved faults
    for name in queries.bin candidate-counters.bin sites.txt; do
        refuses 'is also an input' pack run -o run/$name --force
    done
    refuses 'is also an input' pack run/*.bin -o run/sites.txt --force
    diff -r run "$data/captures/faults"
}

run_tests
