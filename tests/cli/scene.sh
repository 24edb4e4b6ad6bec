#!/usr/bin/env bash
# Scenes in dumps and traces, and what `why`, `check`, `diff` and `export` make of them.
# shellcheck source=tests/cli/lib.sh
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

# dump NAME STATEMENTS: see small_dump.py.
dump() {
    needs python3 jq
    python3 "$PIXLOG_SOURCE/tests/cli/small_dump.py" "$1.bin" "$2"
}

# trace NAME STATEMENTS [OPTION]...
trace() {
    dump "$1" "$2"
    exits 0 pixlog decode "$1.bin" --force "${@:3}"
}

# findings TRACE: its rules and their details, which the view must have too.
findings() {
    pixlog check "$1" --json >out || [[ $? == 1 ]]
    same "$(sql "$1" 'SELECT rule, count FROM findings ORDER BY 1' | tr -d ';')" \
        "$(json 'map(select(.severity != "note")) | sort_by(.rule)[] | .rule, .count')"
    json 'sort_by(.rule)[] | .rule + ": " + (.detail // "")'
}

test_a_ray_tells_of_all_on_its_line() {
    trace a 'wall = bottom("wall", triangles(facing(1)))
pillar = bottom("pillar", triangles(facing(1.84), facing(2)))
top(instance(wall, z=8), instance(pillar, mask=5), instance(wall, z=-0.75), instance(wall, z=2, flags=2),
    instance(wall, z=3), instance(wall, z=-3), instance(wall, x=5))
ray(hit=(4, 4, 0), mask=2, flags=CULL_BACK, t_min=0.5)
ray(mask=0, t_max=1.9)'
    exits 0 pixlog why a.db --query 1 --json
    same '2 0 0 0.25 before_t_min 1 0 0 1.84 mask 1 0 1 2 mask 3 0 0 3 back_face 4 0 0 4 hit 0 0 0 9 behind_hit' \
        "$(json '.[] | .instance, .geometry, .primitive, .t, .verdict')"
    exits 0 pixlog why a.db --query 1
    has out 'pillar at t 1.84: instance mask 0x05 and ray mask 0x02 share no bit'
    exits 0 pixlog why a.db --thread 1,0 --json
    same 'mask mask beyond_t_max beyond_t_max beyond_t_max beyond_t_max' "$(json '.[].verdict')"
    exits 0 pixlog why a.db --site 0 --where 'mask = 2'
    has out '1 ray passed through pillar: mask'
    exits 0 pixlog rays a.db --thread 0,0
    same 2 "$(grep -c 'passed through' out)"
    has out 'passed through pillar at t 1.84: instance mask'
    exits 0 pixlog rays a.db --thread 0,0 --json
    same '1 1 3' "$(json '.passed[].instance')"
    refuses 'has no such ray' why a.db --query 3
}

test_edges_and_ends_are_grazing() {
    trace a 'top(instance(bottom("", triangles([0, -1, 1, 0, 1, 1, 1, 0, 1]))))
ray(x=0)
ray(x=0.5, t_max=1)
ray(x=0.5, t_min=1)
ray(x=0.001)'
    exits 0 pixlog why a.db --json
    same 'unexplained 4 grazing 2 grazing 3 grazing 1' "$(json '.[] | .verdict, .example_query_id')"
    same 'rays_contradict_scene: instance 0' "$(findings a.db)"
}

test_a_ray_that_meets_nothing_names_the_nearest() {
    trace a 'box = geometry(floats([0, -1, 3, 1, 1, 4]), shape=1)
top(instance(bottom("floor", triangles(facing(0)))), instance(bottom("crate", box), x=0.25, scale=2),
    instance(bottom("far", triangles(facing(9))), x=3))
ray(t_min=0.001)
ray(t_max=2)
ray(x=30, z=30)'
    exits 0 pixlog why a.db --query 1
    has out 'the nearest that it comes is 0.25 from crate'
    exits 0 pixlog why a.db --query 2
    has out 'is 1.031 from crate, at t 2'
    exits 0 pixlog why a.db --query 3
    has out 'nothing lies on its line'
    lacks out nearest
}

