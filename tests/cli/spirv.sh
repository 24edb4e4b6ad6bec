#!/usr/bin/env bash
# `instrument` and `inspect` on SPIR-V.  Expected lines follow from the sources in data/spirv and
# data/vulkan.  vulkan_pass.sh runs the results.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

modules=$data/spirv

# table NAME [OPTION]...: makes logged.spv, and leaves its side table in out.
table() {
    exits 0 pixlog instrument "$modules/$1.spv" -o logged.spv --force "${@:2}"
}

# keys KIND KEY...: of each such line in out, with - for one that is left out.
keys() {
    local line key values rows=''
    while read -r line; do
        values=()
        for key in "${@:2}"; do
            if [[ $line =~ \ $key=(\"[^\"]*\"|[^ ]*) ]]; then values+=("${BASH_REMATCH[1]//\"/}"); else values+=(-); fi
        done
        rows+="${rows:+; }${values[*]}"
    done < <(sed -n "/^$1 /p" out)
    echo "$rows"
}

# edit FROM TO PYTHON: the statement changes the list `w` of words; at(OPCODE) finds an instruction.
edit() {
    python3 - "$@" <<'END'
import struct, sys
file = open(sys.argv[1], "rb").read()
w = list(struct.unpack(f"<{len(file) // 4}I", file))
def at(opcode):
    i = 5
    while w[i] & 0xFFFF != opcode:
        i += w[i] >> 16
    return i
exec(sys.argv[3])
open(sys.argv[2], "wb").write(struct.pack(f"<{len(w)}I", *w))
END
}

test_a_module_is_written_again_as_it_was() {
    local module
    for module in "$modules"/{lifecycle-parameter,shapes,structures-inlined}.spv "$data"/vulkan/{generation,mesh}.spv; do
        exits 0 pixlog instrument "$module" --pass none -o copy.spv --force
        cmp "$module" copy.spv
    done
    exits 0 pixlog instrument "$data/vulkan/cover.spv" -o copy.spv --force
    has err 'has no ray queries, so it is unchanged'
    cmp "$data/vulkan/cover.spv" copy.spv
}

# is_valid MODULE ORIGINAL: for the oldest Vulkan that takes the original's version, from 1.1.
is_valid() {
    local environments=(1.1 1.1 1.1 1.1 1.1spv1.4 1.2 1.3) minor
    minor=$(od -An -j5 -N1 -tu1 "$2")
    exits 0 spirv-val --target-env "vulkan${environments[minor]}" --scalar-block-layout "$1"
}

test_every_output_is_valid() {
    local module
    needs spirv-val
    mkdir in
    cp "$modules"/*.spv "$data"/vulkan/*.spv in
    rm in/values-wide.spv
    # Debian 12's validator refuses what a current optimizer made of this one.
    spirv-val in/structures-inlined.spv 2>err || rm in/structures-inlined.spv
    exits 0 pixlog instrument in/*.spv -o logged --pass rayquery,traceray --space 7 --sample-rate 3 --roi 1,1,0,5,5,0
    for module in in/*.spv; do
        is_valid "logged/${module#in/}" "$module"
        "$PIXLOG_BUILD/tests/runtime/instrument" 1 1 5 <"$module" >pooled.spv 2>err
        is_valid pooled.spv "$module"
    done
    table lifecycle-1.0 --no-detail --no-candidates
    is_valid logged.spv in/lifecycle-1.0.spv
}

# spirv-val checks only OpSampledImage.
test_handles_are_loaded_in_the_block_that_uses_them() {
    needs spirv-dis
    table tests
    exits 0 spirv-dis logged.spv --raw-id
    same 'trace 1; sampled 1 1' "$(awk '/OpLabel/ { block++ } $3 == "OpLoad" { at[$1] = block }
        $1 == "OpRayQueryInitializeKHR" { trace = at[$3] == block }
        $3 == "OpSampledImage" { sampled = (at[$5] == block) " " (at[$6] == block) }
        END { print "trace " trace "; sampled " sampled }' out)"
}

test_an_entry_point_gains_only_what_it_uses() {
    needs spirv-dis
    edit "$modules/shapes.spv" apart.spv 'del w[-6:-2]' # the fragment shader's call
    exits 0 pixlog instrument apart.spv -o logged.spv
    exits 0 spirv-dis logged.spv --raw-id
    same 3 "$(sed -n 's/.*"shade"//p' out | wc -w)" # the scene; its position, and where it leaves that
}

test_only_a_shader_that_runs_per_sample_asks_for_it() {
    needs spirv-dis
    table tests
    exits 0 spirv-dis logged.spv
    lacks out SampleId
    table tests-sampled
    exits 0 spirv-dis logged.spv
    has out 'BuiltIn SampleId'
}

test_sites_have_callers_and_structures() {
    local in_main='address[as_index] structures.comp:28 - -'
    local called='set0,binding0 structures.comp:11 structures.comp:18 main'
    called+='; set1,binding4[2] structures.comp:11 structures.comp:15 < structures.comp:19 Shade < main'
    called+='; set1,binding4[as_index] structures.comp:11 structures.comp:15 < structures.comp:20 Shade < main'

    table structures
    same "$in_main; $called" "$(keys site binding debug inlinedAt callers)"
    same 'vulkan cs main; vulkan cs Count; vulkan cs Count; vulkan cs Count' "$(keys site api stage function)"
    table structures-inlined
    same "$called; $in_main" "$(keys site binding debug inlinedAt callers)"
    table structures-crowd
    same 'address[as_index] main; - Count' "$(keys site binding function)"
    table shapes
    same 'cs main shapes.spvasm:22:3; cs other shapes.spvasm:33:4; ps shade -' "$(keys site stage entry inlinedAt)"
    has out 'debug="shapes.spvasm:11:2"'
}

test_later_versions_of_the_debug_information_count_too() {
    LC_ALL=C sed s/DebugInfo.100/DebugInfo.102/ "$modules/structures.spv" >later.spv
    has later.spv DebugInfo.102
    exits 0 pixlog instrument later.spv -o logged.spv
    has out 'debug="structures.comp:28"'
}

test_what_the_code_shows() {
    table lifecycle-1.0
    # glslang puts the default case first.
    same '1 0 1; 1 0 0; 1 1 0; 1 1 0; 0 0 0; 1 0 0; 0 1 0; 0 0 0; 1 0 0; 1 0 0' "$(keys site loops commitsTriangles commitsBoxes)"
    lacks out readsCandidates=1
    lacks out templateFlags
    table values
    same '1 0' "$(keys site loops readsCandidates)"
    table lifecycle-shared
    same - "$(keys site loops | cut -d';' -f1)"
}

test_pipeline_stages_are_listed() {
    exits 0 pixlog instrument "$data"/vulkan/{generation,any_hit,miss}.spv --pass traceray -o logged --sites -
    same '0 raygeneration set0,binding0 vulkan' "$(keys site id stage binding api)"
    same '1 anyhit; 2 miss' "$(keys shader id stage)"
}

test_a_record_that_is_patched_after_a_call_is_coherent() {
    needs spirv-dis
    exits 0 pixlog instrument "$data/vulkan/generation.spv" --pass traceray -o logged.spv
    exits 0 spirv-dis logged.spv
    has out ' 0 Coherent'
    table memory-model --pass traceray
    exits 0 spirv-dis logged.spv
    has out 'MakePointerAvailable|NonPrivatePointer'
    lacks out Coherent
}

test_values_take_the_place_of_their_markers() {
    table values-narrow
    same 'before uint 2; floats float 3; negative int 1; flags bool 4; half float 2; short int 1; in_helper uint 1' \
        "$(keys value name type components)"
    needs spirv-dis
    exits 0 spirv-dis logged.spv --raw-id
    same 1 "$(grep -c OpExtInst\  out)" # the shader's own message
}

test_an_unknown_instruction_is_left_intact() {
    # The ray's origin becomes the result of an instruction that no header has.
    edit "$modules/shapes.spv" odd.spv 'i = at(4473); w[i + 5] = w[3]
w[i:i] = [5 << 16 | 0xFFF0, w[at(44) + 1], w[3], 0x64646F21, 0x21646464]; w[3] += 1'
    exits 0 pixlog instrument odd.spv -o logged.spv
    same '0; 1; 2' "$(keys site id)"
    has logged.spv '!oddddd!'
}

test_inspect_shows_bindings_and_sites() {
    needs jq
    exits 0 pixlog inspect "$modules/structures.spv" --json --verify
    same 'cs SPIR-V 1.5 main structures.comp ok' "$(json '.shader[], .checks[].result')"
    same '1 4' "$(json '.resources[] | select(.name == "others") | .set, .binding')"
    same 'inline set1,binding4[2]' "$(json '.sites[2] | .kind, .structure')"
    exits 0 pixlog inspect "$data/vulkan/generation.spv" --json
    same 'raygeneration main pipeline' "$(json '.shader.stage, .shader.entry, .sites[].kind')"
    refuses 'is SPIR-V, whose code spirv-dis prints' inspect "$modules/shapes.spv" --ir
}

test_other_kinds_of_trace_stay_and_are_named() {
    exits 0 pixlog instrument "$modules/unlogged-hit-object.spv" --pass traceray -o a
    has err 'rays of its hit objects are not logged'
    cmp a "$modules/unlogged-hit-object.spv"
    exits 0 pixlog instrument "$modules/unlogged-motion.spv" --pass traceray -o b --sites sites
    has err 'rays with motion blur are not logged'
    same 1 "$(grep -c ' site ' <(sed 's/^/ /' sites))"
}

test_what_cannot_be_logged_is_refused() {
    refuses 'shapes.spv: is SPIR-V, and stepping is for DXIL only' instrument "$modules/shapes.spv" --pass debug --thread 0,0 -o a
    refuses 'is for DXIL only' instrument "$modules/shapes.spv" --pass debug -o a
    refuses 'not DXIL or SPIR-V; compile it first' instrument "$modules/shapes.spvasm" -o a
    refuses 'are for DXIL only' instrument "$modules/shapes.spv" --pass nonuniform -o a
    refuses 'the value wide is not a float' instrument "$modules/values-wide.spv" -o a
    refuses 'uses binding 4 of set 1 itself' instrument "$modules/structures.spv" --space 1 -o a
    # The thread's variable gets the type of the output's block, whose member becomes the built-in.
    edit "$modules/shapes.spv" block.spv 'w[at(71) + 2] = 1; w[at(72) + 3:at(72) + 5] = 11, 28
w[at(32) + 3] = w[at(32) + 7] = w[at(72) + 1]'
    refuses 'has built-in 28, which the log needs, as a member of a block' instrument block.spv -o a
    table shapes
    has out ' space=3 '
    refuses 'is instrumented already' instrument logged.spv --space 4 -o a
    holds ! -e a
}

# damaged MESSAGE PYTHON
damaged() {
    edit "$modules/shapes.spv" bad.spv "$2"
    refuses "bad.spv: $1" instrument bad.spv -o a
}

test_damage_is_named() {
    damaged 'the SPIR-V module is cut short' 'del w[-1]'
    damaged 'the SPIR-V module is cut short' 'w[-1] += 1 << 16'
    damaged 'the instruction at word 5 has no length' 'w[5] = 17'
    damaged 'is of SPIR-V 1.7' 'w[1] = 0x10700'
    damaged 'is big-endian SPIR-V' 'w[0] = 0x03022307'
    damaged "the ID 4 is outside the module's bound of 4" 'w[3] = 4; w[at(7) + 1] = 4'
    damaged 'a function calls itself' 'i = at(4473); w[i:i] = [4 << 16 | 57, w[at(54) + 1], w[3], w[at(54) + 2]]; w[3] += 1'
    damaged 'has a ray query, %1, that comes from no variable' 'w[at(4477) + 3] = 1'
}

run_tests
