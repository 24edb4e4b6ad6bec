#include <ftw.h>
#include <unistd.h>

#include "tests/unit/support.h"

enum { TIMEOUT_SECONDS = 300, OPEN_FOLDERS = 8 };

static char scratch[FILENAME_MAX];

static void
enter_own_folder(void)
{
    char folder[sizeof scratch + 16];

    snprintf(folder, sizeof folder, "%s/XXXXXX", scratch);
    require(mkdtemp(folder) && chdir(folder) == 0, "cannot enter %s", folder);
}

static int
remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int
main(void)
{
    static const struct {
        const char *name;
        void (*add)(TCase *tests);
    } groups[] = {
        {"btree", btree_tests},       {"builds", builds_tests},   {"diff", diff_tests},
        {"ordinal", ordinal_tests},   {"paths", paths_tests},     {"replay", replay_tests},
        {"rules", rules_tests},       {"decode", decode_tests},   {"dump", dump_tests},
        {"instr", instr_tests},       {"ir", ir_tests},           {"join", join_tests},
        {"number", number_tests},     {"output", output_tests},   {"side_table", side_table_tests},
        {"findings", findings_tests}, {"names", names_tests},     {"steps", steps_tests},
        {"markers", markers_tests},   {"session", session_tests}, {"structures", structures_tests},
        {"chunks", chunks_tests},     {"spirv", spirv_tests},     {"scan", scan_tests},
    };
    const char *temporary = getenv("TMPDIR");
    const char *only = getenv("ONLY");

    snprintf(scratch, sizeof scratch, "%s/pixlog-XXXXXX", temporary ? temporary : "/tmp");
    if (!getenv("PIXLOG_SOURCE") || !mkdtemp(scratch)) {
        fprintf(stderr, "run this with `make check`, or set PIXLOG_SOURCE to the source folder\n");
        return 2;
    }

    Suite *suite = suite_create("pixlog");

    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        TCase *tests = tcase_create(groups[i].name);

        tcase_add_checked_fixture(tests, enter_own_folder, NULL);
        tcase_set_timeout(tests, TIMEOUT_SECONDS);
        groups[i].add(tests);
        suite_add_tcase(suite, tests);
    }

    SRunner *runner = srunner_create(suite);

    srunner_set_tap(runner, "-");
    srunner_run(runner, NULL, only && *only ? only : NULL, CK_SILENT);

    bool failed = srunner_ntests_failed(runner) > 0 || srunner_ntests_run(runner) == 0;

    srunner_free(runner);
    nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return failed;
}
