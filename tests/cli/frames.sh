#!/usr/bin/env bash
# Frames, launch sizes and values, in the example's capture: two frames of three passes, the last at half size.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

decode_example() {
    needs jq
    exits 0 pixlog decode "$data/firefly.bin" -o a.db
}

test_choosing_frames() {
    decode_example
    exits 0 pixlog summary a.db --frame 2 --json
    same '4 5 6' "$(json '.segments[].segment')"
    exits 0 pixlog summary a.db --frame 1,2 --segment shadows --json
    same '2 1 5 2' "$(json '.segments[] | .segment, .frame')"
    refuses 'has no frame 3' summary a.db --frame 3
    refuses '--frame takes numbers' summary a.db --frame last
}

test_choosing_segments_by_a_marker() {
    local wanted
    decode_example
    sqlite3 a.db "UPDATE segment SET label = json_extract('[\"Scene / Lit / Sun\", \"Scene / Lit / Sunk\", \"Sun (2 launches)\",
        \"Scene / Post\", \"Post\", null]', '\$[' || (id - 1) || ']')"
    for wanted in 'sun:1 3' 'Scene:1 2 4' 'Lit / Sunk:2' 'post:5'; do
        exits 0 pixlog summary a.db --segment "${wanted%:*}" --json
        same "${wanted#*:}" "$(json '.segments[].segment')"
    done
    refuses 'has no segment "Su"' summary a.db --segment Su
}

test_the_half_size_pass_is_kept_apart() {
    decode_example
    exits 0 pixlog rays a.db --thread 8,16 --frame 1
    has out 'Left out: a launch of 32x18, not 64x36'
    lacks out occlusion.hlsl
    exits 0 pixlog rays a.db --thread 8,16
    has out 'Left out: 2 launches of 32x18'
    exits 0 pixlog rays a.db --thread 8,16 --segment 3
    has out occlusion.hlsl
    lacks out 'Left out'
    exits 0 pixlog image a.db rays --no-legend -o all.png
    exits 0 pixlog image a.db rays --no-legend --segment paths,shadows -o full.png
    cmp full.png all.png
}

test_a_site_without_its_line_is_named_by_its_entry() {
    needs jq
    decode_example
    forge a.db "UPDATE site SET file = NULL, line = NULL, entry = 'Fog' WHERE id = 0; DELETE FROM site_property WHERE site_id = 0"
    exits 0 pixlog query a.db 'SELECT site_name FROM site_names WHERE site_id = 0' --format json
    same 'in Fog' "$(json '.[].site_name')"
}

test_values_follow_their_rays() {
    decode_example
    exits 0 pixlog rays a.db --thread 8,16 --segment 1 --json
    same "$(sql a.db 'SELECT query_id, name, component FROM ray_values WHERE x = 8 AND y = 16 AND segment_id = 1
        ORDER BY id, component' | tr -d ';')" "$(json '.values[] | .query_id, .name, .component')"
    exits 0 pixlog rays a.db --thread 8,16 --segment 1
    same "$(sql a.db "SELECT count(*) FROM ray_values WHERE x = 8 AND y = 16 AND segment_id = 1
        AND name = 'throughput' AND component = 0")" "$(grep -cE '^ +value throughput = \([^,]+, [^,]+, [^,]+\)$' out)"
}

test_pictures_of_values() {
    local bare=(--no-legend --frame 1 --range "0,2" --combine max)
    decode_example
    exits 0 pixlog image a.db value:throughput.y "${bare[@]}" -o value.png
    exits 0 pixlog image a.db "(SELECT value FROM ray_values WHERE query_id = queries.id AND name = 'throughput'
        AND component = 1)" --where "id IN (SELECT query_id FROM ray_values WHERE name = 'throughput')" "${bare[@]}" -o sql.png
    cmp sql.png value.png
    refuses 'has no value "albedo"; it has pdf, throughput' image a.db value:albedo -o b.png
}

test_a_nan_value_is_a_finding_and_shows() {
    decode_example
    exits 0 pixlog image a.db value:pdf -o before.png
    lacks err 'Left out'
    sqlite3 a.db "UPDATE pixlog_value_log SET v0 = NULL, nans = 1
        WHERE id = (SELECT min(id) FROM ray_values WHERE name = 'pdf' AND x = 8 AND y = 16)"
    exits 1 pixlog check a.db --strict
    has out 'bad_value (pdf)'
    exits 0 pixlog rays a.db --thread 8,16
    has out 'value pdf = NaN'
    exits 0 pixlog image a.db value:pdf -o after.png
    exits 1 command cmp -s before.png after.png
}

# Lavapipe's waves have 8 lanes, and the camera's rays fill them.
test_waves() {
    decode_example
    exits 0 pixlog summary a.db --json
    same '1 true true' "$(json '.setups | .[0].wave_fullness, .[0].wave_coherence > 0.95, .[1].wave_coherence < 0.6')"
    same "$(sql a.db 'SELECT 1000 * count(*) / (8 * count(DISTINCT wave)) FROM queries WHERE site_id = 1')" \
        "$(json '.setups[1].wave_fullness * 1000 | floor')"
}

# with_part TAG FORMAT: the example's dump with one more part, of under 256 bytes, at its end.
with_part() {
    local size
    size=$(printf '%b' "$2" | wc -c)
    head -c -16 "$data/firefly.bin"
    printf '%s\0\0\0\0%b\0\0\0\0\0\0\0%b' "$1" "\\0$(printf %o "$size")" "$2"
    tail -c 16 "$data/firefly.bin"
}

test_what_was_not_logged_is_said_everywhere() {
    needs jq
    with_part UNLG 'pipeline "fog"\0its root signature is full' >dump.bin
    exits 0 pixlog pack dump.bin -o packed.bin
    exits 0 pixlog decode packed.bin -o a.db
    has out 'its root signature is full'
    same 'pipeline "fog" its root signature is full 1' "$(sql a.db 'SELECT * FROM unlogged')"
    exits 0 pixlog summary a.db
    has out 'pipeline "fog"  its root signature is full'
    exits 0 pixlog summary a.db --json
    same 'its root signature is full' "$(json '.unlogged[].reason')"
    exits 0 pixlog rays a.db --thread 8,16
    has out 'Could not be logged: pipeline "fog".'
    exits 1 pixlog check a.db --strict
    has out not_logged
    exits 1 pixlog diff a.db a.db
    has out 'Cannot tell (not_logged)'
    exits 0 pixlog diff a.db a.db --allow not_logged

    with_part UNLG 'only one text' >bad.bin
    refuses 'the UNLG part of 13 bytes gives no reason' decode bad.bin
}

run_tests
