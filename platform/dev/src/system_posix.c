#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): for dladdr
#include "system.h"

#include <sage/bytes.h>

#include <dirent.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

bool sg_system_file_info(const char *path, sg_file_info *info)
{
    struct stat found;
    if (stat(path, &found) != 0) return false;
    const uint64_t time = (uint64_t)found.st_mtim.tv_sec * 1000000000 + (uint64_t)found.st_mtim.tv_nsec;
    const uint64_t size = (uint64_t)found.st_size;
    *info =
        (sg_file_info){S_ISDIR(found.st_mode), size, sage_hash_u64(sage_hash_u64(time, found.st_ino), size)};
    return true;
}

void sg_system_list(const char *folder, void (*visit)(void *user, const char *name), void *user)
{
    DIR *listing = opendir(folder);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));) visit(user, entry->d_name);
    closedir(listing);
}

void sg_system_sleep(double seconds)
{
    nanosleep(&(struct timespec){(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)}, NULL);
}

long sg_system_process_id(void)
{
    return getpid();
}

bool sg_system_allow_interrupts(void)
{
    // The loop's handler removes itself when it runs.
    const bool interrupted = signal(SIGINT, SIG_DFL) == SIG_DFL;
    return signal(SIGTERM, SIG_DFL) == SIG_DFL || interrupted;
}

intptr_t sg_system_spawn(const char *const *arguments, const char *log, sage_error *error)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    // In a group of its own, so that stopping it stops the compilers too.
    posix_spawnattr_t settings;
    posix_spawnattr_init(&settings);
    posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP);
    pid_t process = 0;
    const int failure =
        posix_spawnp(&process, arguments[0], &files, &settings, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&settings);
    posix_spawn_file_actions_destroy(&files);
    if (failure) sage_error_set(error, SAGE_ERROR_IO, "cannot run %s: %s", arguments[0], strerror(failure));
    return failure ? 0 : process;
}

bool sg_system_has_ended(intptr_t process, bool *succeeded)
{
    int status = 0;
    const pid_t ended = waitpid((pid_t)process, &status, WNOHANG);
    *succeeded = ended > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 0;
    return ended != 0;
}

void sg_system_stop(intptr_t process)
{
    kill(-(pid_t)process, SIGTERM);
    waitpid((pid_t)process, NULL, 0);
}

sg_function *sg_system_load(const char *path, const char *function, sage_error *error)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *address = library ? dlsym(library, function) : NULL;
    if (!address) {
        const char *cause = dlerror();
        const size_t length = strlen(path);
        sage_error_set(error, SAGE_ERROR_NOT_FOUND, "%s",
                       strncmp(cause, path, length) == 0 ? cause + length + strlen(": ") : cause);
    }
    sg_function *found;
    memcpy((void *)&found, (const void *)&address, sizeof found);
    return found;
}

// Where a crash on this thread comes back to, and the calls that led to it. A signal handler has nowhere else
// to look.
static _Thread_local sigjmp_buf *landing;
static _Thread_local void *calls[32];
static _Thread_local int call_count;
// The handler, the system's call of it, and then the instruction that crashed.
enum { CRASHED_CALL = 2 };

static void on_crash(int number)
{
    call_count = backtrace(calls, SAGE_COUNT(calls));
    if (landing) siglongjmp(*landing, number);
    backtrace_symbols_fd(calls, call_count, STDERR_FILENO);
    signal(number, SIG_DFL);
    raise(number);
}

const char *sg_system_guard(void (*run)(void *user), void *user)
{
    // The handler has its own stack, since the crash may be that the thread's is full.
    static char stack[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    // The first call loads a library, which a handler must not.
    void *call;
    backtrace(&call, 1);
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < SAGE_COUNT(crashes); i++)
        sigaction(crashes[i], &(struct sigaction){.sa_handler = on_crash, .sa_flags = SA_ONSTACK}, NULL);

    sigjmp_buf here, *const outer = landing;
    const int crash = sigsetjmp(here, 1);
    if (!crash) {
        landing = &here;
        run(user);
    }
    landing = outer;
    return crash ? strsignal(crash) : NULL;
}

bool sg_system_describe_crash(const char *library, const char *log)
{
    char offsets[SAGE_COUNT(calls)][24];
    const char *command[SAGE_COUNT(calls) + 4] = {"addr2line", "-fipe", library};
    size_t count = 3;
    for (int i = CRASHED_CALL; i < call_count; i++) {
        Dl_info found;
        if (!dladdr(calls[i], &found) || strcmp(found.dli_fname, library) != 0) continue;
        // A caller's address is that of the instruction after the call.
        snprintf(offsets[i], sizeof offsets[i], "%tx",
                 (char *)calls[i] - (char *)found.dli_fbase - (i > CRASHED_CALL));
        command[count++] = offsets[i];
    }
    const intptr_t process = count > 3 ? sg_system_spawn(command, log, NULL) : 0;
    int status = 1;
    if (process) waitpid((pid_t)process, &status, 0);
    if (status) backtrace_symbols_fd(calls, call_count, STDERR_FILENO);
    return status == 0;
}
