#include "src/viewer/assets.h"

#include <string.h>

const char *
asset_text(const char *name)
{
    const struct asset *asset = assets;

    while (asset->name && strcmp(asset->name, name) != 0)
        asset++;
    return asset->text;
}

const char *
asset_media_type(const char *name)
{
    return strstr(name, ".js")    ? "text/javascript; charset=utf-8"
           : strstr(name, ".css") ? "text/css; charset=utf-8"
           : strstr(name, ".svg") ? "image/svg+xml"
                                  : "text/html; charset=utf-8";
}
