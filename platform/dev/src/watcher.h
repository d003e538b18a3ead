// Finds the files that have changed under a folder. It compares listings, which works alike on every system
// and for editors that save by renaming.
#ifndef SG_DEV_WATCHER_H
#define SG_DEV_WATCHER_H

#include <sage/internal/array.h>

// Fill in the first two, and leave the rest zero.
typedef struct sg_watcher {
    const char *folder;
    bool sources_only; // C, C++ and CMake files, outside build folders and node_modules

    SG_ARRAY(struct sg_watched) files; // by path
    bool started;
} sg_watcher;

// Visits each file that was written, added or removed, by its path from the folder. The first call only takes
// stock. A change is reported once the file has stayed the same for a moment.
void sg_watcher_scan(sg_watcher *watcher, double now, void (*changed)(void *user, const char *path),
                     void *user);
void sg_watcher_free(sg_watcher *watcher);

#endif
