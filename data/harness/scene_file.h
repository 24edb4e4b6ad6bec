/* Saves the courtyard of scene.h as a dump that holds only a scene, laid out from doc/formats.md.
 * Both harnesses write it as scene.bin if they are given scene=1. */
#include <stdio.h>
#include <string.h>

#include "scene.h"

enum { SCENE_BUILD_WORDS = 7, SCENE_GEOMETRY_WORDS = 8, SCENE_INSTANCE_WORDS = 16 };

static void
put_part(FILE *file, const char *tag, const void *data, uint32_t size, const char *name)
{
    const uint32_t header[] = {0, size + (uint32_t)strlen(name), 0};

    fwrite(tag, 4, 1, file);
    fwrite(header, sizeof header, 1, file);
    fwrite(data, 1, size, file);
    fputs(name, file);
}

/* Instance N's bottom level is at the address N + 1.  Returns the number of buffers so far. */
static uint32_t
put_bottom_level(FILE *file, uint32_t index, uint32_t buffers)
{
    static const char *const names[] = {"ground", "walls", "fence", "tree", "spheres"};
    const Mesh *mesh = index < MESH_COUNT ? &meshes[index] : NULL;
    uint32_t count = mesh ? mesh->geometries : 1;
    uint32_t words[SCENE_BUILD_WORDS + 4 * SCENE_GEOMETRY_WORDS] = {0,     0, index + 1, 0,
                                                                    count, 0, index};
    float boxes[SPHERE_COUNT][6];

    for (int i = 0; i < SPHERE_COUNT * 6; i++)
        boxes[i / 6][i % 6] =
            spheres[i / 6][i % 3] + (i % 6 < 3 ? -1.0f : 1.0f) * spheres[i / 6][3];
    for (uint32_t g = 0; g < count; g++) {
        const uint32_t geometry[SCENE_GEOMETRY_WORDS] = {!mesh,    mesh && mesh->opaque, 0, 3, 0,
                                                         ++buffers};

        if (mesh)
            put_part(file, "SBUF", &vertices[3 * (mesh->first + g * mesh->per_geometry)],
                     3 * mesh->per_geometry * (uint32_t)sizeof(Vec), "");
        else
            put_part(file, "SBUF", boxes, sizeof boxes, "");
        memcpy(words + SCENE_BUILD_WORDS + SCENE_GEOMETRY_WORDS * g, geometry, sizeof geometry);
    }
    put_part(file, "SBLD", words, 4 * (SCENE_BUILD_WORDS + SCENE_GEOMETRY_WORDS * count),
             names[index]);
    return buffers;
}

/* After build_courtyard().  Returns whether it was written. */
static int
save_scene(const char *folder, float scale, float shift, uint32_t box_offset)
{
    const float transform[3][4] = {{scale, 0, 0, shift}, {0, scale, 0, 0}, {0, 0, scale, shift}};
    uint32_t instances[MESH_COUNT + 1][SCENE_INSTANCE_WORDS] = {{0}}, buffers = 0;
    char path[4096];

    snprintf(path, sizeof path, "%s/scene.bin", folder);

    FILE *file = fopen(path, "wb");

    if (!file)
        return 0;
    fwrite("PIXLOG\r\n\1\0\0\0\0\0\0\0", 16, 1, file);
    put_part(file, "SCEN", "", 0, "");
    for (uint32_t i = 0; i <= MESH_COUNT; i++) {
        buffers = put_bottom_level(file, i, buffers);
        memcpy(instances[i], transform, sizeof transform);
        instances[i][12] = i < MESH_COUNT ? meshes[i].mask << 24 | meshes[i].first : 0x08u << 24;
        instances[i][13] = i < MESH_COUNT ? 0 : box_offset;
        instances[i][14] = i + 1;
    }

    const uint32_t top[SCENE_BUILD_WORDS] = {1, 0, 256, 0, 0, buffers + 1, MESH_COUNT + 1};

    put_part(file, "SBUF", instances, sizeof instances, "");
    put_part(file, "SBLD", top, sizeof top, "courtyard");
    put_part(file, "END ", "", 0, "");

    int failed = ferror(file);

    return fclose(file) == 0 && !failed;
}
