#!/usr/bin/env bash
# Vulkan's rules and names, with no driver: on captures of Direct3D 12 whose side tables say Vulkan.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

# What only Direct3D and HLSL call things.
D3D12_NAMES='\b(T(Min|Max)|Instance(ID|Mask|Index|Contribution\w*)|VertexCount|Ray(Query|Desc|TMin|TCurrent)|'
D3D12_NAMES+='Proceed|Abort|TraceRay|ReportHit|IgnoreHit|AcceptHit\w*|Committed\w+|Dispatch\w+|Max\w+Depth|'
D3D12_NAMES+='NonUniform\w+|(RAY_FLAG|FORCE|CULL|SKIP|ACCEPT|FRONT|TRIANGLE|D3D12)(_\w+)?|[Ww]aves)\b'

speaks_vulkan() {
    same '' "$(awk 1 "$@" | sed -nE "/$D3D12_NAMES/p")"
}

copy_capture() {
    cp -r "$data/captures/$1" .
    chmod -R u+w "$1"
}

# as_vulkan CAPTURE [FILE]...: makes CAPTURE.db.
as_vulkan() {
    [[ -d $1 ]] || copy_capture "$1"
    sed -i 's/^site id=[0-9]*/& api=vulkan/' "$1/sites.txt"
    exits 0 with_raw_files "$1" decode -o "$1.db" --force "${@:2}"
}

# severities TRACE: of its findings, as `check` and the view both give them.
severities() {
    needs jq
    exits 1 pixlog check "$1" --json
    same "$(jq -r '.[] | "\(.rule):\(.severity)"' out | LC_ALL=C sort -u | paste -sd' ')" \
        "$(sql "$1" "SELECT DISTINCT rule || ':' || severity FROM findings ORDER BY 1" | tr -d ';' | tee severities)"
}

# VUID-RuntimeSpirv-OpRayQueryInitializeKHR-06348 and VUID-VkTransformMatrixKHR-matrix-03799
test_what_only_vulkan_forbids_is_an_error() {
    local strict="SELECT severity FROM rules WHERE rule IN ('infinite_origin', 'infinite_direction', 'bad_transform')"
    decode_capture faults
    severities faults.db
    has severities infinite_origin:warning
    same 'warning; warning; warning' "$(sql faults.db "$strict")"
    as_vulkan faults
    severities faults.db
    has severities infinite_origin:error
    has severities zero_direction:warning
    same 'error; error; error' "$(sql faults.db "$strict")"
}

# VUID-VkAabbPositionsKHR-minX-03546
test_an_inverted_box() {
    local api
    needs python3
    for api in d3d12 vulkan; do
        python3 "$PIXLOG_SOURCE/tests/cli/small_dump.py" $api.bin "
table.extend(part('SITE', b'PIX_RAYQUERY_LOG_V1\\nsite id=0 stage=cs api=$api\\nEND_PIX_RAYQUERY_LOG_V1\\n'))
top(instance(bottom('crates', geometry(floats([5, 5, 5, 6, 4, 6,  5, 5, 5, 6, 6, 6]), shape=1))))
ray()"
        exits 0 pixlog decode $api.bin
    done
    exits 0 pixlog check d3d12.db --strict --allow inverted_box
    lacks out inverted_box
    severities vulkan.db
    same 'inverted_box 1 crates' "$(json '.[] | .rule, .count, .detail')"
}

test_a_query_may_skip_closest_hit_shaders() {
    copy_capture faults
    # The flags' low byte is the third of a query's word 13.
    printf '\10' | dd of=faults/queries.bin bs=1 seek=$((13 * 4 + 2)) conv=notrunc status=none
    exits 0 with_raw_files faults decode -o faults.db
    severities faults.db
    has severities skip_closest_hit_flag:error
    as_vulkan faults
    severities faults.db
    lacks severities skip_closest_hit_flag
    same 'gl_RayFlagsSkipClosestHitShaderEXT 1' \
        "$(sql faults.db 'SELECT flag_names, sound FROM checked_queries WHERE id = 1')"
}

test_one_site_of_direct3d_makes_the_trace_follow_dxr() {
    copy_capture faults
    sed -i 's/^site id=[1-9]/& api=vulkan/' faults/sites.txt
    exits 0 with_raw_files faults decode -o faults.db
    same 'd3d12 1; vulkan 9' "$(sql faults.db 'SELECT api, count(*) FROM sites GROUP BY 1')"
    severities faults.db
    has severities infinite_origin:warning
}

test_all_advice_has_vulkans_names() {
    as_vulkan faults
    sqlite3 faults.db 'SELECT advice FROM rules' >advice
    speaks_vulkan advice
    has advice 'Call rayQueryConfirmIntersectionEXT()'
    has advice 'rayQueryProceedEXT() returned true'
    exits 1 pixlog check faults.db
    has out 'gl_RayFlagsOpaqueEXT|gl_RayFlagsNoOpaqueEXT'
    has out 'tMin is above tMax'
    speaks_vulkan out
}

test_commands_have_vulkans_names() {
    needs jq
    as_vulkan courtyard "$data/scene.bin"
    exits 0 pixlog summary courtyard.db
    has out gl_RayFlagsNoneEXT
    speaks_vulkan out
    exits 0 pixlog rays courtyard.db --thread 100,45
    has out 'flags gl_RayFlagsOpaqueEXT|gl_RayFlagsTerminateOnFirstHitEXT|gl_RayFlagsSkipAABBEXT'
    speaks_vulkan out
    exits 0 pixlog why courtyard.db --site 2
    has out 'gl_RayFlagsTerminateOnFirstHitEXT ended the search'
    speaks_vulkan out
    exits 0 pixlog why courtyard.db --thread 100,45
    speaks_vulkan out
    sqlite3 courtyard.db 'SELECT reason FROM obstacles' >reasons
    speaks_vulkan reasons
    exits 0 pixlog report courtyard.db -o report.html
    report_json report.html
    same tMin "$(json '.terms[] | select(.term == "TMin").name')"

    as_vulkan lifecycle
    refuses 'has no scene' why lifecycle.db
    lacks err d3d12
    exits 0 pixlog rays lifecycle.db --thread "$(sql lifecycle.db \
        "SELECT x || ',' || y FROM queries WHERE reason = 'aborted' LIMIT 1")"
    has out 'after rayQueryTerminateEXT()'
}

test_a_users_rule_chooses_by_api_and_keeps_its_words() {
    printf '%s\n' '-- severity: warning' '-- severity on vulkan: error' '-- advice: Mind' '--   TMin.' \
        '-- advice on d3d12: Other' '--   words.' 'SELECT 1 AS query_id;' >own.sql
    printf '%s\n' '-- api: vulkan' '-- severity: warning' '-- advice: Only here.' 'SELECT 1 AS query_id;' >only.sql
    decode_capture repeat
    exits 0 pixlog check repeat.db --rules own.sql --rules only.sql
    has out '  Other words.'
    lacks out 'Only here.'
    as_vulkan repeat
    exits 1 pixlog check repeat.db --rules own.sql --rules only.sql
    has out $'  Mind TMin.\n'
    has out 'Only here.'
    sed -i s/vulkan/metal/ only.sql
    refuses 'only.sql: the api is d3d12 or vulkan, not "metal"' check repeat.db --rules only.sql
}

run_tests
