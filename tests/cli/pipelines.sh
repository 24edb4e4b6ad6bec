#!/usr/bin/env bash
# Instrumented stages must still make a pipeline: one root signature, and inputs that meet outputs.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"

dxil=$data/dxil

# part SHADER TAG
part() {
    local at
    at=$(LC_ALL=C grep -m1 -obUa "$2" "$1" | sed -n '1s/:.*//p')
    dd if="$1" iflag=skip_bytes,count_bytes skip=$((at + 8)) status=none \
        count=$(($(od -An -tu4 -j $((at + 4)) -N4 "$1")))
}

# same_part TAG SHADER SHADER
same_part() {
    part "$2" "$1" >first
    part "$3" "$1" >second
    holds -s first
    cmp first second
}

# registers SHADER [SIGNATURE]
registers() {
    pixlog inspect "$1" --json |
        jq -r --arg name "${2-embedded}" '[.root_parameters[] | select(.signature == $name).register] | join(" ")'
}

# inputs SHADER: NAME:ROW for each row of ISG1, in which a row is eight words.
inputs() {
    local name row
    part "$1" ISG1 >signature
    od -An -v -w32 -td4 -j8 -N$((32 * $(od -An -tu4 -N4 signature))) signature |
        while read -r _ name _ _ _ row _; do
            echo "$(tail -c +$((name + 1)) signature | tr '\0' '\n' | sed -n 1p):$row"
        done | paste -sd' '
}

# pixel_inputs EXPECTED NAME PIXLOG_ARGUMENT...
pixel_inputs() {
    exits 0 pixlog instrument "$dxil/$2.dxil" "${@:3}" -o logged/ --force
    same "$1" "$(inputs "logged/$2.dxil")"
}

test_a_stage_without_rays_still_shares_the_root_signature() {
    needs jq
    exits 0 pixlog instrument "$dxil"/shared_root-{vs,ps}.dxil -o logged/
    has err 'shared_root-vs.dxil: has no ray queries, so only its root signature changed'
    same 't0 u2 u3 u4 u5' "$(registers logged/shared_root-vs.dxil)"
    same_part RTS0 logged/shared_root-{vs,ps}.dxil
    same_part DXIL "$dxil/shared_root-vs.dxil" logged/shared_root-vs.dxil
    same_part STAT "$dxil/shared_root-vs.dxil" logged/shared_root-vs.dxil
    exits 0 pixlog inspect logged/shared_root-vs.dxil --verify

    exits 0 pixlog instrument logged/shared_root-vs.dxil -o again.dxil
    cmp logged/shared_root-vs.dxil again.dxil
    exits 0 pixlog instrument "$dxil/shared_root-vs.dxil" -o off.dxil --capacity 0
    cmp "$dxil/shared_root-vs.dxil" off.dxil
}

test_separate_commands_give_one_root_signature() {
    needs jq
    while IFS='|' read -r expected options; do
        read -ra options <<<"$options"
        instrument shared_root-vs "${options[@]}"
        instrument shared_root-ps "${options[@]}" --position-row 2
        same "$expected" "$(registers shared_root-vs.dxil)"
        same_part RTS0 shared_root-{vs,ps}.dxil
    done <<END
t0 u2 u3|--no-candidates --space 7
t0 u0|--pass debug --thread 1,1
t0 u2 u3 u4 u5 u0|--pass debug,rayquery --thread 1,1
END
}

test_one_stage_is_stepped_and_all_share_its_buffer() {
    needs jq
    local run=(instrument "$dxil"/{shared_root-vs,shared_root-ps,stages-vs}.dxil -o logged/ --force --thread '1,1')
    refuses 'name it with --step' "${run[@]}" --pass debug
    refuses 'wrap.dxil: --step must name one of' "${run[@]}" --pass debug --step "$dxil/wrap.dxil"

    exits 0 pixlog "${run[@]}" --pass debug --step "$dxil/./shared_root-ps.dxil"
    same 1 "$(grep -c ^PIXLOG_STEPS logged/sites.txt)"
    same 't0 u0' "$(registers logged/shared_root-vs.dxil)"
    same_part RTS0 logged/shared_root-{vs,ps}.dxil
    same_part DXIL "$dxil/shared_root-vs.dxil" logged/shared_root-vs.dxil
    cmp "$dxil/stages-vs.dxil" logged/stages-vs.dxil

    exits 0 pixlog "${run[@]}" --pass rayquery,debug --step "$dxil/shared_root-vs.dxil"
    same 't0 u2 u3 u4 u5 u0' "$(registers logged/shared_root-ps.dxil)"
    same_part RTS0 logged/shared_root-{vs,ps}.dxil
}

