#!/usr/bin/env bash
# pixlog_d3d12.h on a device.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"
# shellcheck source=tests/cli/directx.sh
. "$PIXLOG_SOURCE/tests/cli/directx.sh"

# replay ACTION...: see tests/device/replay.c.  Leaves what it printed in the file said.
replay() {
    local status=0
    needs "$PIXLOG_BUILD/tests/device/replay"
    # The driver's own leaks are not ours to report.
    ASAN_OPTIONS=detect_leaks=0 VKD3D_DEBUG=none "$PIXLOG_BUILD/tests/device/replay" "$@" >said || status=$?
    ((status != SKIPPED)) || needs 'Vulkan device'
    return $status
}

# records CAPTURE: the actions that copy its records in.
records() {
    ln -sfn "$data/captures/$1" "$1"
    echo "fill=1,0,$1/queries.bin fill=3,0,$1/candidates.bin"
}

# shellcheck disable=SC2046
test_segments_make_repeated_launches_exact() {
    replay create=1000,1,0,2 $(records repeat) pix=1000,repeat/sites.txt root bind begin \
        counters=64,96 mark=shadows run counters=128,192 'mark=bounce 2 é' end run count write=dump.bin
    exits 1 grep -v ' 0 $' said
    has said 'count 128+0 192+0 needs 192 0'
    exits 0 pixlog decode dump.bin -o run.db
    same '' "$(cat err)"
    rows '1 shadows 64; 2 bounce 2 é 128' 'SELECT id, label, last_query_id FROM segments'
    rows 'exact 192' 'SELECT link, count(*) FROM candidates GROUP BY 1'
    rows 1 'SELECT count(*) FROM sites'
}

# shellcheck disable=SC2046
test_overflow_says_what_was_needed() {
    replay create=1000,1,0,0 $(records overflow) pix=1000,overflow/sites.txt begin counters=6588,1055 \
        end run count write=dump.bin
    has said 'count 1000+5588 1000+55 needs 6588 0'
    has said 'write 1'
    exits 0 pixlog decode dump.bin -o run.db
    rows '55; 5588' "SELECT value FROM stats WHERE name LIKE '%dropped' ORDER BY name"
}

# shellcheck disable=SC2046
test_frames_in_turn_start_empty() {
    replay create=1000,0,0,4 $(records repeat) begin counters=128,0 mark=old end run write=1.bin \
        begin end write=early.bin run write=2.bin begin counters=5,0 mark=new end run write=3.bin
    has said 'write 8000000A the GPU has not finished'
    same '1.bin 2.bin 3.bin' "$(echo ./*.bin* | tr -d / | sed 's/\.\([0-9e]\)/\1/g')"
    for frame in '1 128 old' '2 0 NULL' '3 5 new'; do
        exits 0 pixlog decode "${frame%% *}.bin" -o run.db --force
        rows "${frame#* }" 'SELECT (SELECT count(*) FROM queries), group_concat(label) FROM segments'
    done
}

