/* The IR: the part of LLVM 3.7 that DXIL uses.
 *
 * Types and constants are interned, so equal ones have equal addresses.  Metadata may be shared and
 * is never changed; build a new node instead.  There are no use lists.
 */
#ifndef PIXLOG_IR_IR_H
#define PIXLOG_IR_IR_H

#include "instr/util/map.h"

/* Of types, constants and metadata, so that recursion over them is safe. */
enum { IR_MAX_NESTING = 200 };

enum ir_type_kind {
    IR_VOID,
    IR_LABEL,
    IR_METADATA_TYPE,
    IR_INTEGER,
    IR_FLOAT,
    IR_POINTER,
    IR_ARRAY,
    IR_VECTOR,
    IR_STRUCT,
    IR_OPAQUE,
    IR_FUNCTION_TYPE,
};

struct ir_type {
    enum ir_type_kind kind;
    uint32_t count;           /* bits, elements, address space, or whether a struct is packed */
    struct ir_type *element;  /* or pointee, or return type */
    struct ir_type **members; /* or parameters */
    size_t member_count;
    const char *name; /* of a named struct */

    uint32_t leaves; /* scalars inside; UINT32_MAX if that many or more */
    uint32_t depth;
    uint32_t id;          /* the writer's */
    uint32_t size, align; /* see dxil_size_of() */
};

enum ir_op {
    IR_PENDING, /* used, while reading, before its definition */
    IR_ARGUMENT,
    IR_METADATA, /* an argument of a debug intrinsic */
    IR_GLOBAL,
    IR_FUNCTION,

    IR_NUMBER, /* an integer or a float, in `bits` */
    IR_ZERO,   /* of any other type */
    IR_UNDEF,
    IR_AGGREGATE,
    IR_DATA, /* an array or vector, in `literals` */
    IR_CONSTANT_CAST,
    IR_CONSTANT_GEP,

    IR_NOTE, /* debug information, placed among the instructions; never written */

    /* An instruction of another language, of which only the operands are known.  Its type is void
     * if it has an effect.  Never written as DXIL. */
    IR_FOREIGN,
#define OP(name, mnemonic, code, layout) IR_##name,
#include "instr/ir/ops.def"
#undef OP
    IR_OP_COUNT,
};

/* The first literal of IR_BINARY, IR_CAST and IR_COMPARE. */
enum ir_binary {
    IR_ADD,
    IR_SUB,
    IR_MUL,
    IR_UDIV,
    IR_DIV,
    IR_UREM,
    IR_REM,
    IR_SHL,
    IR_LSHR,
    IR_ASHR,
    IR_AND,
    IR_OR,
    IR_XOR,
};
enum ir_cast {
    IR_TRUNC,
    IR_ZEXT,
    IR_SEXT,
    IR_FPTOUI,
    IR_FPTOSI,
    IR_UITOFP,
    IR_SITOFP,
    IR_FPTRUNC,
    IR_FPEXT,
    IR_BITCAST = 11,
};
enum ir_predicate {
    IR_FLOAT_GE = 3,
    IR_FLOAT_LE = 5,
    IR_EQ = 32,
    IR_NE,
    IR_UGT,
    IR_UGE,
    IR_ULT,
    IR_ULE
};

enum ir_metadata_kind { IR_MD_PENDING, IR_MD_STRING, IR_MD_VALUE, IR_MD_TUPLE, IR_MD_DEBUG };

struct ir_md {
    enum ir_metadata_kind kind;
    bool distinct;
    struct span string; /* with a NUL after it */
    struct ir_value *value;
    struct ir_md **operands; /* any may be NULL */
    size_t count;

    /* A debug node stays the record that it was, with `count` fields. */
    unsigned code;
    const uint64_t *fields;
    struct ir_location *location; /* once such a node has been converted */

    uint32_t id; /* the writer's and the printer's */
};

struct ir_location {
    uint32_t line, column;
    const struct ir_md *scope;
    const struct ir_location *inlined_at; /* the same for all code of one inlined call */
};

struct ir_attachment {
    uint32_t kind;
    struct ir_md *node;
    struct ir_attachment *next;
};

struct ir_value {
    enum ir_op op;
    uint32_t id; /* scratch, for whoever numbers values */
    struct ir_type *type;
    const char *name; /* may be NULL, but for functions and globals */
    uint64_t bits;

    struct ir_value **operands; /* a global's is its initializer, if it has one */
    size_t operand_count;
    uint64_t *literals;
    size_t literal_count;

