#!/usr/bin/env bash
# Shaders for the pool of `pixlog capture` must log what they log for buffers of their own.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"

ROOM=(capacity=4096 detail=1)
LOGS=(queries.bin query-counters.bin candidates.bin candidate-counters.bin)

SHADERS='courtyard entry=main size=24x12
lifecycle entry=main
detail entry=main
detail-unoptimized entry=main
handles-selected entry=selected
handles-indexed entry=indexed
handles-reallocated entry=reallocated
across entry=main
passing-arguments entry=Raygen
passing-helper entry=helper pixel=1 helpers=1
stages-vs entry=vs size=6x2
stages-hs entry=constants entry=hs size=2x3
stages-ps-6.5 entry=ps pixel=1
library entry=Raygen entry=Any entry=Intersect entry=Call entry=NoQuery size=2x1
values entry=main
values-library entry=Raygen
values-rayless entry=rayless'

# pooled NAME [SAMPLE_RATE [CANDIDATES]]
pooled() {
    "$PIXLOG_BUILD/tests/runtime/instrument" "${2-1}" "${3-1}" <"$data/dxil/$1.dxil" >pooled.dxil
}

# both_ways NAME 'OPTIONS' KEY=VALUE...: compares pooled.dxil with the shader as `instrument` has it.
both_ways() {
    local file
    mkdir -p pool
    # shellcheck disable=SC2086
    instrument "$1" --capacity 4096 --position-row 20 $2
    on_cpu "$1.dxil" out=run "${ROOM[@]}" "${@:3}"
    on_cpu pooled.dxil out=pool pool=1000000 "${ROOM[@]}" "${@:3}"
    holds "$(tr -d '\0' <run/queries.bin | wc -c)" -gt 0
    for file in output.bin effects.bin "${LOGS[@]}"; do
        cmp "run/$file" "pool/$file"
    done
}

test_records_are_the_same() {
    local name arguments
    needs llc llvm-dis
    while read -r name arguments; do
        pooled "$name"
        # shellcheck disable=SC2086
        both_ways "$name" '' $arguments
    done <<<"$SHADERS"
}

test_filters_are_the_same() {
    needs llc llvm-dis
    pooled lifecycle 3 0
    both_ways lifecycle '--sample-rate 3 --no-candidates' entry=main
    pooled values 2
    both_ways values '--sample-rate 2' entry=main
}

# An idle pool is one word here, and the runtime refuses any access past it.
test_an_idle_shader_reads_one_word() {
    local name arguments
    needs llc llvm-dis
    mkdir plain idle
    while read -r name arguments; do
        pooled "$name"
        # shellcheck disable=SC2086
        set -- $arguments
        on_cpu "$data/dxil/$name.dxil" out=plain "$@"
        on_cpu pooled.dxil out=idle pool=0 "$@"
        cmp plain/output.bin idle/output.bin
        cmp plain/effects.bin idle/effects.bin
    done <<<"$SHADERS"
}

counters() {
    od -An -tu4 -N8 "$1-counters.bin" | xargs
}

# The shader has 2,400 rays and 3,600 candidates.
test_a_full_pool_counts_what_it_loses() {
    local rays candidates
    needs llc llvm-dis
    mkdir pool
    pooled wrap
    on_cpu pooled.dxil out=pool pool=5000 entry=main size=2x2 "${ROOM[@]}"
    read -ra rays <<<"$(counters pool/query)"
    read -ra candidates <<<"$(counters pool/candidate)"
    same '2400 3600' "$((rays[0] - 0x80000000)) $((candidates[0] - 0x80000000))"
    holds $((92 * rays[1] + 68 * candidates[1])) -ge 5000
    holds $((92 * rays[1] + 68 * candidates[1])) -lt 5092
    on_cpu pooled.dxil out=pool pool=4 lost=0xFFFFFFF0 entry=main size=2x2 "${ROOM[@]}"
    same '4294967295 1' "$(counters pool/query)"
}

# The flag is bit 3 of the entry's first property.
test_early_depth_is_kept_where_it_changes_nothing() {
    local name expected flags
    needs llvm-dis
    while read -r name expected; do
        pooled "$name"
        flags=$(bitcode_of pooled.dxil | llvm-dis | sed -n 's/^![0-9]* = !{i32 0, i64 \([0-9]*\).*/\1/p')
        same "$name $expected" "$name $((flags >> 3 & 1))"
    done <<END
extras-sampled 1
../capture/pure 1
extras-nearer 0
extras-masked 0
../capture/pixel 0
../capture/bindless 0
stages-vs 0
END
}

test_outputs_validate() {
    local name
    needs dxv
    for name in $(cut -d' ' -f1 <<<"$SHADERS") node extras-sampled stages-ms stages-ps roots-subobjects; do
        pooled "$name"
        exits 0 dxv pooled.dxil
    done
}

run_tests
