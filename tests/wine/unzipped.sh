#!/usr/bin/env bash
# The zip for Windows, as a user finds it: its files, the manual's links, and the example as C and
# as C++.  tests/cli/windows.sh runs the program.
# Usage: unzipped.sh ZIP
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
unzip -q "$1" -d "$scratch"
cd "$scratch/pixlog"

ls pixlog.exe pixlog-capture.dll pixlog-layer.json data/dump.bin include/pixlog.hlsli \
    licences/{sqlite3,jansson,libcsv,libmicrohttpd,libpng,libz,mingw,three}*.txt >/dev/null
for page in README.md doc/*.md; do
    { grep -oP '\]\(\K[^)#:]+(?=[)#])' "$page" || true; } | (cd "${page%"${page##*/}"}." && xargs -r ls >/dev/null)
done

mkdir system
ln -s /usr/include/directx system
flags=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -isystem system -Iinclude)
x86_64-w64-mingw32-gcc -std=c11 -c src/pixlog_instr.c
for language in 'gcc -xc -std=c11' 'g++ -xc++ -std=c++11'; do
    read -ra compile <<<"x86_64-w64-mingw32-$language"
    "${compile[@]}" "${flags[@]}" -O2 -DPIXLOG_D3D12_IMPLEMENTATION -include windows.h \
        -include directx/d3d12.h -c include/pixlog_d3d12.h -o header.o
    "${compile[@]}" "${flags[@]}" -O2 doc/example/example.c -xnone pixlog_instr.o -ld3d12 -o example.exe
done
