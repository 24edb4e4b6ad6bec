/* Windows can match names itself, but also tries their 8.3 forms: *.bin would find a.binding. */
#include "src/wildcards.h"

#include <stdlib.h>
#include <string.h>

#include "decode/base/os.h"

struct search {
    char *name;       /* the first part of the pattern that has a wildcard */
    const char *rest; /* from the separator after that */
    path_list *paths;
    error_report *error;
};

static const char *
find_wildcard(const char *path)
{
    static const char verbatim[] = "\\\\?\\";

    return strpbrk(path + (strncmp(path, verbatim, strlen(verbatim)) ? 0 : strlen(verbatim)), "*?");
}

bool
has_wildcard(const char *path)
{
    return find_wildcard(path);
}

/* On a mismatch, the last * takes one more character. */
bool
wildcard_matches(const char *pattern, const char *name)
{
    const char *after_star = NULL, *resume = NULL;

    for (;;) {
        uint32_t wanted = os_take_character(&pattern);

        if (wanted == '*') {
            after_star = pattern;
            resume = name;
            continue;
        }

        uint32_t found = os_take_character(&name);

        if (!wanted && !found)
            return true;
        if (wanted == found || (wanted == '?' && found))
            continue;
        if (!after_star || !os_take_character(&resume))
            return false;
        pattern = after_star;
        name = resume;
    }
}

static char *
concatenate(const char *start, size_t length, const char *end)
{
    size_t size = length + strlen(end) + 1;
    char *text = malloc(size);

    if (text)
        snprintf(text, size, "%.*s%s", (int)length, start, end);
    return text;
}

static bool add_matches(const char *pattern, path_list *paths, error_report *error);

static bool
try_entry(void *user, const char *entry)
{
    const struct search *search = user;

    if (!wildcard_matches(search->name, os_base_name(entry)))
        return true;

    char *path = concatenate(entry, strlen(entry), search->rest);
    bool ok = path || fail_memory(search->error);

    if (ok && has_wildcard(search->rest))
        ok = add_matches(path, search->paths, search->error);
    else if (ok && os_path_kind(path) != OS_MISSING) {
        if (array_push(search->paths, path))
            return true;
        ok = fail_memory(search->error);
    }
    free(path);
    return ok;
}

static bool
add_matches(const char *pattern, path_list *paths, error_report *error)
{
    const char *wildcard = find_wildcard(pattern);
    const char *rest = wildcard + strcspn(wildcard, OS_SEPARATORS);
    char *part = concatenate(pattern, (size_t)(rest - pattern), "");
    char *folder = part ? concatenate(part, (size_t)os_folder_length(part), "") : NULL;
    bool ok = folder || fail_memory(error);

    if (ok && (!*folder || os_path_kind(folder) == OS_FOLDER)) {
        struct search search = {part + strlen(folder), rest, paths, error};

        ok = os_list_folder(folder, try_entry, &search, error);
    }
    free(folder);
    free(part);
    return ok;
}

bool
wildcards_expand(const char *pattern, path_list *paths, error_report *error)
{
    size_t before = paths->count;

    return add_matches(pattern, paths, error) &&
           (paths->count > before || fail(error, BAD_OPTION, "%s: matches no file", pattern));
}
