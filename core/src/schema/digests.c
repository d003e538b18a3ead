// The list of a game's data files, kept as it is exported: a path and a hash for each, then an empty path.
// A field of the game's own data is listed by its name, after a mark that no path starts with.
#include "schema/manifest.h"

#include <sage/internal/digests.h>

#define FIELD_MARK '\t'

bool sg_schema_set_digests(sage_schema *schema, const sg_digest *digests, size_t count)
{
    sage_writer list = {.allocator = schema->allocator};
    for (size_t i = 0; i < count; i++) {
        if (digests[i].is_field) sage_write_u8(&list, FIELD_MARK);
        sage_write_string(&list, digests[i].path);
        sage_write_u64(&list, digests[i].hash);
    }
    if (count) sage_write_string(&list, "");
    const bool written = !list.failed;
    sage_writer_free(written ? &schema->digests : &list);
    if (written) schema->digests = list;
    return written;
}

static bool read_digest(sage_reader *list, sg_digest *digest)
{
    digest->path = sage_read_string(list);
    if (*digest->path) digest->hash = sage_read_u64(list);
    return *digest->path && !list->failed;
}

static bool find_digest(sage_reader list, const char *path, sg_digest *found)
{
    while (read_digest(&list, found))
        if (strcmp(found->path, path) == 0) return true;
    return false;
}

static sage_status mismatch(const sg_digest *digest, const char *how, sage_error *error)
{
    if (*digest->path == FIELD_MARK)
        return sage_error_set(error, SAGE_ERROR_MISMATCH, "the field \"%.200s\" of the game's data %s",
                              digest->path + 1, how);
    return sage_error_set(error, SAGE_ERROR_MISMATCH, "the data file \"%.200s\" %s", digest->path, how);
}

sage_status sg_digests_check(const sage_schema *schema, sage_reader *stored, sage_error *error)
{
    sage_reader own = {.data = schema->digests.data, .size = schema->digests.size};
    const sage_reader start = stored ? *stored : (sage_reader){0};
    sg_digest then, now;
    while (stored && read_digest(stored, &then)) {
        if (!find_digest(own, then.path, &now))
            return mismatch(&then, "was loaded when the snapshot was taken, and is not loaded here", error);
        if (now.hash != then.hash)
            return mismatch(&then, "had other values when the snapshot was taken", error);
    }
    if (stored && stored->failed)
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "the list of data files cannot be read");
    while (read_digest(&own, &now)) {
        // A game may describe its data only after a recording was made.
        if (*now.path != FIELD_MARK && !find_digest(start, now.path, &then))
            return mismatch(&now, "is loaded here, and was not when the snapshot was taken", error);
    }
    return SAGE_OK;
}
