#include "saves/systems.h"

#include "saves/saves.h"

#include <string.h>

static const char digits[] = "0123456789abcdef";

static json_t *hex_json(const sage_writer *bytes, const sage_allocator *allocator)
{
    char *text = bytes->failed ? NULL : sage_allocate(allocator, bytes->size + 1, 2);
    for (size_t i = 0; text && i < bytes->size; i++) {
        text[2 * i] = digits[bytes->data[i] >> 4];
        text[2 * i + 1] = digits[bytes->data[i] & 15];
    }
    json_t *json = text ? json_string_nocheck(text) : NULL;
    sage_free(allocator, text);
    return json;
}

static sage_status put_system(sage_engine *engine, const sage_system *system, json_t *states,
                              json_t *all_bytes, sage_error *error)
{
    if (system->state &&
        sg_save_put_checked(states, system->name, system->state, sage_system_get(engine->sim, system), error))
        return error->status;
    if (!system->save) return SAGE_OK;
    sage_writer bytes = {.allocator = engine->app.allocator};
    bool wrote;
    sage_status status = sg_sim_write_system(engine->sim, system, &bytes, &wrote, error);
    if (!status && wrote &&
        json_object_set_new(all_bytes, system->name, hex_json(&bytes, &bytes.allocator)) != 0)
        status = sg_save_no_memory(error);
    sage_writer_free(&bytes);
    return status;
}

sage_status sg_save_write_systems(sage_engine *engine, sage_writer *writer, sage_error *error)
{
    if (!sg_sim_game_system_at(engine->sim, 0)) return SAGE_OK;
    json_t *states = json_object(), *bytes = json_object();
    sage_status status = SAGE_OK;
    const sage_system *system;
    for (size_t i = 0; !status && (system = sg_sim_game_system_at(engine->sim, i)); i++)
        status = put_system(engine, system, states, bytes, error);
    sg_save_write_member(writer, ",\n\"systems\":", states);
    sg_save_write_member(writer, ",\n\"system_bytes\":", bytes);
    return status;
}

typedef struct reading {
    sage_engine *engine;
    sg_save *save;
    sage_error *error;
} reading;

static void warn_dropped(void *user, const char *path)
{
    const reading *in = user;
    sg_save_warn(in->engine, in->save, "the game's systems no longer have \"%s\", so it is dropped", path);
}

static sage_status read_state(reading *in, sg_saved_system *saved, const json_t *json)
{
    const sage_system *system = saved->system;
    saved->state =
        sg_arena_copy(&in->save->arena, &in->engine->app.allocator, system->defaults, system->state->size);
    if (!saved->state) return sg_save_no_memory(in->error);
    return json ? sg_save_read_field(sg_whole_field(system->state), saved->state, json, system->name,
                                     warn_dropped, in, in->error)
                : SAGE_OK;
}

static sage_status read_bytes(const reading *in, sg_saved_system *saved, const json_t *json)
{
    const char *text = json_string_value(json);
    const size_t length = json_string_length(json);
    if (!text || length % 2 || strspn(text, digits) != length)
        return sage_error_set(in->error, SAGE_ERROR_CORRUPT,
                              "system_bytes.%s must be pairs of lower-case hexadecimal digits",
                              saved->system->name);
    uint8_t *bytes = sg_arena_allocate(&in->save->arena, &in->engine->app.allocator, length / 2 + 1, 1);
    if (!bytes) return sg_save_no_memory(in->error);
    for (size_t i = 0; i < length / 2; i++)
        bytes[i] = (uint8_t)((strchr(digits, text[2 * i]) - digits) << 4 |
                             (strchr(digits, text[2 * i + 1]) - digits));
    saved->bytes = (sage_reader){.data = bytes, .size = length / 2};
    return SAGE_OK;
}

// Each member is taken out as it is read, so what is left belongs to no system.
sage_status sg_save_read_systems(sage_engine *engine, sg_save *save, sg_saved_systems *systems,
                                 sage_error *error)
{
    reading in = {engine, save, error};
    json_t *states = json_object_get(save->root, "systems"),
           *all_bytes = json_object_get(save->root, "system_bytes");
    // With no list of changes, all that the save has or a migration wrote counts as changed.
    if (states && !json_object_get(save->root, "start_systems") &&
        json_object_set_new(save->root, "start_systems", json_copy(states)) != 0)
        return sg_save_no_memory(error);
    const sage_system *system;
    for (size_t i = 0; (system = sg_sim_game_system_at(engine->sim, i)); i++) {
        sg_saved_system saved = {.system = system};
        const json_t *bytes = system->read ? json_object_get(all_bytes, system->name) : NULL;
        if ((system->state && read_state(&in, &saved, json_object_get(states, system->name))) ||
            (bytes && read_bytes(&in, &saved, bytes)))
            return error->status;
        if (!SG_APPEND(&engine->app.allocator, *systems, saved)) return sg_save_no_memory(error);
        if (system->state) json_object_del(states, system->name);
        if (bytes) json_object_del(all_bytes, system->name);
    }
    const char *name;
    const json_t *unread;
    json_object_foreach (states, name, unread) warn_dropped(&in, name);
    json_object_foreach (all_bytes, name, unread) warn_dropped(&in, name);
    return SAGE_OK;
}

sage_status sg_save_build_systems(const sg_saved_systems *systems, sg_builder *builder)
{
    sage_status status = SAGE_OK;
    for (size_t i = 0; !status && i < systems->count; i++) {
        const sg_saved_system *saved = &systems->items[i];
        if (saved->state)
            memcpy(sg_builder_system_state(builder, saved->system), saved->state, saved->system->state->size);
        if (saved->bytes.data) status = sg_builder_read_system(builder, saved->system, saved->bytes);
    }
    return status;
}
