# Running shaders: on the CPU (tests/runtime), or on a Direct3D 12 library (data/harness).
# shellcheck shell=bash disable=SC2154

# bitcode_of SHADER: its DXIL part is the last.
bitcode_of() {
    local at
    at=$(LC_ALL=C grep -obUaP 'BC\xC0\xDE' "$1" | tail -n 1 | cut -d: -f1)
    tail -c +$((at + 1)) "$1"
}

# compile_for_cpu SHADER OUT.so
compile_for_cpu() {
    bitcode_of "$1" | llvm-dis | awk -f "$PIXLOG_SOURCE/tests/runtime/bridge.awk" |
        llc -O0 -mattr=+f16c -mtriple="$(cc -dumpmachine)" -relocation-model=pic -filetype=obj -o shader.o
    cc -shared -nostartfiles -Wl,-Bsymbolic shader.o -o "$2"
}

# on_cpu SHADER KEY=VALUE...
on_cpu() {
    compile_for_cpu "$1" shader.so
    "$PIXLOG_BUILD/tests/runtime/run" shader=./shader.so "${@:2}"
}

needs_device() {
    PATH=$PIXLOG_BUILD/data/harness:$PATH
    needs d3d12run
    [[ ${D3D12_LIBRARY-} ]] || skip 'no D3D12_LIBRARY'
}

# instrument NAME [OPTION]...: makes NAME.dxil and run/sites-NAME.txt.
instrument() {
    mkdir -p run
    pixlog instrument "$data/dxil/$1.dxil" -o "$1.dxil" --sites "run/sites-$1.txt" --force "${@:2}"
}

# With the step buffer, if the shader wrote one.
decode_run() {
    local steps=()
    [[ ! -s run/steps.bin ]] || steps=(run/steps.bin)
    exits 0 with_raw_files run decode -o run.db --force "${steps[@]}"
}

# logged NAME 'OPTIONS' KEY=VALUE...: instruments a shader, runs it on the CPU and decodes to run.db.
# The shader must put out the same as it did before.
logged() {
    needs llc llvm-dis
    rm -rf run plain
    mkdir plain
    # shellcheck disable=SC2086
    instrument "$1" --capacity 65536 $2
    on_cpu "$data/dxil/$1.dxil" out=plain "${@:3}"
    on_cpu "$1.dxil" out=run "${@:3}"
    cmp plain/output.bin run/output.bin
    cmp plain/effects.bin run/effects.bin
    decode_run
}

rows() {
    same "$1" "$(sql run.db "$2")"
}
