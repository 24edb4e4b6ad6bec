#!/usr/bin/env bash
# Installs missing packages, cross-builds for Windows, and makes build-windows/pixlog-windows.zip.
# Usage: doc/windows-zip.sh [CONFIGURE_ARGUMENT]...
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=doc/setup.sh
. "$source/doc/setup.sh"
# shellcheck source=doc/windows-setup.sh
. "$source/doc/windows-setup.sh"

build_for_windows "$@"
cd "$source/build-windows"
rm -rf pixlog pixlog-windows.zip
mkdir -p pixlog/{data,doc,include,licences,src}

cp pixlog.exe .libs/{pixlog-capture.dll,pixlog-layer.json} ../README.md pixlog
"$windows_host-strip" pixlog/*.{exe,dll}
cp ../instr/include/{pixlog.glsl,pixlog.hlsli,pixlog_instr.h} instr/include/pixlog_d3d12.h pixlog/include
cp instr/pixlog_instr.c pixlog/src
cp ../data/{dump.bin,firefly.bin,names.csv} pixlog/data
cp -r ../doc/{*.md,example,pictures} pixlog/doc
cp -r ../schema pixlog
rm pixlog/schema/{Makefile.inc,schema.h}

cp "$windows_libraries"/licences/* ../src/viewer/web/dist/three.js.txt pixlog/licences
for package in libz-mingw-w64-dev mingw-w64-common gcc-mingw-w64-base directx-headers-dev libvulkan-dev; do
    cp "/usr/share/doc/$package/copyright" "pixlog/licences/$package.txt"
done
# Debian's notices refer to these.  libcsv and libmicrohttpd are under the first, which asks for their source.
for name in LGPL-2.1 GPL-3; do
    cp "/usr/share/common-licenses/$name" "pixlog/licences/$name.txt"
done
cp "$windows_libraries"/sources/{libcsv,libmicrohttpd}_*.tar.* pixlog/licences

zip -qr pixlog-windows.zip pixlog
echo "Wrote $PWD/pixlog-windows.zip" >&2
