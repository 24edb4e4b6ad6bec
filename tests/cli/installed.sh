#!/usr/bin/env bash
# `make installcheck`: the installed program, man page, headers, libraries and example, as a user
# finds them.
# Usage: installed.sh PREFIX
set -euo pipefail
prefix=$1
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

"$prefix/bin/pixlog" decode "$prefix/share/pixlog/dump.bin" -o dump.db
"$prefix/bin/pixlog" decode "$prefix/share/pixlog/dump.bin" --names "$prefix/share/pixlog/names.csv" -o named.db
"$prefix/bin/pixlog" export dump.db queries -o rays.csv
[[ $(wc -l <rays.csv) == 33261 ]]
"$prefix/bin/pixlog" decode "$prefix/share/pixlog/firefly.bin" -o firefly.db
grep -q 'pixlog decode' "$prefix/share/man/man1/pixlog.1"

cat >user.c <<'END'
#include <pixlog_decode.h>
#include <pixlog_instr.h>

int main(int argc, char **argv)
{
    struct pixlog_decode_options options = {
        .size = sizeof options, .inputs = {(const char *const *)argv + 1, argc - 1}, .output = "a.db"};
    struct pixlog_decode_error error;

    struct pixlog_options passes = PIXLOG_DEFAULT_OPTIONS;
    struct pixlog_result result;

    return !pixlog_decode(&options, &error) ||
           pixlog_instrument("DXBC", 4, &passes, &result) != PIXLOG_MALFORMED;
}
END
# shellcheck disable=SC2046
cc user.c $(pkg-config --cflags --libs pixlog-decode pixlog-instr) -o user
./user "$prefix/share/pixlog/dump.bin"
cmp a.db dump.db

# Linking the example would take a Direct3D 12 library.
cp -r "$prefix/share/doc/pixlog/example" .
test -s example/trace.hlsli
test -s "$(pkg-config --variable=includedir pixlog-instr)/pixlog.hlsli"
if pkg-config --exists DirectX-Headers; then
    # shellcheck disable=SC2046
    cc -fshort-wchar -Werror=implicit-function-declaration \
        $(pkg-config --cflags DirectX-Headers pixlog-instr) -c example/example.c
fi
