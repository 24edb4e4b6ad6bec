-- severity: error
-- needs: values
-- advice: Threads of one wave index an array of resources differently, and some GPUs then give them
--   all the same resource. Wrap the whole index in NonUniformResourceIndex(), since adding to it
--   afterwards loses the mark. A loop that takes one lane's index at a time is no cure, as the
--   compiler may move the access out of it.
--
-- The value is the thread's index, and then that of its wave's first lane.
SELECT *, name AS detail FROM ray_values WHERE name GLOB 'index(*' AND component = 0;
