/* Block and record numbers.  Those of instructions are in ir/ops.def. */
#ifndef PIXLOG_BITCODE_CODES_H
#define PIXLOG_BITCODE_CODES_H

#include "instr/ir/ir.h"

enum block_id {
    BLOCK_MODULE = 8,
    BLOCK_ATTRIBUTE_LISTS = 9,
    BLOCK_ATTRIBUTE_GROUPS = 10,
    BLOCK_CONSTANTS = 11,
    BLOCK_FUNCTION = 12,
    BLOCK_SYMBOLS = 14,
    BLOCK_METADATA = 15,
    BLOCK_ATTACHMENTS = 16,
    BLOCK_TYPES = 17,
    BLOCK_USE_ORDER = 18,
};

enum module_code {
    MODULE_VERSION = 1,
    MODULE_TRIPLE = 2,
    MODULE_LAYOUT = 3,
    MODULE_ASSEMBLY = 4,
    MODULE_SECTION = 5,
    MODULE_GLOBAL = 7,
    MODULE_FUNCTION = 8,
    MODULE_COMDAT = 12,
    MODULE_ALIAS = 14,
};

enum { ATTRIBUTE_LIST = 2, ATTRIBUTE_GROUP = 3, SYMBOL_VALUE = 1, SYMBOL_BLOCK = 2 };
enum { GLOBAL_EXPLICIT_TYPE = 2, GLOBAL_SPACE_SHIFT = 2 };
enum { FUNCTION_BLOCK_COUNT = 1, FUNCTION_SAME_LOCATION = 33, FUNCTION_LOCATION = 35 };

enum type_code {
    TYPE_COUNT = 1,
    TYPE_VOID = 2,
    TYPE_FLOAT = 3,
    TYPE_DOUBLE = 4,
    TYPE_LABEL = 5,
    TYPE_OPAQUE = 6,
    TYPE_INTEGER = 7,
    TYPE_POINTER = 8,
    TYPE_HALF = 10,
    TYPE_ARRAY = 11,
    TYPE_VECTOR = 12,
    TYPE_METADATA = 16,
    TYPE_STRUCT = 18,
    TYPE_NAME = 19,
    TYPE_NAMED_STRUCT = 20,
    TYPE_FUNCTION = 21,
};

enum constant_code {
    CONSTANT_SET_TYPE = 1,
    CONSTANT_NULL = 2,
    CONSTANT_UNDEF = 3,
    CONSTANT_INTEGER = 4,
    CONSTANT_FLOAT = 6,
    CONSTANT_AGGREGATE = 7,
    CONSTANT_STRING = 8,
    CONSTANT_C_STRING = 9,
    CONSTANT_CAST = 11,
    CONSTANT_GEP = 12,
    CONSTANT_INBOUNDS_GEP = 20,
    CONSTANT_DATA = 22,
};

enum metadata_code {
    METADATA_STRING = 1,
    METADATA_VALUE = 2,
    METADATA_TUPLE = 3,
    METADATA_NAME = 4,
    METADATA_DISTINCT_TUPLE = 5,
    METADATA_KIND = 6,
    METADATA_LOCATION = 7,
    METADATA_NAMED = 10,
    METADATA_ATTACHMENT = 11,
    METADATA_FIRST_DEBUG = 12,
    METADATA_LAST_DEBUG = 32,
};

struct instr_format {
    unsigned code;
    const char *layout;
};

extern const struct instr_format bitcode_formats[IR_OP_COUNT];

#endif
