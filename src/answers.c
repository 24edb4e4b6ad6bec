#include "src/answers.h"

#include "src/output/shell.h"

bool
thread_follow(struct pixlog_analysis *trace, bool *has_scene, error_report *error)
{
    const struct pixlog_explain_options briefly = {sizeof briefly, .only_its_way = true};

    return pixlog_follow_thread(trace, error) && trace_has_scene(trace, has_scene, error) &&
           (!*has_scene || pixlog_explain(trace, &briefly, error));
}

bool
thread_json(struct pixlog_analysis *trace, bool has_scene, struct sink *out, error_report *error)
{
    bool ok =
        pixlog_losses(trace, error) &&
        answer_json(trace, "{\"losses\": ", SELECT_LOSSES, out, error) &&
        answer_json(trace, ",\"queries\": ", "SELECT * FROM answer_queries", out, error) &&
        answer_json(trace, ",\"candidates\": ", "SELECT * FROM answer_candidates", out, error) &&
        answer_json(trace, ",\"unlinked_candidates\": ", "SELECT * FROM answer_unlinked", out,
                    error) &&
        answer_json(trace, ",\"values\": ", "SELECT * FROM answer_values", out, error) &&
        answer_json(trace, ",\"findings\": ", "SELECT * FROM answer_breaches", out, error) &&
        (!has_scene || answer_json(trace, ",\"passed\": ",
                                   "SELECT * FROM answer_crossings WHERE " IS_PASSED, out, error));

    sink_string(out, ok ? "}\n" : "");
    return ok;
}

void
thread_write_command(struct sink *out, const char *path, const struct arguments *arguments,
                     struct pixlog_paths sites)
{
    sink_string(out, "pixlog rays ");
    shell_write_path(out, path);
    trace_write_filter(out, arguments, sites);
    sink_string(out, " --thread ");
}

bool
diff_json(struct pixlog_analysis *a, struct pixlog_analysis *b, struct sink *out,
          error_report *error)
{
    if (!pixlog_losses(a, error) || !answer_json(a, "{\"losses_a\": ", SELECT_LOSSES, out, error) ||
        !pixlog_losses(b, error) || !answer_json(b, ",\"losses_b\": ", SELECT_LOSSES, out, error))
        return false;

    sqlite3_stmt *verdict =
        sql_prepare(pixlog_analysis_db(a), error, "SELECT * FROM answer_verdict");

    for (int i = 0, count = sql_next(verdict) ? sqlite3_column_count(verdict) : 0; i < count; i++)
        sink_format(out, i ? ", \"%s\": %s" : ",\"%s\": \"%s\"", sqlite3_column_name(verdict, i),
                    sql_text(verdict, i));

    bool ok =
        sql_finish(verdict, error) &&
        answer_json(a, ",\n\"doubts\": ", "SELECT * FROM answer_doubts", out, error) &&
        answer_json(a, ",\"sites\": ", "SELECT * FROM answer_changes", out, error) &&
        answer_json(a, ",\"inputs\": ", "SELECT * FROM answer_inputs", out, error) &&
        answer_json(a, ",\"results\": ", "SELECT * FROM answer_results", out, error) &&
        answer_json(a, ",\"lone_segments\": ", "SELECT * FROM answer_lone_segments", out, error) &&
        answer_json(a, ",\"instances\": ", "SELECT * FROM answer_instance_changes", out, error) &&
        answer_json(a, ",\"rates\": ", "SELECT * FROM answer_rates", out, error);

    sink_string(out, ok ? "}\n" : "");
    return ok;
}

bool
diff_state_both_losses(struct pixlog_analysis *a, error_report *error)
{
    return sql_script(pixlog_analysis_db(a),
                      "DELETE FROM answer_losses;"
                      "INSERT INTO answer_losses (name, kind, value, meaning, remedy) SELECT name, "
                      "kind, value, trace || ': ' || meaning, remedy FROM answer_both_losses",
                      error);
}
