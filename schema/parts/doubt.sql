-- The word for `doubt`; NULL for none.
CASE doubt WHEN 1 THEN 'unrecorded' WHEN 2 THEN 'several' WHEN 3 THEN 'unordered' WHEN 4 THEN 'null' WHEN 5 THEN 'mixed' END
