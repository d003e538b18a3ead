#include "server.h"

sg_match_server *sg_web_create_server(const sg_web_options *options, const sg_match_server_desc *settings,
                                      sage_error *error)
{
    static const sage_files files = {
        .open = sg_js_file_open, .poll = sg_js_file_poll, .close = sg_js_file_close};
    static sage_app app;
    app = sg_web_configure_app(options);
    // With no level a room starts empty, unless the game would have built its world in `setup`.
    if (!app.first_level && app.setup) {
        sage_error_set(error, SAGE_ERROR_INVALID,
                       "a server runs no `setup`, so the game needs a first level");
        return NULL;
    }
    if (!app.first_level) app.first_level = "";
    sg_match_server_desc desc = *settings;
    desc.app = &app;
    desc.files = &files;
    desc.allocator = app.allocator;
    desc.logger = app.logger;
    return sg_match_server_create(&desc, error);
}
