#!/usr/bin/env bash
# The example renderer, and the firefly that doc/firefly.md finds in it.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"
# shellcheck source=tests/cli/directx.sh
. "$PIXLOG_SOURCE/tests/cli/directx.sh"

manual=$PIXLOG_SOURCE/doc/firefly.md

# The example and the headers, as `make install` leaves them.
install_example() {
    MAKEFLAGS='' make -s -C "$PIXLOG_BUILD" install-dist_exampleDATA install-includeHEADERS \
        install-nodist_includeHEADERS exampledir="$PWD" includedir="$PWD/include" DESTDIR=
}

# build_example DXC_OPTION...
build_example() {
    local pass
    needs dxc
    [[ ${D3D12_LIBRARY-} ]] || skip 'no D3D12_LIBRARY'
    install_example
    for pass in paths shadows occlusion; do
        dxc -T cs_6_5 $pass.hlsl -Zi -Qembed_debug -I include "$@" -Fo $pass.dxil
    done
    with_d3d12 cc -Iinclude example.c "$PIXLOG_BUILD/instr/.libs/libpixlog-instr.a" "$D3D12_LIBRARY" \
        -Wl,-rpath,"${D3D12_LIBRARY%/*}" -o example
}

# capture_example DUMP DXC_OPTION...
capture_example() {
    build_example "${@:2}"
    ./example {paths,shadows,occlusion}.dxil "$1"
}

# follow_the_manual PAGE
# In the page's console blocks, a command follows "$ " and goes on after "> ".  The other lines are
# what it prints, with "..." where some are left out.  Leaves N.sh, N.shown and N.printed for each.
follow_the_manual() {
    local step
    awk '/^```/ { on = /console/; next }
         !on { next }
         /^\$ / { step++; printf "" >(step ".shown") }
         /^[$>] / { print substr($0, 3) >(step ".sh"); next }
         NF && !/^ *\.\.\.$/ { print >(step ".shown") }' "$1"
    for step in ?.sh; do
        exits 0 bash -e "$step"
        mv out "${step%.sh}.printed"
    done
}

printed_what_is_shown() {
    local shown line
    for shown in ?.shown; do
        while IFS= read -r line; do
            has "${shown%.shown}.printed" "$line"
        done <"$shown"
    done
}

find_the_firefly() {
    follow_the_manual "$manual"
    holds -s throughput.png
    cp firefly.db run.db
}

# What the example's source says of any capture of it.
is_of_the_example() {
    rows '1 paths 64 36; 1 shadows 64 36; 1 occlusion 32 18; 2 paths 64 36; 2 shadows 64 36; 2 occlusion 32 18' \
        'SELECT frame, label, launch_width, launch_height FROM segments ORDER BY id'
    rows '1 2304; 4 2304' 'SELECT segment_id, count(*) FROM queries WHERE site_id = 0 GROUP BY 1'
    rows 0 'SELECT count(*) - count(DISTINCT dir_x || dir_y) FROM queries WHERE site_id = 0'
    rows '1.0; 100.0' 'SELECT DISTINCT t_max FROM queries ORDER BY 1'
    rows 2 'SELECT max(depth) FROM queries'
    rows 'exact 1' 'SELECT DISTINCT link, instance FROM candidates'
    # The shader commits where frac(2 * x) < 0.6.
    rows '0 0; 1 1' 'SELECT DISTINCT committed, slat < 0.6 FROM (
        SELECT committed, mod(2 * (origin_x + dir_x * t) + 8, 1) AS slat
        FROM candidates JOIN queries ON queries.id = query_id)
        WHERE abs(slat - 0.6) BETWEEN 0.001 AND 0.599 AND slat < 0.999 ORDER BY 1'
}

# The bug makes the pdf of a ray from the ground its dir_y / pi.
has_the_firefly() {
    rows '1 8 16' "SELECT segment_id, x, y FROM ray_values WHERE name = 'throughput' ORDER BY value DESC LIMIT 1"
    rows '1 1' "SELECT count(*) > 1000, max(abs(value * pi() - dir_y)) < 1e-5
        FROM ray_values JOIN queries ON queries.id = query_id WHERE name = 'pdf' AND abs(origin_y - 0.001) < 1e-5"
}

test_it_compiles_as_c_and_cpp() {
    needs c++
    install_example
    exits 0 with_d3d12 cc -std=c11 -Wall -Wextra -Werror -Iinclude -c example.c
    exits 0 with_d3d12 c++ -std=c++11 -xc++ -Wall -Wextra -Werror -Iinclude -c example.c
    exits 0 diff -r -x include -x '*.o' -x out -x err "$PIXLOG_SOURCE/doc/example" .
}

test_the_manual_shows_what_the_commands_print() {
    cp "$data/firefly.bin" .
    find_the_firefly
    printed_what_is_shown
    is_of_the_example
    has_the_firefly
}

test_the_manual_quotes_the_source() {
    local line
    awk '/^```/ { on = /hlsl/; next } on' "$manual" >quoted
    holds -s quoted
    while read -r line; do
        has "$PIXLOG_SOURCE/doc/example/paths.hlsl" "$line"
    done <quoted
    # The stored capture's lines are still those of the source.
    exits 0 pixlog decode "$data/firefly.bin" -o run.db
    line=$(grep -n 'PIXLOG_VALUE(throughput' "$PIXLOG_SOURCE/doc/example/paths.hlsl" | cut -d: -f1)
    rows "paths.hlsl:$line" "SELECT DISTINCT location FROM ray_values WHERE name = 'throughput'"
}

test_the_manual_works_on_a_fresh_capture() {
    capture_example firefly.bin -DPIXLOG_VALUES
    find_the_firefly
    is_of_the_example
    has_the_firefly
    cat ./?.printed >printed
    has printed 'value throughput = (30.6'
    has printed 'exit status 1'
}

test_the_fix_leaves_nothing_to_find() {
    capture_example fixed.bin -DPIXLOG_VALUES -DFIXED
    exits 0 pixlog decode fixed.bin -o run.db
    exits 0 pixlog check run.db --strict
    is_of_the_example
    rows '0.25 0.7' "SELECT round(min(value), 3), round(max(value), 3) FROM ray_values WHERE name = 'throughput'"
}

test_values_are_logged_only_when_asked_for() {
    capture_example plain.bin
    exits 0 pixlog decode plain.bin -o run.db
    is_of_the_example
    rows 0 'SELECT count(*) FROM ray_values'
}

test_each_mistake_in_the_scene_is_named() {
    local name
    build_example
    for name in none mask mirror missing transform; do
        ./example {paths,shadows,occlusion}.dxil $name.bin $name
        exits 0 pixlog decode $name.bin
    done
    cp "$data"/{dump,scene}.bin .
    follow_the_manual "$PIXLOG_SOURCE/doc/why.md"
    printed_what_is_shown
}

run_tests