test_a_shader_that_does_not_fit_is_refused() {
    local refusals=(
        '--capacity 1001' 'would write out of bounds'
        '--capacity 1000 --space 5' 'register space'
        '--capacity 1000 --pass rayquery,debug --thread 0,0' 'step buffer')
    for ((i = 0; i < ${#refusals[@]}; i += 2)); do
        # shellcheck disable=SC2086
        instrument courtyard ${refusals[i]}
        replay create=1000,1,0,0 shader=run/sites-courtyard.txt root bind
        has said 'shader 80040A01'
        has said "${refusals[i + 1]}"
        has said 'bind 80070057'
    done
    instrument courtyard --capacity 1000
    instrument faults --capacity 1000
    instrument wrap --capacity 999 --site-base 50
    sed 's/$/\r/' run/sites-courtyard.txt >crlf.txt
    replay create=1000,1,0,0 shader=run/sites-courtyard.txt shader=crlf.txt shader=run/sites-faults.txt \
        shader=run/sites-wrap.txt "shader=$data/captures/sampled/sites.txt" \
        "pix=1001,$data/captures/sampled/sites.txt" "shader=$data/README.md"
    same 2 "$(grep -c 'shader 0' said)"
    for cause in site_base 'differs from' add_pix_shader 'out of bounds' 'not a whole side table'; do
        has said "$cause"
    done
    replay create=1000,0,0,0 shader=crlf.txt
    has said 'no buffer for them'
}

test_calls_out_of_turn_and_files() {
    echo precious >dump.bin
    replay create=10,1,0,1 mark=a end write=a.bin begin mark=a mark=b end run write=dump.bin write=no/such.bin
    same '0 80040A02 80040A02 80040A02 0 0 80040A03 0 0 80070050 8007001D' "$(cut -d' ' -f2 said | xargs)"
    same 'dump.bin said precious' "$(echo *) $(cat dump.bin)"
    replay create=10,1,0,1 begin end run replace=dump.bin
    exits 0 pixlog decode dump.bin
    for bad in 0,1,0,1 67108864,1,0,1 10,1,1000,1; do
        replay create=$bad
        has said 'create 80070057'
    done
}

test_root_parameters_match_the_library() {
    pixlog instrument "$data/dxil/bindings-array.dxil" -o both.dxil --pass rayquery,debug --thread 0,0 >table
    replay create=1048576,1,1048576,0 root shader=table bind
    local registers
    registers=$(pixlog inspect both.dxil --json |
        jq -j '.root_parameters[] | select(.space == 9000) | "\(.register),space9000 "')
    has said "root ${registers}0 "
    has said 'u2,space9000 u3,space9000 u4,space9000 u5,space9000 u0,space9000'
    has said 'bind 7:28 8:138412032 9:28 10:62914560 11:1048576 0'
}

test_only_the_shaders_own_parameters_are_bound() {
    local options expected
    while IFS='|' read -r options expected; do
        # shellcheck disable=SC2086
        instrument courtyard $options
        replay create=10,1,256,0,1 root shader=run/sites-courtyard.txt bind
        has said "$expected"
    done <<'END'
--capacity 10|bind 7:8 8:640 9:8 10:480 0
--capacity 10 --no-candidates|bind 7:8 8:640 0
--pass debug --thread 0,0 --buffer-size 256|another root parameter
--pass rayquery,debug --thread 0,0 --buffer-size 256 --capacity 10 --no-candidates|another root parameter
--pass none|bind 0
END
}

test_step_buffer() {
    ln -s "$data/captures/stepping" .
    replay create=0,0,65536,0 shader=stepping/report.txt begin fill=4,0,stepping/steps.bin end run count \
        write=1.bin begin end run write=2.bin
    has said 'needs 0 4096'
    exits 0 pixlog decode 1.bin -o run.db
    rows 8 'SELECT count(*) FROM steps WHERE instruction = 29'
    exits 0 pixlog decode 2.bin -o run.db --force
    rows 0 'SELECT count(*) FROM steps'
}

test_a_refused_shader_leaves_no_trace() {
    instrument courtyard --capacity 10
    instrument faults --capacity 10
    instrument wrap --capacity 20
    cat run/sites-{courtyard,faults}.txt >clash.txt
    sed 's/^site id=0/site id=65536/' run/sites-wrap.txt >beyond.txt
    replay create=20,1,0,0 shader=clash.txt shader=beyond.txt shader=run/sites-wrap.txt begin end run write=dump.bin
    same '0 80040A01 80040A01 0 0 0 0 0' "$(cut -d' ' -f2 said | xargs)"
    exits 0 pixlog decode dump.bin -o run.db
    rows 1 'SELECT count(*) FROM sites'
}

# An empty dump with queries alone: a header, and SEGM, SEGX, QCNT, QREC and END parts.
test_a_stream_stops_when_it_is_refused() {
    replay create=10,0,0,0 begin end run stream=132 stream=131 stream=0
    same '0 8007001D 8007001D' "$(grep ^stream said | cut -d' ' -f2 | xargs)"
}

# words FILE OFFSET COUNT
words() {
    od -An -v -tu4 -j "$2" -N $((4 * $3)) "$1" | xargs
}

# parts DUMP: a line for each part but the side tables, with its numbers or its size.  A further
# log's records go to a file of its name.
parts() {
    local at=16 tag=SITE size kind
    while [[ $tag != 'END ' ]]; do
        tag=$(dd if="$1" bs=1 skip=$at count=4 status=none)
        size=$(words "$1" $((at + 8)) 1)
        at=$((at + 16))
        case $tag in
        SEGM | ?CNT) echo "$tag $(words "$1" $at 2)" ;;
        SEGX) echo "$tag $(words "$1" $at $((size / 4)))" ;;
        ?REC) echo "$tag $size" ;;
        'LOG ')
            kind=$(dd if="$1" bs=1 skip=$at count=4 status=none)
            echo "$kind $(words "$1" $((at + 4)) 3)"
            dd if="$1" of="$kind" bs=1 skip=$((at + 16)) count=$((size - 16)) status=none
            ;;
        esac
        at=$((at + size))
    done
}

