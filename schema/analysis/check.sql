-- `pixlog check`, once `pixlog_breaches` and `pixlog_allowances` are filled.
CREATE TEMP TABLE answer_findings AS
SELECT *, EXISTS (SELECT 1 FROM pixlog_allowances AS a
                  WHERE a.rule = f.rule AND coalesce(a.site_id, f.site_id) IS f.site_id) AS allowed
FROM (
@include(findings)
) AS f
ORDER BY rule NOT IN ('rays_lost', 'dump_truncated', 'candidates_lost', 'values_lost', 'log_full', 'not_logged'), severity, site_id, rule;
