// All that the host needs of the operating system.
#ifndef SG_DEV_SYSTEM_H
#define SG_DEV_SYSTEM_H

#include <sage/internal/builder.h>

enum { SG_DEV_PATH_SIZE = 4096 };

typedef struct sg_file_info {
    bool folder;
    uint64_t size;
    uint64_t stamp; // differs once the file is written or replaced
} sg_file_info;

// False if there is no such file or folder.
bool sg_system_file_info(const char *path, sg_file_info *info);
// Visits the name of everything in a folder.
void sg_system_list(const char *folder, void (*visit)(void *user, const char *name), void *user);
void sg_system_sleep(double seconds);
// A number that no other running process has.
long sg_system_process_id(void);
// Makes Ctrl+C end the process at once, as it does before a game's loop has run. After a loop, it returns
// whether that was asked to end.
bool sg_system_allow_interrupts(void);

// Starts a program, with all of its output going to the file `log`. Zero on failure.
intptr_t sg_system_spawn(const char *const *arguments, const char *log, sage_error *error);
// False while the process runs.
bool sg_system_has_ended(intptr_t process, bool *succeeded);
// Asks the process to end, and waits for it.
void sg_system_stop(intptr_t process);

// Loads a library for good, and finds a function in it. NULL on failure.
sg_function *sg_system_load(const char *path, const char *function, sage_error *error);

// Calls `run`. If that crashes on this thread, returns what went wrong; else NULL.
const char *sg_system_guard(void (*run)(void *user), void *user);
// Writes to the file `log` a line for each call in `library` that led to the latest crash, innermost first.
// If it cannot, it prints the bare addresses and returns false.
bool sg_system_describe_crash(const char *library, const char *log);

#endif
