#include "src/viewer/http.h"

#include "decode/base/desktop.h"

#ifdef _WIN32 /* where it is linked in */
#define FIND(name) MHD_##name
#else
#define FIND(name)                                                                                 \
    (__typeof__(http.name))desktop_find_function("libmicrohttpd.so.12", "MHD_" #name, error)
#endif

#define LOAD(name) (http.name = FIND(name)) != NULL &&

struct http http;

bool
http_load(error_report *error)
{
    (void)error;
    return HTTP_FUNCTIONS(LOAD) true;
}
