# A Vulkan driver that traces rays, and current tools, for the scripts that source this file after
# setup.sh.  Debian 12 has neither, so they come from conda-forge.
# shellcheck shell=bash disable=SC2154

vulkan_packages=(mesa-lavapipe spirv-tools glslang vulkan-validation-layers)
vulkan_tools=$source/build-vulkan

install_vulkan_tools() {
    if ! command -v micromamba >/dev/null; then
        echo "It takes micromamba to install ${vulkan_packages[*]}." >&2
        return 1
    fi
    echo "Installing ${vulkan_packages[*]} in build-vulkan/" >&2
    rm -rf "$vulkan_tools"
    micromamba create -qy -p "$vulkan_tools" -c conda-forge "${vulkan_packages[@]}"
    # Only these are to be found: the prefix's other programs and libraries would hide the system's.
    mkdir "$vulkan_tools/chosen"
    ln -s "$vulkan_tools"/bin/{glslang*,spirv-*} "$vulkan_tools/chosen"
    # The layer needs these, and UBSan would have loaded the system's older ones first.
    ln -s "$vulkan_tools"/lib/{libgcc_s.so.1,libstdc++.so.6} "$vulkan_tools/chosen"
    sed "s|\"libVkLayer|\"$vulkan_tools/lib/libVkLayer|" "$vulkan_tools"/share/vulkan/explicit_layer.d/*validation.json \
        >"$vulkan_tools/chosen/validation.json"
}

use_vulkan_tools() {
    [[ -s $vulkan_tools/chosen/validation.json ]] || install_vulkan_tools
    VK_ICD_FILENAMES=$(echo "$vulkan_tools"/share/vulkan/icd.d/lvp_icd.*.json)
    export VK_ICD_FILENAMES VK_ADD_LAYER_PATH=$vulkan_tools/chosen PATH=$vulkan_tools/chosen:$PATH
    export LD_LIBRARY_PATH=$vulkan_tools/chosen${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}
