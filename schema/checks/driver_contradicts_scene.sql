-- severity: error
-- needs: scene
-- advice: The scene cannot give this result, beyond rounding; `pixlog why` has the details. Make sure that
--   the ray traced the recorded structure and no null one, that a barrier follows each build, and that no
--   update made anything active or inactive. If so, report it to the makers of the driver: lavapipe is known to
--   lose what follows an inactive primitive, or an instance that no ray can hit.
SELECT query_id,
       coalesce((SELECT name FROM instances AS i WHERE (i.structure_id, i.instance) = (n.structure_id, n.instance)),
                'instance ' || instance) AS detail
FROM pixlog_replay_note AS n WHERE unexplained IS NOT NULL;