    /* Instructions */
    struct ir_block *block;
    struct ir_value *previous, *next;
    struct ir_block **targets;
    size_t target_count;
    struct ir_attachment *attachments;
    const struct ir_location *location;

    struct ir_function *function; /* a call's callee, an argument's owner, a function's self */
    struct ir_md *metadata;
    struct ir_note *note;
};

struct ir_block {
    struct ir_function *function;
    struct ir_block *next;
    struct ir_value *first, *last;
    const char *name;
    uint32_t id; /* scratch */
};

/* Literals of globals and functions, as in their records. */
enum { IR_GLOBAL_IS_CONSTANT, IR_GLOBAL_LINKAGE, IR_GLOBAL_ALIGNMENT, IR_GLOBAL_SECTION };
enum { IR_FUNCTION_CONVENTION, IR_FUNCTION_LINKAGE, IR_FUNCTION_ATTRIBUTES };
enum { IR_EXTERNAL = 0, IR_INTERNAL = 3 };

struct ir_function {
    struct ir_value value;
    struct ir_type *type;
    struct ir_module *module;
    struct ir_function *next;
    struct ir_value **arguments;
    struct ir_block *entry; /* NULL for a declaration */
    uint32_t index;         /* see ir_index_functions() */
};

struct ir_named_md {
    const char *name;
    VEC(struct ir_md *) nodes;
};

struct ir_record {
    const uint64_t *fields;
    size_t count;
};

typedef VEC(struct ir_value *) ir_values;

struct ir_module {
    struct context *cx;
    const char *triple, *layout;
    ir_values globals;
    struct ir_function *functions, *last_function;
    VEC(struct ir_named_md) named_metadata;
    VEC(struct ir_md *) numbered_metadata; /* as read: debug nodes refer to each other by place */
    VEC(struct ir_record) attribute_groups, attribute_lists, attachment_kinds;

    struct ir_type *void_type, *i1, *i8, *i32, *i64, *f32;
    struct map types, named_types, constants, symbols;
    blob key; /* scratch, for interning */
};

#define ir_for_functions(function, module)                                                         \
    for (struct ir_function *function = (module)->functions; function; function = function->next)
#define ir_for_blocks(block, function)                                                             \
    for (struct ir_block *block = (function)->entry; block; block = block->next)

/* All instructions of a function.  The body may remove the current one. */
#define ir_for_instrs(instr, function)                                                             \
    for (struct ir_value *instr = ir_first_instr(function); instr; instr = ir_next_instr(instr))

static inline struct ir_value *
ir_first_instr(const struct ir_function *function)
{
    return function->entry ? function->entry->first : NULL;
}

static inline struct ir_value *
ir_next_instr(const struct ir_value *instr)
{
    return instr->next || !instr->block->next ? instr->next : instr->block->next->first;
}

static inline bool
ir_is_constant(const struct ir_value *value)
{
    return value->op >= IR_GLOBAL && value->op < IR_NOTE;
}

static inline bool
ir_is_terminator(const struct ir_value *value)
{
    return value->op >= IR_RETURN;
}

static inline bool
ir_has_result(const struct ir_value *value)
{
    return value->type->kind != IR_VOID;
}

static inline bool
ir_is_scalar(const struct ir_type *type)
{
    return type->kind == IR_INTEGER || type->kind == IR_FLOAT;
}

static inline bool
ir_is_gep(const struct ir_value *value)
{
    return value->op == IR_GEP || value->op == IR_CONSTANT_GEP;
}

static inline bool
ir_is_intrinsic(const struct ir_function *function)
{
    return strncmp(function->value.name, "llvm.", 5) == 0;
}

#define VALUES(...)                                                                                \
    (struct ir_value *[]){__VA_ARGS__}, COUNT_OF(((struct ir_value *[]){__VA_ARGS__}))

/* Types: type.c */

struct ir_type *ir_type_intern(struct ir_module *module, struct ir_type shape);
struct ir_type *ir_type_of(struct ir_module *module, enum ir_type_kind kind, uint32_t count,
                           struct ir_type *element);
struct ir_type *ir_struct_named(struct ir_module *module, const char *name,
                                struct ir_type **members, size_t count); /* finds or makes it */

/* These fail if the type has no such part. */
struct ir_type *ir_pointee(struct ir_module *module, const struct ir_type *pointer);
struct ir_type *ir_member(struct ir_module *module, const struct ir_type *aggregate,
                          uint64_t index);

