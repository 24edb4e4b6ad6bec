-- severity: warning
-- needs: values
-- advice: A value that the shader logged is NaN or infinite. Look for a division by 0 before that line.
--
-- A vector counts once.
SELECT *, name AS detail FROM ray_values
WHERE (is_nan OR abs(value) = 9e999)
  AND NOT EXISTS (SELECT 1 FROM ray_values AS v
                  WHERE v.id = ray_values.id AND v.component < ray_values.component
                    AND (v.is_nan OR abs(v.value) = 9e999));
