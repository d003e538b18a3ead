// A file of its own, so that a game built without the debug tools links none of them.
#include "web.h"

sage_debug *sg_web_create_debug(sage_engine *engine, sage_error *error)
{
    return sage_debug_create(engine, &(sage_debug_desc){.now = sg_js_seconds}, error);
}
