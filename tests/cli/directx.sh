# Compiling against Microsoft's Direct3D 12 headers.
# shellcheck shell=bash

# with_d3d12 COMPILER ARGUMENT...
with_d3d12() {
    local flags
    pkg-config --exists DirectX-Headers || skip "no DirectX-Headers"
    read -ra flags <<<"$(pkg-config --cflags-only-I DirectX-Headers | sed 's/-I/-isystem /g')"
    "$@" -fshort-wchar "${flags[@]}"
}
