-- Of chosen_launches, those whose threads are not the pixels of the main launch: the largest, with
-- a line of threads coming last.  Rounding up to whole groups, or a border without rays, is no other size.
WITH main AS (
  SELECT width AS main_width, height AS main_height FROM chosen_launches
  ORDER BY height > 1 DESC, width * height DESC, is_given DESC LIMIT 1)
INSERT INTO pixlog_apart
SELECT segment_id, site_id, rays, width, height, is_given, main_width, main_height
FROM chosen_launches, main
WHERE CASE WHEN is_given THEN width NOT BETWEEN 0.78 * main_width AND main_width / 0.78
                           OR height NOT BETWEEN 0.78 * main_height AND main_height / 0.78
           WHEN is_grid AND NOT continues THEN width <= 0.78 * main_width AND height <= 0.78 * main_height
                                            OR height = 1 AND width > main_width END;
