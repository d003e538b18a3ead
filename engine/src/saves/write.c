// A world as JSON, one entity to a line. Only one entity's JSON is held at a time.
#include "saves/changes.h"
#include "saves/rerun.h"
#include "saves/saves.h"
#include "saves/systems.h"
#include "saves/waiting.h"
#include "util/text.h"
#include "world/carried.h"
#include "world/identity.h"

#include <string.h>

static void write_text(sage_writer *writer, const char *text)
{
    sage_write_bytes(writer, text, strlen(text));
}

static json_t *value_json(const sage_type *type, const void *value)
{
    const sage_field whole = sg_whole_field(type);
    return sg_value_to_json(&whole, value);
}

// These return false if memory ran out.
static bool put(json_t *object, const char *key, json_t *value)
{
    return json_object_set_new(object, key, value) == 0;
}

// Only what differs from the class is kept, so that an update can give a class new tags.
static bool put_tags(json_t *json, sage_entity entity, const sage_class *entity_class)
{
    const char *tag;
    for (size_t i = 0; (tag = sage_entity_tag_at(entity, i)); i++) {
        if (!sg_tags_have(entity_class->tags, tag) &&
            !sg_save_add_to_list(json, "tags", sg_save_name_json(tag)))
            return false;
    }
    for (const char *const *declared = entity_class->tags; declared && *declared; declared++) {
        if (!sage_entity_has_tag(entity, *declared) &&
            !sg_save_add_to_list(json, "removed_tags", sg_save_name_json(*declared)))
            return false;
    }
    return true;
}

static bool put_timers(json_t *json, sage_entity entity)
{
    sage_timer timer;
    for (size_t i = 0; (timer = sage_entity_timer_at(entity, i)).event; i++) {
        if (!sg_save_add_to_list(json, "timers", sg_save_timer_json(&timer))) return false;
    }
    return true;
}

static sage_status fill_entity(json_t *json, sage_entity entity, sage_error *error)
{
    const sage_class *entity_class = sage_entity_class(entity);
    const char *chosen_id = sage_entity_chosen_id(entity);
    if (!put(json, "id", json_integer((json_int_t)entity.id)) ||
        !put(json, "class", json_string(entity_class->name)) ||
        (chosen_id && !put(json, "chosen_id", sg_save_name_json(chosen_id))) ||
        !put_tags(json, entity, entity_class) || !put_timers(json, entity) ||
        !sg_save_put_behaviors(json, "disabled", entity_class, sg_entity_disabled(entity)) ||
        !put(json, "state", json_object()))
        return sg_save_no_memory(error);
    json_t *state = json_object_get(json, "state");
    for (const sage_behavior *const *at = entity_class->behaviors; at && *at; at++) {
        if (!sg_has_state(*at) ||
            !sg_save_put_checked(state, (*at)->name, (*at)->state, sage_entity_get(entity, *at), error))
            continue;
        char name[SAGE_DIFFERENCE_TEXT_SIZE];
        sage_entity_describe(entity, name, sizeof name);
        return sage_error_set(error, error->status, "%s: %s", name, error->message);
    }
    return SAGE_OK;
}

static sage_status write_entities(sg_changes *changes, sage_writer *writer, size_t start, sage_error *error)
{
    const char *separator = "\n";
    SAGE_EACH (entity, changes->world->sim, .tag = NULL) {
        json_t *json = json_object();
        if (fill_entity(json, entity, error) ||
            (!sg_changes_put(changes, json, entity) && sg_save_no_memory(error))) {
            json_decref(json);
            return error->status;
        }
        write_text(writer, separator);
        sg_json_append(writer, json);
        separator = ",\n";
        if (writer->failed || writer->size - start > SAGE_MAX_SAVE_SIZE) break;
    }
    return SAGE_OK;
}

static sage_status fill_hooks(sage_engine *engine, json_t *json, sage_error *error)
{
    for (const sage_save_hook *hook = engine->app.saves.hooks; hook && hook->name; hook++) {
        if (!hook->save) continue;
        void *value = sage_allocate(&engine->app.allocator, 1, hook->type->size);
        if (!value) return sg_save_no_memory(error);
        if (hook->defaults) memcpy(value, hook->defaults, hook->type->size);
        hook->save(engine, engine->user, value);
        const sage_status status = sg_save_put_checked(json, hook->name, hook->type, value, error);
        sage_free(&engine->app.allocator, value);
        if (status) return status;
    }
    return SAGE_OK;
}

