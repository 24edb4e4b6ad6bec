-- Of chosen_launches, those whose threads are not the pixels of the main launch: the largest that has the
-- shape of a screen.  Rounding up to whole groups makes no other size.  Where no size is given, a pass that
-- only lacks rays near two borders must not be taken for a smaller one.
CREATE TEMP TABLE pixlog_apart AS
WITH main AS (
  SELECT width AS main_width, height AS main_height FROM chosen_launches
  -- A shader that a ray runs sees only some of its launch's threads.
  ORDER BY NOT is_given AND site_id IN (
             SELECT id FROM sites WHERE stage IN ('closesthit', 'miss', 'anyhit', 'intersection', 'callable')),
           1.0 * width / height BETWEEN 0.4 AND 4 DESC, height > 1 DESC, width * height DESC, is_given DESC LIMIT 1)
SELECT segment_id, site_id, rays, width, height, is_given, main_width, main_height
FROM (SELECT *, 1.0 * width / main_width AS across, 1.0 * height / main_height AS down FROM chosen_launches, main)
WHERE CASE WHEN is_given THEN @sides_differ(width main_width) OR @sides_differ(height main_height)
           WHEN is_grid AND NOT continues
           THEN max(across, down) <= 0.55 OR across <= 0.78 AND abs(across - down) < 0.015
                OR abs(2 * width - main_width) <= 1 AND across < 1 AND height = main_height
                OR max(across, down) > 2 END;
