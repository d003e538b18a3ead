// Keeps the view and the camera rig in step with the engine, and hands each frame to the display.
#include "view/presentation.h"

#include "state/engine.h"

#include <sage/internal/engine.h>

typedef struct view_state {
    sage_engine *engine;
    sg_view view;
    sg_rig rig;
} view_state;

static view_state *state_of(const sage_engine *engine)
{
    return sg_presentation_state(engine, &sg_view_presentation);
}

// A paused game shows its latest step, with no interpolation.
static float blend_of(const sage_engine *engine)
{
    return engine->paused && !engine->match.client ? 1 : (float)engine->clock.fraction;
}

sg_rig *sg_engine_rig(const sage_engine *engine)
{
    return &state_of(engine)->rig;
}

sage_rig sage_engine_rig(const sage_engine *engine)
{
    return sg_engine_rig(engine)->settings;
}

sage_status sage_engine_set_rig(sage_engine *engine, const sage_rig *rig)
{
    sage_error error;
    if (sage_rig_check(rig, &error)) return sg_engine_raise(engine, error.status, "%s", error.message);
    sg_rig *own = sg_engine_rig(engine);
    if (rig->kind != own->settings.kind) own->last.valid = own->now.valid = false;
    own->settings = *rig;
    own->chosen = true;
    return SAGE_OK;
}

sage_camera sage_engine_camera(sage_engine *engine)
{
    view_state *state = state_of(engine);
    const sage_display_size size = sage_engine_display_size(engine);
    return sg_rig_camera(&state->rig, &state->view, engine->bound, blend_of(engine),
                         (float)engine->frame.elapsed,
                         size.height > 0 ? (float)size.width / (float)size.height : 1);
}

sage_transform sage_engine_drawn_transform(sage_engine *engine, sage_entity entity)
{
    if (entity.sim != engine->bound) return sage_node_transform(entity);
    const view_state *state = state_of(engine);
    if (*state->rig.settings.held || state->view.held) sage_engine_camera(engine);
    return sg_view_transform(&state->view, entity, blend_of(engine));
}

sg_mount_pose sg_engine_mount_pose(sage_engine *engine, const sage_mount *mount)
{
    return sg_view_mount_pose(&state_of(engine)->view, engine->bound, mount, blend_of(engine));
}

static sg_view_request request_of(const view_state *state)
{
    const sage_engine *engine = state->engine;
    return (sg_view_request){
        .sim = engine->bound,
        .blend = blend_of(engine),
        .unseen = state->rig.settings.kind == SAGE_RIG_FIRST_PERSON ? state->rig.now.target : 0,
        .allocator = &engine->app.allocator,
        .logger = &engine->app.logger,
    };
}

const sg_render_view *sg_engine_view(sage_engine *engine)
{
    view_state *state = state_of(engine);
    sg_render_view *shown = &state->view.shown;
    shown->camera = sage_engine_camera(engine);
    shown->canvas = engine->canvas;
    shown->seconds = engine->frame.seconds;
    const sg_view_request request = request_of(state);
    if (sg_view_build(&state->view, &request)) return shown;
    sg_engine_raise(engine, SAGE_ERROR_MEMORY, "out of memory for the frame's view");
    return NULL;
}

static bool smooths_corrections(const sage_engine *engine)
{
    return engine->match.desc.smoothing_seconds > 0;
}

static void begin_frame(view_state *state)
{
    const sage_engine *engine = state->engine;
    const float elapsed = (float)engine->frame.elapsed;
    sg_rig_begin_frame(&state->rig);
    sg_rig_check_names(&state->rig, engine->bound, elapsed, &engine->app.logger);
    if (smooths_corrections(engine))
        sg_view_fade_corrections(&state->view, sage_expf(-elapsed / engine->match.desc.smoothing_seconds));
}

static void draw(view_state *state)
{
    sage_engine *engine = state->engine;
    const sg_display *display = engine->platform.display;
    if (!display || !display->draw) {
        const sg_view_request request = request_of(state);
        sg_view_follow(&state->view, &request);
        return;
    }
    const sg_render_view *shown = sg_engine_view(engine);
    if (!shown) {
        sg_engine_note(engine, &engine->error);
        return;
    }
    sage_error error = {0};
    error.status = display->draw(display->user, shown, &error);
    sg_view_forget_changes(&state->view);
    if (error.status) sg_engine_note(engine, &error);
}

static void notify(void *user, sg_notification what)
{
    view_state *state = user;
    const sage_engine *engine = state->engine;
    const sage_allocator *allocator = &engine->app.allocator;
    sg_view *view = &state->view;
    const sg_view_request request = request_of(state);
    switch (what) {
    case SG_SIM_CREATED: state->rig.chosen = false; break;
    case SG_SIM_CHANGED:
        sg_rig_reset(&state->rig, state->rig.chosen ? NULL : sage_world_scene(engine->bound));
        sg_view_reset(view, engine->bound, allocator);
        break;
    case SG_MESHES_CHANGED: sg_view_reset(view, engine->bound, allocator); break;
    case SG_DISCONNECTED: sg_view_fade_corrections(view, 0); break;
    case SG_FRAME_BEGIN: begin_frame(state); break;
    case SG_BEFORE_ROLLBACK:
        if (smooths_corrections(engine)) sg_view_follow(view, &request);
        break;
    case SG_AFTER_ROLLBACK:
        if (smooths_corrections(engine))
            sg_view_after_rollback(view, &request, engine->match.desc.snap_distance);
        break;
    case SG_BEFORE_LAST_STEP: sg_view_before_step(view, &request); break;
    case SG_FRAME_DRAW: draw(state); break;
    default: break;
    }
}

static void *create(sage_engine *engine, sage_error *error)
{
    view_state *state = sage_allocate(&engine->app.allocator, 1, sizeof *state);
    if (state)
        state->engine = engine;
    else
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the view");
    return state;
}

static void destroy(void *user)
{
    view_state *state = user;
    const sage_allocator *allocator = &state->engine->app.allocator;
    sg_view_destroy(&state->view, allocator);
    sage_free(allocator, state);
}

const sg_presentation sg_view_presentation = {create, notify, destroy};