# Each has its z in another encoding, and would be elsewhere if that were misread.
test_every_encoding() {
    trace a 'def one(code, encoding, low, high, z, axes=3, lift=2):
    corners = [[low, low, z], [low, high, z], [high, low, z]]
    data = b"".join(struct.pack(f"<{axes}{code}", *c[:axes]) if code else words(c[0] | c[1] << 10 | c[2] << 20) for c in corners)
    return geometry(data, bytes([2, 0, 1]), 1, encoding, axes, [1, 0, 0, -0.1, 0, 1, 0, -0.1, 0, 0, 1, lift])
top(instance(bottom("", one("f", 0, 0, 1, 0.125), one("e", 1, 0, 1, -0.375), one("e", 1, 0, 1, 3 * 2 ** -16),
    one("h", 2, 0, 32767, -32768), one("H", 3, 0, 65535, 13107), one("b", 4, 0, 127, 127), one("B", 5, 0, 255, 102),
    one("", 6, 0, 1023, 682), one("h", 2, 0, 32767, 99, 2, 7))))
ray(mask=0)'
    exits 0 pixlog why a.db --query 1 --json
    same '2125000 1625000 2000046 1000000 2200000 3000000 2400000 2666667 7000000' \
        "$(json 'sort_by(.geometry)[].t * 1e6 | round')"
}

test_inactive_primitives_and_instances_keep_their_places() {
    trace a 'boxes = geometry(floats([NAN, -1, 1, 1, 1, 2,  1, -1, 1, -1, 1, 2,  -1, -1, 7, 1, 1, 8]), shape=1)
mesh = bottom("", triangles([NAN] + facing(1)[1:], [0, 0, 2] * 3, facing(3)), boxes)
top(instance(0, mask=0), instance(mesh))
ray(x=0.1, mask=0)'
    exits 0 pixlog why a.db --query 1 --json
    same '1 0 2 3 1 1 2 7' "$(json '.[] | .instance, .geometry, .primitive, .t')"
    same '6 4 1' "$(sql a.db 'SELECT primitives, active_primitives, inverted_boxes FROM meshes')"
}

test_an_index_outside_its_buffer_is_a_finding() {
    trace a 'top(instance(bottom("torn", geometry(floats(facing(1)), words(0, 1, 2, 0, 1, 3, 0xFFFFFFFF, 1, 2), 4))))
ray(hit=(1, 0, 0))
ray(x=9, hit=(5, 0, 1))'
    same 'bad_index: torn, geometry 0, primitive 1' "$(findings a.db)"
    same 2 "$(json '.[].count')"
    exits 0 pixlog why a.db --query 2
    has out "by the driver's word"
}

test_a_nan_that_is_not_in_x_is_a_finding() {
    trace a 'top(instance(bottom("torn", triangles(facing(1)[:4] + [NAN] + facing(1)[5:], facing(9)))))
ray(hit=(1, 0, 0))'
    same 'bad_vertex: torn' "$(findings a.db)"
    exits 0 pixlog why a.db --query 1
    has out 'it may also cross'
}

test_one_index_can_be_two_objects() {
    trace a 'for name in "door", "lamp": top(instance(bottom(name, triangles(facing(1))), mask=0)); ray()'
    same 'instance_mask_zero: door; lamp' "$(findings a.db)"
}

test_a_site_that_indexes_several_structures_is_not_replayed() {
    trace a 'top(instance(bottom("", triangles(facing(1))))); ray(hit=(1, 0, 0), as_index=3); ray(as_index=4)'
    same 'scene_unknown: ' "$(findings a.db)"
    refuses 'there were several top levels' why a.db --query 2
}

test_the_driver_is_blamed_only_for_a_structure_that_was_bound() {
    local wall='sites("t0,space0"); wall = top(instance(bottom("wall", triangles(facing(1)))))'
    trace a "$wall; bind('t0,space0', wall); ray()"
    same 'driver_contradicts_scene: wall' "$(findings a.db)"
    trace a "$wall; bind('t1,space0', wall); bind('t0,space1', wall); ray()"
    same 'rays_contradict_scene: wall' "$(findings a.db)"
    exits 0 pixlog why a.db --query 1
    has out 'the ray may have traced a null structure or another top level'
    lacks out driver
    trace a "$wall; bind('t0,space0', 0, doubt=4); ray()"
    same 'null_structure: t0,space0' "$(findings a.db)"
    refuses 'a null structure was bound' why a.db --query 1
    trace a "$wall; raw('SUPD', 1, 0, 0); bind('t0,space0', wall); ray()"
    same 'rays_contradict_scene: wall' "$(findings a.db)"
}

