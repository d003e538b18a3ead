// Saves and settings as files in a folder. The hosts use it; so can a program that makes its own engine.
#ifndef SAGE_FILE_STORAGE_H
#define SAGE_FILE_STORAGE_H

#include <sage/storage.h>

SAGE_BEGIN_DECLS

// Makes a storage for a sage_platform. With no `folder` it is the game's own in the user's data folder:
// $XDG_DATA_HOME/<game>, or else $HOME/.local/share/<game>. The first write makes it. Fails with INVALID if
// both are empty, LIMIT or MEMORY.
SAGE_API sage_storage *sage_file_storage_create(const char *folder, const char *game,
                                                const sage_allocator *allocator, sage_error *error);
// Frees it, after the engine that uses it.
SAGE_API void sage_file_storage_destroy(sage_storage *storage);
// Where it keeps its files. Empty if the user has no data folder: such a storage holds nothing, and its
// writes fail.
SAGE_API const char *sage_file_storage_folder(const sage_storage *storage);

SAGE_END_DECLS

#endif
