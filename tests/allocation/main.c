/* Fails the first allocation of each scenario, then the second, and so on: once alone, and once
 * with all that follow it.  Each trial has its own process, so a crash is one more report.
 *
 * A scenario allocates up to 250,000 times, mostly for SQLite to parse the schema, and each trial
 * starts it again.  So unless $EXHAUSTIVE is set, only a sample fails.  Of our own allocations,
 * that is the 1st, 16th, 256th and so on under each call stack.  Of SQLite's, it is the first under
 * every twelfth of our call stacks.  Each fails alone, and every fifth also with all that follow.
 *
 * $ONLY names one scenario. */
#include <dirent.h>
#include <execinfo.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/allocation/faults.h"
#include "tests/allocation/scenario.h"

enum { MOST_ALLOCATIONS = 1 << 22, MOST_REPORTS = 8, TRIAL_SECONDS = 120 };
enum { SQLITE_STRIDE = 12, PERSISTING_STRIDE = 5 };

/* What a run leaves behind, as hashes. */
struct aftermath {
    uint64_t folder, said;
};

static uint64_t said;
static bool is_chosen[MOST_ALLOCATIONS];

static void
insist(bool condition, const char *what)
{
    if (condition)
        return;
    printf("Bail out! %s\n", what);
    exit(1);
}

static uint64_t
hash(uint64_t sum, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ (((const uint8_t *)bytes)[i] + 1U)) * 0x100000001B3;
    return sum;
}

void
say(const char *format, ...)
{
    char text[4096];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    said = hash(said, text, strlen(text));
}

/* Sums `visit` over the files of the current folder, hidden ones included. */
static uint64_t
each_file(uint64_t (*visit)(const char *name))
{
    DIR *folder = opendir(".");
    uint64_t sum = 0;

    insist(folder, "cannot list the scratch folder");
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            sum += visit(entry->d_name);
    }
    closedir(folder);
    return sum;
}

static uint64_t
hash_file(const char *name)
{
    FILE *file = fopen(name, "rb");
    uint64_t sum = hash(0, name, strlen(name));
    char block[BUFSIZ];

    insist(file, name);
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        sum = hash(sum, block, size);
    fclose(file);
    return sum;
}

static uint64_t
remove_file(const char *name)
{
    return unlink(name) == 0;
}

static void
prepare(const struct scenario *scenario)
{
    error_report error;

    each_file(remove_file);
    insist(!scenario->prepare || scenario->prepare(&error), error.message);
    said = 0;
}