test_an_illegal_update_is_its_own_finding() {
    dump a 'sites("t0,space0"); cloth = bottom("cloth", triangles(facing(1))); raw("SUPD", 6, 2, 5)
bind("t0,space0", top(instance(cloth))); ray()
bind("t0,space0", top(instance(bottom("", triangles(facing(1)))))); raw("SUPD", 7, 0, 3); ray()'
    exits 0 pixlog pack a.bin -o b.bin
    exits 0 pixlog decode b.bin
    same 'bad_update: a top level: instance 3 became inactive; cloth: geometry 2, primitive 5 became active' "$(findings b.db)"
    exits 0 pixlog why b.db --query 1
    has out 'an update was illegal, so the result is undefined'
    exits 0 pixlog why b.db
    has out '2 rays traced a structure in which an update was illegal'
}

# Top level N has one wall, at t = N.
walls='tops = [0] + [top(instance(bottom(f"wall{z}", triangles(facing(z))))) for z in range(1, 8)]
'

test_each_site_and_index_has_the_structure_of_its_binding() {
    dump a "${walls}"'sites("t1,space2", "t3+as_index,space2", "set0,binding1", "set0,binding1[as_index]", "heap[9]", "t2,space2")
tie(0, doubt=2)
for binding, z in ("t1,space2", 1), ("t3,space2", 2), ("t14,space2", 3), ("set0,binding1[0]", 4), ("set0,binding1[12]", 5), \
        ("set0,binding12", 1), ("heap[9]", 6), ("t2,space2", 6), ("t2,space2", 7): bind(binding, tops[z])
for _ in 1, 2:
    ray(hit=(1, 0, 0)); ray(hit=(2, 0, 0), site=1, as_index=0); ray(hit=(3, 0, 0), site=1, as_index=11)
    ray(hit=(4, 0, 0), site=2); ray(hit=(5, 0, 0), site=3, as_index=12); ray(hit=(6, 0, 0), site=4)
ray(site=5); ray(site=1, as_index=1)'
    exits 0 pixlog pack a.bin -o b.bin
    exits 0 pixlog decode b.bin
    exits 0 pixlog why b.db --json
    same '0 wall1 2 1 wall2 2 1 wall3 2 2 wall4 2 3 wall5 2 4 wall6 2' "$(json '.[] | select(.verdict == "hit") | .site_id, .name, .rays')"
    same '6 6 NULL; 13 NULL several; 14 NULL several' \
        "$(sql b.db 'SELECT query_id, structure_id, doubt FROM query_structures WHERE query_id IN (6, 13, 14)')"
    same 'scene_unknown: ' "$(findings b.db)"
    same 2 "$(json '.[].count')"
}

test_a_rare_index_counts_and_an_unused_one_does_not() {
    local start='sites("heap[as_index]")
for z in 1, 2, 3: build(1, z, instances=buffer(instance(bottom(f"wall{z}", triangles(facing(z))))))
bottom("door", triangles(facing(9)), address=256); tie(2)'
    local rays='ray(hit=(2, 0, 0), as_index=1, count=60000); ray(hit=(3, 0, 0), as_index=2)'
    trace a "$start; [bind(f'heap[{i}]', 2 * i + 2) for i in range(3)]; $rays"
    same 'NULL mixed 0' "$(sql a.db 'SELECT structure_id, doubt, (SELECT count(*) FROM stale_instances) FROM structure_spans')"
    trace a "$start; $rays"
    same 'NULL several' "$(sql a.db 'SELECT structure_id, doubt FROM structure_spans')"
}

test_a_rare_null_index_is_found() {
    trace a 'sites("heap[as_index]"); bind("heap[0]", top()); bind("heap[1]", 0, doubt=4)
ray(as_index=0, count=60000); ray(as_index=1)'
    same '60001' "$(sql a.db "SELECT query_id FROM query_findings WHERE rule = 'null_structure'")"
}

test_a_lost_candidate_is_unexplained_at_a_site_that_also_hits() {
    trace a 'sites("t0,space0", options="options candidates=1")
top(instance(bottom("leaf", geometry(floats(facing(1)), opaque=0))), instance(bottom("wall", triangles(facing(1))), x=5))
ray(); ray(x=5, hit=(1, 1, 0))'
    same 'rays_contradict_scene: leaf' "$(findings a.db)"
}

test_a_stale_structure_is_only_that_of_its_own_site() {
    trace a "${walls}"'sites("t0,space0", "t1,space0"); bottom("door", triangles(facing(1)), address=256); tie(0, doubt=2)
bind("t0,space0", tops[1]); bind("t1,space0", tops[2]); ray(hit=(2, 0, 0), site=1, count=2); ray(hit=(1, 0, 0))'
    same 'stale_structure: wall1' "$(findings a.db)"
    same '0 1' "$(json '.[] | .site_id, .count')"
}

