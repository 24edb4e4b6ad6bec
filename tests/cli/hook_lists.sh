#!/usr/bin/env bash
# That `pixlog capture` gives each launch its own segment, however it was recorded.
# shellcheck source=tests/cli/hook_lib.sh
. "$PIXLOG_SOURCE/tests/cli/hook_lib.sh"

sizes() {
    rows "$1" 'SELECT launch_width, launch_height, launch_depth FROM segments ORDER BY id'
}

test_root_signature_changes() {
    captures '' roots
    launches '1:1 1:2 1:3 1:4 1:5 1:6 1:8 1:9'
    sizes '8 2 1; 16 2 1; 24 2 1; 32 2 1; 40 2 1; 48 2 1; 64 2 1; 72 2 1'
    all_was_logged
}

# A bundle with its own root signature binds its own log, so its runs in one submission are merged.
test_bundles() {
    captures '' bundles
    launches '1:1 1:2 1:3 1:4(128 rays) 1:5 1:6 1:7 1:4'
    rows 4 "SELECT id FROM segments WHERE label LIKE '%(2 launches)'"
    all_was_logged
}

# Only the GPU knows how many commands one call makes, and their sizes.
test_execute_indirect() {
    captures '' indirect
    launches '1:1 1:2+1:3 1:5 1:6'
    rows 'NULL; NULL; 40' 'SELECT launch_width FROM segments ORDER BY id LIMIT 3'
    all_was_logged
}

test_predication() {
    captures '' predication
    launches '1:1 1:3 1:4'
}

test_render_passes() {
    captures '' passes
    launches '1:1 1:2 1:3 1:4 1:5 1:6'
    all_was_logged
}

test_recording_threads() {
    captures '' threads
    launches '1:1 1:2 1:3 1:4 1:5 1:6 1:7 1:8'
    rows 'Compute 1; Stripped 0' 'SELECT DISTINCT entry, origin_x % 2 = 1 FROM queries
                                  JOIN sites ON sites.id = site_id ORDER BY 1'
}

test_labels() {
    captures '' markers
    launches '1:1 1:2 1:3 1:4 1:5 1:6 1:7'
    rows 'Lighting; Lighting / Schatten ä影😀; Reflections; Unended; Probe pipeline; Occlusion / Probe pipeline; Whole frame' \
        'SELECT label FROM segments ORDER BY id'
}

prepare_tests
run_tests
