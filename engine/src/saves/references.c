// Saved state names things that an edit can take away or number differently: entities, meshes and geometry.
#include "saves/merge.h"
#include "saves/saves.h"

#include <string.h>

typedef struct translation {
    sg_save_merge *merge;
    sg_table meshes;      // by old key: the placement in `after`
    sg_table mesh_names;  // by a name without its number: likewise
    sg_table colliders;   // by name
    sg_table by_geometry; // indices in `shapes`
    SG_ARRAY(sage_shape) shapes;
    const sg_saved_entity *entity;
    size_t shapes_seen;
    bool failed;
} translation;

// ---- Entities ----

static void forget_removed(void *user, sage_id *id)
{
    const sg_save_merge *merge = ((translation *)user)->merge;
    size_t index;
    if (!*id || !sg_table_get(&merge->before_by_id, sg_id_key(*id), &index)) return;
    const sg_saved_entity *entity = sg_save_merge_find(merge, *id);
    if (entity ? entity->removed : !merge->before.partners[index]) *id = 0;
}

// ---- Meshes ----

// Of a key such as "Barrel#3", without the number. Zero if it has none.
static uint64_t hash_mesh_name(const char *key)
{
    const char *mark = strrchr(key, '#');
    return mark ? sage_hash_bytes(1, key, (size_t)(mark - key)) : 0;
}

static bool list_meshes(translation *work)
{
    const sg_save_merge *merge = work->merge;
    for (size_t i = merge->after.count; i-- > 0;) {
        const char *key = merge->after.items[i].mesh;
        const size_t partner = merge->after.partners[i];
        const char *old = partner ? merge->before.items[partner - 1].mesh : "";
        if (!*key) continue;
        if ((*old && !sg_table_put(&work->meshes, merge->allocator, sage_hash_string(0, old), i)) ||
            (hash_mesh_name(key) &&
             !sg_table_put(&work->mesh_names, merge->allocator, hash_mesh_name(key), i)))
            return false;
    }
    return true;
}

static void rename_mesh(void *user, char *text, size_t size)
{
    const translation *work = user;
    size_t index;
    if (size >= SAGE_MESH_KEY_SIZE && strnlen(text, size) < SAGE_MESH_KEY_SIZE &&
        sg_table_get(&work->meshes, sage_hash_string(0, text), &index))
        memcpy(text, work->merge->after.items[index].mesh, SAGE_MESH_KEY_SIZE);
}

// A mesh whose placement the save cannot name becomes that of any object of the same name.
static void find_lost_mesh(const translation *work, sage_node_state *node)
{
    size_t index;
    if (!sg_mesh_source_find(work->merge->world->meshes, node->mesh) &&
        sg_table_get(&work->mesh_names, hash_mesh_name(node->mesh), &index))
        memcpy(node->mesh, work->merge->after.items[index].mesh, SAGE_MESH_KEY_SIZE);
}

// ---- Geometry ----

static bool is_lost(const translation *work, const sage_shape *shape)
{
    return sg_shape_has_geometry(shape) &&
           !sg_find_geometry(work->merge->world->scene, work->merge->carried, shape->geometry);
}

typedef struct shape_search {
    size_t left;
    const sage_shape *found;
} shape_search;

static void count_down(void *user, sage_shape *shape)
{
    shape_search *search = user;
    if (!search->found && search->left-- == 0) search->found = shape;
}

static const sage_shape *nth_shape(const sg_entity_record *record, size_t nth)
{
    shape_search search = {.left = nth};
    sg_visit_record(record, &(sg_reference_visitor){.shape = count_down, .user = &search});
    return search.found && search.found->kind != SAGE_SHAPE_COMPOUND ? search.found : NULL;
}

static void replace_with(translation *work, uint64_t key, const sage_shape *shape)
{
    const sage_allocator *allocator = work->merge->allocator;
    size_t earlier;
    if (!shape || sg_table_get(&work->by_geometry, key, &earlier)) return;
    if (!SG_APPEND(allocator, work->shapes, *shape) ||
        !sg_table_put(&work->by_geometry, allocator, key, work->shapes.count - 1))
        work->failed = true;
}

static const sage_shape *collider_named(translation *work, const char *name)
{
    const sage_scene *scene = work->merge->world->scene;
    size_t count, index;
    const sage_collider *colliders = sage_scene_colliders(scene, &count);
    for (size_t i = work->colliders.count ? 0 : count; i-- > 0;) {
        const char *own = sage_scene_collider_name(scene, i);
        work->failed |=
            !sg_table_put(&work->colliders, work->merge->allocator, sage_hash_string(0, own ? own : ""), i);
    }
    return sg_table_get(&work->colliders, sage_hash_string(0, name), &index) ? &colliders[index].shape : NULL;
}

