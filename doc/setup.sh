# Installing and building, for the scripts that source this file with $source set to the checkout.
# shellcheck shell=bash disable=SC2034,SC2154

build_packages=(build-essential autoconf automake libtool pkgconf
    libsqlite3-dev libjansson-dev libcsv-dev libpng-dev libmicrohttpd-dev pcf2bdf xfonts-efont-unicode check
    libvulkan-dev spirv-headers)
test_packages=(sqlite3 jq llvm netpbm shfmt acl python3 curl chromium)
device_packages=(libvkd3d-dev mesa-vulkan-drivers)

# Node.js bundles the viewer's page, which a tarball has already, and runs its tests.  Debian's npm
# would remove a Node.js from elsewhere.
if ! command -v npm >/dev/null; then
    test_packages+=(nodejs npm ca-certificates)
    [[ ! -e $source/.git ]] || build_packages+=(nodejs npm ca-certificates)
fi

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of these Debian packages that are missing.  Elsewhere, configure says what is.
need_packages() {
    local package missing=()

    command -v apt-get >/dev/null || return 0
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# configure_in FOLDER [CONFIGURE_ARGUMENT]...
configure_in() {
    local folder=$source/$1

    echo "Building in $1/" >&2
    [[ -x $source/configure ]] || autoreconf -i "$source"
    mkdir -p "$folder"
    [[ -f $folder/Makefile ]] || (cd "$folder" && ../configure --quiet "${@:2}")
}

build_in() {
    configure_in "$@"
    make -s -C "$source/$1" -j"$(nproc)" >/dev/null
}

# check_in FOLDER [MAKE_ARGUMENT]...: prints the failures and a count.
check_in() {
    local status=0 log=$source/$1/check.log

    make -s -C "$source/$1" -j"$(nproc)" --output-sync check "${@:2}" >"$log" || status=$?
    grep -E '^(SKIP|FAIL|ERROR):' "$log" || true
    ((status == 0)) || grep -E '^(not ok|# )' "$source/$1/test-suite.log" || true
    awk '/^PASS:/ { p++ } /^(FAIL|ERROR):/ { f++ } /^SKIP:/ { s++ }
         END { printf "%d passed, %d failed, %d skipped\n", p, f, s }' "$log"
    return $status
}
