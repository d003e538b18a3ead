// An item changes only by a rename of a whole, synced file, so a crash leaves the old one or the new.
#include <sage/file_storage.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// No item starts with a dot. The names are fixed, so the next write clears up after a crash.
#define NEW_DRAFT ".new"
#define PREVIOUS_DRAFT ".previous"
#define BLOCK_SIZE 65536

typedef struct file_storage {
    sage_storage table;
    sage_allocator allocator;
    char folder[PATH_MAX];
} file_storage;

static sage_status failure(const file_storage *files, const char *verb, const char *name, sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_IO, "%s (%s %s/%s)", strerror(errno), verb, files->folder, name);
}

static bool is_item(const char *name)
{
    return *name && *name != '.' && !strchr(name, '/');
}

static sage_status check_item(const char *name, sage_error *error)
{
    return is_item(name) ? SAGE_OK
                         : sage_error_set(error, SAGE_ERROR_INVALID, "\"%s\" is not an item's name", name);
}

static void close_quietly(int file)
{
    const int cause = errno;
    if (file >= 0) close(file);
    errno = cause;
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static int open_item(int folder, const char *name)
{
    return openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static sage_status read_item(void *user, const char *name, size_t limit, sage_writer *into, sage_error *error)
{
    const file_storage *files = user;
    if (check_item(name, error)) return SAGE_ERROR_INVALID;
    const int folder = open_folder(files->folder), file = folder < 0 ? -1 : open_item(folder, name);
    close_quietly(folder);
    if (file < 0 && errno == ENOENT) return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "no such file");
    ssize_t got = file < 0 ? -1 : 1;
    for (char block[BLOCK_SIZE]; got > 0 && limit && !into->failed;) {
        got = read(file, block, limit < sizeof block ? limit : sizeof block);
        if (got <= 0) break;
        sage_write_bytes(into, block, (size_t)got);
        limit -= (size_t)got;
    }
    close_quietly(file);
    return got < 0 ? failure(files, "reading", name, error) : SAGE_OK;
}

static sage_status list_items(void *user, void (*visit)(void *context, const char *name), void *context,
                              sage_error *error)
{
    const file_storage *files = user;
    DIR *folder = opendir(files->folder);
    if (!folder) return errno == ENOENT ? SAGE_OK : failure(files, "listing", "", error);
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(folder)); errno = 0) {
        if (is_item(entry->d_name)) visit(context, entry->d_name);
    }
    const sage_status status = errno ? failure(files, "listing", "", error) : SAGE_OK;
    closedir(folder);
    return status;
}

// ---- Changes. Those that return a bool leave the cause in errno. ----

static bool write_all(int file, const char *bytes, size_t size)
{
    while (size) {
        const ssize_t put = write(file, bytes, size);
        if (put < 0 && errno == EINTR) continue;
        if (put < 0) return false;
        bytes += put;
        size -= (size_t)put;
    }
    return true;
}

static bool copy_all(int file, int source)
{
    char block[BLOCK_SIZE];
    ssize_t got;
    while ((got = read(source, block, sizeof block)) > 0) {
        if (!write_all(file, block, (size_t)got)) return false;
    }
    return got == 0;
}

// From `source` if it is open, and otherwise from the change's bytes.
static bool write_draft(int folder, const char *name, int source, const sage_storage_change *change)
{
    unlinkat(folder, name, 0);
    const int file = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0) return false;
    const bool written = source >= 0 ? copy_all(file, source) : write_all(file, change->bytes, change->size);
    if (written && fsync(file) == 0) return close(file) == 0;
    close_quietly(file);
    return false;
}

// A copy and not a move, so that the slot is never empty. Not a link either, which some file systems lack.
static bool keep_previous(int folder, const sage_storage_change *change)
{
    if (!change->previous) return true;
    const int source = open_item(folder, change->name);
    if (source < 0) return errno == ENOENT;
    const bool copied = write_draft(folder, PREVIOUS_DRAFT, source, change);
    close_quietly(source);
    return copied && renameat(folder, PREVIOUS_DRAFT, folder, change->previous) == 0;
}

