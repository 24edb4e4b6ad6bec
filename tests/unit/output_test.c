/* Files and standard output, where the command line cannot look. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/output/ply.h"
#include "tests/unit/support.h"

static const struct pixlog_paths no_inputs;

static void
assert_file(const char *path, const void *expected, size_t size)
{
    bytes got = read_file(path);

    ck_assert_uint_eq(got.count, size);
    ck_assert_mem_eq(got.items, expected, size);
    free(got.items);
}

static void
redirect_stdout(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY, 0666);

    ck_assert_int_eq(dup2(descriptor, STDOUT_FILENO), STDOUT_FILENO);
    close(descriptor);
}

START_TEST(a_replacement_is_private_while_it_is_written)
{
    struct output output;
    struct stat status;
    error_report error;

    umask(0);
    ck_assert(mkdir("real", 0777) == 0 && symlink("real/a", "link") == 0);
    write_file("real/a", "old", 3);
    ck_assert(chmod("real/a", 0640) == 0 && output_open(&output, "link", true, &error));
    ck_assert(stat(os_real_path(output.file), &status) == 0);
    ck_assert_uint_eq(status.st_mode & 0777, 0600);
    assert_contains(os_real_path(output.file), "/real/.pixlog-");

    ck_assert(output_publish(&output, &error));
    ck_assert_str_eq(strstr(os_real_path(output.file), "/real/"), "/real/a");
    output_close(&output);
}
END_TEST

START_TEST(a_file_that_gave_up_its_descriptor_notices_a_swap)
{
    const struct rlimit few = {12, 12};
    error_report error;
    char byte;

    write_file("a", "a", 1);
    write_file("b", "b", 1);
    ck_assert(setrlimit(RLIMIT_NOFILE, &few) == 0);

    struct os_file *file = os_open("a", &error);

    ck_assert(file && os_read(file, 0, &byte, 1, &error) && byte == 'a');
    ck_assert(rename("b", "a") == 0 && !os_read(file, 0, &byte, 1, &error));
    ck_assert_str_eq(error.message, "a: changed while it was in use");
    os_close(file);
}
END_TEST

START_TEST(outputs_are_compared_under_every_name)
{
    static const struct {
        const char *outputs[2], *complaint;
    } cases[] = {
        {{"new", "folder/new"}, NULL},
        {{"new", "folder/../new"}, "folder/../new: two outputs"},
        {{"old", "link"}, "link: two outputs"},
        {{"new", "./input"}, "./input: is also an input"},
        {{"new", "-"}, "-: is also an input"},
    };
    const char *inputs[] = {"missing", "input"};
    error_report error;

    write_file("old", "", 0);
    redirect_stdout("input");
    ck_assert(mkdir("folder", 0777) == 0 && symlink("old", "link") == 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bool distinct = outputs_are_distinct((struct pixlog_paths){cases[i].outputs, 2},
                                             (struct pixlog_paths){inputs, 2}, &error);

        ck_assert_int_eq(distinct, !cases[i].complaint);
        if (cases[i].complaint)
            assert_contains(error.message, cases[i].complaint);
    }
}
END_TEST

START_TEST(a_terminal_is_given_no_binary)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    struct output output;
    error_report error;

    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    redirect_stdout(ptsname(terminal));
    ck_assert(!output_open_or_stdout(&output, "-", false, OUTPUT_BINARY, &error));
    assert_contains(error.message, "is a terminal");
    ck_assert(output_open_or_stdout(&output, "-", false, OUTPUT_TEXT, &error));
    output_close(&output);
}
END_TEST

static void
write_mesh(const char *path)
{
    sqlite3 *db;
    sqlite3_stmt *rays;
    struct sink sink;
    error_report error;

    sqlite3_open(":memory:", &db);
    sqlite3_prepare_v2(db, "VALUES (1, 2, 3, 0, 0, 1, 0, 9, 4, 'triangle')", -1, &rays, NULL);
    ck_assert(sink_create_or_stdout(&sink, path, false, OUTPUT_BINARY, no_inputs, &error));
    ck_assert_uint_eq(ply_write(rays, 10, &sink), 0);
    ck_assert(sink_finish(&sink, true, &error));
    sqlite3_finalize(rays);
    sqlite3_close(db);
}

START_TEST(standard_output_gets_what_a_file_does)
{
    redirect_stdout("streamed");
    write_mesh("-");
    write_mesh("a.ply");

    bytes file = read_file("a.ply");

    ck_assert(file.count > 0 && os_path_kind("-") == OS_MISSING);
    assert_file("streamed", file.items, file.count);
    free(file.items);
}
END_TEST

static atomic_bool next_flush_fails;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __wrap_fsync(int descriptor);

/* Like Linux, it tells of a failure once. */
int
__wrap_fsync(int descriptor)
{
    (void)descriptor;
    errno = EIO;
    return atomic_exchange(&next_flush_fails, false) ? -1 : 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

START_TEST(a_failed_flush_in_the_background_is_not_published)
{
    enum { LARGE = 20 << 20 };
    char *zeros = calloc(LARGE, 1);
    struct output output;
    error_report error;

    next_flush_fails = true;
    ck_assert(output_open(&output, "a", false, &error));
    ck_assert(output_append(&output, zeros, LARGE, &error));
    while (next_flush_fails)
        usleep(1000);
    /* The second time, a later write meets the failure first. */
    while (_i && output_append(&output, zeros, LARGE, &error))
        ck_assert_uint_lt(output.size, 20 * (size_t)LARGE);
    ck_assert(!output_publish(&output, &error));
    ck_assert_str_eq(error.message, "a: cannot write: Input/output error");
    output_close(&output);
    ck_assert(os_path_kind("a") == OS_MISSING);
    free(zeros);
}
END_TEST

void
output_tests(TCase *tests)
{
    tcase_add_test(tests, a_replacement_is_private_while_it_is_written);
    tcase_add_test(tests, a_file_that_gave_up_its_descriptor_notices_a_swap);
    tcase_add_test(tests, outputs_are_compared_under_every_name);
    tcase_add_loop_test(tests, a_failed_flush_in_the_background_is_not_published, 0, 2);
    tcase_add_test(tests, a_terminal_is_given_no_binary);
    tcase_add_test(tests, standard_output_gets_what_a_file_does);
}
