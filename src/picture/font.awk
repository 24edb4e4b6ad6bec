# From a BDF font whose glyphs fill their cells, to the array of font.h.
BEGIN { print "#include \"src/picture/font.h\"\nconst struct glyph font_glyphs[] = {" }
$1 == "ENCODING" { code_point = $2 }
$1 == "DWIDTH" { width = $2 }
$1 == "ENDCHAR" { print "{" code_point "," width ",{" rows "}},"; in_rows = 0; count++ }
in_rows { rows = rows "0x" $1 "," }
$1 == "BITMAP" { in_rows = 1; rows = "" }
END { print "};\nconst size_t font_glyph_count = " count ";"; exit !count }
