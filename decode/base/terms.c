#include "decode/base/terms.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "decode/base/bytes.h"

const char *const api_names[API_COUNT] = {"d3d12", "vulkan"};

const struct term term_table[] = {
#define TERM(kind, bit, d3d12, vulkan) {TERM_##kind, bit, {d3d12, vulkan}},
#include "decode/base/terms.def"
#undef TERM
};

const size_t term_count = COUNT_OF(term_table);

static bool
is_in_word(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static const struct term *
term_at(const char *text)
{
    for (const struct term *term = term_table; term < term_table + term_count; term++) {
        const char *name = term->names[API_D3D12];

        if (*name == *text && term->kind != TERM_LABEL && strncmp(text, name, strlen(name)) == 0 &&
            !is_in_word(text[strlen(name)]))
            return term;
    }
    return NULL;
}

size_t
terms_translate(char *out, size_t room, enum api api, const char *text)
{
    size_t length = 0;

    if (api == API_D3D12)
        return (size_t)snprintf(out, room, "%s", text);
    for (const char *at = text; *at;) {
        bool starts_word = at == text || !is_in_word(at[-1]);
        const struct term *term = starts_word ? term_at(at) : NULL;
        const char *piece = term ? term->names[api] : at;

        for (size_t left = term ? strlen(piece) : 1; left; left--, length++, piece++) {
            if (length + 1 < room)
                out[length] = *piece;
        }
        at += term ? strlen(term->names[API_D3D12]) : 1;
    }
    if (room)
        out[length < room ? length : room - 1] = '\0';
    return length;
}
