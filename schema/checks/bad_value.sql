-- severity: warning
-- advice: A value that the shader logged is NaN or infinite. Look for a division by 0 before that line.
SELECT *, name AS detail FROM ray_values WHERE is_nan OR abs(value) = 9e999;
