# Reads C files and what they include, for header.awk and library.awk.  Files are named from the
# variable `root`, as their includes are; and SPIRV-Headers' from `spirv`.
#
#     lines[], line_files[]        the text, each header once
#     tokens[], token_files[]      the same with its spaces and comments
#     code[], code_tokens[]        the tokens of C proper, and their places in tokens[]
#
# For each name with file scope, these call the other script's declare(name, kind, file).  The kind
# is "macro", "tag", "external" or "internal".

function locate(path) {
    return (path ~ /^spirv\// ? spirv : root) "/" path
}

function read_line(path,    status) {
    status = getline line < locate(path)
    if (status < 0) {
        print "cannot read " locate(path) > "/dev/stderr"
        exit 1
    }
    return status
}

function add_line(text, file) {
    lines[++line_count] = text
    line_files[line_count] = file
}

# A table of macro calls is part of each file that includes it.
function gather(path, includer,    quoted, file) {
    if (path in included)
        return
    file = path ~ /\.def$/ ? includer : path
    if (file == path)
        included[path] = 1
    add_line("\n/* ---- " path " ---- */", file)
    while (read_line(path)) {
        if (split(line, quoted, "\"") == 3 && quoted[1] == "#include ")
            gather(quoted[2], file)
        else if (split(line, quoted, /[<>]/) == 3 && line ~ /^#include <spirv\//)
            gather(quoted[2], file)
        else if (line ~ /^static const [a-z ]*(Spv|GLSLstd450)(Version|Revision) /)
            continue # GCC warns of an unused constant, except in a header.
        else if (line != "" || lines[line_count] != "")
            add_line(line, file)
    }
    close(locate(path))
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
    return match(text, /^(#include.*|#[a-z]+|->|"([^"\\]|\\.)*"|'([^'\\]|\\.)*')/) ? RLENGTH : 1
}

function split_into_tokens(text, file,    size, token, previous) {
    in_directive = in_directive || (!in_comment && text ~ /^#/)
    for (text = text "\n"; text != ""; text = substr(text, size + 1)) {
        size = measure_token(text)
        token = tokens[++token_count] = substr(text, 1, size)
        token_files[token_count] = file
        if (kind == "space")
            continue
        if (previous == "#define")
            declare(token, "macro", file)
        if (!in_directive) {
            code[++code_count] = token
            code_tokens[code_count] = token_count
        }
        previous = token
    }
    in_directive = in_directive && previous == "\\"
}

function is_tag_keyword(word) {
    return word ~ /^(struct|union|enum)$/
}

# Outside all brackets, a declared name stands before one of ( [ { = or ;.  Enumerators are the
# only other names with file scope.
function find_names(    i, depth, in_enum, is_internal, file) {
    for (i = 1; i <= line_count; i++)
        split_into_tokens(lines[i], line_files[i])
    for (i = 1; i <= code_count; i++) {
        file = token_files[code_tokens[i]]
        if (code[i] ~ /^[({[]$/) {
            in_enum = in_enum || (code[i] == "{" && (code[i - 1] == "enum" || code[i - 2] == "enum"))
            if (!depth++ && code[i - 1] code[i] == "){")
                is_internal = 0
        } else if (code[i] ~ /^[])}]$/) {
            in_enum = in_enum && code[i] != "}"
            depth--
        } else if (!depth && code[i] ~ /^(static|typedef|;)$/) {
            is_internal = code[i] != ";"
        } else if (code[i] !~ /^[A-Za-z]/ || is_tag_keyword(code[i]) || code[i] code[i + 1] ~ /^[A-Z_]+\($/) {
            continue # The last is a macro's use.
        } else if (in_enum ? code[i - 1] ~ /^[{,]$/ : !depth && code[i + 1] ~ /^[({[=;]$/) {
            if (!is_tag_keyword(code[i - 1]))
                declare(code[i], in_enum || is_internal ? "internal" : "external", file)
            else if (code[i + 1] == "{")
                declare(code[i], "tag", file)
        }
    }
}
