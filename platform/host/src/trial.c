// A program's engine, made and at once destroyed. Only `make dev` links this.
#include "options.h"

#include <sage/file_storage.h>

sage_status sg_host_try(const sage_program *program, int argc, char **argv, sage_error *error)
{
    sg_options options;
    if (sg_options_parse(&options, program, argv[0], true, argc, argv, error)) return error->status;
    const sage_app *app = program->app;
    sage_storage *storage =
        sage_file_storage_create(options.data_folder, sg_app_name(app), &app->allocator, error);
    sage_engine *engine =
        storage ? sage_engine_create(app, &(sage_platform){.storage = storage}, error) : NULL;
    const sage_status status = engine ? SAGE_OK : error->status;
    sage_engine_destroy(engine);
    sage_file_storage_destroy(storage);
    return status;
}