static bool replace(int folder, const sage_storage_change *change)
{
    if (write_draft(folder, NEW_DRAFT, -1, change) && keep_previous(folder, change) &&
        renameat(folder, NEW_DRAFT, folder, change->name) == 0)
        return true;
    const int cause = errno;
    unlinkat(folder, NEW_DRAFT, 0);
    unlinkat(folder, PREVIOUS_DRAFT, 0);
    errno = cause;
    return false;
}

static bool remove_item(int folder, const char *name)
{
    return !name || unlinkat(folder, name, 0) == 0 || errno == ENOENT;
}

// Opens a folder, making what is missing of its path. A new folder lasts only once its parent is synced.
static int make_folder(const char *path)
{
    int folder = open_folder(path);
    if (folder >= 0 || errno != ENOENT) return folder;
    char above[PATH_MAX];
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/') length--;
    while (length && path[length - 1] != '/') length--;
    snprintf(above, sizeof above, "%.*s", length ? (int)length : 1, length ? path : ".");
    if (strcmp(above, path) == 0) return -1;
    const int parent = make_folder(above);
    if (parent >= 0 && (mkdir(path, 0700) == 0 || errno == EEXIST) && fsync(parent) == 0)
        folder = open_folder(path);
    close_quietly(parent);
    return folder;
}

static sage_status change_item(void *user, const sage_storage_change *change, uint32_t *ticket,
                               sage_error *error)
{
    const file_storage *files = user;
    *ticket = 0;
    if (check_item(change->name, error) || (change->previous && check_item(change->previous, error)))
        return SAGE_ERROR_INVALID;
    if (!*files->folder)
        return sage_error_set(error, SAGE_ERROR_IO, "there is no data folder: set HOME or XDG_DATA_HOME");
    const int folder = make_folder(files->folder);
    if (folder < 0) return failure(files, "making", "", error);
    // Two copies of a game take turns at the drafts. A file system with no locks can still be saved to.
    flock(folder, LOCK_EX);
    const bool changed = change->bytes
                             ? replace(folder, change)
                             : remove_item(folder, change->previous) && remove_item(folder, change->name);
    const bool synced = changed && fsync(folder) == 0;
    close_quietly(folder);
    return synced ? SAGE_OK : failure(files, change->bytes ? "writing" : "removing", change->name, error);
}

static int64_t seconds_now(void *user)
{
    (void)user;
    return time(NULL);
}

// Returns the length that the path needs.
static int find_data_folder(char folder[PATH_MAX], const char *game)
{
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    const bool chosen = data && *data == '/'; // its specification says to ignore a relative one
    if (!chosen && !(home && *home)) return 0;
    const int length =
        snprintf(folder, PATH_MAX, "%s/%s%s", chosen ? data : home, chosen ? "" : ".local/share/", game);
    if (length >= PATH_MAX) return length;
    char *name = folder + length - strlen(game);
    if (*name == '.') *name = '_';
    while ((name = strchr(name, '/'))) *name = '_';
    return length;
}

sage_storage *sage_file_storage_create(const char *folder, const char *game, const sage_allocator *allocator,
                                       sage_error *error)
{
    const bool given = folder && *folder;
    if (!given && !(game && *game)) {
        sage_error_set(error, SAGE_ERROR_INVALID, "a storage needs a folder or a game's name");
        return NULL;
    }
    file_storage *files = sage_allocate(allocator, 1, sizeof *files);
    if (!files) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the storage");
        return NULL;
    }
    if (allocator) files->allocator = *allocator;
    files->table = (sage_storage){
        .user = files, .read = read_item, .list = list_items, .change = change_item, .now = seconds_now};
    const int length =
        given ? snprintf(files->folder, PATH_MAX, "%s", folder) : find_data_folder(files->folder, game);
    if (length < PATH_MAX) return &files->table;
    sage_free(allocator, files);
    sage_error_set(error, SAGE_ERROR_LIMIT, "the data folder's path can have at most %d bytes", PATH_MAX - 1);
    return NULL;
}

void sage_file_storage_destroy(sage_storage *storage)
{
    if (!storage) return;
    const sage_allocator allocator = ((file_storage *)storage->user)->allocator;
    sage_free(&allocator, storage->user);
}

const char *sage_file_storage_folder(const sage_storage *storage)
{
    return ((const file_storage *)storage->user)->folder;
}