test_libraries_share_their_root_signatures() {
    needs jq
    instrument roots-subobjects --pass debug --thread 0,0
    same 't0 t1 u0 b0 u0' "$(registers roots-subobjects.dxil First)"
    instrument library
    instrument roots-subobjects
    same 't0 t1 u0 b0 u2 u3 u4 u5' "$(registers library.dxil First)"
    same 't0 t1 u0 b0 u2 u3 u4 u5' "$(registers roots-subobjects.dxil First)"
    exits 0 pixlog inspect roots-subobjects.dxil --verify

    # An entry point's is an array in the metadata: 48 bytes, and 24 for each root UAV.
    entry_roots() { pixlog inspect "$1" --ir | grep -o '\[[0-9]* x i8\] .*' | sort -u; }
    instrument roots-entry
    instrument roots-entries
    entry_roots roots-entry.dxil >alone
    has alone '[144 x i8]'
    entry_roots roots-entries.dxil | diff alone -
}

test_only_a_stage_that_logs_needs_the_root() {
    exits 0 pixlog instrument "$dxil"/roots-{denied,lit,full}.dxil -o logged/
    same_part RTS0 logged/roots-{denied,lit}.dxil
    cmp "$dxil/roots-full.dxil" logged/roots-full.dxil
    refuses 'denies this stage (vs)' instrument "$dxil/roots-denied.dxil" --pass debug --thread 0,0 -o a.dxil
    refuses 'denies this stage (vs)' instrument "$dxil/roots-entries.dxil" --pass debug --thread 0,0 -o a.dxil
}

test_no_root_signature_binds_a_reserved_space() {
    for shader in roots-lit library roots-entries; do
        for space in 0xFFFFFFF0 0xFFFFFFFE; do
            refuses "cannot bind space $space" instrument "$dxil/$shader.dxil" --space $space -o a.dxil
        done
        instrument $shader --space 0xFFFFFFEF
    done
    refuses 'cannot bind space' instrument "$dxil/roots-lit.dxil" --space 0xFFFFFFFE -o a.dxil --pass debug --thread 0,0
    instrument wrap --space 0xFFFFFFFE
    instrument roots-denied --space 0xFFFFFFFE
    cmp "$dxil/roots-denied.dxil" roots-denied.dxil
}

test_position_is_where_the_stage_before_writes_it() {
    pixel_inputs 'UV:0 SV_Position:2' shared_root-ps "$dxil/shared_root-vs.dxil"
    pixel_inputs 'UV:0 SV_Position:2' shared_root-ps --previous-stage "$dxil/shared_root-vs.dxil"
    pixel_inputs 'UV:0 SV_Position:2' shared_root-ps --previous-stage "$dxil/shared_root-vs.dxil" --pass debug --thread 0,0
    pixel_inputs 'UV:0 SV_Position:1' shared_root-ps "$dxil"/linkage-{swapped,near,narrow}.dxil "$dxil/wrap.dxil"
    pixel_inputs 'UV:0 SV_Position:3' shared_root-ps "$dxil/linkage-streams.dxil"
    pixel_inputs 'SV_Position:0' stages-ps-anonymous "$dxil"/stages-{vs,hs,ds,gs}.dxil
}

test_any_row_will_do_after_a_mesh_shader() {
    pixel_inputs 'UV:0 SV_Position:1' shared_root-ps "$dxil/linkage-mesh.dxil"
    pixel_inputs 'UV:0 SV_Position:2' shared_root-ps "$dxil"/{linkage-mesh,shared_root-vs}.dxil
    refuses 'no shader given has outputs that fit' instrument "$dxil"/{shared_root-ps,stages-ms}.dxil -o none/
}