test_sites_with_other_bindings_are_not_presumed_to_share_one_of_several() {
    local rays='ray(hit=(1, 0, 0)); ray(hit=(2, 0, 0), site=1)'
    trace a "${walls}sites('t0,space0', 't1,space0'); build(1, 2); tie(tops[1]); $rays"
    same 'scene_unknown: ' "$(findings a.db)"
    trace a "sites('t0,space0', 't1,space0'); build(1, 2); tie(1); ray(); ray(site=1)"
    same 2 "$(sql a.db 'SELECT count(structure_id) FROM query_structures')"
    trace a "sites('t0,space0', 't1,space0'); build(1, 2); top(); ray(); ray(site=1)"
    same 0 "$(sql a.db 'SELECT count(structure_id) FROM query_structures')"
}

test_a_bottom_level_from_after_the_rays_is_not_theirs() {
    trace a 'top(instance(77)); ray(); bottom("late", triangles(facing(1)), address=77)'
    same 'NULL NULL' "$(sql a.db 'SELECT mesh_id, name FROM instances')"
}

test_meshes_are_read_again_when_structures_take_turns() {
    trace a 'tops = [top(instance(bottom("", triangles(facing(z))))) for z in range(1, 7)]
for z in [*range(1, 7)] * 2: tie(tops[z - 1]); ray(hit=(z, 0, 0))'
    exits 0 pixlog why a.db --json
    same 'hit 12' "$(json '.[] | .verdict, .rays')"
}

test_instances_that_no_ray_can_hit() {
    trace a 'def named(name): return bottom(name, triangles(facing(1)))
top(instance(named("sound")), instance(named("hidden"), mask=0), instance(named("flat"), scale=0),
    instance(named("lost"), x=NAN), instance(0), instance(bottom("bare")), instance(0, mask=0), instance(77),
    instance(build(2, 99, name="loaded")))
ray(hit=(1, 0, 0)); ray(x=50)'
    exits 0 pixlog why a.db --query 2
    has out 'no ray can hit flat, whose transform is singular'
    same "bad_transform: flat is singular; lost is not finite empty_instance: bare; instance 4 \
instance_mask_zero: hidden unknown_geometry: instance 7; loaded" "$(findings a.db)"
    same '1 0 0 255 0 sound; 1 1 0 0 0 hidden' \
        "$(sql a.db 'SELECT structure_id, instance, instance_id, mask, flags, name FROM instances LIMIT 2')"
    exits 0 pixlog why a.db --query 1 --json
    has err '2 of the instances have geometry that is not known'
}

test_a_mesh_that_is_inside_out() {
    local shell='def shell(flags, near, far): top(instance(bottom("ball", triangles(near, far)), flags=flags))
def backwards(z): return facing(z)[3:6] + facing(z)[:3] + facing(z)[6:]
'
    trace a "${shell}shell(0, backwards(1), facing(2)); ray(hit=(2, 0, 1), flags=CULL_BACK, count=5)"
    same 'inside_out: ball' "$(findings a.db)"
    trace a "${shell}shell(2, facing(1), backwards(2)); ray(hit=(2, 0, 1), flags=CULL_BACK, count=5)"
    same 'inside_out: ball, with FRONT_COUNTERCLOCKWISE' "$(findings a.db)"
    # Not from inside, nor where most rays hit its near side.
    trace a "${shell}shell(0, backwards(1), facing(2) + facing(-1)); ray(hit=(2, 0, 1), flags=CULL_BACK, count=5)"
    same '' "$(findings a.db)"
    trace a "${shell}shell(0, backwards(1), facing(2) + [4, -1, 1, 5, 2, 1, 6, -1, 1])
ray(hit=(2, 0, 1), flags=CULL_BACK, count=5); ray(x=5, hit=(1, 0, 2), flags=CULL_BACK, count=2)"
    same '' "$(findings a.db)"
}

test_a_stale_structure() {
    trace a 'door = bottom("door", triangles(facing(1)))
scene_build = top(instance(door))
bottom("other", triangles(facing(5))); tie(scene_build)
ray(hit=(1, 0, 0))
bottom("door", triangles(facing(2)), address=door); tie(scene_build)
ray(hit=(2, 0, 0)); ray()
top(instance(door))
ray(hit=(2, 0, 0))'
    same 'stale_structure: door' "$(findings a.db)"
    same '1 1 1 0; 2 3 1 1; 4 4 2 0' \
        "$(sql a.db 'SELECT first_query_id, last_query_id, structure_id, is_stale FROM structure_spans')"
    exits 0 pixlog why a.db --query 2
    has out 'door at t 2: the hit'
    has out 'a bottom level changed after the top level was built, so the result is undefined (door)'
}

