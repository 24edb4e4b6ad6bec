-- Shows a trace of schema 1 as one of today's, through temporary views: the file is never written.
-- decode/trace/upgrade.c has the functions.  The tables that are not named here have not changed.

-- Schema 1 packed the small fields into `bits`, and scaled t as well.
CREATE TEMP VIEW query_log AS SELECT
  id, segment_id, x, y, z,
  (bits >> 24 & 3) | ((bits >> 27 & 127) << 2) | ((bits >> 34 & 1) << iif(bits & 3, 10, 9)) AS marks,
  iif(x IS NULL, NULL, pixlog_ordinal(id, x)) AS ordinal,
  iif(bits & 8, 3, bits & 3) AS outcome, candidate_count,
  NULL AS parent, NULL AS depth,
  pixlog_length2(dir_x / 0x80000000, dir_y / 0x80000000, dir_z / 0x80000000) AS length2,
  site_id, bits >> 8 & 255 AS mask, flags, bits >> 16 & 255 AS invocation,
  origin_x, origin_y, origin_z, pixlog_decimal(t_min / 0x2000000000) AS t_min, dir_x, dir_y, dir_z,
  iif(bits & 3 = 0, pixlog_decimal(t / 0x1000000), NULL) AS t_max,
  iif(instance IS NULL, NULL, pixlog_decimal(t / 0x1000000)) AS t_hit,
  instance, geometry, primitive, bits >> 2 & 3 AS reason, as_index, bits >> 35 & 0xFFFF AS subcall,
  bits >> 4 & 1 AS helper, bits >> 5 & 1 AS helper_unknown,
  bits >> 6 & 1 AS invalid, bits >> 7 & 1 AS overflowed, raw_identity,
  NULL AS miss_index, NULL AS shader_id
FROM main.query_log;

CREATE TEMP VIEW candidate_log AS SELECT
  id, segment_id, x, y, z, (bits >> 24 & 3) | ((bits >> 27 & 7) << 2) AS marks, ordinal, bits >> 2 & 3 AS link,
  query_id, first_owner, last_owner,
  site_id, bits >> 8 & 255 AS mask, flags, bits >> 16 & 255 AS invocation, bits & 3 AS kind,
  pixlog_decimal(t / 0x1000000) AS t, u, v, instance, geometry, primitive,
  bits >> 26 & 1 AS non_opaque_box, as_index, bits >> 35 & 0xFFFF AS subcall,
  bits >> 4 & 1 AS helper, bits >> 5 & 1 AS helper_unknown,
  bits >> 6 & 1 AS invalid, bits >> 7 & 1 AS overflowed, raw_identity,
  NULL AS shader_id
FROM main.candidate_log;

CREATE TEMP VIEW query_totals AS SELECT
  segment_id, site_id, flags, mask,
  CASE state & 11 WHEN 0 THEN 'miss' WHEN 1 THEN 'triangle' WHEN 2 THEN 'procedural'
                  ELSE 'unknown' END AS outcome,
  CASE state >> 2 WHEN 0 THEN 'completed' WHEN 1 THEN 'aborted' WHEN 2 THEN 'retraced'
                  ELSE 'exited' END AS reason,
  has_nan, records, counted, candidates,
  iif(state & 11 IN (1, 2), pixlog_decimal(min_t), NULL) AS min_t_hit,
  iif(state & 11 IN (1, 2), pixlog_decimal(max_t), NULL) AS max_t_hit, min_length, max_length,
  NULL AS min_t_min, NULL AS max_t_min, NULL AS min_depth, NULL AS max_depth, 0 AS in_waves, 0 AS lanes,
  NULL AS max_origin, 0 AS hits_parent,
  iif(state & 3, NULL, pixlog_decimal(min_t)) AS min_t_max,
  iif(state & 3, NULL, pixlog_decimal(max_t)) AS max_t_max
FROM main.query_totals;

