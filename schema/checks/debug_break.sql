-- severity: warning
-- needs: values
-- advice: The shader called DebugBreak(). See which condition leads to that line.
SELECT * FROM ray_values WHERE name = 'DebugBreak()';