test_never_hits_says_why_or_is_quiet() {
    local pillar='top(instance(bottom("pillar", triangles(facing(1))), mask=5))'
    trace a "$pillar; ray(x=9, count=5); ray(mask=2, count=5)"
    same 'never_hits: pillar for 5 of them: instance mask 0x05 and ray mask 0x02 share no bit' "$(findings a.db)"
    same '10 6' "$(json '.[] | .count, .example_query_id')"
    trace a "$pillar; ray(x=9, count=19, mask=2); ray(mask=2)"
    same 'never_hits: pillar for 1 of them: instance mask 0x05 and ray mask 0x02 share no bit' "$(findings a.db)"
    trace a "$pillar; ray(x=9); tie(0, doubt=2); ray(x=9, count=9)"
    same 'never_hits:  scene_unknown: ' "$(findings a.db)"
    trace a "$pillar; ray(t_max=0.5, count=10)"
    same 'never_hits: pillar for 10 of them: beyond TMax' "$(findings a.db)"
    exits 0 pixlog why a.db
    has out '10 rays ended before pillar'
    trace a "$pillar; ray(x=9, count=10)"
    same '' "$(findings a.db)"
    trace a "$pillar; tie(0, doubt=2); ray(x=9, count=10)"
    same 'never_hits:  scene_unknown: ' "$(findings a.db)"
    local ball='top(instance(bottom("ball", geometry(floats([-1, -1, 1, 1, 1, 3]), shape=1))))'
    trace a "$ball; ray(z=2, t_min=0.001, flags=0x200, count=10)"
    same '' "$(findings a.db)"
    trace a "$ball; ray(flags=0x200, count=10)"
    same 'never_hits: ball' "$(findings a.db | cut -d' ' -f1,2)"
    trace a 'top(instance(77)); ray(count=10)'
    same 'never_hits:  unknown_geometry: instance 0' "$(findings a.db)"
}

test_what_cannot_be_known_is_said() {
    trace a 'ray()
top(instance(bottom("", triangles(facing(1))), x=5)); ray(); ray(x=NAN)
tie(0, doubt=3); ray()'
    exits 0 pixlog why a.db
    has out '1 ray met nothing, such as query 2'
    exits 0 pixlog why a.db --json
    same '0 null nothing 1 2' "$(json '.[] | .site_id, .instance, .verdict, .rays, .example_query_id')"
    exits 0 pixlog why a.db
    has out '1 ray not replayed: the build of the top level was not recorded'
    has out '1 ray not replayed: a structure was replaced'
    has out "1 ray not replayed: the ray's numbers"
    refuses 'no ray can be replayed: a structure was replaced' why a.db --query 4 --json
    exits 0 pixlog decode "$data/dump.bin" -o plain.db
    refuses 'has no scene' why plain.db --query 1
    gzip -dc "$data/released/faults.db.gz" >old.db
    refuses 'has no scene' why old.db
    exits 0 pixlog query old.db 'SELECT count(*) AS n FROM instances' --format json
    same 0 "$(json '.[].n')"
}

test_a_large_trace_is_sampled_and_says_so() {
    trace a 'top(instance(bottom("", triangles(facing(1))))); ray(hit=(1, 0, 0), count=140000)'
    exits 0 pixlog check a.db
    has out 'replayed a sample of 4,096 of the 140,000 rays'
    exits 0 pixlog why a.db
    has out '140000 rays hit instance 0'
}

test_damaged_scenes_are_refused() {
    local case
    for case in \
        'scene.clear(); buffer(b"a")|follows no SCEN' \
        'raw("SBLD", 3, 0, 1, 0, 0, 0, 0)|unknown level' \
        'raw("SBLD", 0, 0, 1, 0, 1, 0, 0)|does not hold the geometries' \
        'raw("SBLD", 0, 0, 1, 0, 0, 0, 1)|has seen builds' \
        'raw("SBLD", 1, 0, 1, 0, 0, 1, 0)|buffer that has not come' \
        'build(1, 1, [triangles()])|inputs of another level' \
        'top(b"short")|part of an instance' \
        'bottom("", words(0, 0, 0, 3, 0, 9, 0, 0))|buffer that has not come' \
        'bottom("", geometry(b"", axes=4))|unknown shape or format' \
        'bottom("", geometry(b"", index_size=3))|unknown shape or format' \
        'bottom("", geometry(b"", transform=[1]))|not twelve floats' \
        'bottom("", *[geometry(b"", bytes(3 << 20), 1)] * 513)|more primitives than DXR allows' \
        'raw("SUPD", 2, 0, 0)|follows no build' \
        'top(); raw("SUPD", 8, 0, 0)|unknown fault' \
        'top(); ray(); bind("t0,space0", 1)|follows no tie' \
        'bottom(""); tie(1)|names a top level' \
        'top(); tie(1, doubt=1)|either a build or a known doubt' \
        'ray(); top(); raw("STIE", 0, 0, 1, 1)|starts before' \
        'top(); raw("SCEN"); tie(0, doubt=1)|second scene'; do
        dump a "${case%|*}"
        refuses "${case#*|}" decode a.bin
        has err 'a.bin: offset '
        holds ! -e a.db
    done
}

