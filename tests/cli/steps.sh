#!/usr/bin/env bash
# The debug pass, executed and decoded.  Expected values follow from data/shaders.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"
# shellcheck source=tests/cli/run_shader.sh
. "$PIXLOG_SOURCE/tests/cli/run_shader.sh"

COLLATZ='6; 3; 10; 5; 16; 8; 4; 2'

decode_steps() {
    exits 0 pixlog decode run/steps.bin --sites run/sites-*.txt -o run.db --force
}

# stepped NAME THREAD KEY=VALUE...: as `logged`, for the debug pass.  SIZE is the buffer's.
stepped() {
    needs llc llvm-dis
    rm -rf run plain
    mkdir plain
    instrument "$1" --pass debug --thread "$2" --buffer-size "${SIZE-65536}"
    on_cpu "$data/dxil/$1.dxil" out=plain "${@:3}"
    on_cpu "$1.dxil" out=run steps="${SIZE-65536}" "${@:3}"
    cmp plain/output.bin run/output.bin
    cmp plain/effects.bin run/effects.bin
    decode_steps
}

# ends_as VARIABLE VALUE
ends_as() {
    same "$1 $2" "$(sql run.db "SELECT variable, value FROM steps WHERE variable = '$1' ORDER BY id DESC LIMIT 1")"
}

# line_of REMARK: the source under which the file out has it.
line_of() {
    grep -q "$1" out
    sed "/$1/q" out | grep -oP 'hlsl:\d+ in \w+:  \K.*' | tail -n 1
}

invocations() {
    rows "$1" 'SELECT count(DISTINCT invocation) FROM steps'
}

their_files() {
    cp "$data/captures/stepping"/{steps.bin,report.txt} .
    chmod u+w steps.bin
}

# poke OFFSET BYTES
poke() {
    printf '%b' "$2" | dd of=steps.bin bs=1 seek="$1" conv=notrunc status=none
}

test_microsofts_stream() {
    their_files
    sed -i '1s/^/\xEF\xBB\xBF/; s/$/\r/' report.txt
    pixlog pack steps.bin --sites report.txt -o dump.bin
    exits 0 pixlog decode dump.bin -o run.db
    rows "$COLLATZ" 'SELECT value FROM steps WHERE instruction = 29'
    rows '5 7; 6 5.0' 'SELECT register, value FROM steps WHERE instruction IN (15, 23) ORDER BY 1'
    rows '0 NULL NULL' 'SELECT DISTINCT invocation, variable, line FROM steps'
    exits 0 pixlog steps run.db
    has out '#29    r13 = 16'
}

test_a_bad_buffer_gives_no_values() {
    their_files
    refuses 'needs the debug pass' decode steps.bin
    poke 72 '\0\xF9\x09'
    refuses 'offset 72: the step buffer is damaged' decode steps.bin --sites report.txt
    their_files
    poke 32764 '\0\0\1\0'
    refuses 'at least 524288 bytes' decode steps.bin --sites report.txt
    [[ ! -e steps.db ]]

    exits 0 with_raw_files "$data/captures/faults" decode steps.bin --sites report.txt -o run.db
    has err overflowed
    rows '80 0' 'SELECT (SELECT count(*) FROM queries), count(*) FROM steps'
    refuses 'could not be decoded' steps run.db

    their_files
    head -c 400 report.txt >cut.txt
    refuses 'cut off' decode steps.bin --sites cut.txt
    echo StaticOverflow:20000 >>report.txt
    refuses 'at least 131072 bytes' decode steps.bin --sites report.txt
}

test_stepping_into_a_helper() {
    for shader in stepping stepping-6.0 stepping-optimized stepping-inline; do
        stepped $shader 5,1,0 entry=main
        same 1 "$(grep -c ^InstructionRange run/sites-*.txt)"
        invocations 1
        ends_as 'local.rest[1].weights[1]' 7
        ends_as 'local.rest[0].weights[1]' 0
        ends_as local.tag 8
        rows "$COLLATZ" "SELECT DISTINCT value FROM steps WHERE variable = 'n' AND value > 1"
        rows '10 1 stepping.hlsl:17:43' "SELECT DISTINCT line, depth, inlined_at FROM steps WHERE function = 'Collatz'"
    done
    stepped stepping 5,1 entry=main
    rows "$COLLATZ" "SELECT value FROM steps WHERE variable = 'n' AND function = 'Collatz'"
    exits 0 pixlog steps run.db
    same '' "$(cat err)"
    same 'stepping.hlsl:16 in main:  local.rest[thread.y & 1].weights[1] = 7;
    local.rest[1].weights[1] = 7' "$(grep -A1 hlsl:16 out)"
    same '13 14 15 16 17 18 17 10 17 18' "$(grep -oP 'hlsl:\K\d+' out | head | xargs)"
    same 8 "$(pixlog steps run.db --where "variable = 'local.tag' AND line = 18" | grep -c 'tag = ')"
}

