#include "decode/base/process.h"

#include <stdlib.h>
#include <string.h>

#include "decode/base/os.h"
#include "decode/base/os/windows/wide.h"
#include "instr/format/channel_windows.h"

const char process_library_name[] = "pixlog-capture.dll";

struct process {
    PROCESS_INFORMATION handles;
    HANDLE job; /* only to count what it starts */
};

static bool
fail_32_bit(const char *program, error_report *error)
{
    return fail(error, UNSUPPORTED, "%s: is a 32-bit program; pixlog captures 64-bit ones",
                program);
}

/* Passes over a word, and the blanks after it.  A backslash escapes a quote or another backslash,
 * but not in the program's name. */
static WCHAR *
skip_word(WCHAR *at, bool has_escapes)
{
    for (bool is_quoted = false; *at && (is_quoted || !wcschr(L" \t", *at)); at++) {
        if (has_escapes && at[0] == '\\' && (at[1] == '\\' || at[1] == '"'))
            at++;
        else
            is_quoted ^= *at == '"';
    }
    return at + wcsspn(at, L" \t");
}

/* Our own command line, from its last `count` words on. */
static WCHAR *
last_words(size_t count)
{
    WCHAR *at = GetCommandLineW();

    for (size_t i = 0; i + count < (size_t)__argc; i++)
        at = skip_word(at, i > 0);
    return at;
}

static bool
put_first(const char *variable, const WCHAR *item)
{
    enum { MOST = 1 << 15 }; /* that a variable can hold */
    WCHAR name[32], *list = calloc(2 * MOST + 1, sizeof *list);
    size_t length = wcslen(item);
    bool ok = list && length < MOST &&
              MultiByteToWideChar(CP_UTF8, 0, variable, -1, name, ARRAYSIZE(name));

    if (ok) {
        memcpy(list, item, length * sizeof *list);
        if (GetEnvironmentVariableW(name, list + length + 1, MOST))
            list[length] = ';';
        ok = SetEnvironmentVariableW(name, list);
    }
    free(list);
    return ok;
}

/* The loader takes no \\?\ in front of a path. */
static bool
enable_layer(const struct process_plan *plan)
{
    struct wide_path wide;
    int length = MultiByteToWideChar(CP_UTF8, 0, plan->library, os_folder_length(plan->library),
                                     wide.text, WIDE_PATH_LENGTH - 1);

    wide.text[length] = 0;
    return length && put_first(layer_folders_variable(), wide.text) &&
           MultiByteToWideChar(CP_UTF8, 0, plan->layer, -1, wide.text, WIDE_PATH_LENGTH) &&
           put_first(LAYERS_VARIABLE, wide.text);
}

const char *
process_why_no_layers(void)
{
    TOKEN_ELEVATION elevation = {0};
    HANDLE token;
    DWORD size;

    if (GetProcAddress(GetModuleHandleA("ntdll.dll"), "wine_get_version"))
        return "Wine loads no Vulkan layer of Windows; capture a Vulkan program there with Linux's "
               "pixlog";
    if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) {
        GetTokenInformation(token, TokenElevation, &elevation, sizeof elevation, &size);
        CloseHandle(token);
    }
    return elevation.TokenIsElevated ? "Vulkan loads pixlog's layer into no program that runs as "
                                       "administrator; start pixlog from an ordinary console"
                                     : NULL;
}

static bool
create_suspended(struct process *process, const struct process_plan *plan, error_report *error)
{
    const char *program = plan->command.items[0];
    WCHAR *line = _wcsdup(last_words(plan->command.count));
    STARTUPINFOW startup = {
        .cb = sizeof startup,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
        .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
        .hStdError = GetStdHandle(STD_ERROR_HANDLE),
    };

    if (!line)
        return fail_memory(error);

    DWORD kind, cause = code_of(SetEnvironmentVariableA(plan->variable, plan->value) &&
                                (!plan->layer || enable_layer(plan)) &&
                                CreateProcessW(NULL, line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL,
                                               NULL, &startup, &process->handles));
    struct wide_path path;

    free(line);
    if (cause && !widen_path(program, &path) && GetBinaryTypeW(path.text, &kind) &&
        kind == SCS_32BIT_BINARY)
        return fail_32_bit(program, error);
    return port_did(cause, "start", program, error);
}