test_the_row_is_never_guessed() {
    local run=(instrument "$dxil/shared_root-ps.dxil" -o none/)
    refuses 'that stage is not given; give that shader with --previous-stage' "${run[@]}"
    refuses 'that stage is not given' "${run[@]}" --pass debug --thread 0,0
    refuses 'that stage is not given' instrument "$dxil/stages-ps-anonymous.dxil" -o none/
    refuses 'no shader given has outputs that fit' "${run[@]}" "$dxil"/linkage-{swapped,narrow}.dxil
    refuses 'wrap.dxil: --previous-stage takes a vertex' "${run[@]}" --previous-stage "$dxil/wrap.dxil"
    refuses 'wrap.hlsl: is text' "${run[@]}" --previous-stage "$data/shaders/wrap.hlsl"

    local rivals=("$dxil"/{shared_root-vs,linkage-near}.dxil)
    refuses "row 2 in ${rivals[0]}" "${run[@]}" "${rivals[@]}"
    has err "row 1 in ${rivals[1]}"
    holds ! -e none
    pixel_inputs 'UV:0 SV_Position:1' shared_root-ps "${rivals[@]}" --previous-stage "${rivals[1]}"
    pixel_inputs 'UV:0 SV_Position:5' shared_root-ps "${rivals[@]}" --position-row 5

    cp "${rivals[0]}" vs.dxil
    refuses 'is also an input' instrument "$dxil/shared_root-ps.dxil" --previous-stage vs.dxil -o vs.dxil --force
}

test_generated_inputs_make_way_for_position() {
    pixel_inputs 'UV:0 SV_Position:1 SV_PrimitiveID:2 SV_IsFrontFace:2' linkage-facing "$dxil/linkage-near.dxil"
    # 10 inputs and 4 outputs; red depends on input 1, green on 8 and blue on 9.
    exits 0 pixlog inspect logged/linkage-facing.dxil --ir
    has out '[10, 4, 0, 1, 0, 0, 0, 0, 0, 0, 2, 4]'
    pixel_inputs 'UV:0 SV_PrimitiveID:1 SV_IsFrontFace:1 SV_Position:2' linkage-facing "$dxil/shared_root-vs.dxil"
}

test_a_geometry_shader_declares_the_primitive_that_it_reads() {
    same 'uv:0 SV_Position:1 SV_PrimitiveID:-1' "$(inputs "$dxil/linkage-streams.dxil")"
    instrument linkage-streams --pass debug --thread 0,0
    same_part ISG1 "$dxil/linkage-streams.dxil" linkage-streams.dxil
    for pass in rayquery 'debug --thread 0,0' 'rayquery,debug --thread 0,0'; do
        # shellcheck disable=SC2086
        instrument stages-gs --pass $pass
        same 'SV_Position:0 LAYER:1 SV_PrimitiveID:-1' "$(inputs stages-gs.dxil)"
    done
}

test_ids_are_read_as_wide_as_they_are_declared() {
    instrument linkage-short
    exits 0 pixlog inspect linkage-short.dxil --ir
    has out loadInput.i16
    lacks out loadInput.i32
}

test_dxv_accepts_stages_instrumented_together() {
    needs dxv
    exits 0 pixlog instrument "$dxil"/{linkage-near,linkage-facing,shared_root-ps,roots-denied}.dxil -o logged/
    for shader in logged/*.dxil; do
        exits 0 dxv "$shader"
    done
}

test_short_ids_reach_the_log_on_a_device() {
    needs_device
    instrument linkage-short --capacity 65536
    d3d12run space=9000 out=run vs=linkage-short.dxil
    decode_run
    rows '12 5 1' 'SELECT count(DISTINCT x + 6 * y), max(x), max(y) FROM queries'
}

# Two instances of two triangles cover 4x4 pixels.
test_moved_inputs_keep_their_values_on_a_device() {
    needs_device
    mkdir run
    exits 0 pixlog instrument "$dxil"/linkage-{near,facing}.dxil -o logged/ --sites run/sites.txt --capacity 65536
    d3d12run space=9000 out=run vs=logged/linkage-near.dxil ps=logged/linkage-facing.dxil size=4x4
    decode_run
    rows '16 3 3' 'SELECT count(DISTINCT x + 4 * y), max(x), max(y) FROM queries'
    rows '2; 3' 'SELECT DISTINCT candidate_count FROM queries WHERE x = y AND x IN (0, 3) ORDER BY x'
}

run_tests
