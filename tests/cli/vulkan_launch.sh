#!/usr/bin/env bash
# How `pixlog capture` brings its layer to Vulkan's own loader, and chooses between the APIs.
# shellcheck source=tests/cli/vulkan_lib.sh
. "$PIXLOG_SOURCE/tests/cli/vulkan_lib.sh"

test_the_users_layers_stay() {
    local variable folders=${VK_ADD_LAYER_PATH-}:/usr/share/vulkan/explicit_layer.d
    for variable in VK_ADD_LAYER_PATH VK_LAYER_PATH; do
        export "$variable=$folders"
        hooked 2 '' misuse
        has hooked VUID-VkBufferCreateInfo-size
        has messages 'saw 1 Vulkan device'
    done
}

test_it_works_from_a_folder_of_any_name() {
    local folder='my: tools'
    install_app
    mkdir "$folder"
    cp "$PIXLOG_BUILD"/{pixlog,.libs/libpixlog-capture.so} "$folder"
    exits 2 "$folder/pixlog" capture --api vulkan -- "$app" labels
    has err 'pixlog-layer.json: is missing'
    cp "$PIXLOG_BUILD/.libs/pixlog-layer.json" "$folder"
    exits 0 "$folder/pixlog" capture -- "$app" labels
    has err '160 rays from 4 launches'
}

test_a_child_that_loses_the_preload_is_captured() {
    install_app
    exits 0 pixlog capture -- env -u LD_PRELOAD "$app" labels
    has err '160 rays from 4 launches'
}

test_the_layer_does_nothing_without_pixlog() {
    plainly 0 labels
    VK_ADD_LAYER_PATH=$PIXLOG_BUILD/.libs VK_INSTANCE_LAYERS=VK_LAYER_PIXLOG_capture exits 0 "$app" labels
    diff plain out
}

# both_ways KEY=VALUE...: the harness gives the same output, rays and candidates by either API.  With
# no choice it is logged once, by Direct3D 12.
both_ways() {
    local api ray='q.x, q.y, q.z, origin_x, origin_y, origin_z, dir_x, dir_y, dir_z, t_min, q.flags, q.mask'
    install_app
    has_vkd3d || skip 'no D3D12_LIBRARY'
    unset VK_INSTANCE_LAYERS
    export VKD3D_DEBUG=none VKD3D_SHADER_CACHE_PATH=0
    for api in d3d12 vulkan ''; do
        mkdir "run$api"
        exits 0 pixlog capture ${api:+--api $api} -o "dump$api.bin" -- d3d12run "out=run$api" "$@"
        exits 0 pixlog decode "dump$api.bin" -o dump.db --force
        all_was_logged
        rows "${api:-d3d12}" 'SELECT DISTINCT api FROM sites'
        sqlite3 dump.db "
            SELECT $ray, t_hit, outcome, instance, primitive FROM queries AS q;
            SELECT $ray, c.t, c.instance, c.primitive FROM candidates AS c JOIN queries AS q ON q.id = query_id" |
            sort >"run$api/rays"
        diff -r rund3d12 "run$api"
    done
    holds -s runvulkan/rays
}

test_the_harness_gives_the_same_courtyard_both_ways() {
    both_ways "cs=$data/dxil/courtyard.dxil" size=144x81
    rows '33260 5436' 'SELECT count(*), sum(candidate_count) FROM queries'
}

test_the_harness_gives_the_same_draw_both_ways() {
    both_ways "vs=$data/dxil/stages-vs.dxil" "ps=$data/dxil/stages-ps.dxil"
}

test_the_harness_gives_the_same_pipeline_both_ways() {
    both_ways "lib=$data/dxil/pipeline.dxil" size=24x16
}

run_tests
