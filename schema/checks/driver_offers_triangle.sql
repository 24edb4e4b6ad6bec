-- severity: error
-- advice: A triangle was a candidate under FORCE_OPAQUE or CULL_NON_OPAQUE. Report it to the makers
--   of the driver.
SELECT * FROM checked_candidates
WHERE flags & 0x81 AND kind = 'triangle' AND flags & 0x100 = 0 AND mask <> 0 AND sound;
