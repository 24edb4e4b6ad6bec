/* A picture as the page and the report take it: one colour for each thread, and its layout and
 * legend as JSON. */
#ifndef PIXLOG_VIEWER_PICTURE_DATA_H
#define PIXLOG_VIEWER_PICTURE_DATA_H

#include "src/picture/picture.h"

/* Adds to `data`, row by row: each cell's values as doubles, if they are wanted, and then each
 * cell's red, green and blue. */
bool picture_data_write(const struct picture *picture, const struct layout *layout,
                        bool with_values, struct sink *json, struct sink *data,
                        error_report *error);

#endif
