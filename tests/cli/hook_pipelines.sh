#!/usr/bin/env bash
# That `pixlog capture` instruments pipelines by every route, and that the application cannot tell.
# shellcheck source=tests/cli/hook_lib.sh
. "$PIXLOG_SOURCE/tests/cli/hook_lib.sh"

# entries EXPECTED: the entry point whose site each launch's rays name.
entries() {
    same "$1" "$(sql dump.db 'SELECT entry FROM queries JOIN sites ON sites.id = site_id
                              GROUP BY origin_x, entry' | tr -d ';')"
}

test_descriptions_and_streams() {
    captures '' pipelines
    launches '1:1 1:2 1:3 1:4 1:5 1:6 1:7 1:9'
    entries 'Compute Pixel Stripped Pixel Embedded Embedded Embedded Vertex'
    all_was_logged
}

test_mesh_shaders_on_stand_in() {
    captures '' mesh
    launches 1:2
    entries Mesh
}

test_source_lines() {
    local line
    line=$(grep -n TraceRayInline "$data/capture/trace.hlsli" | cut -d: -f1)
    captures '' pipelines
    rows "Compute $line" 'SELECT entry, line FROM sites WHERE line IS NOT NULL'
    has messages "no source lines for $(sql dump.db 'SELECT count(*) FROM sites WHERE line IS NULL') sites; give --pdb"
    cp -R "$data/capture/pdb" pdb
    captures '--pdb pdb' pipelines
    rows "Compute $line; Stripped $line" "SELECT entry, line FROM sites WHERE file LIKE '%trace.hlsli' ORDER BY 1"
    has messages 'no source lines for 3 shaders; the first is ps shader Pixel'
    all_was_logged
}

test_root_signatures_without_room() {
    captures '' signatures
    launches '1:1 1:4 1:5 1:6 1:7'
    entries 'Compute Crowded Compute Pixel Compute'
    rows '1; 1; 1' "SELECT what LIKE '%Stripped%' AND reason LIKE '%64%' OR
                           what LIKE '%Compute%' AND reason LIKE '%64%' OR
                           what LIKE '%Bindless%' AND reason LIKE '%den%' FROM unlogged"
    exits 0 pixlog summary dump.db
    has out Stripped
    has out Bindless
}

test_state_objects() {
    captures '' state_objects
    launches '1:1 1:2 1:3 1:4 1:5 1:6 1:8'
    entries 'First Second First First Second Rooted Compute'
    rows 1 "SELECT what LIKE '%Second%' AND reason LIKE '%64%' FROM unlogged"
}

test_same_identities_counts_and_errors() {
    captures '' objects
    launches 1:1
}

# Each of a plain run and a captured one starts from nothing, and then from the other's files.
exchanges_caches() {
    mkdir of-plain of-hooked
    plainly 0 "$1" cache=of-plain/cache
    hooked 0 '' "$1" cache=of-hooked/cache
    diff plain hooked
    decode_and_check
    launches '1:1 1:2 1:3'
    # The stand-in's files are digests of the shaders; a driver's may differ from run to run.
    [[ $library != stand-in ]] || diff -r of-plain of-hooked

    plainly 0 "$1" cache=of-hooked/cache
    has plain "$2: 0x00000000"
    lacks plain "$2: 0x8"
    hooked 0 '' "$1" cache=of-plain/cache
    diff plain hooked
    decode_and_check
    launches '1:1 1:2 1:3'
    [[ $library != stand-in ]] || diff -r of-plain of-hooked
}

test_cached_blobs() {
    exchanges_caches blobs 'from a blob'
}

test_pipeline_libraries() {
    exchanges_caches library load
}

# Only the shader Pure has no UAV of its own.
test_a_driver_that_refuses_on_stand_in() {
    export STANDIN_UAVS=1
    captures '' passes
    launches 1:3
    rows 2 "SELECT count(*) FROM unlogged WHERE what LIKE '%Pixel%' OR what LIKE '%Compute%'"
    plainly 0 state_objects
    hooked 2 '' state_objects
    diff plain hooked
    has messages 'not logged'
}

prepare_tests
run_tests
