#include "tests/hook/mock.h"

/* The hook keeps things for good, and so do these tests. */
const char *__asan_default_options(void); /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */

const char *
__asan_default_options(void) /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
{
    return "detect_leaks=0";
}

int
main(void)
{
    enum { TIMEOUT_SECONDS = 300 };
    Suite *suite = suite_create("hook");
    TCase *tests = tcase_create("device");

    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    com_tests(tests);
    roots_tests(tests);
    creation_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);

    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);

    int failures = srunner_ntests_failed(runner);

    srunner_free(runner);
    return failures > 0;
}
