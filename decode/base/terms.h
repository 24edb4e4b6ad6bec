/* Each API's own names, from terms.def. */
#ifndef PIXLOG_BASE_TERMS_H
#define PIXLOG_BASE_TERMS_H

#include <stddef.h>

/* A trace is Vulkan's if it has sites, and the side tables say so of them all. */
enum api { API_D3D12, API_VULKAN, API_COUNT };

extern const char *const api_names[API_COUNT];

/* A label means too many things to be replaced in a sentence, and is only looked up. */
enum term_kind { TERM_RAY_FLAG, TERM_INSTANCE_FLAG, TERM_WORD, TERM_LABEL };

extern const struct term {
    enum term_kind kind;
    unsigned bit;
    const char *names[API_COUNT];
} term_table[];

extern const size_t term_count;

/* For pixlog's own text, never a user's.  It writes and returns as snprintf() does. */
size_t terms_translate(char *out, size_t room, enum api api, const char *text);

#endif