test_without_debug_information() {
    stepped stepping-6.1 5,1 entry=main
    rows 'NULL NULL' 'SELECT DISTINCT variable, line FROM steps'
    exits 0 pixlog steps run.db
    grep -qE '^ +#[0-9]+ +r[0-9]+ = 16 +; .*phi' out
}

test_members_loads_and_getters() {
    for shader in locals-optimized locals; do
        stepped $shader 5,1 entry=main
        ends_as 'branch.leaves[1].marks[2]' 45
        ends_as 'grid[1][2]' -5
        ends_as loaded -8.0
        ends_as distance 2.0
    done
    ends_as branch.last 9
    ends_as wide $(((5 << 32) + 4))
    ends_as precise_half 2.5
    rows '2; 4' "SELECT value FROM steps WHERE variable = 'doubled'"
}

# DXC names a matrix's scalars by rows even where it stores them by columns, and gives no stride for
# parts[].basis.
test_no_name_is_guessed() {
    stepped misleading-matrices 5,1 entry=main
    rows 'columns[1]{1} 600.0; parts[1].points[1].z 5.0; parts[1].flag 1; NULL 800.0; table[1] 4' \
        "SELECT variable, value FROM steps WHERE text LIKE 'store%' AND line BETWEEN 11 AND 16
         AND value IN (600, 5, 1, 800, 4)"
    ends_as small 2.5
    ends_as halves.y 0.0
    # Only libraries may have vectors.
    pixlog inspect misleading-matrices.dxil --ir >out
    lacks out extractelement
}

test_no_value_is_made_up() {
    for shader in misleading-moved misleading-optimized; do
        stepped $shader 5,1 entry=moved
        rows '' "SELECT bits FROM steps WHERE variable = 'share' AND value IS NOT 0"
        rows '' "SELECT value FROM steps WHERE variable = 'v' AND value NOT IN (5, 15)"
        ends_as debt -5
        ends_as 'owed[1]' -45
        rows '' "SELECT value FROM steps WHERE variable = 'packed.whole' AND value IS NOT -45"
        rows '' "SELECT variable FROM steps WHERE variable IN ('packed.low', 'packed.high')"
    done
    exits 0 pixlog steps run.db
    has err 'is optimized'
}

# untrue_in TRACE: the values that it gives to variables, and that they never have in run.db.
untrue_in() {
    sql run.db "ATTACH '$1' AS other;
        SELECT variable, bits FROM other.steps WHERE variable IS NOT NULL AND NOT is_nan
        EXCEPT SELECT variable, bits FROM steps"
}

test_optimized_values_are_true() {
    for thread in 5,1 1,0 2,6; do
        stepped rewritten-O3 $thread entry=main
        mv run.db optimized.db
        stepped rewritten-Od $thread entry=main
        same '' "$(untrue_in optimized.db)"
    done
    instrument partial_sum-O3 --pass debug --thread 3,7
    has run/sites-partial_sum-O3.txt 'float32 b.x'
    # The first `uv` is that of CameraRay.
    sed -n '/^variable .* b\.x/,$p' run/sites-partial_sum-O3.txt >later
    lacks later 'float32 uv.'
}

test_optimized_values_are_kept_where_certain() {
    stepped rewritten-O3 5,1 entry=main
    ends_as a 5.5
    ends_as glow 6.0
    ends_as right 0.25
    rows '0; 1; 2' "SELECT value FROM steps WHERE variable = 'turn'"
    rows '0.0; 0.25; NULL' "SELECT DISTINCT value FROM steps WHERE variable = 'total'"
}

