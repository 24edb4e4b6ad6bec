# Joins a public header and its C files into one header.
#
#     awk -f amalgamate.awk -v root=FOLDER -v name=PIXLOG_X PUBLIC.h FILE.c...
#
# The files are named from `root`, as their includes are.  The C files follow the header, for the
# translation unit that defines PIXLOG_X_IMPLEMENTATION.  So that they cannot clash with that unit's
# own code, their functions become static, and each name that they declare at file scope gains the
# prefix pxl_ or PXL_.

BEGIN {
    while (read_line(ARGV[1]))
        print line
    included[ARGV[1]] = 1
    for (i = 2; i < ARGC; i++)
        gather(ARGV[i])
    for (i = 1; i <= line_count; i++)
        split_into_tokens(lines[i])
    find_private_names()

    print "\n#if defined(" name "_IMPLEMENTATION) && !defined(" name "_IMPLEMENTED)"
    print "#define " name "_IMPLEMENTED"
    print "\n/* The rest is assembled from pixlog's sources when it is built. */"
    for (i = 1; i <= token_count; i++)
        printf "%s", (tokens[i] in private) ? prefixed(tokens[i]) : tokens[i]
    print "\n#endif"
    exit
}

function read_line(path,    status) {
    status = getline line < (root "/" path)
    if (status < 0) {
        print "amalgamate.awk: cannot read " root "/" path > "/dev/stderr"
        exit 1
    }
    return status
}

# A definition has its name at the start of a line, and a prototype its type.
function is_prototype(text) {
    return text ~ /^[A-Za-z][A-Za-z0-9_ ]* \**[a-z0-9_]+\(/ && text !~ /^(static|typedef) /
}

function gather(path,    quoted) {
    if (path in included)
        return
    included[path] = 1
    lines[++line_count] = "\n/* ---- " path " ---- */"
    while (read_line(path)) {
        if (split(line, quoted, "\"") == 3 && quoted[1] == "#include ")
            gather(quoted[2])
        else if (line != "" || lines[line_count] != "")
            lines[++line_count] = (is_prototype(line) ? "static inline " : "") line
    }
}

# The length of the token that starts `text`.  Sets `kind` to "space", "word" or "other".
function measure_token(text,    end) {
    kind = "space"
    if (in_comment || text ~ /^\/\*/) {
        end = index(text, "*/")
        in_comment = !end
        return end ? end + 1 : length(text)
    }
    if (match(text, /^[ \n]+/))
        return RLENGTH
    kind = "word"
    if (match(text, /^[A-Za-z0-9_]+/))
        return RLENGTH
    kind = "other"
    return match(text, /^(#include.*|#[a-z]+|"([^"\\]|\\.)*"|'([^'\\]|\\.)*')/) ? RLENGTH : 1
}

# Also lists the tokens of C proper in `code`, and takes the names of macros as private.
function split_into_tokens(text,    size, token, previous) {
    in_directive = in_directive || (!in_comment && text ~ /^#/)
    for (text = text "\n"; text != ""; text = substr(text, size + 1)) {
        size = measure_token(text)
        token = tokens[++token_count] = substr(text, 1, size)
        if (kind == "space")
            continue
        if (previous == "#define")
            make_private(token)
        if (!in_directive)
            code[++code_count] = token
        previous = token
    }
    in_directive = in_directive && previous == "\\"
}

function make_private(word) {
    if (word ~ /^[A-Za-z]/ && tolower(word) !~ /^pixlog_/)
        private[word] = 1
}

# Outside all brackets, a declared name stands before one of ( [ { = or ;.  Enumerators are the
# only other names with file scope.
function find_private_names(    i, depth, in_enum) {
    for (i = 1; i <= code_count; i++) {
        if (code[i] ~ /^[({[]$/) {
            in_enum = in_enum || (code[i] == "{" && (code[i - 1] == "enum" || code[i - 2] == "enum"))
            depth++
        } else if (code[i] ~ /^[])}]$/) {
            in_enum = in_enum && code[i] != "}"
            depth--
        } else if (in_enum ? code[i - 1] ~ /^[{,]$/ : !depth && code[i + 1] ~ /^[({[=;]$/) {
            if (code[i] != "enum")
                make_private(code[i])
        }
    }
}

function prefixed(word) {
    return (word ~ /^[A-Z]/ ? "PXL_" : "pxl_") word
}
