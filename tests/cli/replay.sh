#!/usr/bin/env bash
# The replay against others' results: a driver's, the CPU runtime's and Embree's.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"

# agrees TRACE: the replay finds each hit, and leaves nothing unexplained.
agrees() {
    needs jq
    exits 0 pixlog why "$1" --json
    same "$1 0" "$1 $(json 'map(select(.verdict == "unexplained")) | length')"
    same "$(sql "$1" 'SELECT count(*) FROM checked_queries WHERE t_hit IS NOT NULL AND sound')" \
        "$(json 'map(select(.verdict == "hit").rays) | add + 0')"
}

# Between them, these have every way for a query to end, and lost and ambiguous candidates.
test_a_drivers_captures() {
    local name
    for name in courtyard lifecycle overflow pipeline raster sampled tessellation wrap; do
        decode_capture $name "$data/scene.bin"
        agrees $name.db
    done
    exits 0 pixlog check courtyard.db --strict
    exits 0 pixlog why courtyard.db --site 3
    has out '617 rays passed through fence: mask (instance mask 0x04 and ray mask 0x03 share no bit)'
    has out '3 rays met ground: grazing'
}

# every_case RUNNER: it takes a shader and the harness's arguments.
every_case() {
    local shader name place
    for shader in "$data"/cases/*.dxil; do
        name=$(basename "$shader" .dxil)
        case $name in
        micromap*) continue ;;
        ok_centimetres) place=scale=100 ;;
        ok_far_1km) place=shift=1000 ;;
        *) place=scale=1 ;;
        esac
        mkdir "$name"
        exits 0 pixlog instrument "$shader" -o "$name.dxil" --sites "$name/sites.txt" --capacity 32768
        "$1" "$name.dxil" size=64x40 capacity=32768 detail=1 scene=1 out="$name" $place
        rm -f "$name"/{output,effects,steps}.bin
        exits 0 pixlog decode "$name" -o "$name.db"
        agrees "$name.db"
        rm -r "${name:?}"
    done
    exits 0 pixlog check ok_open_sky.db --strict
    has out 'No findings'
    "$1" ok_segment.dxil size=1x1 scene=1
    cmp "$data/scene.bin" scene.bin
}

run_on_device() {
    exits 0 d3d12run cs="$1" space=9000 "${@:2}"
}

run_on_cpu() {
    on_cpu "$1" entry=main "${@:2}"
}

test_every_case_on_a_device() {
    needs_device
    every_case run_on_device
}

test_every_case_on_the_cpu() {
    needs llc llvm-dis
    every_case run_on_cpu
}

test_embree() {
    [[ -x $PIXLOG_BUILD/tests/bench/forest ]] || skip 'no Embree'
    exits 0 "$PIXLOG_BUILD/tests/bench/forest" 7 900 2000 200 150 forest.bin
    exits 0 pixlog decode forest.bin
    agrees forest.db
    holds "$(json 'map(select(.verdict == "hit").rays) | add')" -gt 30000
    holds "$(json 'map(select(.verdict == "grazing").rays) | add')" -lt 1000
}

run_tests
