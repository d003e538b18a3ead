// What one engine hands to the next, as JSON, since the two may lay their structs out differently.
#include "reload/state.h"

// A match or a replay starts again in the new engine, and would refuse a save.
static bool has_own_world(const sage_engine *engine)
{
    return engine->sim && !engine->match.client && !engine->replay;
}

sage_status sg_reload_hand_over(sg_reload *reload, bool devices, sage_writer *writer, sage_error *error)
{
    sage_engine *engine = reload->engine;
    sage_writer save = {.allocator = engine->app.allocator};
    if (has_own_world(engine) && sg_save_write(engine, NULL, &save, error)) {
        sage_writer_free(&save);
        return error->status;
    }
    const char *level = has_own_world(engine) ? sage_sim_level(engine->sim) : "";
    sg_json_append(writer,
                   json_pack("{ss# ss so so so sb sf}", "save", save.size ? (const char *)save.data : "",
                             (int)save.size, "level", level, "defaults", sg_reload_defaults(engine->schema),
                             "camera", sg_reload_rig_changes(engine), "controls",
                             sg_reload_controls(engine->input, devices), "paused", engine->paused,
                             "time_scale", engine->time_scale));
    sage_writer_free(&save);
    return writer->failed ? sg_save_no_memory(error) : SAGE_OK;
}

void sg_reload_take_over(sg_reload *reload, const void *bytes, size_t size)
{
    reload->handover = sg_save_parse_json(bytes, size, 0, &reload->problem);
    if (!json_string_length(json_object_get(reload->handover, "level"))) return;
    // The world comes in its own level, and not in the one that the game starts with.
    reload->engine->has_started = true;
    sg_levels_cancel_activation(reload->engine);
    reload->level_changed = true;
}

void sg_reload_apply_handover(sage_engine *engine, const json_t *handover)
{
    sg_reload_apply_controls(engine->input, json_object_get(handover, "controls"));
    if (!json_string_length(json_object_get(handover, "save"))) return;
    sg_reload_apply_rig(engine, json_object_get(handover, "camera"));
    sage_engine_set_time_scale(engine, json_number_value(json_object_get(handover, "time_scale")));
    (json_is_true(json_object_get(handover, "paused")) ? sage_engine_pause : sage_engine_resume)(engine);
}