# The first has 2,100 times one buffer's 32,768 triangles.  The second reads two large buffers in turn.
test_meshes_past_the_limit_are_unknown() {
    trace a 'many = bottom("many", *[geometry(b"", bytes(3 << 15), 1)] * 2100)
slow = bottom("slow", *[geometry(bytes([i]) * (1 << 20), bytes(3), 1) for i in (0, 1)] * 900)
top(instance(many), instance(slow), instance(bottom("small", triangles(facing(1))))); ray(hit=(1, 2, 0))'
    has err 'a.bin: 2 of the meshes are left unknown, as they pass the limit of 67,108,864 primitives'
    same 'unknown_geometry: many; slow' "$(findings a.db)"
}

test_a_cut_dump_keeps_its_rays_and_trusts_no_open_tie() {
    dump a 'mesh = bottom("", triangles(facing(1)))
top(instance(mesh)); ray(hit=(1, 0, 0)); top(instance(mesh, z=1)); ray(hit=(2, 0, 0)); top(); ray()'
    head -c -24 a.bin >cut.bin
    exits 0 pixlog decode cut.bin
    same '1 1 NULL; 2 3 unrecorded' "$(sql cut.db 'SELECT first_query_id, last_query_id, doubt FROM structure_spans')"
}

test_scenes_stay_with_their_rays() {
    dump a 'top(instance(bottom("one", triangles(facing(1))))); ray(hit=(1, 0, 0))'
    dump b 'top(instance(bottom("two", triangles(facing(2))))); ray(hit=(2, 0, 0))'
    dump rays 'ray(hit=(3, 0, 0)); scene.clear()'
    dump alone 'build(1, 1, instances=buffer(instance(bottom("three", triangles(facing(3))))))'
    exits 0 pixlog pack a.bin rays.bin b.bin alone.bin -o all.bin
    exits 0 pixlog decode all.bin
    exits 0 pixlog why all.db --json
    same 'one hit three hit two hit' "$(json '.[] | .name, .verdict')"
    same 'one; three; two' "$(sql all.db 'SELECT instance_name FROM queries')"
    cp alone.bin other.bin
    refuses 'is a second scene for the rays of rays.bin' decode rays.bin alone.bin other.bin -o c.db
}

test_names_follow_ids_and_frames() {
    printf '%s\n' 'InstanceID,instance,frame,geometry,name,material' 7,,,,crate,wood '7,,2,,open crate,' 8,,,0,lid, \
        ,2,,,third, >names.csv
    trace a 'mesh = bottom("mesh", triangles(facing(1)))
for frame, ids in (1, [7, 8, 7]), (2, [8, 7, 7]):
    top(*[instance(mesh, x=5 * i, id=id) for i, id in enumerate(ids)])
    for i in range(3): ray(x=5 * i, hit=(1, i, 0))
    end_frame(frame)' --names names.csv
    same 'crate NULL; mesh lid; third NULL; mesh lid; open crate NULL; third NULL' \
        "$(sql a.db 'SELECT instance_name, geometry_name FROM queries')"
    same 'crate; mesh; third; mesh; open crate; third' "$(sql a.db 'SELECT name FROM instances ORDER BY structure_id, instance')"
    same '2 NULL third' "$(sql a.db 'SELECT * FROM names')"
    same 'crate NULL 7 NULL NULL material wood' "$(sql a.db 'SELECT * FROM name_properties')"
    exits 0 pixlog why a.db --query 4
    has out 'mesh/lid at t 1'
}

test_names_follow_ids_without_a_scene() {
    needs jq
    printf 'instance_id,name\n50,fence\n' >names.csv
    exits 0 pixlog decode "$data/faults/detail.bin" --names names.csv -o a.db
    same '2 fence' "$(sql a.db 'SELECT DISTINCT instance, instance_name FROM candidates WHERE instance_id = 50')"
    same 0 "$(sql a.db 'SELECT count(instance_name) FROM queries WHERE instance_id <> 50')"
}