CREATE TEMP VIEW candidate_totals AS SELECT
  segment_id, site_id, flags, mask, iif(state & 1, 'triangle', 'procedural') AS kind,
  CASE state >> 2 WHEN 0 THEN 'exact' WHEN 1 THEN 'inferred' WHEN 2 THEN 'ambiguous'
                  ELSE 'orphan' END AS link,
  has_nan, records, 0 AS committed
FROM main.candidate_totals;

CREATE TEMP VIEW segment AS SELECT
  *, coalesce(queries_lost > 0, NOT has_all_queries AND id IN (
       SELECT segment_id FROM main.candidate_totals WHERE state >> 2 = 3)) AS lacks_queries,
  NULL AS frame, NULL AS width, NULL AS height, NULL AS depth,
  NULL AS max_recursion, NULL AS miss_records, NULL AS hit_group_records
FROM main.segment;

CREATE TEMP VIEW pixlog_shader AS
SELECT id AS site_id, min(id) OVER (
  PARTITION BY stage, entry, id - (SELECT value FROM main.site_property WHERE site_id = id AND key = 'local')) AS shader
FROM main.site;

CREATE TEMP VIEW step AS SELECT
  id, invocation, shader, instruction, register, type, bits,
  iif(type = 'f', pixlog_decimal(number), number) AS number
FROM main.step;

CREATE TEMP VIEW name AS SELECT instance, geometry, 0 AS segment_id, name FROM main.name;
CREATE TEMP VIEW pixlog_naming AS
SELECT instance AS key, geometry, 0 AS is_id, 0 AS frame, name, NULL AS id FROM main.name;

-- Of the features, it can have only names and steps.
CREATE TEMP VIEW pixlog_traits AS SELECT 0 AS api, EXISTS (SELECT 1 FROM main.name) + 32 * EXISTS (SELECT 1 FROM main.step) AS features,
  0 AS lacks_nothing, 0 AS cleared, NULL AS stamp;

CREATE TEMP TABLE pixlog_name_cell (naming_id, heading, value);
CREATE TEMP TABLE pixlog_aim (segment_id, site_id, x, y, z, radius);
CREATE TEMP TABLE pixlog_value_log (id, segment_id, x, y, z, query_id, site_id, v0, v1, v2, v3, nans);
CREATE TEMP TABLE pixlog_value_site (site_id, component, name, is_float, file, line, col);
CREATE TEMP TABLE pixlog_ray_shader (id, stage, name, file, line, col);
CREATE TEMP TABLE pixlog_shader_totals (segment_id, site_id, shader_id, decision, runs);
CREATE TEMP TABLE pixlog_unlogged (what, reason);
CREATE TEMP TABLE pixlog_step_query (step_id, query_id);
CREATE TEMP TABLE pixlog_mesh (id, low_x, low_y, low_z, high_x, high_y, high_z, slack, geometries, mirrored,
  primitives, active, bad_indices, bad_geometry, bad_primitive, bad_vertices, inverted_boxes, hash);
CREATE TEMP TABLE pixlog_build (id, scene, address, action, mesh_id, name, update_fault, update_geometry,
  update_element);
CREATE TEMP TABLE pixlog_structure (id, build_id, scene, seen, list_id, instances, frame, last_seen);
CREATE TEMP TABLE pixlog_instance (list_id, instance, instance_id, mask, flags, hit_group_offset, address, fault,
  m00, m01, m02, m03, m10, m11, m12, m13, m20, m21, m22, m23);
CREATE TEMP TABLE pixlog_tie (first_query_id, last_query_id, segment_id, structure_id, doubt, seen, changed);
CREATE TEMP TABLE pixlog_site_tie (first_query_id, site_id, as_index, structure_id, doubt, is_bound, changed);
CREATE TEMP TABLE pixlog_replay (segment_id, site_id, tried, replayed, sure);
CREATE TEMP TABLE pixlog_obstacle (segment_id, site_id, structure_id, instance, verdict, reason, rays,
  query_id);
CREATE TEMP TABLE pixlog_replay_note (query_id, structure_id, instance, geometry, unexplained, has_excuse);

-- The last three tables take a scan of the logs, so each is filled when it is first read:
-- pixlog_fill('T') copies the view T_source into T, once.

