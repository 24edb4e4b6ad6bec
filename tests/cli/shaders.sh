#!/usr/bin/env bash
# inspect and instrument, held to what DXC stored, to LLVM, and to Microsoft's validator.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"

# fact SHADER JQ_FILTER
fact() {
    pixlog inspect "$1" --json | jq -r "$2" | paste -sd' '
}

# each_output COMMAND...: runs it on each shader after each set of passes.
each_output() {
    local shader pass
    for shader in "$data"/dxil/*.dxil; do
        for pass in none rayquery 'rayquery --record-version 1 --sample-rate 2 --roi 1,1,0,5,5,0' \
            'debug --thread 1,2' 'rayquery,debug --thread 0,0'; do
            case ${shader##*/}:$pass in
            bindings-full.dxil:rayquery*debug* | passing-export.dxil:rayquery* | extras-denied.dxil:*debug*) continue ;;
            extras-sites-300.dxil:*debug*) continue ;;
            roots-denied.dxil:*debug* | roots-entr*:*debug* | roots-full.dxil:rayquery,debug*) continue ;;
            bindings-full.dxil:rayquery*) pass+=' --no-candidates' ;;
            esac
            echo "${shader##*/} $pass"
            # shellcheck disable=SC2086
            exits 0 pixlog instrument "$shader" -o out.dxil --force --position-row 9 --pass $pass
            "$@" out.dxil
        done
    done
}

