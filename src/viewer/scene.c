/* Answers for the scene in 3D: structures, their instances and their meshes. */
#include "src/output/rows.h"
#include "src/viewer/request.h"

enum { INSTANCE_FLOATS = 16, LISTED_INSTANCES = 200 };

static sqlite3 *
open_structure(struct request *request, uint32_t *structure, error_report *error)
{
    struct pixlog_analysis *trace = request_open_chosen(request, error);

    return trace && request_number(request, "structure", structure, error)
               ? pixlog_analysis_db(trace)
               : NULL;
}

bool
answer_structures(struct request *request, error_report *error)
{
    struct pixlog_analysis *trace = request_open_chosen(request, error);

    return trace && answer_json(trace, "", "SELECT id, name, action FROM structures",
                                request_member(request, "structures"), error);
}

/* The arrays are the instances that have something to draw, by mesh, as web/scene/surfaces.ts
 * takes them. */
bool
answer_structure(struct request *request, error_report *error)
{
    uint32_t structure;
    sqlite3 *db = open_structure(request, &structure, error);

    if (!db || !sql_run(db, error,
                        "CREATE TEMP TABLE drawn AS SELECT m00, m01, m02, m03, m10, m11, m12, m13, "
                        "m20, m21, m22, m23, "
                        "instance, mesh_id FROM instances WHERE structure_id = %u AND "
                        "transform_fault IS NOT 'not finite' "
                        "AND mesh_id IN (SELECT id FROM meshes WHERE active_primitives)",
                        structure))
        return false;

    sqlite3_stmt *rows = sql_prepare(db, error, "SELECT * FROM temp.drawn ORDER BY mesh_id");
    size_t count = 0;

    for (; sql_next(rows); count++) {
        float floats[INSTANCE_FLOATS] = {0};

        for (int i = 0; i < sqlite3_column_count(rows); i++)
            floats[i] = (float)sqlite3_column_double(rows, i);
        sink_write(&request->data, floats, sizeof floats);
    }
    sink_format(request_member(request, "instances"), "%zu", count);
    return sql_finish(rows, error) &&
           request_rows(
               request, "meshes",
               sql_prepare(
                   db, error,
                   "SELECT id, active_primitives AS primitives, min_x, min_y, min_z, max_x, "
                   "max_y, max_z FROM meshes WHERE id IN (SELECT mesh_id FROM temp.drawn)"),
               error);
}

struct surface {
    struct sink *corners;
    size_t triangles;
    bool is_boxes;
};

static void
add_triangle(void *user, const float corners[9], bool is_of_box)
{
    struct surface *surface = user;

    sink_write(surface->corners, corners, 9 * sizeof *corners);
    surface->triangles++;
    surface->is_boxes = is_of_box;
}

/* The arrays are the corners of each mesh's triangles. */
bool
answer_meshes(struct request *request, error_report *error)
{
    const char *list = option_text(&request->arguments, "mesh");
    struct pixlog_analysis *trace = request_open_chosen(request, error);
    struct sink *json = request_member(request, "meshes");
    const char *comma = "";

    if (!trace)
        return false;
    sink_string(json, "[");
    for (struct text rest = text_of(list), item; text_take_item(&rest, &item); comma = ",") {
        struct surface surface = {&request->data, 0, false};
        uint64_t id;

        if (!text_to_number(item, UINT32_MAX, &id))
            return fail(error, BAD_OPTION, "mesh takes IDs, not \"%s\"", list);
        if (!pixlog_mesh_triangles(trace, (uint32_t)id, add_triangle, &surface, error))
            return false;
        sink_format(json, "%s{\"triangles\":%zu,\"is_boxes\":%s}", comma, surface.triangles,
                    surface.is_boxes ? "true" : "false");
    }
    sink_string(json, "]");
    return true;
}

bool
answer_instances(struct request *request, error_report *error)
{
    const char *search = option_text(&request->arguments, "search");
    uint32_t structure;
    sqlite3 *db = open_structure(request, &structure, error);
    sqlite3_stmt *rows = db ? sql_prepare(db, error,
                                          "SELECT instance, name, mask FROM instances WHERE "
                                          "structure_id = %u AND (?1 IS NULL OR "
                                          "CAST(instance AS TEXT) = ?1 OR instr(lower(name), "
                                          "lower(?1))) ORDER BY instance LIMIT %d",
                                          structure, LISTED_INSTANCES)
                            : NULL;

    if (!rows)
        return false;
    sqlite3_bind_text(rows, 1, search, -1, SQLITE_STATIC);

    uint64_t count =
        rows_json((struct rows){.statement = rows}, request_member(request, "instances"));

    sink_string(request_member(request, "is_cut"), count == LISTED_INSTANCES ? "true" : "false");
    return sql_finish(rows, error);
}

bool
answer_instance(struct request *request, error_report *error)
{
    uint32_t structure, instance;
    sqlite3 *db = open_structure(request, &structure, error);

    return db && request_number(request, "instance", &instance, error) &&
           request_rows(
               request, "instances",
               sql_prepare(
                   db, error,
                   "SELECT *, (SELECT primitives FROM meshes WHERE id = mesh_id) AS primitives "
                   "FROM instances WHERE structure_id = %u AND instance = %u",
                   structure, instance),
               error) &&
           request_rows(
               request, "obstacles",
               sql_prepare(
                   db, error,
                   "SELECT site_id, reason, sum(rays) AS rays, min(example_query_id) AS "
                   "example_query_id FROM obstacles WHERE structure_id = %u AND instance = %u "
                   "AND verdict <> 'grazing' GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 8",
                   structure, instance),
               error);
}