static json_t *ids_json(const sage_id *ids, size_t count)
{
    json_t *list = ids ? json_array() : NULL;
    for (size_t i = 0; list && i < count; i++) {
        if (json_array_append_new(list, json_integer((json_int_t)ids[i])) == 0) continue;
        json_decref(list);
        list = NULL;
    }
    return list;
}

static json_t *free_ids_json(const sage_sim *sim, const sage_allocator *allocator)
{
    const size_t count = sg_sim_free_ids(sim, NULL, 0);
    sage_id *ids = sage_allocate(allocator, count, sizeof *ids);
    if (ids) sg_sim_free_ids(sim, ids, count);
    json_t *list = ids_json(ids, count);
    sage_free(allocator, ids);
    return list;
}

static json_t *heading_json(const sage_engine *engine, const sage_save_desc *desc)
{
    const sage_storage *storage = engine->platform.storage;
    sg_save_heading heading = sg_save_heading_of(&engine->app);
    if (desc && desc->title) sg_text_copy(heading.title, sizeof heading.title, desc->title);
    if (desc && desc->summary) sg_text_copy(heading.summary, sizeof heading.summary, desc->summary);
    if (storage && storage->now) heading.saved_at = storage->now(storage->user);
    sg_text_copy(heading.level, sizeof heading.level, sage_sim_level(engine->sim));
    heading.level_hash = sage_scene_hash(sage_world_scene(engine->sim));
    heading.start_hash = sg_start_hash(&sg_world_of(engine->sim)->start);
    heading.tick = sage_sim_tick(engine->sim);
    heading.step_rate = sage_sim_step_rate(engine->sim);
    return value_json(&sage_type_of_sg_save_heading, &heading);
}

static sage_status write_all(sage_engine *engine, const sage_save_desc *desc, sg_changes *changes,
                             sage_writer *writer, sage_error *error)
{
    json_t *hooks = json_object();
    if (fill_hooks(engine, hooks, error)) {
        json_decref(hooks);
        return error->status;
    }
    const size_t start = writer->size;
    const uint64_t random = sg_sim_random_state(engine->sim);
    sg_save_write_member(writer, SG_SAVE_OPENING, heading_json(engine, desc));
    sg_save_write_member(writer, ",\n\"hooks\":", hooks);
    if (sg_save_write_systems(engine, writer, error)) return error->status;
    sg_changes_write_systems(changes, writer);
    sg_save_write_member(writer, ",\n\"random\":", value_json(&sage_type_of_uint64_t, &random));
    sg_save_write_member(writer, ",\n\"free_ids\":", free_ids_json(engine->sim, &engine->app.allocator));
    write_text(writer, ",\n\"placed\":[");
    sg_changes_write_placed(changes, writer);
    write_text(writer, "\n],\n\"entities\":[");
    if (write_entities(changes, writer, start, error)) return error->status;
    write_text(writer, "\n],\n\"geometries\":[");
    sg_changes_write_geometries(changes, writer);
    sg_save_write_member(writer,
                         "\n],\n\"overlaps\":", sg_save_overlaps_json(engine->sim, &engine->app.allocator));
    sg_save_write_member(writer, ",\n\"events\":", sg_save_events_json(engine->sim));
    if (changes->world->carried)
        sg_save_write_member(writer, ",\n\"carried\":", sg_carried_to_json(changes->world->carried));
    write_text(writer, SG_SAVE_CLOSING);
    if (writer->failed) return sg_save_no_memory(error);
    if (writer->size - start <= SAGE_MAX_SAVE_SIZE) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_LIMIT, "a save can have at most %d MiB",
                          SAGE_MAX_SAVE_SIZE >> 20);
}

sage_status sg_save_write(sage_engine *engine, const sage_save_desc *desc, sage_writer *writer,
                          sage_error *error)
{
    if (!engine->sim) return sage_error_set(error, SAGE_ERROR_INVALID, "there is no simulation to save");
    const size_t start = writer->size;
    engine->busy++;
    const bool ready = sg_rerun_without_arrivals(engine);
    sg_changes changes;
    const sage_status status = sg_changes_begin(&changes, sg_world_of(engine->sim)) && ready
                                   ? write_all(engine, desc, &changes, writer, error)
                                   : sg_save_no_memory(error);
    sg_changes_end(&changes);
    engine->busy--;
    if (status) writer->size = start;
    return status;
}
