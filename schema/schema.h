/* The SQL in this folder, which the build turns into strings. */
#ifndef PIXLOG_SCHEMA_H
#define PIXLOG_SCHEMA_H

enum {
    SCHEMA_APPLICATION_ID = 0x50584C47, /* "PXLG" */
    SCHEMA_VERSION = 1,
};

extern const char schema_create[]; /* tables.sql, then the views */
extern const char schema_derive[], schema_summary[];

#endif
