#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>

#include "decode/base/os.h"
#include "src/arguments.h"
#include "src/output/console.h"

static enum exit_status
run(int argc, char **argv, error_report *error)
{
    if (argc < 2 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        help_print_overview();
        return exit_status_of(argc >= 2 || fail(error, BAD_OPTION, "name a command"));
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("pixlog %s (SQLite %s)\n", PACKAGE_VERSION, sqlite3_libversion());
        return EXIT_DONE;
    }

    const struct command *command = command_find(argv[1], error);
    struct arguments arguments = {0};
    enum exit_status status =
        exit_status_of(command && arguments_parse(&arguments, command, argc - 1, argv + 1, error));

    if (status == EXIT_DONE && arguments.wants_help)
        status = exit_status_of(help_print_command(command, error));
    else if (status == EXIT_DONE)
        status = command->run(&arguments, error);
    arguments_release(&arguments);
    return status;
}

int
main(int argc, char **argv)
{
    error_report error = {0};

    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    /* Otherwise each of the small tables that a statement makes starts with 20 pages. */
    sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);

    enum exit_status status =
        os_start_program(&argc, &argv, &error) ? run(argc, argv, &error) : EXIT_TROUBLE;

    console_end_progress();
    if (status != EXIT_TROUBLE && (fflush(stdout) != 0 || ferror(stdout)))
        status = exit_status_of(
            fail(&error, SYSTEM, "standard output: cannot write: %s", strerror(errno)));
    if (status == EXIT_TROUBLE)
        console_error(&error);
    console_pass_on_interrupt();
    return (int)status;
}