test_derived_parts_are_what_dxc_stored() {
    for shader in "$data"/dxil/*.dxil; do
        exits 0 pixlog inspect "$shader" --verify
    done
}

test_verify_notices_damage() {
    cp "$data/dxil/stages-ps.dxil" a.dxil
    chmod u+w a.dxil
    local at
    at=$(grep -obUa SFI0 a.dxil | head -n 1 | cut -d: -f1)
    printf '\1' | dd of=a.dxil bs=1 seek=$((at + 8)) conv=notrunc status=none
    exits 1 pixlog inspect a.dxil --verify
    same 'SFI0 digest' "$(awk '$2 == "differs" { print $1 }' out | paste -sd' ')"
}

test_llvm_finds_the_same_module() {
    needs llvm-dis
    for shader in "$data"/dxil/*.dxil; do
        pixlog instrument "$shader" --pass none -o a.dxil --force
        bitcode_of "$shader" | llvm-dis >expected
        has expected 'target triple'
        bitcode_of a.dxil | llvm-dis | diff expected -
        pixlog instrument a.dxil --pass none -o b.dxil --force
        cmp a.dxil b.dxil
    done
}

check_with_llvm() {
    bitcode_of "$1" | opt -mtriple=x86_64-linux-gnu -passes=verify -S -o verified.ll
    has verified.ll dx.entryPoints
    exits 0 pixlog inspect "$1" --verify
}

test_llvm_verifies_every_output() {
    needs opt
    each_output check_with_llvm
}

test_dxv_accepts_every_output() {
    needs dxv
    each_output dxv
}

test_requirements() {
    needs jq
    needs_of() {
        fact "$data/dxil/$1.dxil" ".functions[] | select(.name == \"$2\") | .model, .stages, .features // empty"
    }
    local quads='ps cs lib ms as node' groups='cs lib ms as node'
    while IFS='|' read -r shader function expected; do
        same "$function: $expected" "$function: $(needs_of "$shader" "$function")"
    done <<END
requirements|Plain|6.0 all
requirements|CallsSlope|6.0 $quads derivatives
requirements|Precise|6.0 all doubles double-extensions
requirements|Count|6.6 all int64
requirements|Biased|6.8 $quads sample-cmp-gradient-or-bias derivatives
requirements|Derive|6.6 cs derivatives
requirements|Mesh|6.6 ms mesh-derivatives derivatives
requirements|Fixed|6.6 cs wave-ops
requirements|Ranged|6.8 cs
requirements|Raygen|6.5 raygeneration raytracing-1.1
needs-1.8|Earlier|6.0 $quads derivatives
needs-1.8|CallsClamped|6.0 all tiled-resources
needs-1.8|Narrow|6.0 all minimum-precision
needs-native|Narrow|6.2 all native-16-bit
needs-1.8|Typed|6.0 all typed-uav-loads
needs-1.8|Feeds|6.5 all
needs-native|Feeds|6.5 all sampler-feedback
needs-1.8|HeapAtomic|6.6 all int64 resource-heap atomic64-heap
needs-1.8|HeapMultisampled|6.7 all resource-heap advanced-texture-ops writable-msaa
needs-1.8|Overwritten|6.8 $quads derivatives
needs-1.8|GroupBarrier|6.0 $groups needs-group
needs-1.8|DeviceBarrier|6.0 all
needs-1.8|NodeBarrier|6.8 lib node
needs-1.8|Amplify|6.6 as mesh-derivatives derivatives needs-group
needs-1.8|Node|6.8 node wave-ops int64 atomic64-groupshared derivatives needs-group
needs-1.7|Later|6.0 ps lib
needs-1.7|Compute|6.0 cs
needs-1.6|Typed|6.6 ps vs gs hs ds cs lib raygeneration intersection anyhit closesthit miss callable ms as typed-uav-loads
END
    fact "$data/dxil/needs-1.8.dxil" .shader.features >new
    fact "$data/dxil/needs-1.7.dxil" .shader.features >old
    has new int64
    lacks new ' derivatives'
    lacks new uavs-at-every-stage
    has old uavs-at-every-stage
}

test_root_signatures_grow() {
    needs jq
    local uavs='.root_parameters[] | select(.type == "uav") | "\(.signature):\(.index):\(.register):\(.space):\(.flags)"'
    instrument bindings-array --space 7
    same 'embedded:1:u0:0:2 embedded:2:u2:7:0 embedded:3:u3:7:0 embedded:4:u4:7:0 embedded:5:u5:7:0' \
        "$(fact bindings-array.dxil "$uavs")"
    instrument bindings-array-rootsig-1.0 --no-candidates --space 0xFFFFFFEF
    same '1.0 u3 4294967279' "$(fact bindings-array-rootsig-1.0.dxil '.root_parameters[-1] | .version, .register, .space')"
    instrument library --no-candidates
    same 'First:2:u0:0:0 First:4:u2:9000:0 First:5:u3:9000:0 Second:2:u2:9000:0 Second:3:u3:9000:0' \
        "$(fact library.dxil "$uavs")"
    instrument extras-library
    same 'Local:0:u3:7:0' "$(fact extras-library.dxil "$uavs")"
}

test_conflicts_say_what_to_change() {
    refuses 'already covers u2 in space 9; choose another with --space' \
        instrument "$data/dxil/bindings-crowded.dxil" --space 9 -o a.dxil
    refuses 'the root signature Local already covers u3' \
        instrument "$data/dxil/extras-library.dxil" --space 7 -o a.dxil
    refuses '--no-candidates' instrument "$data/dxil/bindings-full.dxil" -o a.dxil
    refuses 'binds u0 in space 0 itself' \
        instrument "$data/dxil/wrap.dxil" --space 0 --pass debug --thread 0,0 -o a.dxil
    refuses 'remove that DENY flag' \
        instrument "$data/dxil/extras-denied.dxil" --position-row 0 --pass debug --thread 0,0 -o a.dxil
    refuses 'input row 0 holds UV' instrument "$data/dxil/extras-sampled.dxil" --position-row 0 -o a.dxil
    refuses 'Outsider passes a RayQuery' instrument "$data/dxil/passing-export.dxil" -o a.dxil
    [[ ! -e a.dxil ]]
}

test_options_must_fit() {
    local run=(instrument "$data/dxil/courtyard.dxil" -o a.dxil)
    refuses 'sub-call index must be from 0 to 65535' "${run[@]}" --subcall 65536
    refuses 'capacity must be from 0 to 67108863' "${run[@]}" --capacity 67108864
    refuses '4 sites do not fit' "${run[@]}" --site-base 65533
    refuses 'sample rate' "${run[@]}" --sample-rate 0
    refuses 'is empty: its first corner' "${run[@]}" --roi 5,0,0,4,9,9
    refuses '--pass takes rayquery, ' "${run[@]}" --pass rayquery,none
    refuses 'whole number' "${run[@]}" --capacity -1
    refuses '--thread needs --pass debug' "${run[@]}" --thread 1,1
    exits 0 pixlog "${run[@]}"
    has out END_PIX_RAYQUERY_LOG_V1
    refuses 'a.dxil: is instrumented already' instrument a.dxil -o b.dxil --space 5
    refuses 'is also an input' instrument a.dxil -o a.dxil --pass none --force
}

test_nothing_to_log_changes_nothing() {
    exits 0 pixlog instrument "$data/dxil/stepping.dxil" -o a.dxil
    has err 'has no ray queries'
    cmp a.dxil "$data/dxil/stepping.dxil"
    exits 0 pixlog instrument "$data/dxil/wrap.dxil" -o b.dxil --capacity 0
    cmp b.dxil "$data/dxil/wrap.dxil"
}

test_stale_parts_go_and_others_stay() {
    needs jq
    instrument pipeline
    same 'SFI0 VERS RDAT HASH DXIL' "$(fact pipeline.dxil '.parts[].name')"
    instrument pipeline --pass none
    same 'SFI0 VERS RDAT ILDB STAT ILDN HASH DXIL' "$(fact pipeline.dxil '.parts[].name')"
}

# bitcode_fits BYTES [OPTION]...
bitcode_fits() {
    instrument courtyard-release "${@:2}"
    bitcode_of courtyard-release.dxil >bitcode
    holds -s bitcode
    holds "$(wc -c <bitcode)" -le "$1"
}

test_the_courtyard_stays_small() {
    bitcode_fits 13600 --no-detail
    bitcode_fits $((44220 / 2 - 1))
}

test_many_shaders_share_no_site() {
    exits 0 pixlog instrument "$data"/dxil/{courtyard,stepping,stages-hs}.dxil -o logged --site-base 10
    same '10 11 12 13 14 15' "$(sed -n 's/^site id=\([0-9]*\).*/\1/p' logged/sites.txt | paste -sd' ')"
    same 'courtyard.dxil sites.txt stages-hs.dxil stepping.dxil' "$(basename -a logged/* | paste -sd' ')"
    refuses 'bindings-full.dxil' instrument "$data"/dxil/{wrap,bindings-full}.dxil -o none
    refuses 'two outputs' instrument "$data/dxil/wrap.dxil" -o a --sites ./a
    [[ ! -e none && ! -e a ]]
}