test_a_float_is_its_shortest_decimal() {
    stepped rewritten-Od 5,1 entry=main
    rows left "SELECT DISTINCT variable FROM steps WHERE variable = 'left' AND value = 1.118034"
}

test_a_speculated_nan_is_not_blamed() {
    stepped rewritten-O3 5,1 entry=main
    exits 0 pixlog steps run.db
    same 'quotient = over / under;' "$(line_of 'perhaps of a branch not taken' | cut -d' ' -f2-)"
    same 'total *= zero / saturate(zero);' "$(line_of 'the first NaN that is certain .*fdiv')"
    rows 'shared_later = c / b; 0; Put(thread, 9, hit ? b : b / a); 0' "SELECT source, certain FROM steps
        WHERE text GLOB '* fdiv *' AND NOT is_nan"
    stepped rewritten-O3 5,0 entry=main
    rows '1 0' 'SELECT max(is_nan), max(is_nan AND certain) FROM steps'
    exits 0 pixlog steps run.db
    lacks out 'the first NaN'
}

test_steps_that_0_1_0_recorded() {
    exits 0 pixlog decode "$data/captures/stepping-0.1.0/rewritten-O3.bin" -o run.db
    rows 'NULL 0' 'SELECT DISTINCT variable, certain FROM steps'
    exits 0 pixlog steps run.db
    has out 'perhaps of a branch not taken'
    lacks out 'the first NaN'

    exits 0 pixlog decode "$data/captures/stepping-0.1.0/rewritten-Od.bin" -o run.db --force
    ends_as negated -21.0
    exits 0 pixlog steps run.db
    same 'total *= zero / saturate(zero);' "$(line_of 'the first NaN ')"
}

test_a_library_is_annotated_but_not_inlined() {
    stepped locals-library 5,1 entry=Raygen
    has run/sites-*.txt IsLibrary
    grep -qE '^memory first=[0-9]+ count=3 members=0$' run/sites-*.txt
    invocations 1
    ends_as payload.counts.z 3
    ends_as ray.TMax 100.0
    instrument passing-export --pass debug --thread 0,0 2>err
    has err 'no entry point'
    cmp passing-export.dxil "$data/dxil/passing-export.dxil"
}

test_every_stage_selects_one_thread() {
    stepped stages-vs 2,1 entry=vs size=6x2
    invocations 1
    stepped stages-vs-anonymous 2,1 entry=vs_anonymous size=6x2
    invocations 1
    stepped stages-gs 2,1 entry=gs size=3x2
    invocations 1
    stepped stages-ds 0,0 entry=ds size=2x3
    invocations 3
    stepped pipeline 3,4 entry=Raygen entry=Miss
    invocations 2
    stepped library 1,0 entry=Any entry=Intersect entry=Call size=2x1
    invocations 3
    stepped node 3,4 entry=Node
    invocations 1
    for x in 0 1 2 3 4 5 6 7; do
        stepped stages-ps $x,$x entry=ps pixel=1 size=8x8x2
        invocations 2
        same '' "$(cat err)"
    done
    stepped stages-hs 1,2 entry=constants entry=hs size=2x3
    invocations 4
    same 2 "$(grep -c ^InstructionRange run/sites-*.txt)"
    stepped stepping 9,9 entry=main
    invocations 0
    has err 'did not run'
}

test_handles_stay_out_of_the_buffer() {
    for shader in across:main handles-{selected:selected,siblings:siblings,indexed:indexed}; do
        stepped "${shader%:*}" 3,1 "entry=${shader#*:}"
        rows 'NULL' "SELECT DISTINCT value FROM steps WHERE text LIKE '%allocateRayQuery%'"
    done
}

test_an_overflow_keeps_the_first_steps() {
    local select='SELECT instruction, register, value FROM steps ORDER BY id'
    stepped stepping 5,1 entry=main
    sqlite3 run.db "$select" >all
    SIZE=1024 stepped stepping 5,1 entry=main
    local needed
    needed=$(grep -oP 'needs --buffer-size \K\d+' err)
    sqlite3 run.db "$select" >first
    [[ -s first ]]
    head -n "$(wc -l <first)" all | cmp - first
    SIZE=$((needed / 2)) stepped stepping 5,1 entry=main
    has err overflowed
    SIZE=$needed stepped stepping 5,1 entry=main
    lacks err overflowed
    sqlite3 run.db "$select" | cmp - all
    SIZE=256 stepped locals 5,1 entry=main
}

