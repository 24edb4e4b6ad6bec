# Joins a public header and its C files into one header.
#
#     awk -f sources.awk -f header.awk -v root=FOLDER -v name=PIXLOG_X PUBLIC.h FILE.c...
#
# The C files follow the header, for the translation unit that defines PIXLOG_X_IMPLEMENTATION.  So
# that they cannot clash with that unit's own code, their functions become static, and each name
# that they declare at file scope gains the prefix pxl_ or PXL_.

BEGIN {
    while (read_line(ARGV[1]))
        print line
    included[ARGV[1]] = 1
    for (i = 2; i < ARGC; i++)
        gather(ARGV[i])
    for (i = 1; i <= line_count; i++)
        lines[i] = (is_prototype(lines[i]) ? "static inline " : "") lines[i]
    find_names()

    print "\n#if defined(" name "_IMPLEMENTATION) && !defined(" name "_IMPLEMENTED)"
    print "#define " name "_IMPLEMENTED"
    print "\n/* The rest is assembled from pixlog's sources when it is built. */"
    for (i = 1; i <= token_count; i++)
        printf "%s", (tokens[i] in private) ? prefixed(tokens[i]) : tokens[i]
    print "\n#endif"
    exit
}

# A definition has its name at the start of a line, and a prototype its type.
function is_prototype(text) {
    return text ~ /^[A-Za-z][A-Za-z0-9_ ]* \**[a-z0-9_]+\(/ && text !~ /^(static|typedef) /
}

function declare(word, what, file) {
    if (word ~ /^[A-Za-z]/ && tolower(word) !~ /^pixlog_/)
        private[word] = 1
}

function prefixed(word) {
    return (word ~ /^[A-Z]/ ? "PXL_" : "pxl_") word
}
