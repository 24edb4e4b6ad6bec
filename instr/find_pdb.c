/* pixlog_find_pdb(): which files to try, and whether one is the shader's. */
#include <stdio.h>
#include <stdlib.h>

#include "instr/api.h"
#include "instr/dxil/pdb.h"

struct search {
    struct span shader;
    const struct pixlog_pdb_search *places;
    struct pixlog_result *result;
};

struct candidate {
    const struct dxbc *shader;
    const char *path;
    void *bytes;
    size_t size;
    struct pixlog_result *result;
};

/* As -Fd gave it, or else the hash; NULL if there is none.  Its folders are those of the machine
 * that compiled it, and are not followed. */
static const char *
debug_name(struct context *cx, const struct dxbc *container)
{
    enum { NAME_AT = 4 };
    struct span part = dxbc_find(container, PART_DEBUG_NAME);

    if (!part.bytes)
        return NULL;

    const char *name = span_string(cx, part, NAME_AT, "the debug name");

    for (const char *at = name; *at; at++) {
        if (strchr("/\\:", *at))
            name = at + 1;
    }
    return *name ? name : NULL;
}

static void
accept_candidate(struct context *cx, void *data)
{
    const struct candidate *candidate = data;
    struct span pdb = {candidate->bytes, candidate->size};
    blob path = {0};

    cx_blame(cx, candidate->path);
    pdb_read_module(cx, pdb, candidate->shader);
    blob_print(cx, &path, "%s", candidate->path);
    api_return(cx, candidate->result, pdb, &path);
}

/* A file that does not fit ends nothing, as a later one may.  The first leaves its message. */
static bool
try_file(const struct search *search, const struct dxbc *shader, const char *path)
{
    struct pixlog_result found;
    struct candidate candidate = {.shader = shader, .path = path, .result = &found};

    candidate.bytes = search->places->read(search->places->user, path, &candidate.size);
    if (!candidate.bytes)
        return false;

    bool fits = api_run(accept_candidate, &candidate, candidate.size, 0, &found) == PIXLOG_OK;

    free(candidate.bytes);
    if (fits || !*search->result->message)
        *search->result = found;
    return fits;
}

static void
find(struct context *cx, void *data)
{
    const struct search *search = data;
    struct pixlog_result *result = search->result;
    struct dxbc shader = dxbc_read(cx, search->shader);

    if (dxbc_find(&shader, PART_DEBUG_PROGRAM).bytes) {
        api_return(cx, result, (struct span){0}, &(blob){0});
        return;
    }

    const char *given = debug_name(cx, &shader), *hash = dxbc_hash_text(cx, &shader);
    VEC(const char *) names = {0};

    if (given)
        vec_push(cx, &names, given);
    if (hash && (!given || strcmp(given, cx_format(cx, "%s.pdb", hash)) != 0))
        vec_push(cx, &names, cx_format(cx, "%s.pdb", hash));
    for (size_t i = 0; i < search->places->folder_count; i++) {
        const char *folder = search->places->folders[i];
        bool has_slash = *folder && strchr("/\\", folder[strlen(folder) - 1]);

        vec_for (const char *, name, &names) {
            if (try_file(search, &shader,
                         cx_format(cx, "%s%s%s", folder, has_slash ? "" : "/", *name)))
                return;
        }
    }
    if (!*result->message && given)
        snprintf(result->message, sizeof result->message, "no folder has its PDB, %.400s", given);
    else if (!*result->message)
        snprintf(result->message, sizeof result->message, "it names no PDB; compile with -Zi -Fd");
    api_return(cx, result, (struct span){0}, &(blob){0});
}

enum pixlog_status
pixlog_find_pdb(const void *shader, size_t size, const struct pixlog_pdb_search *search,
                struct pixlog_result *result)
{
    struct search state = {{shader, size}, search, result};

    return api_run(find, &state, size, 0, result);
}
