#!/usr/bin/env bash
# The Vulkan layer on the mock driver of tests/layer, where scenarios.c says what each scenario does.
# shellcheck source=tests/cli/hook_lib.sh
. "$PIXLOG_SOURCE/tests/cli/hook_lib.sh"

install_app() {
    app=$built/../layer/app${PIXLOG_WINDOWS_BUILD:+.exe}
    [[ -e $app ]] || skip "no Vulkan's headers"
}

# runs STATUS 'WIDTHS' 'OPTIONS' SCENARIO: the program ends well, having run those launches.
runs() {
    hooked "$1" "--no-scene $3" "${@:4}"
    has messages 'exited with status 0'
    same "ran${2:+ $2}" "$(cat hooked)"
    (($1)) || exits 0 pixlog decode dump.bin -o dump.db --force
}

# The launches of each segment, with a plus sign between.  One that lacks rays gives its count.
logged() {
    rows "$1" "SELECT group_concat(names, ' ') FROM (
                   SELECT group_concat(name, '+') AS names FROM (
                       SELECT segment_id, printf('%d', origin_x) ||
                              iif(count(*) = origin_x, '', printf('(%d)', count(*))) AS name
                       FROM queries GROUP BY 1, origin_x)
                   GROUP BY segment_id)"
}

test_queues_take_turns_as_they_arrive() {
    runs 0 '2 1 3' '' queues
    logged '2 1 3'
    all_was_logged
    runs 2 '2 1 3' '--frames 2' queues
    has messages 'never presented or used VK_EXT_frame_boundary'
}

test_a_binary_semaphore_waits_only_for_the_turns_before_it() {
    hooked 0 --no-scene bystander
    has messages 'exited with status 0'
    has messages '10 rays from 4 launches'
}

test_a_batch_that_is_split_stays_one_for_the_program() {
    runs 0 '1 1 2 2 3' '--frames 1-2' split
    logged '2 2 3'
    rows '1; 1; 2' 'SELECT frame FROM segments'
    has messages 'it has a keyed mutex'
}

test_a_pipeline_never_runs_with_the_handles_of_another() {
    runs 2 '' '' unlinkable
    has messages 'the program may have their group handles'
}

test_a_draw_with_several_views_has_no_depth() {
    runs 0 '1 2' '' views
    rows '8 1; 8 NULL' 'SELECT launch_width, launch_depth FROM segments'
}

test_other_frames_log_nothing_into_a_captured_one() {
    hooked 0 '--no-scene --frames 2' overlap
    has messages 'exited with status 0'
    exits 0 pixlog decode dump.bin -o dump.db
    logged '1 2'
    all_was_logged
    runs 0 '3 2 1' '--frames 2' entangled
    logged 3
    has messages 'another queue had yet to run'
}

test_each_run_of_a_nested_secondary_is_a_segment() {
    local frame='1 2 1 2 1 2 1 2'
    runs 0 "$frame $frame" '' nested
    logged "$frame"
    runs 0 "$frame $frame" '--frames 1-2' nested
    logged "$frame $frame"
    all_was_logged
}

test_an_identifier_must_be_compiled() {
    runs 0 '1 3' '' identifier
    logged '1 3'
    all_was_logged
}

test_shaders_without_code_run_and_are_listed() {
    runs 0 '1 2 3 4 5' '' routes
    logged '1 2'
    has messages 'not logged: pipelines that were made from binaries: '
    has messages 'not logged: shaders that came with neither a module nor SPIR-V: '
    has messages 'commands that the device generates may bind it'
    rows 3 'SELECT count(*) FROM unlogged'
}

test_an_unknown_command_is_listed() {
    runs 0 '1 2 3' '' unknown_command
    rows 'any launch by vkCmdDispatchSomedayKHR' 'SELECT what FROM unlogged'
}

test_generated_commands_name_the_twin() {
    runs 0 '1 5' '' generated
    logged '1 5'
    rows 'vkCmdExecuteGeneratedCommands (up to 5 launches)' 'SELECT label FROM segments WHERE id = 2'
}

