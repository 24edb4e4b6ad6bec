-- severity: error
-- needs: scene
-- advice: The structure that was bound cannot give this result, beyond rounding; `pixlog why` has the details.
--   Make sure that a barrier follows each build, and that no structure was freed or overwritten. If so, report
--   it to the makers of the driver: lavapipe is known to lose what follows an inactive primitive, or an
--   instance that no ray can hit.
SELECT query_id,
       coalesce((SELECT name FROM instances AS i WHERE (i.structure_id, i.instance) = (n.structure_id, n.instance)),
                'instance ' || instance) AS detail
FROM pixlog_replay_note AS n WHERE unexplained IS NOT NULL AND NOT has_excuse;
