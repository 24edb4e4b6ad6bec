#include "tests/allocation/faults.h"

#include <errno.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool active;
static struct fault_plan plan;
static struct fault_tally tally;
static sqlite3_mem_methods sqlites_own;

static bool
must_fail(bool is_sqlites)
{
    pthread_mutex_lock(&lock);

    size_t number = active ? ++tally.allocations : 0;
    bool fails =
        number && plan.first && (number == plan.first || (number > plan.first && plan.persists));

    if (number && plan.observe)
        plan.observe(number, is_sqlites);
    pthread_mutex_unlock(&lock);
    if (fails)
        errno = ENOMEM;
    return fails;
}

static void
count_blocks(int change)
{
    pthread_mutex_lock(&lock);
    tally.unfreed += change;
    pthread_mutex_unlock(&lock);
}

static void *
counted(void *block)
{
    count_blocks(block != NULL);
    return block;
}

/* The linker chooses these names.  Each is listed in tests/Makefile.inc. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name
WRAP(malloc);
WRAP(calloc);
WRAP(realloc);
WRAP(free);
WRAP(strdup);
WRAP(strndup);
WRAP(realpath);
WRAP(fsync);

void *
__wrap_malloc(size_t size)
{
    return must_fail(false) ? NULL : counted(__real_malloc(size));
}

void *
__wrap_calloc(size_t count, size_t size)
{
    return must_fail(false) ? NULL : counted(__real_calloc(count, size));
}

void *
__wrap_realloc(void *block, size_t size)
{
    if (must_fail(false))
        return NULL;
    return block ? __real_realloc(block, size) : counted(__real_malloc(size));
}

void
__wrap_free(void *block)
{
    count_blocks(-(block != NULL));
    __real_free(block);
}

char *
__wrap_strdup(const char *string)
{
    return must_fail(false) ? NULL : counted(__real_strdup(string));
}

char *
__wrap_strndup(const char *string, size_t most)
{
    return must_fail(false) ? NULL : counted(__real_strndup(string, most));
}

char *
__wrap_realpath(const char *path, char *into)
{
    if (into)
        return __real_realpath(path, into);
    return must_fail(false) ? NULL : counted(__real_realpath(path, NULL));
}

/* Thousands of trials need not wait for the disk. */
int
__wrap_fsync(int descriptor)
{
    (void)descriptor;
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void *
sqlite_allocate(int size)
{
    return must_fail(true) ? NULL : counted(sqlites_own.xMalloc(size));
}

static void *
sqlite_resize(void *block, int size)
{
    return must_fail(true) ? NULL : sqlites_own.xRealloc(block, size);
}

static void
sqlite_release(void *block)
{
    count_blocks(-1);
    sqlites_own.xFree(block);
}

void
faults_install(void)
{
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlites_own);

    sqlite3_mem_methods methods = sqlites_own;

    methods.xMalloc = sqlite_allocate;
    methods.xRealloc = sqlite_resize;
    methods.xFree = sqlite_release;
    /* Lookaside would serve small blocks without asking. */
    if (sqlite3_config(SQLITE_CONFIG_MALLOC, &methods) != SQLITE_OK ||
        sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0) != SQLITE_OK ||
        sqlite3_initialize() != SQLITE_OK)
        abort();
}

void
faults_begin(struct fault_plan new_plan)
{
    plan = new_plan;
    tally = (struct fault_tally){0};
    active = true;
}

struct fault_tally
faults_end(void)
{
    active = false;
    return tally;
}