test_a_ray_pipeline_has_the_handles_and_stack_of_its_twin() {
    hooked 0 --no-scene stack
    has messages 'exited with status 0'
    has messages 'from 2 launches'
}

test_hit_objects_and_motion_are_listed() {
    hooked 0 --no-scene other_traces
    exits 0 pixlog decode dump.bin -o dump.db
    rows '2 1 1' "SELECT count(*), sum(reason LIKE '%motion blur%'), sum(reason LIKE '%hit objects%') FROM unlogged"
}

test_linked_shader_objects_are_bound_together() {
    runs 0 '1 2' '' linked
    logged '1+2'
    rows 'vkCmdDraw (2 launches) 40 60' 'SELECT label, launch_width, launch_height FROM segments'
    rows 'the device cannot write to memory from its stage' 'SELECT reason FROM unlogged'
}

test_what_the_driver_refuses_runs_unchanged() {
    runs 2 '1 2 3' '' no_timelines
    has messages 'could not be made with buffer addresses and timeline semaphores'
    runs 2 '1 2 3' '' refused_shader
    has messages 'the driver refused it once it was instrumented'
    runs 2 '1 2 3' '' no_pool
    has messages 'the device had no memory for the log'
    runs 2 '1 2 3' '' no_cells
    has messages 'there was no memory to read it'
}

test_rays_without_room_are_counted() {
    runs 0 200000 '' few_cells
    rows '200000 1' 'SELECT queries_lost + (SELECT count(*) FROM queries), queries_lost > 0 FROM segments'
    rows 'the GPU had no more memory for the log' 'SELECT reason FROM unlogged'
    runs 0 '1 2 3' '--capacity 2' three
    logged '1 2 3(2)'
}

test_a_failed_submission_holds_up_nothing() {
    runs 0 '1 3' '' failed_submission
    logged '1 3'
    runs 0 '1 2' '' failed_last
    logged '1 2'
}

test_a_lost_device_leaves_the_rays_before() {
    runs 0 '1 2' '' lost_device
    logged 1
    has messages 'the device was lost'
}

test_a_dump_without_candidates_says_so_once() {
    runs 0 '1 2 3' --no-candidates three
    same 1 "$(grep -c 'no candidate records' err)"
}

test_the_api_can_be_chosen() {
    runs 0 '1 2 3' '--api vulkan --nonuniform' three
    has messages 'nonuniform checks only DXIL'
    logged '1 2 3'
    runs 2 '1 2 3' '--api d3d12' three
    has messages 'saw 0 Direct3D 12 devices'
}

test_a_device_without_rays_is_left_alone() {
    runs 2 '1 2 3' '' no_rays
    has messages 'enabled neither VK_KHR_ray_query nor VK_KHR_ray_tracing_pipeline'
}

# As under Wine, where pixlog is outside and never sees Direct3D 12.
test_vkd3d_is_logged_if_direct3d_is_not_hooked() {
    runs 0 '1 2 3' '' three vkd3d
    logged '1 2 3'
}

test_structures_whose_inputs_cannot_be_known() {
    hooked 0 '' unknown_structures
    has messages 'exited with status 0'
    exits 0 pixlog decode dump.bin -o dump.db
    rows '1.0 unrecorded 1; 2.0 unrecorded 1; 3.0 unrecorded 1; 4.0 unrecorded 1; 5.0 null 1' \
        'SELECT DISTINCT origin_x, doubt, is_bound FROM queries JOIN query_structures ON query_id = id ORDER BY 1'
    same 4 "$(grep -aoF SBLD dump.bin | wc -l)"
    has messages 'on the host'
    has messages 'by an indirect command'
    has messages 'during conditional rendering'
}

test_many_builds_take_few_allocations() {
    hooked 0 '' streaming
    has messages 'exited with status 0'
    exits 0 pixlog decode dump.bin -o dump.db
    all_was_logged
}

run_tests
