#!/usr/bin/env bash
# pixlog_instr.c, the instrumentation library as one file.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

library=$PIXLOG_BUILD/instr/pixlog_instr.c
user=("$PIXLOG_SOURCE/tests/single_file/user.c" -I"$PIXLOG_SOURCE/instr/include")
strict=(-std=c11 -pedantic-errors -Wall -Wextra -Wvla -Werror)

# MSVC's layouts, enumerations and macros, without GCC's.  MinGW's headers stand in for its own,
# over the same C library.
build_as_msvc() {
    needs clang x86_64-w64-mingw32-gcc
    clang --target=x86_64-pc-windows-msvc "${strict[@]}" -Wgnu -Wno-sign-compare \
        -idirafter /usr/x86_64-w64-mingw32/include '-D__attribute__(x)=' '-D__declspec(x)=' \
        -D_UCRT -c "$library" -o library.o
    x86_64-w64-mingw32-gcc -D_UCRT "${user[@]}" library.o -lucrt -Wl,--defsym,__chkstk=___chkstk_ms -o user.exe
}

# gives_the_same PASS SHADER...
gives_the_same() {
    local name program=(./user) options=(--pass "$1" --force)
    [[ $1 != debug ]] || options+=(--thread "0,0")
    if on_windows; then program=(wine user.exe); fi
    env -C "$data/dxil" cp -t "$PWD" "${@:2}"
    "${program[@]}" "$@"
    for name in "${@:2}"; do
        exits 0 pixlog instrument "$name" "${options[@]}" -o whole.dxil --sites whole.txt
        cmp whole.dxil "$name.out"
        cmp whole.txt "$name.txt"
        exits 0 pixlog inspect "$name" --ir
        cmp out "$name.ir"
    done
}

test_it_gives_the_bytes_that_the_library_does() {
    if on_windows; then build_as_msvc; else cc "${strict[@]}" "${user[@]}" "$library" -o user; fi
    gives_the_same rayquery {courtyard,courtyard-unoptimized,pipeline,stages-ps,values,bindings-array}.dxil
    gives_the_same debug {stepping,locals,library}.dxil
}

test_its_names_cannot_clash_with_a_programs() {
    cc -c "$library" -o library.o
    nm --extern-only --defined-only --format=just-symbols library.o >names
    has names pixlog_instrument
    same '' "$(sed -E '/^(pixlog|pxl)_/d' names)"
}

run_tests
