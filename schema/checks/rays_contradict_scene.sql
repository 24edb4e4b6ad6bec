-- severity: warning
-- needs: scene
-- advice: The top level that these rays are presumed to have traced cannot give their results; `pixlog why` has
--   the details. They may have traced a null structure or another top level, or an update that could not be
--   checked may have been illegal. `pixlog capture` follows the bindings, and can tell if the driver is at fault.
SELECT query_id,
       coalesce((SELECT name FROM instances AS i WHERE (i.structure_id, i.instance) = (n.structure_id, n.instance)),
                'instance ' || instance) AS detail
FROM pixlog_replay_note AS n WHERE unexplained IS NOT NULL AND has_excuse;
