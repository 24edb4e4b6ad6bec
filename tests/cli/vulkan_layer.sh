#!/usr/bin/env bash
# The Vulkan layer finds each shader, launch and frame, and the program notices nothing.
# shellcheck source=tests/cli/vulkan_lib.sh
. "$PIXLOG_SOURCE/tests/cli/vulkan_lib.sh"

test_shaders_by_every_route() {
    captures '' routes
    launches '1:1 1:2 1:3 1:4 1:5 1:6'
    all_was_logged
    all_is_sound
}

# The program prints the checksums of both.
test_caches_and_binaries_hold_only_the_programs_shaders() {
    captures '' binaries
    launches '1:1 1:2'
    rows 1 "SELECT count(*) FROM unlogged WHERE what LIKE '%made from binaries'"
}

test_command_buffers() {
    captures '' buffers
    launches '1:1 1:1 1:2 1:3 1:2 1:3 1:4 1:5 1:6 1:7 1:8+1:9 1:10'
    rows 1 "SELECT count(*) FROM segments WHERE label LIKE '%(2 launches)'"
    all_was_logged
    all_is_sound
}

test_every_kind_of_draw() {
    captures '' draws
    launches '1:1 1:2 1:3 1:4 1:5 1:6 1:7 1:8 1:9'
}

# The program prints its pictures.  An even launch has 16 pixels to itself, and from launch 4 on half of
# those before it show through.
test_hidden_fragments_trace_nothing() {
    captures '' depth
    launches '1:1 1:2(16 rays) 1:3 1:4(40 rays) 1:5 1:6(56 rays)'
}

test_batches_and_semaphores() {
    captures '' submissions
    launches '1:1 1:2 1:3 1:4 1:5'
}

test_labels() {
    captures '' labels
    rows 'World / Lighting / Shadows; World / Lighting / Café / Probes; World / Lighting; Late work / Probes' \
        'SELECT label FROM segments ORDER BY id'
}

test_by_default_the_first_frame_with_rays() {
    captures '' frames present=window frames=4 first=2
    each_frame 2 '1 2'
}

test_chosen_frames_in_a_window() {
    captures '--frames 2-3' frames present=window frames=4
    each_frame '2 3' '1 2'
}

test_frames_that_the_program_marks_without_a_window() {
    captures '--frames 3' frames present=boundary frames=4
    each_frame 3 '1 2'
}

test_a_program_without_frames_has_one() {
    captures '' frames api=1.1
    launches '1:1 1:2 2:1 2:2 3:1 3:2'
    rows 1 'SELECT DISTINCT frame FROM segments'
    all_is_sound
}

test_two_devices() {
    captures '' devices
    each_frame 1 '1 2'
    all_is_sound
}

test_a_crash_loses_nothing_that_had_run() {
    ulimit -c 0
    plainly $((128 + $(kill -l ABRT))) crash
    has plain '1:1 has 16 threads'
    lacks plain Validation
    hooked 0 '' crash
    diff plain hooked
    decode_and_check
    launches 1:1
}

test_sampling_and_leaving_out() {
    runs_alike '--roi 2,1,0,5,1,0 --no-candidates --no-scene' frames frames=1
    rows '2 1 2; 3 1 2; 4 1 2; 5 1 2' 'SELECT x, y, count(*) FROM queries GROUP BY 1, 2'
    rows '0 0' 'SELECT count(*), (SELECT count(*) FROM structures) FROM candidates'
}

# So the other tests would hear of a fault in what the layer does.
test_the_users_layers_stay_on() {
    hooked 2 '' misuse
    has hooked VUID-VkBufferCreateInfo-size
}

test_another_api_leaves_vulkan_alone() {
    plainly 0 frames
    hooked 2 '--api d3d12' frames
    diff plain hooked
    holds ! -e dump.bin
}

run_tests
