#!/usr/bin/env bash
# Source lines from DXC's PDBs.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

pdb=$data/pdb
hash=233b77ffdd46c6d3d0af7b720bee0ebf

# instrument SHADER [OPTION]...: leaves the side table in `out`.
instrument() {
    exits 0 pixlog instrument "$pdb/$1.dxil" -o logged.dxil --force "${@:2}"
}

# The line of the one TraceRayInline that these shaders share.
has_lines() {
    has out "debug=\"./common.hlsli:$(grep -n TraceRayInline "$data/shaders/common.hlsli" | cut -d: -f1):3\""
    holds ! -s err
}

# lacks_lines CAUSE
lacks_lines() {
    has out 'site id=0'
    lacks out hlsl
    has err "no source lines: $1"
}

# places TABLE
places() {
    grep '^site id' "$1" | grep -o 'inlined=.*'
}

test_a_pdb_gives_what_embedded_information_does() {
    exits 0 pixlog instrument "$data/dxil/callers.dxil" -o embedded.dxil --sites embedded.txt
    instrument hashed --pdb "$pdb"
    has_lines
    same "$(places embedded.txt)" "$(places out)"
}

test_a_pdb_changes_no_code() {
    instrument named
    lacks out hlsl
    mv logged.dxil without.dxil
    instrument named --pdb "$pdb/"
    has_lines
    cmp without.dxil logged.dxil
}

test_a_named_pdb_is_found_by_its_hash_too() {
    instrument named --pdb .
    lacks_lines 'no folder has its PDB, named.pdb'

    # The HASH part is its tag, its size, a word of flags, and the hash.
    local at
    at=$(LC_ALL=C grep -m1 -obUa HASH "$pdb/named.dxil" | sed -n '1s/:.*//p')
    cp "$pdb/named.pdb" "$(od -An -tx1 -j $((at + 12)) -N16 "$pdb/named.dxil" | tr -d ' ').pdb"
    instrument named --pdb .
    has_lines
}

test_another_name_is_never_tried() {
    cp "$pdb/$hash.pdb" hashed.pdb
    instrument hashed --pdb .
    lacks_lines "no folder has its PDB, $hash.pdb"
}

test_a_stale_pdb_is_passed_over() {
    mkdir stale
    cp "$pdb/$hash.pdb" stale/named.pdb
    instrument named --pdb stale
    lacks_lines "stale/named.pdb: is of another shader, or of another build: its hash is $hash"
    instrument named --pdb stale --pdb "$pdb"
    has_lines
}

test_a_slim_pdb_has_no_lines() {
    instrument slim --pdb "$pdb"
    lacks_lines "$pdb/slim.pdb: is a slim PDB"
}

test_a_damaged_pdb_costs_only_the_lines() {
    local size
    for size in 0 40 600 2100 9000; do
        head -c $size "$pdb/named.pdb" >named.pdb
        instrument named --pdb .
        lacks_lines './named.pdb: '
    done
}

test_a_shader_that_needs_no_pdb_draws_no_warning() {
    exits 0 pixlog instrument "$data/dxil/callers.dxil" -o a.dxil --pdb .
    has_lines
    exits 0 pixlog instrument "$data/dxil/shared_root-vs.dxil" -o b.dxil --pdb .
    lacks err 'source lines'
    exits 0 pixlog instrument "$data/dxil/courtyard-release.dxil" -o c.dxil --pdb .
    has err 'it names no PDB'
}

test_stepping_knows_how_the_shader_was_compiled() {
    instrument unoptimized --pdb "$pdb" --pass debug --thread 0,0
    has out optimized=0
    has out 'debug="repeat.hlsl:'
    instrument hashed --pdb "$pdb" --pass debug --thread 0,0
    has out optimized=1
}

test_the_option_takes_a_folder() {
    refuses 'named.pdb: --pdb takes a folder' instrument "$pdb/named.dxil" -o a.dxil --pdb "$pdb/named.pdb"
    refuses 'is a PDB; give the shader itself' instrument "$pdb/named.pdb" -o a.dxil
}

run_tests