pair='near, far = bottom("near", triangles(facing(1))), bottom("far", triangles(facing(2)))
'

test_diff_matches_instances_by_what_they_are() {
    trace a "${pair}top(instance(near), instance(far, x=5, id=1)); ray(hit=(1, 0, 0)); ray(x=5, hit=(2, 1, 0))"
    trace b "${pair}top(instance(far, x=5), instance(near, id=1)); ray(hit=(1, 1, 0)); ray(x=5, hit=(2, 0, 0))"
    exits 0 pixlog diff a.db b.db
    has out '0 rays differ and 2 are the same'
    # Another object at the same index and distance is a difference.
    trace c "${pair}top(instance(bottom('new', triangles(facing(1), facing(7))), z=0, x=0.01), instance(far, x=5, id=1))
ray(hit=(1, 0, 0)); ray(x=5, hit=(2, 1, 0))"
    exits 1 pixlog diff a.db c.db
    has out 'result: near to new, 1'
}

test_diff_follows_ids_that_were_once_indices() {
    trace a "${pair}top(*[instance(near, x=10 * i, id=i) for i in range(3)]); ray(x=-9)"
    trace b "${pair}top(instance(near, x=11, id=1), instance(near, x=21, id=2)); ray(x=-9)"
    exits 1 pixlog diff a.db b.db --json
    same 'removed 0 null moved 1 0 moved 2 1' "$(json '.instances[] | .change, .instance_a, .instance_b')"
}

test_diff_names_a_changed_id() {
    trace a "${pair}top(instance(near, id=7), instance(far, x=5, id=8)); ray(x=-9)"
    trace b "${pair}top(instance(near, id=7), instance(far, x=5, id=80, offset=2)); ray(x=-9)"
    exits 1 pixlog diff a.db b.db
    has out 'instance_id: far (instance 1), 8 to 80'
    has out 'hit_group_offset: far (instance 1), 0 to 2'
    exits 0 pixlog diff a.db b.db --allow instance_id --allow hit_group_offset
}

# Index 1 is a lamp in one room and a tower in the others.
test_top_levels_in_an_array_are_told_apart() {
    local rooms='sites("heap[as_index]")
wall, lamp, tower = [bottom(name, triangles(facing(z))) for name, z in (("wall", 9), ("lamp", 1), ("tower", 2))]
def rooms(*contents):
    for i, inside in enumerate(contents):
        build(1, i + 1, instances=buffer(instance(wall, x=50) + b"".join(inside)), name=f"room{i}")
    tie(0, doubt=2)
    for i, inside in enumerate(contents): bind(f"heap[{i}]", *([4 + i] if inside else [0, 4]))
'
    trace a "${rooms}rooms([instance(lamp)], [instance(tower)], [instance(tower)])
for i in range(3): ray(hit=(2 if i else 1, 1, 0), as_index=i)"
    trace b "${rooms}rooms([instance(lamp, mask=0)], [instance(tower, x=7)], []); [ray(as_index=i) for i in range(3)]"
    same 'lamp; tower; tower' "$(sql a.db 'SELECT instance_name FROM queries')"
    exits 0 pixlog why a.db --query 2
    has out 'thread 1,0, in room1: hit'
    exits 0 pixlog why a.db
    has out '1 ray hit tower in room2'
    same 'instance_mask_zero: lamp in room0 null_structure: heap[as_index]' "$(findings b.db)"
    exits 1 pixlog diff a.db b.db
    lacks err 'not compared'
    has out 'result: lamp to miss, 1'
    has out 'result: tower to miss, 2'
    has out 'mask: lamp (instance 1) in room0, 0xFF to 0x00'
    has out 'moved: tower (instance 1) in room1, '
    has out 'removed: tower (instance 1) in room2, now a null structure'
}

test_diff_blames_a_stale_structure_and_not_its_mesh() {
    local cloth='cloth = bottom("cloth", triangles(facing(1))); first = top(instance(cloth))
bottom("cloth", triangles(facing(2)), address=cloth)
'
    trace a "${cloth}top(instance(cloth)); ray(hit=(2, 0, 0))"
    trace b "${cloth}tie(first); ray(hit=(2, 0, 0))"
    exits 0 pixlog diff a.db b.db
    has err 'b.db: rays of B traced a stale structure'
    trace b 'ray(hit=(2, 0, 0)); scene.clear()'
    exits 0 pixlog diff a.db b.db
    has err 'instances were not compared'
}

