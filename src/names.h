/* The file of `decode --names`, as a spreadsheet saves it. */
#ifndef PIXLOG_SRC_NAMES_H
#define PIXLOG_SRC_NAMES_H

#include "decode/base/array.h"
#include "decode/base/error.h"
#include "decode/base/text.h"

enum { NAMES_MAX_BYTES = 256 << 20 };

struct name_row {
    struct pixlog_name name;
    struct pixlog_name_detail detail;
};

typedef struct {
    struct pixlog_name *items;
    struct pixlog_name_detail *details;
    size_t count;
    ARRAY(char *) headings;      /* of the other columns */
    ARRAY(struct name_row) rows; /* own the text */
} name_list;

/* Release the list even after a failure. */
bool names_parse(name_list *names, struct text text, const char *path, error_report *error);
bool names_read(name_list *names, const char *path, error_report *error);
void names_give(const name_list *names, struct pixlog_decode_options *options);
void names_release(name_list *names);

#endif