test_a_dash_is_standard_output() {
    local shader=$data/dxil/wrap.dxil
    instrument wrap
    exits 0 pixlog instrument "$shader" -o - --sites sites.txt
    cmp wrap.dxil out
    exits 0 pixlog instrument "$shader" -o a.dxil --sites -
    cmp sites.txt out
    refuses 'name a file with --sites' instrument "$shader" -o -
    refuses 'takes one shader' instrument "$shader" "$data/dxil/repeat.dxil" -o - --sites other.txt
    holds ! -e ./-
}

test_a_site_names_its_callers() {
    instrument callers
    has run/sites-callers.txt \
        'inlinedAt="callers.hlsl:5:34 < callers.hlsl:10:25 < callers.hlsl:18:16" callers="Lights::Shade < Surface::Shade < main" '
    has run/sites-callers.txt 'inlinedAt="callers.hlsl:13:42 < callers.hlsl:19:25" callers="Bounce<2> < main" '
    instrument courtyard-release
    lacks run/sites-courtyard-release.txt callers=
}

# uses_in TABLE: the line of each site, and its four answers.
uses_in() {
    sed -n 's/^site .* loops=\(.\) commitsTriangles=\(.\) commitsBoxes=\(.\) readsCandidates=\(.\) .*debug="uses.hlsl:\([0-9]*\):.*/\5 \1 \2 \3 \4/p' "$1" |
        sort -n
}