CREATE TEMP TABLE pixlog_groups (
  segment_id, site_id, rays, hits, unknown, masked, size, width, height, continuing,
  PRIMARY KEY (segment_id, site_id)
) WITHOUT ROWID;

CREATE TEMP VIEW pixlog_groups_source AS
SELECT segment_id, site_id, rays, hits, unknown, masked, (
  SELECT pixlog_size(rank, origin_x, origin_y, origin_z, dir_x, dir_y, dir_z, t_hit)
  FROM pixlog_sample AS s CROSS JOIN queries AS q ON q.id = s.query_id
  WHERE s.segment_id = here.segment_id AND s.site_id = here.site_id AND s.rank < @span_rays()
), width, height, NULL
FROM (SELECT segment_id, site_id, sum(records) AS rays,
             sum(records * (outcome IN ('triangle', 'procedural'))) AS hits,
             sum(records * (outcome = 'unknown')) AS unknown, sum(records * (mask = 0)) AS masked
      FROM temp.query_totals GROUP BY segment_id, site_id) AS here
JOIN (SELECT segment_id, site_id, coalesce(max(x), 0) + 1 AS width, coalesce(max(y), 0) + 1 AS height
      FROM main.query_log GROUP BY segment_id, site_id) USING (segment_id, site_id);

CREATE TEMP VIEW pixlog_site_segment AS
SELECT pixlog_groups.* FROM (SELECT 1 WHERE pixlog_fill('pixlog_groups') LIMIT 1) CROSS JOIN pixlog_groups;

CREATE TEMP TABLE pixlog_kinds (
  segment_id, site_id, kind, candidates, unlinked, orphans, detailed, any_taken, any_passed_over, of_pipeline,
  PRIMARY KEY (segment_id, site_id, kind)
) WITHOUT ROWID;

CREATE TEMP VIEW pixlog_kinds_source AS
SELECT c.segment_id, c.site_id, iif(c.bits & 1, 'triangle', 'procedural'), count(*),
       sum(c.query_id IS NULL), sum(c.bits & 12 = 12), 0,
       max((c.instance, c.geometry, c.primitive) IS (q.instance, q.geometry, q.primitive)),
       max((q.bits & 11 = 0 OR q.instance IS NOT NULL AND c.t < q.t) IS TRUE), 0
FROM main.candidate_log AS c LEFT JOIN main.query_log AS q ON q.id = c.query_id
GROUP BY 1, 2, 3;

CREATE TEMP VIEW pixlog_site_kind AS
SELECT pixlog_kinds.* FROM (SELECT 1 WHERE pixlog_fill('pixlog_kinds') LIMIT 1) CROSS JOIN pixlog_kinds;

CREATE TEMP TABLE pixlog_ranks (
  segment_id, site_id, rank, query_id, PRIMARY KEY (segment_id, site_id, rank)
) WITHOUT ROWID;

-- The first test only spares the sort most rays: it passes twice as many as the sample needs.
CREATE TEMP VIEW pixlog_ranks_source AS
SELECT * FROM (
  SELECT segment_id, site_id,
         row_number() OVER (PARTITION BY segment_id, site_id ORDER BY hash, id) - 1 AS rank, id
  FROM (SELECT segment_id, site_id, id,
               pixlog_sample_hash(x, y, origin_x / 0x2000000, origin_y / 0x2000000,
                                  origin_z / 0x2000000, dir_x / 0x80000000, dir_y / 0x80000000,
                                  dir_z / 0x80000000) AS hash
        FROM main.query_log)
  CROSS JOIN (SELECT segment_id, site_id, sum(records) AS rays FROM main.query_totals GROUP BY 1, 2)
    USING (segment_id, site_id)
  WHERE hash * rays < (2 * @sample_size() << 32))
WHERE rank < @sample_size();

CREATE TEMP VIEW pixlog_sample AS
SELECT pixlog_ranks.* FROM (SELECT 1 WHERE pixlog_fill('pixlog_ranks') LIMIT 1) CROSS JOIN pixlog_ranks;