test_diff_names_what_a_site_traced() {
    local other='top(instance(far)); ray(x=9, site=1); end_frame(1)'
    trace a "${pair}$other; top(instance(near)); ray(hit=(1, 0, 0))"
    trace b "${pair}$other; top(instance(near, mask=0)); ray()"
    exits 1 pixlog diff a.db b.db
    has out 'result: near to miss'
}

test_diff_names_each_change() {
    trace a "${pair}top(*[instance(near, x=10 * i, id=20 + i) for i in range(6)]); ray(x=-9)"
    trace b "${pair}top(instance(near, x=50.000002, id=25), instance(near, x=7, id=20), instance(near, x=10, id=21, mask=3),
    instance(near, x=20, id=22, flags=4), instance(bottom('near', triangles(facing(3))), x=30, id=23),
    instance(0, x=40, id=24), instance(far, x=60)); ray(x=-9)"
    exits 1 pixlog diff a.db b.db --json
    same 'added null 6 flags 2 3 mask 1 2 removed 4 null geometry 3 4 moved 0 1' \
        "$(json '.instances[] | .change, .instance_a, .instance_b')"
    exits 1 pixlog diff a.db b.db
    has out 'moved: near (instance 0, now 1), (0, 0, 0) to (7, 0, 0)'
    has out 'flags: near (instance 2, now 3), 0x00 to 0x04 (FORCE_OPAQUE)'
    has out 'mask: near (instance 1, now 2), 0xFF to 0x03'
    exits 0 pixlog diff a.db b.db --allow={added,removed,moved,mask,flags,geometry}
    has out '6 changes to instances; 6 allowed'
}

test_the_scene_exports_beside_the_rays() {
    trace a 'mesh = bottom("a \"quoted\" wall", triangles(facing(1)))
top(instance(mesh), instance(bottom("box", geometry(floats([0, 0, 0, 1, 2, 3]), shape=1)), x=5, scale=2), instance(mesh, z=4),
    instance(mesh, x=NAN), instance(bottom("bare")))
ray(hit=(1, 0, 0)); ray(x=NAN)'
    exits 0 pixlog export a.db queries -o a.glb
    has err 'leaves out 1 rays'
    has err 'leaves out 1 instances'
    refuses '.glb needs the columns' export a.db instances -o b.glb
    python3 - >out <<'END'
import json, struct
data = open("a.glb", "rb").read()
magic, version, size, length, kind = struct.unpack_from("<4sIII4s", data)
gltf = json.loads(data[20:20 + length])
binary = data[28 + length:]
assert (magic, version, size, kind, length % 4) == (b"glTF", 2, len(data), b"JSON", 0)
assert struct.unpack_from("<I4s", data, 20 + length) == (len(binary), b"BIN\0") == (gltf["buffers"][0]["byteLength"], b"BIN\0")
for node in [gltf["nodes"][i] for i in gltf["scenes"][0]["nodes"]]:
    accessor = gltf["accessors"][gltf["meshes"][node["mesh"]]["primitives"][0]["attributes"]["POSITION"]]
    view = gltf["bufferViews"][accessor["bufferView"]]
    points = [struct.unpack_from("<3f", binary, view["byteOffset"] + i * view["byteStride"]) for i in range(accessor["count"])]
    assert [list(map(f, zip(*points))) for f in (min, max)] == [accessor["min"], accessor["max"]]
    print(node["name"], node["mesh"], len(points), *map(int, accessor["max"] + node.get("matrix", [])[::2]))
END
    same 'a "quoted" wall 0 0 3 1 2 1 1 0 0 0 0 1 0 0
a "quoted" wall 2 0 3 1 2 1 1 0 0 0 0 1 0 4
box 1 1 36 1 2 3 2 0 0 0 0 1 5 0
rays 2 2 0 0 1' "$(cat out)"
}

test_a_report_holds_no_geometry() {
    dump a 'top(instance(bottom("", triangles([1234.5, 0, 0, 1234.5, 1, 0, 1235.5, 0, 0])))); ray()'
    dump b 'top(instance(bottom("", triangles(*[facing(-z) for z in range(1, 999)])))); ray()'
    mkdir a b
    local name
    for name in a b; do
        exits 0 pixlog decode $name.bin -o $name/same.db
        exits 0 pixlog report $name/same.db -o $name/report.html
    done
    cmp <(sed 's/[ab]\.bin//' a/report.html) <(sed 's/[ab]\.bin//' b/report.html)
}

run_tests