// Where the save says that each geometry came from. With `as_box`, only what size it was.
static void read_sources(translation *work, bool as_box)
{
    sg_save_merge *merge = work->merge;
    const sage_field field = sg_whole_field(&sage_type_of_sg_geometry_source);
    size_t index;
    const json_t *json;
    json_array_foreach (json_object_get(merge->save->root, "geometries"), index, json) {
        sg_geometry_source source = {0};
        sg_json_reading reading = {0};
        if (!sg_value_from_json(&field, &source, json, "geometries", &reading)) {
            work->failed |= reading.error.status == SAGE_ERROR_MEMORY;
            continue;
        }
        const bool placed = source.placed && source.placed <= merge->before.count;
        const size_t partner = placed ? merge->before.partners[source.placed - 1] : 0;
        const sg_start_entity *start = merge->world->start.entities.items;
        if (as_box) {
            replace_with(work, source.key, &(sage_shape){.size = source.size, .center = source.center});
            continue;
        }
        if (partner) replace_with(work, source.key, nth_shape(&start[partner - 1].record, source.shape));
        if (*source.collider) replace_with(work, source.key, collider_named(work, source.collider));
    }
}

static void learn_shape(void *user, sage_shape *shape)
{
    translation *work = user;
    const size_t nth = work->shapes_seen++;
    if (is_lost(work, shape)) replace_with(work, shape->geometry, nth_shape(work->entity->fresh, nth));
}

static void replace_shape(void *user, sage_shape *shape)
{
    translation *work = user;
    if (!is_lost(work, shape)) return;
    size_t index;
    const bool known = sg_table_get(&work->by_geometry, shape->geometry, &index);
    const sage_shape other = known ? work->shapes.items[index] : (sage_shape){0};
    if (sg_shape_has_geometry(&other)) {
        shape->geometry = other.geometry;
        return;
    }
    *shape = other;
    // A placed entity's shape is about to follow the level, or to go with it.
    if (work->entity && (work->entity->fresh || work->entity->removed)) return;
    sg_save_warn(work->merge->engine, work->merge->save,
                 "the level no longer has the geometry of a %s's collider, so a simple shape stands in",
                 work->entity ? work->entity->record.class_name : "save hook or system");
}

static void list_geometry(translation *work)
{
    read_sources(work, false);
    for (size_t i = 0; i < work->merge->entities.count; i++) {
        work->entity = &work->merge->entities.items[i];
        work->shapes_seen = 0;
        if (work->entity->fresh)
            sg_visit_record(&work->entity->record,
                            &(sg_reference_visitor){.shape = learn_shape, .user = work});
    }
    read_sources(work, true);
}

static void translate_all(translation *work)
{
    const sg_save_merge *merge = work->merge;
    const sg_reference_visitor all = {forget_removed, rename_mesh, replace_shape, work};
    for (size_t i = 0; i < merge->entities.count; i++) {
        work->entity = &merge->entities.items[i];
        for (const sage_override *state = work->entity->record.overrides; state->value; state++) {
            // Hierarchy links are merged separately, and a zero would attach a joint to the world.
            sg_reference_visitor visitor = all;
            if (state->behavior == &sage_node || state->behavior == &sage_joint) visitor.id = NULL;
            sg_visit_value(state->behavior->state, (void *)state->value, &visitor);
            if (state->behavior == &sage_node) find_lost_mesh(work, (void *)state->value);
        }
    }
    work->entity = NULL;
    for (size_t i = 0; i < merge->events.count; i++) {
        const sage_event *event = &merge->events.items[i];
        if (event->payload) sg_visit_value(event->type->payload, (void *)event->payload, &all);
    }
    for (size_t i = 0; i < merge->systems.count; i++) {
        const sg_saved_system *saved = &merge->systems.items[i];
        if (saved->state) sg_visit_value(saved->system->state, saved->state, &all);
    }
    const sage_save_hook *hooks = merge->engine->app.saves.hooks;
    for (size_t i = 0; hooks && hooks[i].name; i++)
        sg_visit_value(hooks[i].type, merge->save->hook_values[i], &all);
}

bool sg_save_merge_references(sg_save_merge *merge)
{
    translation work = {.merge = merge};
    work.failed = !list_meshes(&work);
    list_geometry(&work);
    if (!work.failed) translate_all(&work);
    sg_table *const tables[] = {&work.meshes, &work.mesh_names, &work.colliders, &work.by_geometry};
    for (size_t i = 0; i < SAGE_COUNT(tables); i++) sg_table_free(tables[i], merge->allocator);
    SG_FREE(merge->allocator, work.shapes);
    return !work.failed;
}
