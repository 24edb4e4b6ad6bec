#include <stdlib.h>
#include <string.h>

#include "decode/trace/rule_totals.h"
#include "tests/fuzz/fuzz.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(1, size + 1);
    sqlite3_str *sql = sqlite3_str_new(NULL);
    rule_list rules = {0};
    error_report error;

    if (!text)
        abort();
    if (rules_add(&rules, "fuzz.sql", memcpy(text, data, size), API_VULKAN, &error)) {
        array_for (const struct rule_statement, statement, &rules.items->statements) {
            rule_write_terms(sql, statement);
            if (rule_has_totals(statement))
                rule_write_guarded(sql, rules.items, statement);
        }
    }
    sqlite3_free(sqlite3_str_finish(sql));
    rules_release(&rules);
    free(text);
    return 0;
}
