/* The lines that frame a side table; doc/formats.md is the specification. */
#ifndef PIXLOG_FORMAT_SIDE_TABLE_H
#define PIXLOG_FORMAT_SIDE_TABLE_H

#define SIDE_TABLE_FAMILY "PIX_RAYQUERY_LOG_V"
#define SIDE_TABLE_BEGIN SIDE_TABLE_FAMILY "1"
#define SIDE_TABLE_END "END_" SIDE_TABLE_BEGIN

#endif
