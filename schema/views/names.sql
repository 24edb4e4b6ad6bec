CREATE VIEW names (
  -- The engine's names, from `pixlog decode --names`.
  instance,  -- InstanceIndex.
  geometry,  -- GeometryIndex; NULL where the name is the instance's.
  name       -- As it was given.
) AS
SELECT instance, nullif(geometry, -1), name FROM name;
