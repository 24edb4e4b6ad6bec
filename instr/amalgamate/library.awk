# Joins a library's C files, and all that they include, into one C file.
#
#     awk -f sources.awk -f library.awk -v root=FOLDER PROLOGUE.h FILE.c...
#
# Macros give the names that the linker sees the prefix pxl_, unless they are public.  Where two
# files declare one name, a C file's gains that file's name.

BEGIN {
    while (read_line(ARGV[1]))
        print line
    for (i = 2; i < ARGC; i++)
        if (ARGV[i] ~ /\.c$/)
            gather(ARGV[i])
    find_names()
    find_members()
    find_constants()

    print ""
    for (i = 1; i <= external_count; i++)
        print "#define " externals[i] " pxl_" externals[i]
    for (i = 1; i <= token_count; i++) {
        printf "%s", clashes(i) ? qualified(tokens[i], token_files[i]) : tokens[i]
        if (tokens[i] !~ /^([ \n]|\/\*)/)
            before = tokens[i]
    }
    exit
}

function note_owner(key, file) {
    if (!is_owner[file, key]++)
        owners[key]++
}

function declare(word, what, file,    key) {
    key = (what == "tag" ? "struct " : "") word
    note_owner(key, file)
    declared[file, key] = what
    if (what == "external" && file ~ /\.c$/ && word ~ /^[a-z]/ && word !~ /^pixlog_/ && !is_listed[word]++)
        externals[++external_count] = word
}

# Macros make many constants, whose declarations cannot be seen.  So any use counts as one.
function find_constants(    i) {
    for (i = 1; i <= code_count; i++)
        if (code[i] ~ /^[A-Z]/)
            note_owner(code[i], token_files[code_tokens[i]])
}

# Where a structure declares its members, which have names of their own.
function find_members(    i, depth, in_structure) {
    for (i = 1; i <= code_count; i++) {
        if (code[i] == "{")
            in_structure[++depth] = code[i - 1] ~ /^(struct|union)$/ || code[i - 2] ~ /^(struct|union)$/
        else if (code[i] == "}")
            depth--
        else if (in_structure[depth] && code[i + 1] ~ /^[;,:)[]$/)
            is_member[code_tokens[i]] = 1
    }
}

function clashes(at,    key, file) {
    key = (is_tag_keyword(before) ? "struct " : "") tokens[at]
    file = token_files[at]
    return file ~ /\.c$/ && (file, key) in declared && declared[file, key] != "external" &&
           owners[key] > 1 && !(at in is_member) && before != "." && before != "->"
}

function qualified(word, file) {
    gsub(/^instr\/|\.c$/, "", file)
    gsub(/\//, "_", file)
    return (word ~ /^[A-Z]/ ? toupper(file) : file) "_" word
}
