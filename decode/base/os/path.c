/* Paths and folders, on any system. */
#include <stdlib.h>
#include <string.h>

#include "decode/base/array.h"
#include "decode/base/os/port.h"

enum os_path_kind
os_path_kind(const char *path)
{
    struct port_status status;

    if (port_status_at(path, &status))
        return port_name_exists(path) ? OS_SPECIAL : OS_MISSING;
    return status.kind;
}

static bool
identify_existing(const char *path, struct os_identity *identity)
{
    struct port_status status;

    if (path ? port_status_at(path, &status) : port_status_of(port_handle_of(stdout), &status))
        return false;
    *identity = status.identity;
    return true;
}

bool
os_identify(const char *path, struct os_identity *identity)
{
    if (identify_existing(path, identity))
        return true;
    if (!path || !os_identify_folder_of(path, identity))
        return false;
    identity->name = os_base_name(path);
    return true;
}

bool
os_identify_folder_of(const char *path, struct os_identity *identity)
{
    char folder[OS_PATH_BYTES];
    int length = os_folder_length(path);

    snprintf(folder, sizeof folder, "%.*s%s", length, path, length ? "" : ".");
    return identify_existing(folder, identity);
}

static bool
same_name(const char *a, const char *b)
{
    uint32_t character;

    do {
        character = os_take_character(&a);
        if (character != os_take_character(&b))
            return false;
    } while (character);
    return true;
}

bool
os_same_identity(struct os_identity a, struct os_identity b)
{
    return a.device == b.device && a.number == b.number &&
           (a.name && b.name ? same_name(a.name, b.name) : a.name == b.name);
}

bool
os_same_file(const char *a, const char *b)
{
    struct os_identity first, second;

    return identify_existing(a, &first) && identify_existing(b, &second) &&
           os_same_identity(first, second);
}

char *
os_absolute_path(const char *path, error_report *error)
{
    char *absolute = NULL;

    return port_did(port_resolve(path, &absolute), "find", path, error) ? absolute : NULL;
}

int
os_folder_length(const char *path)
{
    return (int)(os_base_name(path) - path);
}

char *
os_join(const char *folder, const char *name)
{
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = malloc(size);
    /* On Windows a path that is written with backslashes goes on with them. */
    const char *separator = strchr(folder, OS_SEPARATORS[0]);

    if (path)
        snprintf(path, size, "%s%.*s%s", folder, *os_base_name(folder) != '\0',
                 separator ? separator : "/", name);
    return path;
}

bool
os_make_folder(const char *path, error_report *error)
{
    return os_path_kind(path) == OS_FOLDER ||
           port_did(port_make_folder(path), "create the folder", path, error);
}

struct listing {
    const char *folder;
    ARRAY(char *) paths;
    bool is_whole;
};

static bool
add_entry(void *user, const char *name)
{
    struct listing *listing = user;

    if (name[0] == '.')
        return true;

    char *path = os_join(listing->folder, name);

    listing->is_whole = path && array_push(&listing->paths, path);
    if (!listing->is_whole)
        free(path);
    return listing->is_whole;
}

static int
compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool
os_list_folder(const char *path, bool (*visit)(void *user, const char *entry), void *user,
               error_report *error)
{
    struct listing listing = {.folder = path, .is_whole = true};
    bool ok = port_did(port_list(*path ? path : ".", add_entry, &listing), "list", path, error) &&
              (listing.is_whole || fail_memory(error));

    if (listing.paths.count)
        qsort(listing.paths.items, listing.paths.count, sizeof(char *), compare_paths);
    array_for (char *, entry, &listing.paths) {
        ok = ok && visit(user, *entry);
        free(*entry);
    }
    free(listing.paths.items);
    return ok;
}