/* The leaves before that member. */
uint32_t ir_leaf_offset(const struct ir_type *aggregate, uint64_t index);

/* Of an instruction or constant whose type follows from its operands and literals. */
struct ir_type *ir_result_type(struct ir_module *module, const struct ir_value *value);

/* Modules and their values: module.c */

struct ir_module *ir_module_create(struct context *cx);

struct ir_value *ir_constant(struct ir_module *module, struct ir_value shape);
struct ir_value *ir_number(struct ir_module *module, struct ir_type *type, uint64_t bits);
struct ir_value *ir_u32(struct ir_module *module, uint32_t value);
struct ir_value *ir_zero(struct ir_module *module, struct ir_type *type);
struct ir_value *ir_undef(struct ir_module *module, struct ir_type *type);

/* One element of a constant vector or array; NULL if `value` is no such thing. */
struct ir_value *ir_constant_element(struct ir_module *module, const struct ir_value *value,
                                     uint32_t index);

/* A name that is taken gets a suffix. */
void ir_name_symbol(struct ir_module *module, struct ir_value *symbol, const char *name);
struct ir_value *ir_find_symbol(const struct ir_module *module, const char *name);

/* Internal and zeroed if `defined`, or else an external constant. */
struct ir_value *ir_add_global(struct ir_module *module, const char *name, struct ir_type *type,
                               bool defined);
struct ir_function *ir_add_function(struct ir_module *module, struct ir_type *type);

/* Sets each function's `index`, and returns how many there are. */
uint32_t ir_index_functions(struct ir_module *module);

/* Removes the functions that `keep`, by index, leaves out. */
void ir_keep_functions(struct ir_module *module, const bool *keep);

enum ir_effect { IR_WRITES, IR_READS_NOTHING = 20, IR_READS_ONLY = 21 };

/* The attribute list of a function that does not unwind and has this effect. */
uint64_t ir_attributes(struct ir_module *module, enum ir_effect effect);

struct ir_block *ir_add_block(struct ir_function *function, struct ir_block *after);
void ir_insert(struct ir_block *block, struct ir_value *before, struct ir_value *instr);
void ir_remove(struct ir_value *instr); /* it keeps its links, for ir_for_instrs */

/* Metadata: metadata.c.  Reading a node as what it is not fails; reading past its end gives NULL.
 */

struct ir_md *ir_md_string(struct ir_module *module, const char *string);
struct ir_md *ir_md_value(struct ir_module *module, struct ir_value *value);
struct ir_md *ir_md_number(struct ir_module *module, struct ir_type *type, uint64_t number);
struct ir_md *ir_md_tuple(struct ir_module *module, struct ir_md *const *operands, size_t count);

#define NODES(...) (struct ir_md *[]){__VA_ARGS__}, COUNT_OF(((struct ir_md *[]){__VA_ARGS__}))

/* A copy of `tuple`, which may be NULL, with that operand; it grows as needed. */
struct ir_md *ir_md_with(struct ir_module *module, const struct ir_md *tuple, size_t index,
                         struct ir_md *operand);

size_t ir_md_count(const struct ir_md *tuple);
struct ir_md *ir_md_at(const struct ir_md *tuple, size_t index);
uint64_t ir_md_number_at(struct ir_module *module, const struct ir_md *tuple, size_t index);
const char *ir_md_string_at(struct ir_module *module, const struct ir_md *tuple, size_t index);
struct ir_value *ir_md_value_at(const struct ir_md *tuple, size_t index); /* or NULL */

/* A constant array's elements as 32-bit words. */
uint32_t *ir_md_words_at(struct ir_module *module, const struct ir_md *tuple, size_t index,
                         size_t *count);

struct ir_named_md *ir_md_named(struct ir_module *module, const char *name); /* or NULL */
struct ir_md *ir_md_first(struct ir_module *module, const char *name);       /* or NULL */
void ir_md_set_first(struct ir_module *module, const char *name, struct ir_md *node);
struct ir_md *ir_md_attached(const struct ir_module *module, const struct ir_value *instr,
                             const char *kind); /* or NULL */

/* verify.c: fails with `status` and the offending instruction. */
void ir_verify(struct ir_module *module, enum pixlog_status status);

/* print.c */
void ir_print(struct ir_module *module, blob *out);
const char *ir_instr_text(struct ir_module *module, const struct ir_value *instr);

/* Numbers a function's blocks, and its arguments and instructions, from 0.  Returns the latter. */
uint32_t ir_number_locals(struct ir_function *function);

#endif
