-- severity: error
-- advice: Threads of one wave index an array of resources differently, and some GPUs then give them
--   all the same resource. Wrap the index in NonUniformResourceIndex().
--
-- The value is the thread's index, and then that of its wave's first lane.
SELECT *, name AS detail FROM ray_values WHERE name GLOB 'index(*' AND component = 0;
