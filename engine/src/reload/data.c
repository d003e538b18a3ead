// Reads the data files again.
#include "assets/assets.h"
#include "reload/state.h"

#include <sage/internal/data.h>

uint64_t sg_reload_tuning_hash(const sage_engine *engine)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < engine->data_files.count; i++) {
        const sage_data_file *file = &engine->data_files.items[i]->desc;
        if (!file->cosmetic) hash = sage_hash_value(hash, file->type, file->value);
    }
    return hash;
}

// Leaves `arrived` false while a file is on its way.
static sage_status reload(sage_engine *engine, bool *arrived, sage_error *error)
{
    const sg_data_files *files = &engine->data_files;
    if (sg_bus_is_busy(engine->bus) || engine->replay || engine->match.client)
        return sage_error_set(error, SAGE_ERROR_REFUSED,
                              "data files cannot change inside an event callback, a replay or a match");
    for (size_t i = 0; i < files->count; i++) {
        if (sg_data_poll(engine, files->items[i], &files->items[i]->reread, error)) return error->status;
        *arrived = *arrived && files->items[i]->reread.state.done;
    }
    if (!*arrived) return SAGE_OK;
    for (size_t i = 0; i < files->count; i++)
        if (sg_data_prepare(engine, files->items[i], &files->items[i]->reread, error)) return error->status;
    return sg_data_commit(engine, NULL, error);
}

sage_status sg_data_reload(sage_engine *engine, bool *done, sage_error *error)
{
    sage_error cause = {0};
    *done = true;
    const sage_status status = engine->data_files.count ? reload(engine, done, &cause) : SAGE_OK;
    *done = *done || status;
    for (size_t i = 0; *done && i < engine->data_files.count; i++)
        sg_read_close(sg_assets_source(engine->assets), &engine->data_files.items[i]->reread);
    return status ? sage_error_set(error, status, "%s", cause.message) : SAGE_OK;
}
