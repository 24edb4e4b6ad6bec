/* The library's rows go into tables in memory, one for each section, and print as any query does.
 */
#include <stdlib.h>

#include "decode/base/bytes.h"
#include "decode/base/insert.h"
#include "decode/base/sql.h"
#include "src/output/rows.h"
#include "src/shader_file.h"

struct facts {
    struct insert insert;
    const char *section;
};

static void
begin_section(struct facts *facts, const char *section, const struct pixlog_field *fields,
              size_t count)
{
    sqlite3_str *sql = sqlite3_str_new(facts->insert.db);

    sqlite3_str_appendf(sql, "CREATE TABLE %s", section);
    for (size_t i = 0; i < count; i++)
        sqlite3_str_appendf(sql, "%s\"%w\"%s", i ? ", " : " (", fields[i].name,
                            i + 1 < count ? "" : ")");
    sqlite3_exec(facts->insert.db, sqlite3_str_value(sql), NULL, NULL, NULL);
    sqlite3_free(sqlite3_str_finish(sql));
    insert_into(&facts->insert, section); /* which fails if the table was not made */
    facts->section = section;
}

static void
keep_row(void *user, const char *section, const struct pixlog_field *fields, size_t count)
{
    struct facts *facts = user;

    if (!facts->section || strcmp(section, facts->section) != 0)
        begin_section(facts, section, fields, count);
    for (const struct pixlog_field *field = fields; field < fields + count; field++) {
        if (field->text)
            insert_string(&facts->insert, field->text);
        else
            insert_integer_if(&facts->insert, field->number >= 0, field->number);
    }
}

static bool
print_section(sqlite3 *db, const char *section, bool json, struct sink *out, error_report *error)
{
    bool exists = sqlite3_table_column_metadata(db, NULL, section, NULL, NULL, NULL, NULL, NULL,
                                                NULL) == SQLITE_OK;
    bool first = strcmp(section, "shader") == 0;
    sqlite3_stmt *rows =
        sql_prepare(db, error, exists ? "SELECT * FROM %s" : "SELECT 1 WHERE 0", section);

    if (json) {
        sink_format(out, "%s\"%s\": ", first ? "{" : ",", section);
        (first ? rows_json_lines : rows_json)((struct rows){.statement = rows}, out);
    } else if (exists) {
        sink_format(out, first ? "%s\n" : "\n%s\n", section);
        rows_report((struct rows){.statement = rows}, out);
    }
    return sql_finish(rows, error);
}

static bool
print_facts(sqlite3 *db, const struct arguments *arguments, const char *ir, error_report *error)
{
    static const char *const sections[] = {"shader",    "parts", "resources", "root_parameters",
                                           "functions", "sites", "checks"};
    bool json = option_given(arguments, "json"), with_ir = option_given(arguments, "ir"), ok = true;
    struct sink out = {.stream = stdout};

    for (size_t i = 0; ok && i < COUNT_OF(sections); i++) {
        if (json || !with_ir || strcmp(sections[i], "checks") == 0)
            ok = print_section(db, sections[i], json, &out, error);
    }
    if (json && with_ir) {
        sink_string(&out, ",\"ir\": ");
        json_write_text(&out, text_of(ir));
    }
    sink_string(&out, json ? "}\n" : ir);
    return sink_finish(&out, ok, error);
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const char *path = arguments->operands.items[0];
    struct facts facts = {0};
    const struct pixlog_inspector inspector = {keep_row, &facts, option_given(arguments, "verify"),
                                               option_given(arguments, "ir")};
    struct pixlog_result result = {0};
    size_t size;
    char *shader = shader_read(path, &size, error);
    bool ok =
        shader && (sqlite3_open(":memory:", &facts.insert.db) == SQLITE_OK || fail_memory(error)) &&
        shader_succeeded(pixlog_inspect(shader, size, &inspector, &result), &result, path, error);

    ok = (insert_finish(&facts.insert) == SQLITE_OK || fail_memory(error)) && ok &&
         print_facts(facts.insert.db, arguments, result.text, error);
    sqlite3_close(facts.insert.db);
    pixlog_result_free(&result);
    free(shader);
    return ok && result.changed ? EXIT_FOUND : exit_status_of(ok);
}

const struct command command_inspect = {
    .name = "inspect",
    .operands = "SHADER",
    .summary = "show a compiled shader's parts, resources, needs and traces",
    .description = "A shader is DXIL or SPIR-V.\nWith --verify, exits with 1 if a stored part is "
                   "not what the code implies.\n",
    .examples = "pixlog inspect shader.dxil\npixlog inspect shader.dxil --ir | less\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = {OPTION_JSON,
                {"verify", NULL, "recompute the derived parts and the digest, and compare", 0,
                 false},
                {"ir", NULL, "print the code of DXIL", 0, false}},
    .run = run,
};
