/* The files of the page and of the report, which the build puts in the program. */
#ifndef PIXLOG_VIEWER_ASSETS_H
#define PIXLOG_VIEWER_ASSETS_H

struct asset {
    const char *name, *text;
};

extern const struct asset assets[]; /* ends with a NULL name */

/* NULL if there is none. */
const char *asset_text(const char *name);

const char *asset_media_type(const char *name);

#endif
