#include "instr/capture/hook/markers.h"

#include <string.h>

static void
append(char *path, const char *name, size_t length)
{
    size_t used = strlen(path), gap = used ? strlen(PATH_SEPARATOR) : 0;

    if (!length || used + gap + length >= PATH_BYTES)
        return;
    memcpy(path + used, PATH_SEPARATOR, gap);
    memcpy(path + used + gap, name, length);
    path[used + gap + length] = '\0';
}

void
path_append(char *path, const char *name)
{
    append(path, name, strlen(name));
}

static size_t
length_at(const struct markers *markers, uint32_t depth)
{
    return markers->ends[depth < PATH_MAX_EVENTS ? depth : PATH_MAX_EVENTS];
}

static void
drop_marker(struct markers *markers)
{
    markers->path[length_at(markers, markers->depth)] = '\0';
}

static void
begin_event(struct markers *markers, const char *name, size_t length)
{
    drop_marker(markers);
    if (markers->depth++ < PATH_MAX_EVENTS) {
        append(markers->path, name, length);
        markers->ends[markers->depth] = (uint16_t)strlen(markers->path);
    }
}

void
markers_begin_event(struct markers *markers, const char *name)
{
    begin_event(markers, name, strlen(name));
}

void
markers_end_event(struct markers *markers)
{
    if (markers->depth)
        markers->depth--;
    else
        markers->ended_outside++;
    drop_marker(markers);
}

void
markers_set(struct markers *markers, const char *name)
{
    drop_marker(markers);
    path_append(markers->path, name);
}

void
markers_follow(struct markers *outer, const struct markers *inner)
{
    for (uint32_t i = 0; i < inner->ended_outside; i++)
        markers_end_event(outer);
    for (uint32_t i = 0; i < inner->depth; i++) {
        size_t start = length_at(inner, i), end = length_at(inner, i + 1);

        if (start && end > start)
            start += strlen(PATH_SEPARATOR);
        begin_event(outer, inner->path + start, end - start);
    }
}

void
markers_path(const struct markers *markers, uint32_t ended, char *path)
{
    size_t length = strlen(markers->path);

    if (ended)
        length = length_at(markers, ended < markers->depth ? markers->depth - ended : 0);
    memcpy(path, markers->path, length);
    path[length] = '\0';
}
