# Makes DXIL, as llvm-dis prints it, into a module that runs on the host.  Each dx.op function gets
# a body that puts its arguments in 16-byte slots and calls dx_operation(), in operations.c.

# An external resource becomes a constant that holds its handle: see enum handle in runtime.h.
function handle_of(line) {
    if (match(line, /^@PIXUAV[0-9]/))
        return 10 + substr(line, RLENGTH, 1)
    return line ~ /Output@/ ? 1 : line ~ /Vertices@/ ? 2 : 0
}

/^target / { next }

{ gsub(/@"\\01\?/, "@\"") }

/^@.* = external constant / {
    type = $0
    sub(/^.* = external constant /, "", type)
    sub(/, align.*/, "", type)
    value = type == "%dx.types.Handle" ? "{ i8* inttoptr (i64 " handle_of($0) " to i8*) }" : \
            handle_of($0) ? "{ i32 " handle_of($0) " }" : "zeroinitializer"
    $0 = $1 " = internal constant " type " " value
}

/^@.* = external .*addrspace\(3\) global / {
    sub(/= external /, "= internal ")
    sub(/(, align.*)?$/, " zeroinitializer")
}

/^declare .*@"?dx\.op\./ {
    result = substr($0, 9, index($0, " @") - 9)
    name = substr($0, index($0, "@"))
    parameters = substr(name, index(name, "(") + 1)
    name = substr(name, 1, index(name, "(") - 1)
    sub(/\)( #[0-9]+)?$/, "", parameters)
    count = split(parameters, types, ", ")
    parameters = body = ""
    for (i = 1; i <= count; i++) {
        parameters = parameters (i > 1 ? ", " : "") types[i] " %a" i
        body = body "  %s" i " = getelementptr i128, i128* %slots, i32 " i "\n" \
            "  %p" i " = bitcast i128* %s" i " to " types[i] "*\n" \
            "  store " types[i] " %a" i ", " types[i] "* %p" i "\n"
    }
    $0 = "define private " result " " name "(" parameters ") {\n" \
        "  %memory = alloca [24 x i128], align 16\n" \
        "  store [24 x i128] zeroinitializer, [24 x i128]* %memory\n" \
        "  %slots = bitcast [24 x i128]* %memory to i128*\n" body \
        "  %caller = call i8* @llvm.returnaddress(i32 0)\n" \
        "  %last = getelementptr i128, i128* %slots, i32 23\n" \
        "  %caller_slot = bitcast i128* %last to i8**\n" \
        "  store i8* %caller, i8** %caller_slot\n" \
        "  call void @dx_operation(i128* %slots)\n"
    if (result == "void")
        $0 = $0 "  ret void\n}"
    else
        $0 = $0 "  %p = bitcast i128* %slots to " result "*\n" \
            "  %r = load " result ", " result "* %p\n  ret " result " %r\n}"
}

# Entry points go by their plain names.
/^define .*void @"[A-Za-z]+@@/ {
    plain = mangled = substr($0, index($0, "@"))
    sub(/\(.*/, "", mangled)
    plain = substr(plain, 3, index(plain, "@@") - 3)
    aliases[plain] = mangled
}

BEGIN { steps_id = position_id = -1 }
/^!.*!"PIXUAV0"/ { steps_id = $4 + 0 }
/^!.*!"SV_Position"/ { position_id = $4 + 0 }

{ lines[++total] = $0 }

END {
    for (i = 1; i <= total; i++) {
        line = lines[i]
        if (line ~ /^define /)
            sub(/^define internal /, "define ", line)
        for (plain in aliases)
            while ((at = index(line, aliases[plain])))
                line = substr(line, 1, at) plain substr(line, at + length(aliases[plain]))
        # The linker would take what follows an @ in a name for a version.
        while (match(line, /@"[^" ]*@/))
            line = substr(line, 1, RSTART + RLENGTH - 2) "_" substr(line, RSTART + RLENGTH)
        print line
    }
    print "declare void @dx_operation(i128*)"
    print "declare i8* @llvm.returnaddress(i32)"
    print "@steps_id = constant i32 " steps_id
    print "@position_id = constant i32 " position_id
}
