-- The loss that launches.sql makes.
INSERT INTO answer_losses
SELECT 'other_launch_size', 'chosen', sum(rays),
       format('Left out: %s %s %dx%d, not %dx%d, whose threads %s other pixels',
              iif(count(DISTINCT segment_id) > 1, count(DISTINCT segment_id) || ' launches', 'a launch'),
              iif(is_given, 'of', iif(count(DISTINCT segment_id) > 1, 'that seem to be', 'that seems to be')), width, height, main_width, main_height,
              iif(is_given, 'are', 'may be')),
       format('So are any findings there. Choose one with --segment %d --site %d, or add --mix-sizes.', min(segment_id), site_id)
FROM pixlog_apart GROUP BY width, height, is_given;