# has_parts EXPECTED DUMP [PATTERN]
has_parts() {
    parts "$2" >listed
    same "$1" "$(grep -E "${3-.}" listed | paste -sd';')"
}

# table FILE OPTIONS LINE...: a side table for a capacity of 10.
table() {
    printf '%s\n' PIX_RAYQUERY_LOG_V1 "options capacity=10 $2" "${@:3}" END_PIX_RAYQUERY_LOG_V1 >"$1"
}

test_room_for_detail_is_offered_at_each_begin() {
    replay create=10,1,0,0 begin counters=3,4,5 end run begin end run words=0 words=2
    has said 'words 2147483648,0,1120,640,10,0,0, 0'
    has said 'words 2147483648,0,480,0,0,0,0, 0'
    replay create=10,1,0,0,1 begin end run words=0 words=2
    same 2 "$(grep -c '^words 0,0, 0' said)"
    # A slot of the query buffer takes 132 bytes with detail, and 64 without.
    replay plan=32537631 plan=32537632
    has said 'plan 4294967292 1952257860 0'
    has said 'plan 2082408448 1561806336 0'
}

test_detail_and_values_are_further_logs() {
    table old.txt '' 'site id=0'
    table detail.txt detail=1 'site id=1'
    table values.txt '' 'value id=2 name=pdf'
    seq 1000 1300 >queries
    seq 2000 2200 >candidates
    local capture=(begin 'fill=1,0,queries' 'fill=3,0,candidates' 'counters=3,12,2' end run replace=dump.bin)

    replay create=10,1,0,0 shader=detail.txt shader=values.txt shader=old.txt "${capture[@]}"
    has_parts 'QCNT 3 3;CCNT 12 10;QREC 192;CREC 480;QDET 20 3 3;CDET 12 10 10;VALS 48 2 2' dump.bin '^[QCV]'
    cmp -n 60 -i 1120:0 queries QDET
    cmp -n 120 -i 480:0 candidates CDET
    cmp -n 96 -i 640:0 queries VALS
    replay create=10,1,0,0 shader=old.txt "${capture[@]}"
    has_parts 'QCNT 3 3;CCNT 12 10;QREC 192;CREC 480' dump.bin '^[QCV]'
    replay create=10,0,0,0 shader=detail.txt "${capture[@]}"
    has_parts 'QCNT 3 3;QREC 192;QDET 20 3 3' dump.bin '^[QCV]'
    replay create=10,1,0,0,1 shader=detail.txt begin counters=3,12 end run replace=dump.bin
    has_parts 'QCNT 3 3;CCNT 12 10;QREC 192;CREC 480' dump.bin '^[QCV]'
}

test_lost_values_are_told() {
    table values.txt '' 'value id=0 name=pdf'
    replay create=10,1,0,0 shader=values.txt root bind begin counters=3,0,25 end run count write=dump.bin
    has said 'bind 7:28 8:1320 9:28 10:600 0'
    has said 'count 3+0 0+0 needs 25 0 values 10+15'
    has said 'write 1'
    has_parts 'VALS 48 25 10' dump.bin VALS
}

test_values_need_room_and_ids_of_their_own() {
    table site.txt '' 'site id=0'
    table values.txt detail=1 'value id=0 name=pdf'
    replay create=10,1,0,0 shader=site.txt shader=values.txt begin end run write=dump.bin
    has said site_base
    has_parts 'QREC 0;CREC 0' dump.bin 'REC|DET|VALS'
    replay create=10,1,0,0,1 shader=values.txt
    has said 'shader 80040A01 the shader logs values, and the log has no room'
    replay create=9,1,0,0 shader=values.txt
    has said 'out of bounds'
}

test_large_counts_stay_as_they_were() {
    replay create=10,1,0,1 begin counters=0xFFFFFFFF,0x7FFFFFFE,0x80000001 mark=full end run write=offered.bin
    has_parts 'SEGM 4294967295 2147483646;SEGM 4294967295 2147483646' offered.bin SEGM
    has_parts 'QCNT 4294967295 10;CCNT 2147483646 10' offered.bin CNT
    has listed 'SEGX 1 0 0 0 2147483649'
    replay create=10,1,0,0,1 begin counters=0x80000005,0xFFFFFFFF end run write=declined.bin
    has_parts 'QCNT 2147483653 10;CCNT 4294967295 10' declined.bin CNT
}