static int
open_descriptors(void)
{
    int count = 0;

    for (int descriptor = 0; descriptor < 256; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

/* The frames in this program.  SQLite's own are in its shared library. */
static uint64_t
hash_our_stack(void)
{
    /* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
    extern char __executable_start[], etext[];
    void *frames[256];
    uint64_t sum = 0;

    for (int i = backtrace(frames, 256); i-- > 0;) {
        if ((char *)frames[i] >= __executable_start && (char *)frames[i] < etext)
            sum = hash(sum, &frames[i], sizeof frames[i]);
    }
    return sum;
}

static uint32_t times_seen[1 << 20]; /* by the hash of a stack */
static size_t sqlite_stacks;

static void
choose(size_t number, bool is_sqlites)
{
    insist(number < MOST_ALLOCATIONS, "the scenario is too large");
    if (getenv("EXHAUSTIVE")) {
        is_chosen[number] = true;
        return;
    }

    uint32_t times = ++times_seen[(hash_our_stack() >> 20) % (sizeof times_seen / sizeof times)];

    if (is_sqlites)
        is_chosen[number] = times == 1 && sqlite_stacks++ % SQLITE_STRIDE == 0;
    else
        is_chosen[number] = (times & (times - 1)) == 0 && (times & 0x11111111);
}

/* Returns what is wrong, or NULL. */
static const char *
try_plan(const struct scenario *scenario, struct fault_plan plan, uint64_t folder_before,
         struct aftermath right, error_report *error)
{
    int descriptors = open_descriptors();

    faults_begin(plan);

    bool succeeded = scenario->run(error);
    struct fault_tally tally = faults_end();
    uint64_t folder = each_file(hash_file);

    if (tally.unfreed || open_descriptors() != descriptors)
        return "it leaked";
    if (succeeded && folder != right.folder)
        return "it succeeded, with other files than it should leave";
    if (succeeded)
        return said == right.said ? NULL : "it succeeded, and said something else";
    if (tally.allocations < plan.first)
        return "it failed with no allocation failing";
    if (folder != folder_before)
        return "it failed, and changed the folder";
    if (error->cause != PIXLOG_DECODE_SYSTEM || !strstr(error->message, "memory"))
        return "it blamed something else";
    return NULL;
}

static bool
trial_passes(const struct scenario *scenario, struct fault_plan plan, uint64_t folder_before,
             struct aftermath right)
{
    int status;

    if (each_file(hash_file) != folder_before)
        prepare(scenario);
    fflush(stdout);
    if (fork() == 0) {
        error_report error = {0};

        alarm(TRIAL_SECONDS);

        const char *wrong = try_plan(scenario, plan, folder_before, right, &error);

        if (wrong)
            dprintf(STDOUT_FILENO, "# %s (%s)\n", wrong, error.message);
        _exit(wrong != NULL);
    }
    insist(wait(&status) > 0, "cannot start a trial");
    if (status != 0)
        printf("# %s when allocation %zu%s failed\n",
               WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "that was", plan.first,
               plan.persists ? " and all after it" : "");
    return status == 0;
}

static bool
scenario_passes(const struct scenario *scenario)
{
    size_t trials = 0, wrong = 0;
    error_report error;

    prepare(scenario);

    uint64_t folder_before = each_file(hash_file);

    memset(times_seen, 0, sizeof times_seen);
    sqlite_stacks = 0;
    faults_begin((struct fault_plan){.observe = choose});
    insist(scenario->run(&error), error.message);

    size_t count = faults_end().allocations;
    struct aftermath right = {each_file(hash_file), said};

    said = 0;
    is_chosen[count + 1] = true; /* the run that finishes untouched */
    for (size_t first = 1, chosen = 0; first <= count + 1 && wrong < MOST_REPORTS; first++) {
        if (!is_chosen[first])
            continue;

        bool may_persist = getenv("EXHAUSTIVE") || chosen++ % PERSISTING_STRIDE == 0;

        for (int persists = 0; persists <= may_persist; persists++, trials++)
            wrong += !trial_passes(scenario, (struct fault_plan){first, persists, NULL},
                                   folder_before, right);
    }
    printf("# %s: %zu allocations, %zu trials\n", scenario->name, count, trials);
    return count > 0 && !wrong;
}

int
main(void)
{
    const char *source = getenv("PIXLOG_SOURCE"), *only = getenv("ONLY"), *tmp = getenv("TMPDIR");
    char scratch[FILENAME_MAX], data[FILENAME_MAX];
    int count = 0;

    insist(source, "run this with `make check`, or set PIXLOG_SOURCE to the source folder");
    snprintf(data, sizeof data, "%s/data", source);
    snprintf(scratch, sizeof scratch, "%s/pixlog-XXXXXX", tmp ? tmp : "/tmp");
    insist(mkdtemp(scratch) && chdir(scratch) == 0 && symlink(data, "data") == 0 &&
               mkdir("work", 0777) == 0 && chdir("work") == 0,
           "cannot make a scratch folder");
    faults_install();
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
        if (!only || !*only || strcmp(only, scenario->name) == 0)
            printf("%s %d - %s\n", scenario_passes(scenario) ? "ok" : "not ok", ++count,
                   scenario->name);
    }
    each_file(remove_file);
    insist(chdir("..") == 0 && rmdir("work") == 0 && unlink("data") == 0 && rmdir(scratch) == 0,
           "cannot remove the scratch folder");
    insist(count > 0, "no such scenario");
    printf("1..%d\n", count);
    return 0;
}
