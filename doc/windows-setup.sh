# Cross-building for Windows, for the scripts that source this file after setup.sh.
# shellcheck shell=bash disable=SC2034,SC2154

windows_host=x86_64-w64-mingw32
windows_packages=(gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev directx-headers-dev tcl zip)
wine_packages=(wine wine64 xvfb clang)
# Debian has no Windows builds of these, so they are built from its source packages, once.
windows_sources=(sqlite3 jansson libcsv libpng1.6 libmicrohttpd)
windows_libraries=${WINDOWS_LIBRARIES:-$source/build-libraries}

debian_mirrors() {
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Origin: Debian' 'Component: main' | sort -u
}

# Unpacks source packages here, from the mirrors that apt has, with settings and lists of its own.
fetch_sources() {
    local private=(-qq -o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o "Dir::Etc::SourceParts=$PWD/apt/none"
        -o "Dir::State::Lists=$PWD/apt/lists" -o "Dir::Cache=$PWD/apt" -o "APT::Sandbox::User=$(id -un)")

    mkdir -p apt/lists/partial apt/none
    [[ $(debian_mirrors) ]] || as_root apt-get update -qq
    debian_mirrors >apt/sources.list
    apt-get "${private[@]}" update
    apt-get "${private[@]}" source "$@"
}

# archive NAME COMPILER_ARGUMENT...
archive() {
    "$windows_host-gcc" -O2 -c "${@:2}"
    "$windows_host-ar" rcs "$windows_libraries/lib/lib$1.a" ./*.o
}

# describe PACKAGE VERSION LINKER_ARGUMENTS
describe() {
    printf 'Name: %s\nDescription:\nVersion: %s\nLibs: %s\n' "$1" "$2" "$3" \
        >"$windows_libraries/lib/pkgconfig/$1.pc"
}

# Each of these runs in its source package, whose version is $1.

library_sqlite3() {
    make -f Makefile.linux-gcc TOP=. sqlite3.c
    archive sqlite3 sqlite3.c -DSQLITE_ENABLE_MATH_FUNCTIONS -DSQLITE_OMIT_LOAD_EXTENSION \
        -DSQLITE_WIN32_MAX_PATH_CHARS=32767
    cp sqlite3.h "$windows_libraries/include"
    describe sqlite3 "$1" -lsqlite3
}

library_jansson() {
    autoreconf -fi
    ./configure --host="$windows_host" --prefix="$windows_libraries" --disable-shared CFLAGS=-O2
    make -C src install
    rm "$windows_libraries/lib/libjansson.la"
    describe jansson "$1" -ljansson
}

library_libcsv() {
    archive csv libcsv.c
    cp csv.h "$windows_libraries/include"
}

library_libpng1.6() {
    cp scripts/pnglibconf.h.prebuilt pnglibconf.h
    rm pngtest.c
    archive png png*.c
    cp png.h pngconf.h pnglibconf.h "$windows_libraries/include"
    describe libpng "$1" '-lpng -lz'
}

library_libmicrohttpd() {
    ./configure --host="$windows_host" --prefix="$windows_libraries" --disable-shared CFLAGS=-O2 \
        --disable-{bauth,curl,dauth,doc,examples,https,httpupgrade,postprocessor}
    make -C src/include install
    make -C src/microhttpd -j"$(nproc)" install
    rm "$windows_libraries/lib/libmicrohttpd.la"
    describe libmicrohttpd "$1" '-lmicrohttpd -lws2_32'
}

build_libraries() {
    local name version

    cd "$windows_libraries/sources" || return
    fetch_sources "${windows_sources[@]}"
    for name in "${windows_sources[@]}"; do
        cd "$windows_libraries/sources/$name"-*/ || return
        version=$(dpkg-parsechangelog -S Version)
        "library_$name" "${version%%[-+]*}"
        cp debian/copyright "$windows_libraries/licences/$name-$version.txt"
    done
    cp /usr/share/doc/xfonts-efont-unicode/copyright "$windows_libraries/licences/efont-unicode.txt"
    # Here the linker finds zlib's archive before its DLL.
    cp "/usr/$windows_host/lib/libz.a" "$windows_libraries/lib"
    describe DirectX-Headers "$(pkg-config --modversion DirectX-Headers)" ''
}

# These suit any system.  Here the compiler finds them, and no header of Linux's.
copy_headers() {
    mkdir -p "$windows_libraries/include"
    cp -rup /usr/include/{directx,spirv,vk_video,vulkan} "$windows_libraries/include"
}

need_windows_libraries() {
    copy_headers
    ! grep -qsxF "${windows_sources[*]}" "$windows_libraries/finished" || return 0
    echo "Building ${windows_sources[*]} for Windows; see $windows_libraries/log" >&2
    mkdir -p "$windows_libraries"/{lib/pkgconfig,licences}
    rm -rf "$windows_libraries/sources"
    mkdir "$windows_libraries/sources"
    (build_libraries) >"$windows_libraries/log" 2>&1
    echo "${windows_sources[*]}" >"$windows_libraries/finished"
}

# build_for_windows [CONFIGURE_ARGUMENT]...: in build-windows/.
build_for_windows() {
    need_packages "${build_packages[@]}" "${windows_packages[@]}"
    need_windows_libraries
    build_in build-windows --host="$windows_host" --disable-static PKG_CONFIG=pkg-config ac_cv_prog_FILECMD=file \
        PKG_CONFIG_LIBDIR="$windows_libraries/lib/pkgconfig" \
        CPPFLAGS="-isystem $windows_libraries/include" LDFLAGS="-L$windows_libraries/lib" "$@"
}