/* Without a job, pixlog cannot wait for what a launcher leaves running, but all else works. */
static void
put_in_job(struct process *process)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_BREAKAWAY_OK};

    process->job = CreateJobObjectW(NULL, NULL);
    if (process->job && SetInformationJobObject(process->job, JobObjectExtendedLimitInformation,
                                                &limits, sizeof limits))
        AssignProcessToJobObject(process->job, process->handles.hProcess);
}

static bool
resume_with_library(struct process *process, const struct process_plan *plan, error_report *error)
{
    struct wide_path library;

    if (is_32_bit_process(process->handles.hProcess))
        return fail_32_bit(plan->command.items[0], error);
    put_in_job(process);

    DWORD cause = widen_path(plan->library, &library);

    if (!cause)
        cause = code_of(queue_library(&process->handles, library.text) &&
                        ResumeThread(process->handles.hThread) != (DWORD)-1);
    return port_did(cause, "start", plan->command.items[0], error);
}

struct process *
process_start(const struct process_plan *plan, error_report *error)
{
    struct process *process = calloc(1, sizeof *process);

    if (!(process || fail_memory(error)) || !create_suspended(process, plan, error)) {
        free(process);
        return NULL;
    }
    if (resume_with_library(process, plan, error))
        return process;
    TerminateProcess(process->handles.hProcess, 1);
    process_release(process);
    return NULL;
}

void
process_release(struct process *process)
{
    if (!process)
        return;
    if (process->job)
        CloseHandle(process->job);
    CloseHandle(process->handles.hThread);
    CloseHandle(process->handles.hProcess);
    free(process);
}

static const char *
meaning_of(DWORD status)
{
    switch (status) {
    case STATUS_ACCESS_VIOLATION: return " (access violation)";
    case STATUS_CONTROL_C_EXIT: return " (Ctrl-C)";
    case STATUS_DLL_NOT_FOUND: return " (a DLL was not found)";
    case STATUS_STACK_OVERFLOW: return " (stack overflow)";
    default: return "";
    }
}

struct process_state
process_look(struct process *process)
{
    struct process_state state = {0};
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION job;
    DWORD status = 1;

    if (WaitForSingleObject(process->handles.hProcess, 0) == WAIT_TIMEOUT)
        return state;
    GetExitCodeProcess(process->handles.hProcess, &status);
    state.has_ended = true;
    state.crashed =
        status >> 28 == 0x8 || status >> 28 == 0xC || status >> 28 == 0xE; /* an exception */
    state.succeeded = status == 0;
    state.has_survivors =
        process->job &&
        QueryInformationJobObject(process->job, JobObjectBasicAccountingInformation, &job,
                                  sizeof job, NULL) &&
        job.ActiveProcesses > 0;
    snprintf(state.ending, sizeof state.ending,
             state.crashed ? "ended with status 0x%lX%s" : "exited with status %ld%s", status,
             meaning_of(status));
    return state;
}

void
process_pause(void)
{
    Sleep(PROCESS_PAUSE_MS);
}

/* A console's Ctrl-C has reached its programs already, and a window is the user's to close. */
bool
process_ask_to_end(struct process *process, uint32_t other)
{
    (void)process, (void)other;
    return false;
}

bool
process_is_running(uint32_t id)
{
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, id);
    bool is_running = process && WaitForSingleObject(process, 0) == WAIT_TIMEOUT;

    if (process)
        CloseHandle(process);
    return is_running;
}

char *
process_own_path(error_report *error)
{
    struct wide_path wide = {0};

    GetModuleFileNameW(NULL, wide.text, WIDE_PATH_LENGTH);

    char *path = narrow(wide.text);

    if (!path)
        (void)fail_memory(error);
    return path;
}

bool
shared_memory_create(struct shared_memory *memory, size_t size, error_report *error)
{
    snprintf(memory->name, sizeof memory->name, "Local\\pixlog-%lu-%llu", GetCurrentProcessId(),
             (unsigned long long)os_microseconds());

    HANDLE mapping = CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, (DWORD)size,
                                        memory->name);

    if (mapping && GetLastError() != ERROR_ALREADY_EXISTS)
        memory->bytes = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, size);
    if (!memory->bytes) {
        port_explain(GetLastError(), "create", "shared memory", error);
        if (mapping)
            CloseHandle(mapping);
        return false;
    }
    memory->size = size;
    memory->native = (intptr_t)mapping;
    return true;
}

void
shared_memory_release(struct shared_memory *memory)
{
    if (!memory->bytes)
        return;
    UnmapViewOfFile(memory->bytes);
    CloseHandle((HANDLE)memory->native); /* NOLINT(performance-no-int-to-ptr) */
}
