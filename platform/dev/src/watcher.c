#include "watcher.h"

#include "system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Seconds that a file must stay the same. One that is empty or gone is more likely half saved, and taking
// that for an edit would empty the level.
#define SETTLING 0.08
#define SETTLING_IF_EMPTY 1.0
// Ends a walk through a link that leads back.
enum { MAX_DEPTH = 16 };

typedef struct sg_watched {
    char *path;
    uint64_t stamp, reported; // zero for no file
    double settled_at;
    bool seen;
} watched;

typedef struct walk {
    sg_watcher *watcher;
    double now;
    size_t sorted; // files found in this walk come after these
    int depth;
    char path[SG_DEV_PATH_SIZE];
} walk;

static bool ends_with(const char *name, const char *end)
{
    const size_t length = strlen(name), wanted = strlen(end);
    return length >= wanted && strcmp(name + length - wanted, end) == 0;
}

static bool is_source(const char *name)
{
    static const char *const ends[] = {".c",   ".h",  ".cpp", ".cc",    ".cxx",
                                       ".hpp", ".hh", ".inc", ".cmake", "CMakeLists.txt"};
    for (size_t i = 0; i < SAGE_COUNT(ends); i++)
        if (ends_with(name, ends[i])) return true;
    return false;
}

static bool holds_no_sources(const char *folder)
{
    char cache[SG_DEV_PATH_SIZE + 16];
    snprintf(cache, sizeof cache, "%s/CMakeCache.txt", folder);
    return ends_with(folder, "/node_modules") || sg_system_file_info(cache, &(sg_file_info){0});
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const watched *)a)->path, ((const watched *)b)->path);
}

static void note_stamp(watched *file, uint64_t stamp, bool empty, double now)
{
    if (stamp != file->stamp) file->settled_at = now + (empty ? SETTLING_IF_EMPTY : SETTLING);
    file->stamp = stamp;
}

static void note_file(walk *w, const sg_file_info *info)
{
    sg_watcher *watcher = w->watcher;
    const watched key = {.path = w->path + strlen(watcher->folder) + 1};
    watched *file = w->sorted ? bsearch(&key, watcher->files.items, w->sorted, sizeof key, by_path) : NULL;
    if (!file) {
        // Without memory, the next scan finds it again.
        char *path = SG_RESERVE_MORE(NULL, watcher->files, 1) ? strdup(key.path) : NULL;
        if (!path) return;
        file = &SG_PUSH(watcher->files);
        *file = (watched){.path = path, .reported = watcher->started ? 0 : info->stamp};
    }
    file->seen = true;
    note_stamp(file, info->stamp, info->size == 0, w->now);
}

static void visit(void *user, const char *name)
{
    walk *w = user;
    const size_t length = strlen(w->path);
    // Editors keep their backups and locks under such names.
    if (*name == '.' || *name == '#' || ends_with(name, "~") || length + strlen(name) + 2 > sizeof w->path)
        return;
    snprintf(w->path + length, sizeof w->path - length, "/%s", name);
    const bool sources = w->watcher->sources_only;
    sg_file_info info;
    const bool exists = sg_system_file_info(w->path, &info);
    if (exists && !info.folder && (!sources || is_source(name))) note_file(w, &info);
    if (exists && info.folder && w->depth < MAX_DEPTH && !(sources && holds_no_sources(w->path))) {
        w->depth++;
        sg_system_list(w->path, visit, w);
        w->depth--;
    }
    w->path[length] = '\0';
}

void sg_watcher_scan(sg_watcher *watcher, double now, void (*changed)(void *user, const char *path),
                     void *user)
{
    walk w = {.watcher = watcher, .now = now, .sorted = watcher->files.count};
    snprintf(w.path, sizeof w.path, "%s", watcher->folder);
    sg_system_list(watcher->folder, visit, &w);
    watcher->started = true;
    watched *files = watcher->files.items;
    if (watcher->files.count > w.sorted) qsort(files, watcher->files.count, sizeof *files, by_path);

    for (size_t i = 0; i < watcher->files.count; i++) {
        watched *file = &files[i];
        if (!file->seen) note_stamp(file, 0, true, now);
        file->seen = false;
        if (file->stamp == file->reported || now < file->settled_at) continue;
        file->reported = file->stamp;
        changed(user, file->path);
    }
}

void sg_watcher_free(sg_watcher *watcher)
{
    for (size_t i = 0; i < watcher->files.count; i++) free(watcher->files.items[i].path);
    sage_free(NULL, watcher->files.items);
}