test_each_segment_has_its_frame_size_and_values() {
    replay create=10,1,0,9 begin counters=1,2,3 launch=64,36,1,paths launch=32,18,2,idle frame \
        counters=2,2,4 mark=plain counters=3,2,4 frame frame counters=3,2,5 end run write=1.bin \
        begin counters=1,0,0 mark=next end run write=2.bin begin end run write=3.bin
    exits 1 grep -v ' 0 $' said
    has_parts 'SEGM 1 2;SEGM 1 2;SEGM 2 2;SEGM 3 2;SEGM 3 2' 1.bin SEGM
    has_parts 'SEGX 1 64 36 1 3;SEGX 1 32 18 2 3;SEGX 2 0 0 0 4;SEGX 2 0 0 0 4;SEGX 4 0 0 0 5' 1.bin SEGX
    has_parts 'SEGM 1 0;SEGX 5 0 0 0 0' 2.bin SEG
    has_parts 'SEGM 0 0;SEGX 6 0 0 0 0' 3.bin SEG
}

test_a_frame_that_could_not_be_marked_is_unknown() {
    replay create=10,0,0,1 frame begin counters=1,0 frame counters=2,0 frame counters=3,0 end run write=1.bin \
        begin end run write=2.bin
    same '80040A02 0 80040A03' "$(grep ^frame said | cut -d' ' -f2 | xargs)"
    has_parts 'SEGM 1 0;SEGX 1 0 0 0 0;SEGM 3 0;SEGX 0 0 0 0 0' 1.bin SEG
    has_parts 'SEGX 4 0 0 0 0' 2.bin SEGX
}

test_a_further_log() {
    "$PIXLOG_BUILD/tests/device/further_log" >dump.bin
    printf '%b' 'PIXLOG\r\n\x01\0\0\0\0\0\0\0' 'LOG \0\0\0\0\x16\0\0\0\0\0\0\0' \
        'TEST\x03\0\0\0\x05\0\0\0\x02\0\0\0abcdef' 'END \0\0\0\0\0\0\0\0\0\0\0\0' | cmp - dump.bin
}

# names_in FILE.c: its macros, and what its debug information has at file scope.
names_in() {
    with_d3d12 cc -std=c11 -E -dM "$1" | awk '{ sub(/\(.*/, "", $2); print $2 }'
    with_d3d12 cc -std=c11 -c -g -fno-eliminate-unused-debug-types -fkeep-inline-functions -w "$1" -o names.o
    readelf --debug-dump=info names.o | awk '/^ *<[0-9]+></ { outer = /^ *<1></ || /enumerator/; name = "" }
        outer && /DW_AT_name/ { name = $NF }
        name != "" && /DW_AT_decl_file|DW_AT_const_value/ { print name }'
}

test_the_header_keeps_its_names_to_itself() {
    needs readelf
    export CPATH=$PIXLOG_BUILD/instr/include
    printf '#include <%s>\n' wsl/winadapter.h directx/d3d12.h std{bool,def,int,io,lib}.h string.h errno.h >without.c
    cat without.c - >with.c <<<$'#define PIXLOG_D3D12_IMPLEMENTATION\n#include <pixlog_d3d12.h>'
    names_in without.c | sort -u >before
    names_in with.c | sort -u | comm -13 before - >added
    has added pixlog_d3d12_create
    has added PXL_QUERIES
    # Functions of the C library are described only where they are called.
    with_d3d12 cc -E without.c | grep -oP '\w+(?= \()' | sort -u | comm -13 - added >ours
    exits 1 grep -viE '^(pixlog_|pxl_)' ours
    nm -g --defined-only names.o >exported
    exits 1 grep -v ' pixlog_d3d12_' exported
}

test_the_header_compiles_as_c_and_cpp() {
    needs c++
    printf '#include <%s>\n' wsl/winadapter.h directx/d3d12.h pixlog_d3d12.h pixlog_d3d12.h >user.c
    local strict=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -DPIXLOG_D3D12_IMPLEMENTATION
        -I"$PIXLOG_BUILD/instr/include" -c user.c)
    exits 0 with_d3d12 cc -std=c11 "${strict[@]}"
    exits 0 with_d3d12 c++ -std=c++11 -xc++ "${strict[@]}"
    exits 0 with_d3d12 c++ -std=c++20 -xc++ -DCINTERFACE "${strict[@]}"
}

run_tests
