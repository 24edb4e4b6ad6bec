# For the tests of `pixlog capture` with the application in tests/capture/app, whose sources say what
# each scenario launches.  Launch N of frame F has 8N by 2 rays, which all start at (N, F, -100).
#
# A test runs on the stand-in.  Unless its name ends in _on_stand_in, it runs again on vkd3d-proton:
# $D3D12_LIBRARY, which under Wine must be its d3d12.dll.
# shellcheck shell=bash

# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

HANG_SECONDS=120
built=${PIXLOG_WINDOWS_BUILD:-$PIXLOG_BUILD}/tests/capture
library=stand-in
kind=linked # or loading: how the application finds Direct3D 12

has_vkd3d() {
    if on_windows; then [[ ${D3D12_LIBRARY-} == *.dll ]]; else [[ ${D3D12_LIBRARY-} == *.so ]]; fi
}

needs_display() {
    [[ ${DISPLAY-} ]] || skip 'no Xvfb'
}

# Puts the application in program/, sets $app to it, and has it find $library.
install_app() {
    app=program/$kind-app${PIXLOG_WINDOWS_BUILD:+.exe}
    [[ -e $built/${app#*/} ]] || skip 'no DirectX-Headers'
    mkdir -p program
    cp -p "$built/${app#*/}" program/
    export STANDIN_CENSUS=1 VKD3D_DEBUG=none VKD3D_SHADER_CACHE_PATH=0 WINEDLLOVERRIDES=d3d12,d3d12core=n
    if [[ $library == stand-in ]] && on_windows; then
        cp -p "$built/.libs/d3d12.dll" program/
    elif on_windows; then
        needs_display
        ln -sf "$D3D12_LIBRARY" "${D3D12_LIBRARY%/*}/../d3d12core/d3d12core.dll" program/
    else
        [[ $library != stand-in ]] || export D3D12_LIBRARY=$built/.libs/libvkd3d-proton-d3d12.so
        export LD_LIBRARY_PATH=${D3D12_LIBRARY%/*}:${LD_LIBRARY_PATH-}
    fi
    if [[ $library != stand-in ]]; then
        [[ $* != *present=* ]] || needs_display
        export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0
    fi
}

# plainly STATUS SCENARIO [KEY=VALUE]...: leaves what it printed in the file plain.
plainly() {
    install_app "$@"
    exits "$1" timeout "$HANG_SECONDS" ${PIXLOG_WINDOWS_BUILD:+wine} "$app" "${@:2}"
    tr -d '\r' <out >plain
}

# hooked STATUS 'OPTIONS' SCENARIO [KEY=VALUE]...: leaves what the application printed in the file
# hooked, and what pixlog said in messages.
hooked() {
    install_app "$@"
    # shellcheck disable=SC2086
    exits "$1" timeout "$HANG_SECONDS" pixlog capture --force $2 -- "$app" "${@:3}"
    tr -d '\r' <out >hooked
    mv err messages
    lacks messages 'stand-in:'
}

# The rays of $launches, as each segment's FRAME:LAUNCH.  Two launches in one segment are joined by
# a plus sign, and a launch that has not exactly one ray for each of its threads gives its count.
LAUNCHES="
    SELECT group_concat(name, '+') AS name, min(frame) AS frame, min(launch) AS launch, segment_id
    FROM (SELECT segment_id, origin_y AS frame, origin_x AS launch,
                 printf('%d:%d', origin_y, origin_x) ||
                 iif(count(*) = 16 * origin_x AND count(DISTINCT x + 1000 * y) = count(*) AND
                     max(x) < 8 * origin_x AND max(y) < 2, '', printf('(%d rays)', count(*))) AS name
          FROM queries GROUP BY 1, 2, 3)
    GROUP BY segment_id"

# launches EXPECTED [ORDER]: by default, in the order of their segments.
launches() {
    same "$1" "$(sql dump.db "SELECT name FROM ($LAUNCHES) ORDER BY ${2-segment_id}" | tr -d ';')"
}

# each_frame 'FRAMES' 'LAUNCHES': the trace has just those, from queues that keep no order.
each_frame() {
    local frame launch expected=()
    for frame in $1; do
        for launch in $2; do
            expected+=("$frame:$launch")
        done
    done
    launches "${expected[*]}" 'frame, launch'
    rows 0 'SELECT count(*) FROM queries JOIN segments ON segments.id = segment_id
            WHERE frame IS NOT origin_y'
}

rows() {
    same "$1" "$(sql dump.db "$2")"
}

# Pixels and even threads hit their one candidate, and the others meet nothing.
decode_and_check() {
    exits 0 pixlog decode dump.bin -o dump.db --force
    rows 0 "SELECT count(*) FROM (
                SELECT stage = 'ps' OR x % 2 = 0 AS hits, outcome, candidate_count
                FROM queries LEFT JOIN sites ON sites.id = site_id)
            WHERE outcome != iif(hits, 'triangle', 'miss') OR candidate_count IS NOT hits"
    rows 0 "SELECT count(*) FROM candidates WHERE link != 'exact'"
    rows 0 'SELECT sum(queries_lost + candidates_lost) FROM segments'
    rows 0 'SELECT count(*) FROM queries JOIN segments ON segments.id = segment_id
            WHERE x >= launch_width OR y >= launch_height'
}

# captures 'OPTIONS' SCENARIO [KEY=VALUE]...: the application sees no change, the hook leaves no
# object behind, and dump.db is sound.
captures() {
    plainly 0 "${@:2}"
    hooked 0 "$@"
    diff plain hooked
    [[ $library != stand-in || $* == *end=* ]] || same 0 "$(sed -n 's/ objects are alive.*//p' messages)"
    decode_and_check
}

all_was_logged() {
    rows '' 'SELECT what, reason FROM unlogged'
}

# Wine's programs share one desktop, which cannot be on two displays, so its scripts take turns.
start_display() {
    local number
    if [[ ${DISPLAY-} ]] || ! command -v Xvfb >/dev/null; then
        return
    fi
    if on_windows; then
        exec {turn}<"$built"
        flock "$turn"
    fi
    read -r number < <(exec Xvfb -displayfd 1 -nolisten tcp 2>/dev/null)
    # shellcheck disable=SC2064
    trap "kill $!" EXIT
    export DISPLAY=:$number
}

# Comes last before run_tests.
prepare_tests() {
    local name
    for name in $(compgen -A function test_); do
        [[ $name == *_on_stand_in ]] || eval "${name}_on_vkd3d() { use_vkd3d; $name; }"
    done
    if has_vkd3d || on_windows; then
        start_display
    fi
}

use_vkd3d() {
    has_vkd3d || skip 'no D3D12_LIBRARY'
    library=vkd3d
}
