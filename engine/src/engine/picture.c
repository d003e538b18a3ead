// The engine's camera and view.
#include "engine/engine.h"

#include <sage/internal/engine.h>

// A paused game is shown as it is, not as it was on the way.
static float blend_of(const sage_engine *engine)
{
    return engine->paused && !engine->match.client ? 1 : (float)engine->clock.fraction;
}

sage_rig sage_engine_rig(const sage_engine *engine)
{
    return engine->rig.settings;
}

sage_status sage_engine_set_rig(sage_engine *engine, const sage_rig *rig)
{
    sage_error error;
    if (sage_rig_check(rig, &error)) return sg_engine_raise(engine, error.status, "%s", error.message);
    if (rig->kind != engine->rig.settings.kind) engine->rig.last.valid = engine->rig.now.valid = false;
    engine->rig.settings = *rig;
    engine->rig.chosen = true;
    return SAGE_OK;
}

sage_camera sage_engine_camera(sage_engine *engine)
{
    const sage_display_size size = sage_engine_display_size(engine);
    return sg_rig_place(&engine->rig, &engine->view, engine->bound, blend_of(engine),
                        (float)engine->frame.elapsed,
                        size.height > 0 ? (float)size.width / (float)size.height : 1);
}

sage_transform sage_engine_drawn_transform(sage_engine *engine, sage_entity entity)
{
    if (entity.sim != engine->bound) return sage_node_transform(entity);
    if (*engine->rig.settings.held || engine->view.held) sage_engine_camera(engine);
    return sg_view_transform(&engine->view, entity, blend_of(engine));
}

sg_ride sg_engine_ride(sage_engine *engine, const sage_mount *mount)
{
    return sg_view_ride(&engine->view, engine->bound, mount, blend_of(engine));
}

const sg_render_view *sg_engine_view(sage_engine *engine)
{
    sg_render_view *view = &engine->view.shown;
    view->camera = sage_engine_camera(engine);
    view->canvas = engine->canvas;
    view->seconds = engine->frame.seconds;
    const sg_view_request request = {
        .sim = engine->bound,
        .blend = blend_of(engine),
        .unseen = engine->rig.settings.kind == SAGE_RIG_FIRST_PERSON ? engine->rig.now.target : 0,
        .allocator = &engine->app.allocator,
        .logger = &engine->app.logger,
    };
    if (sg_view_build(&engine->view, &request) && sg_view_show_corrections(&engine->view, &request))
        return view;
    sg_engine_raise(engine, SAGE_ERROR_MEMORY, "out of memory for the frame's view");
    return NULL;
}
