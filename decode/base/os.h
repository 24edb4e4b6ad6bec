/* Every call to the operating system.  Paths are UTF-8 on Windows. */
#ifndef PIXLOG_BASE_OS_H
#define PIXLOG_BASE_OS_H

#include <stdio.h>

#include "decode/base/error.h"

#ifdef _WIN32
#define OS_PATH_BYTES (3 << 15)
#define OS_SEPARATORS "\\/"
#define OS_TEMPORARY_VARIABLE "TMP"
#define OS_END_OF_INPUT "Ctrl-Z and Enter on a line of their own"
#else
#define OS_PATH_BYTES FILENAME_MAX
#define OS_SEPARATORS "/"
#define OS_TEMPORARY_VARIABLE "TMPDIR"
#define OS_END_OF_INPUT "Ctrl-D"
#endif

/* Files.  Reads and writes name their offset, so threads can share a file.  Any number can be open,
 * whatever the system's limit. */

struct os_file;

/* Opens a regular file for reading. */
struct os_file *os_open(const char *path, error_report *error);

/* Makes an empty file in the folder of `path`, which messages call `path`.  Closing removes it,
 * unless it was published.  A link stands for its target. */
struct os_file *os_create_beside(const char *path, error_report *error);

/* Standard output, which can only be written in order. */
struct os_file *os_open_standard_output(error_report *error);

/* Flushes a created file to the disk and gives it its name, in one step.  It takes over the owner
 * and permissions of a file that it replaces, and is private until then. */
bool os_publish(struct os_file *file, bool replace, error_report *error);

void os_close(struct os_file *file);

const char *os_name(const struct os_file *file);
uint64_t os_size(const struct os_file *file); /* when it was opened */
uint64_t
os_version(const struct os_file *file); /* likewise; another once it is changed or replaced */

/* Where a created file is now: under a temporary name, or once published at the end of any link. */
const char *os_real_path(const struct os_file *file);

bool os_read(const struct os_file *file, uint64_t offset, void *bytes, size_t size,
             error_report *error);
bool os_write(struct os_file *file, uint64_t offset, const void *bytes, size_t size,
              error_report *error);

/* Gives a created file this size, also for os_size(). */
bool os_truncate(struct os_file *file, uint64_t size, error_report *error);

/* As os_write(), for one thread at a time.  The bytes go on to the disk in the background, so that
 * publishing has less to wait for. */
bool os_write_behind(struct os_file *file, uint64_t offset, const void *bytes, size_t size,
                     error_report *error);

/* Starts that now, unless the disk is still at it. */
bool os_flush_behind(struct os_file *file, error_report *error);

/* Reads a file or pipe (standard input if `path` is NULL) and adds a NUL.  Free the result. */
char *os_read_all(const char *path, size_t limit, size_t *size, error_report *error);

/* Writes to stdout or stderr at once. */
bool os_print(FILE *stream, const char *text, size_t size, error_report *error);

/* Paths */

enum os_path_kind { OS_MISSING, OS_REGULAR, OS_FOLDER, OS_SPECIAL };

enum os_path_kind os_path_kind(const char *path);

/* The same for every path to one file.  A file that does not exist yet is a name in a folder. */
struct os_identity {
    uint64_t device, number;
    const char *name; /* points into the path; NULL if it exists */
};

/* Of standard output if `path` is NULL.  False if not even its folder exists. */
bool os_identify(const char *path, struct os_identity *identity);
bool os_identify_folder_of(const char *path, struct os_identity *identity);

/* Cuts the first character off a file's name, or returns 0 at its end.  Names that give the same
 * characters lead to the same file, as "a.db" and "A.DB" do on Windows. */
uint32_t os_take_character(const char **name);

/* The file's path for SQLite, which must take it for no URI, however long it is.  Free it. */
char *os_plain_path(const char *path);

char *os_absolute_path(const char *path, error_report *error); /* of what exists; free it */

bool os_same_identity(struct os_identity a, struct os_identity b);
bool os_same_file(const char *a, const char *b);
const char *os_base_name(const char *path);
int os_folder_length(const char *path);              /* of what comes before its base name */
char *os_join(const char *folder, const char *name); /* NULL if memory runs out; free it */
void os_remove(const char *path);
bool os_make_folder(const char *path, error_report *error); /* unless it exists */

/* Calls `visit` with the path of each entry that is not hidden, in the order of strcmp(), until it
 * returns false.  "" is the current folder. */
bool os_list_folder(const char *path, bool (*visit)(void *user, const char *entry), void *user,
                    error_report *error);

/* Memory */

/* As calloc(), for a large array that is filled in no order: it asks for large pages. */
void *os_allocate_large(size_t count, size_t item_size);

/* Time, from any start */

uint64_t os_microseconds(void);

/* Threads */

struct os_monitor; /* a lock with a condition */

struct os_monitor *os_monitor_create(void);
void os_monitor_destroy(struct os_monitor *monitor);
void os_monitor_enter(struct os_monitor *monitor);
void os_monitor_wait(struct os_monitor *monitor);
void os_monitor_leave(struct os_monitor *monitor); /* wakes all who wait */

enum { OS_MAX_THREADS = 8 };

unsigned os_core_count(void);

/* Calls `run` on up to `count` threads, the caller's among them, and waits for all. */
void os_run_threads(unsigned count, void (*run)(void *shared), void *shared);

/* For programs, not libraries */

/* Prepares the standard streams, and on Windows replaces the arguments with their UTF-8. */
bool os_start_program(int *argc, char ***argv, error_report *error);

/* Whether the shell leaves * and ? to the program. */
bool os_leaves_wildcards(void);

enum os_shell { OS_SHELL_POSIX, OS_SHELL_CMD, OS_SHELL_POWERSHELL };

/* The kind of shell that started this program. */
enum os_shell os_shell(void);

bool os_is_terminal(int stream); /* 0, 1 or 2 */
bool os_shows_colour(void);      /* on standard output */

enum { OS_BROKEN_PIPE = 13 }; /* SIGPIPE, which Windows lacks */

/* Calls `handler` on Ctrl-C and other requests to stop, maybe on another thread, and makes a file
 * size limit a write error.  With NULL, such requests end the program again. */
void os_on_interrupt(void (*handler)(int signal));

/* Ends the program as that request would have without a handler. */
void os_end_by(int signal);

/* The columns that a character takes on the terminal, or -1 if that is not known. */
int os_character_width(uint32_t code_point);

#endif
