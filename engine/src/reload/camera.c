// The camera across an edit: the settings changed in play are kept, and the rest come from the level.
#include "reload/state.h"

static sage_rig level_rig(const sage_engine *engine)
{
    const sage_rig *rig = engine->sim ? sage_scene_rig(sage_world_scene(engine->sim)) : NULL;
    return rig ? *rig : (sage_rig){0};
}

json_t *sg_reload_rig_changes(const sage_engine *engine)
{
    const sage_rig given = level_rig(engine), current = sage_engine_rig(engine);
    json_t *changes = json_object();
    for (const sage_field *field = sage_type_of_sage_rig.fields; field->name; field++) {
        json_t *before = sg_value_to_json(field, &given), *now = sg_value_to_json(field, &current);
        if (!json_equal(before, now)) json_object_set(changes, field->name, now);
        json_decref(before);
        json_decref(now);
    }
    return changes;
}

void sg_reload_apply_rig(sage_engine *engine, const json_t *changes)
{
    sage_rig rig = level_rig(engine);
    const sage_field whole = sg_whole_field(&sage_type_of_sage_rig);
    sg_json_reading reading = {0};
    if (json_object_size(changes) && sg_value_from_json(&whole, &rig, changes, "camera", &reading))
        sage_engine_set_rig(engine, &rig);
}