test_another_shaders_table_is_refused() {
    stepped stepping 5,1 entry=main
    pixlog instrument "$data/dxil/stepping-6.0.dxil" -o a.dxil --sites other.txt --pass debug --thread 5,1 \
        --buffer-size 65536
    refuses 'no side table is for this' decode run/steps.bin --sites other.txt
    exits 0 pixlog decode run/steps.bin --sites other.txt --sites run/sites-stepping.txt -o run.db --force
    ends_as local.tag 8
}

test_store_opcodes() {
    local model opcode
    for model in 6.0:69 6.1:69 6.2:140; do
        opcode=${model#*:}
        instrument "stepping-${model%:*}" --pass debug --thread 0,0
        same "$opcode" "$(pixlog inspect "stepping-${model%:*}.dxil" --ir |
            grep -ioP 'call.*bufferStore[^(]*\(\D*(32 )?\K\d+' | sort -u)"
    done
}

test_from_a_finding_to_the_line() {
    needs llc llvm-dis
    instrument mistakes --pass rayquery,debug --thread 4,7 --capacity 65536
    on_cpu mistakes.dxil entry=main out=run steps=1048576
    decode_run
    exits 1 pixlog check run.db
    has out '--thread 4,7'
    rows 24 'SELECT line FROM steps WHERE is_nan AND certain ORDER BY id LIMIT 1'
    exits 0 pixlog steps run.db
    has out 'mistakes.hlsl:24 in main:  float3 direction'
    same 'float3 direction = aim / length(aim);' "$(line_of 'the first NaN  ')"
    rows 0 "SELECT count(*) FROM steps WHERE text LIKE '%atomic%'"
}

test_on_a_device() {
    needs_device
    mkdir plain
    instrument stepping-inline --pass debug --thread 5,1,0 --buffer-size 65536
    d3d12run space=9000 out=plain "cs=$data/dxil/stepping-inline.dxil"
    d3d12run space=9000 out=run cs=stepping-inline.dxil steps=65536
    cmp plain/output.bin run/output.bin
    decode_steps
    rows "$COLLATZ" "SELECT value FROM steps WHERE variable = 'n'"

    rm -r run
    instrument partial_sum-O3 --pass debug --thread 3,7 --buffer-size 65536
    d3d12run space=9000 out=run cs=partial_sum-O3.dxil size=8x8 steps=65536
    decode_steps
    rows 'b.x; b.y' "SELECT variable FROM steps WHERE variable GLOB 'b.?' OR variable GLOB 'uv.?' AND line = 16"

    rm -r run
    instrument courtyard --pass rayquery,debug --thread 100,45 --capacity 65536
    d3d12run space=9000 out=plain "cs=$data/dxil/courtyard.dxil" size=144x81
    d3d12run space=9000 out=run cs=courtyard.dxil size=144x81 steps=1048576
    cmp plain/output.bin run/output.bin
    decode_run
    rows '33260 1' "SELECT count(*), (SELECT t_hit FROM queries WHERE x = 100 AND y = 45) IN
        (SELECT value FROM steps WHERE text LIKE '%rayQuery_StateScalar%') FROM queries"

    rm -r run
    instrument stages-ps --pass debug --thread 3,3 --buffer-size 65536
    d3d12run space=9000 out=run "vs=$data/dxil/stages-vs.dxil" ps=stages-ps.dxil steps=65536
    decode_steps
    invocations 2
}

test_steps_name_the_queries_that_they_traced() {
    needs llc llvm-dis
    instrument courtyard --pass rayquery,debug --thread 100,45 --capacity 65536
    on_cpu courtyard.dxil entry=main size=144x81 out=run steps=1048576
    decode_run
    holds "$(sql run.db 'SELECT count(*) FROM queries WHERE x = 100 AND y = 45')" -ge 3
    rows "$(sql run.db 'SELECT id, site_location FROM queries WHERE x = 100 AND y = 45 ORDER BY ordinal')" \
        "SELECT query_id, file || ':' || line FROM steps WHERE query_id ORDER BY id"
    exits 0 pixlog steps run.db
    has out "traces query $(sql run.db 'SELECT min(query_id) FROM steps')"
}

run_tests