test_a_site_says_how_its_query_is_used() {
    grep -n 'TRACE; //' "$data/shaders/uses.hlsl" | sed 's|:.*//||' >expected
    has expected '1 0 0 1'
    for shader in uses uses-unoptimized; do
        for passes in rayquery 'rayquery,debug --thread 0,0'; do
            # shellcheck disable=SC2086
            instrument $shader --pass $passes
            uses_in run/sites-$shader.txt | diff expected -
        done
    done
}

test_a_site_has_the_flags_of_its_template() {
    needs jq
    instrument courtyard
    same '0x0 0x0 0x4 0x201' "$(sed -n 's/^site .* templateFlags=\([^ ]*\) queryFlags=0x0 .*/\1/p' run/sites-courtyard.txt | paste -sd' ')"
    instrument bindings-micromaps
    has run/sites-bindings-micromaps.txt ' templateFlags=0x400 queryFlags=0x1 '
    same '0x400 0x1' "$(fact "$data/dxil/bindings-micromaps.dxil" '.sites[] | .template_flags, .query_flags')"
    same '1 1 1 0' "$(fact "$data/dxil/courtyard.dxil" '.sites[0] | .loops, .commits_triangles, .commits_boxes, .reads_candidates')"
}

test_mixed_handles_leave_facts_unknown() {
    needs jq
    for shader in handles-selected handles-indexed across; do
        instrument $shader
        lacks run/sites-$shader.txt loops=
        same '[null]' "$(fact "$data/dxil/$shader.dxil" '[.sites[].loops] | unique | tojson')"
    done
}

test_a_site_names_its_step() {
    instrument courtyard
    lacks run/sites-courtyard.txt ' instruction='
    instrument courtyard --pass rayquery,debug --thread 0,0
    sed -n 's/^instruction \([0-9]*\) .*rayQuery_TraceRayInline.*/\1/p' run/sites-courtyard.txt >expected
    same 4 "$(wc -l <expected)"
    sed -n 's/^site .* instruction=\([0-9]*\) .*/\1/p' run/sites-courtyard.txt | diff expected -
}

test_strangers_are_named() {
    head -c 2000 "$data/dxil/wrap.dxil" >cut.dxil
    printf '\x03\x02\x23\x07\0\0\1\0' >a.spv
    printf 'DXBC%016d\1\0\0\0\x2c\0\0\0\1\0\0\0\x24\0\0\0SHEX\0\0\0\0' 0 >old.cso
    refuses 'cut.dxil: the container is damaged or truncated' inspect cut.dxil
    refuses 'a.spv: the SPIR-V module is cut short' inspect a.spv
    refuses 'old.cso: is DXBC of shader model 5' instrument old.cso -o a.dxil
    refuses 'wrap.hlsl: is text, such as HLSL' inspect "$data/shaders/wrap.hlsl"
    refuses 'is not a DXIL container' inspect "$data/captures/wrap/queries.bin"
}

test_the_printer_shows_each_instruction() {
    needs llvm-dis
    exits 0 pixlog inspect "$data/dxil/courtyard.dxil" --ir
    mnemonics() { sed -n 's/^  \(%[^ ]* = \)\{0,1\}\([a-z][a-z]*\).*/\2/p'; }
    bitcode_of "$data/dxil/courtyard.dxil" | llvm-dis | mnemonics >expected
    has expected phi
    mnemonics <out | diff expected -
    has out '; line 8:3'
}

run_tests
