# For the tests of `pixlog capture` with the program in tests/vulkan, whose sources say what each
# scenario launches.  Its rays are those that hook_lib.sh describes.
#
# It runs on the lavapipe of $VK_ICD_FILENAMES, under the validation layer that the loader finds.
# shellcheck shell=bash disable=SC2034

# shellcheck source=tests/cli/hook_lib.sh
. "$PIXLOG_SOURCE/tests/cli/hook_lib.sh"

app=$PIXLOG_BUILD/tests/vulkan/app

export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_KHRONOS_VALIDATION_VALIDATE_SYNC=true
# Its cache would pass a module that is valid only for a later version of Vulkan.
export VK_KHRONOS_VALIDATION_CHECK_SHADERS_CACHING=false
# The driver leaks, and most of a test's time would go on its optimizer.
ASAN_OPTIONS+=:detect_leaks=0:malloc_context_size=0
export GALLIVM_PERF=nopt MESA_SHADER_CACHE_DIR=$PIXLOG_BUILD/tests/vulkan/shader-cache

# Prints nothing if all is there.  Debian 12's lavapipe traces no rays.
find_missing() {
    local said status=0

    if [[ ! -x $app ]]; then
        echo "Vulkan's headers"
    elif [[ ${VK_ICD_FILENAMES-} != *lvp* ]]; then
        echo lavapipe
    else
        said=$("$app" misuse 2>&1) || status=$?
        if ((status == SKIPPED)); then
            echo lavapipe
        elif [[ $said != *VUID-VkBufferCreateInfo-size* ]]; then
            echo 'validation layer'
        fi
    fi
}

missing=$(find_missing)

install_app() {
    [[ ! $missing ]] || skip "no $missing"
}

# runs_alike 'OPTIONS' SCENARIO [KEY=VALUE]...: the program sees no change, and validation finds no
# fault either way.  Makes dump.db.
runs_alike() {
    plainly 0 "${@:2}"
    lacks plain Validation
    hooked 0 "$@"
    diff plain hooked
    exits 0 pixlog decode dump.bin -o dump.db --force
}

# Likewise, for a scenario of probes, whose results are then checked.
captures() {
    runs_alike "$@"
    decode_and_check
}

# The replay explains every ray, and no other rule objects either.
all_is_sound() {
    exits 0 pixlog check dump.db
    rows 0 'SELECT sum(rays) - (SELECT sum(sure) FROM replays) FROM site_totals'
}
