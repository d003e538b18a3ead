#include "assets/files.h"

#include <sage/internal/assets.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

// About a millisecond's worth from a warm cache, so that a large file does not stall a frame.
enum { BYTES_A_POLL = 4 << 20 };

typedef struct disk_request {
    FILE *file;
    uint8_t *bytes;
    size_t size, expected;
    char path[];
} disk_request;

static sage_status too_large(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_LIMIT, "the file is larger than the limit of %d MiB",
                          SAGE_MAX_FILE_SIZE >> 20);
}

static sage_status system_failure(sage_error *error)
{
    if (errno == ENOENT || errno == ENOTDIR)
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "no such file");
    return sage_error_set(error, SAGE_ERROR_IO, "%s", strerror(errno));
}

static void *disk_open(void *allocator, const char *path)
{
    const size_t size = strlen(path) + 1;
    disk_request *request = sage_allocate(allocator, 1, sizeof *request + size);
    if (request) memcpy(request->path, path, size);
    return request;
}

static sage_status disk_begin(disk_request *request, sage_error *error)
{
    struct stat info;
    if (stat(request->path, &info) != 0) return system_failure(error);
    if (S_ISDIR(info.st_mode)) return sage_error_set(error, SAGE_ERROR_IO, "it is a folder, not a file");
    // Opening a pipe or a device could wait for ever.
    if (!S_ISREG(info.st_mode)) return sage_error_set(error, SAGE_ERROR_IO, "it is not an ordinary file");
    if (info.st_size > SAGE_MAX_FILE_SIZE) return too_large(error);
    request->file = fopen(request->path, "rb");
    if (!request->file) return system_failure(error);
    request->expected = (size_t)info.st_size;
    return SAGE_OK;
}

static sage_status disk_poll(void *allocator, void *opened, sage_file_read *read, sage_error *error)
{
    disk_request *request = opened;
    if (!request->file) {
        const sage_status status = disk_begin(request, error);
        *read = (sage_file_read){.expected = request->expected};
        // Whoever waits for a large file learns its size first, and may refuse it unread.
        if (status != SAGE_OK || request->expected > BYTES_A_POLL) return status;
    }
    if (!request->bytes) request->bytes = sage_reallocate(allocator, NULL, request->expected + 1, 1);
    if (!request->bytes) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
    const size_t left = request->expected - request->size;
    const size_t wanted = left < BYTES_A_POLL ? left : BYTES_A_POLL;
    if (fread(request->bytes + request->size, 1, wanted, request->file) != wanted) {
        if (ferror(request->file)) return system_failure(error);
        return sage_error_set(error, SAGE_ERROR_IO, "the file shrank while it was being read");
    }
    request->size += wanted;
    *read = (sage_file_read){wanted == left, request->bytes, request->size, request->expected};
    if (read->done) {
        fclose(request->file);
        request->file = NULL;
    }
    return SAGE_OK;
}

static void disk_close(void *allocator, void *opened)
{
    disk_request *request = opened;
    if (request->file) fclose(request->file);
    sage_free(allocator, request->bytes);
    sage_free(allocator, request);
}

static sage_files service(sg_file_source *source)
{
    if (source->files.open) return source->files;
    return (sage_files){disk_open, disk_poll, disk_close, &source->allocator};
}

sage_status sg_read_poll(sg_file_source *source, const char *path, sg_read *read, sage_error *error)
{
    if (read->state.done) return SAGE_OK;
    const sage_files files = service(source);
    if (!read->request) {
        char full[2 * SAGE_PATH_SIZE];
        const char *root = path[0] == '/' ? "" : source->root;
        const bool separate = root[0] && !sg_path_has_suffix(root, "/");
        snprintf(full, sizeof full, "%s%s%s", root, separate ? "/" : "", path);
        read->request = files.open(files.user, full);
        if (!read->request) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
    }
    const sage_status status = files.poll(files.user, read->request, &read->state, error);
    if (status != SAGE_OK) return status;
    if (read->state.size > SAGE_MAX_FILE_SIZE || read->state.expected > SAGE_MAX_FILE_SIZE)
        return too_large(error);
    if (!read->state.bytes) read->state.bytes = "";
    return SAGE_OK;
}

void sg_read_close(sg_file_source *source, sg_read *read)
{
    const sage_files files = service(source);
    if (read->request) files.close(files.user, read->request);
    *read = (sg_read){0};
}

float sg_read_progress(const sg_read *read)
{
    if (read->state.done) return 1;
    return read->state.expected ? sage_minf((float)read->state.size / (float)read->state.expected, 1) : 0;
}

bool sg_path_has_suffix(const char *path, const char *suffix)
{
    const size_t length = strlen(path), wanted = strlen(suffix);
    return length >= wanted && strcasecmp(path + length - wanted, suffix) == 0;
}

// A path being put together. The first `fixed` bytes are "/" or "../..", which ".." cannot take back.
typedef struct path_builder {
    char text[SAGE_PATH_SIZE];
    size_t length, fixed;
} path_builder;

static bool add_segment(path_builder *path, const char *segment, size_t length)
{
    if (length == 0 || (length == 1 && segment[0] == '.')) return true;
    const bool up = length == 2 && segment[0] == '.' && segment[1] == '.';
    if (up && (path->length > path->fixed || path->text[0] == '/')) {
        while (path->length > path->fixed && path->text[--path->length] != '/') {
        }
        return true;
    }
    const bool slash = path->length && path->text[path->length - 1] != '/';
    if (path->length + slash + length >= sizeof path->text) return false;
    if (slash) path->text[path->length++] = '/';
    memcpy(path->text + path->length, segment, length);
    path->length += length;
    if (up) path->fixed = path->length;
    return true;
}

static bool add_segments(path_builder *path, const char *text, bool with_last)
{
    if (text[0] == '/' || text[0] == '\\') *path = (path_builder){"/", 1, 1};
    for (;;) {
        const size_t length = strcspn(text, "/\\");
        if (!text[length]) return !with_last || add_segment(path, text, length);
        if (!add_segment(path, text, length)) return false;
        text += length + 1;
    }
}

sage_status sg_path_resolve(const char *from, const char *path, char resolved[SAGE_PATH_SIZE],
                            sage_error *error)
{
    if (!path || !path[0]) return sage_error_set(error, SAGE_ERROR_INVALID, "the path is empty");
    path_builder builder = {0};
    if ((from && !add_segments(&builder, from, false)) || !add_segments(&builder, path, true))
        return sage_error_set(error, SAGE_ERROR_LIMIT, "the path \"%.60s...\" is longer than %d bytes", path,
                              SAGE_PATH_SIZE - 1);
    if (builder.length == 0) builder.text[builder.length++] = '.';
    memcpy(resolved, builder.text, builder.length);
    resolved[builder.length] = '\0';
    return SAGE_OK;
}
