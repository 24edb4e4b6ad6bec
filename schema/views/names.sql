-- needs: names
CREATE VIEW names (
  -- The engine's names, from `pixlog decode --names` or the scene, for indices that keep theirs throughout.
  instance,  -- InstanceIndex.
  geometry,  -- GeometryIndex; NULL where the name is the instance's.
  name       -- As it was given.
) AS
SELECT instance, nullif(geometry, -1), name FROM name WHERE segment_id = 0;

CREATE VIEW name_properties (
  -- One row for each further cell of the file of `pixlog decode --names` that is not empty.
  name,         -- Joins to instance_name or geometry_name in queries.
  instance,     -- The InstanceIndex that its row names; NULL if that goes by ID.
  instance_id,  -- Otherwise, the InstanceID.
  geometry,     -- As in names.
  frame,        -- NULL for any.
  key,          -- The column's heading.
  value         -- As text.
) AS
SELECT name, iif(is_id, NULL, key), iif(is_id, key, NULL), nullif(geometry, -1), nullif(frame, 0), heading, value
FROM pixlog_naming JOIN pixlog_name_cell ON naming_id = id;
