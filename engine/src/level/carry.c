// Carries persistent entities from one world into the next.
#include "level/populate.h"
#include "world/carried.h"

#include <sage/internal/hosting.h>
#include <sage/sage.h>

bool sg_is_carried(sage_entity entity)
{
    for (; entity.id && sage_entity_is_alive(entity); entity = sage_node_parent(entity)) {
        if (sage_entity_has_tag(entity, SAGE_PERSISTENT)) return true;
    }
    return false;
}

// The new world hands out the ids of those left behind again, so a field must not keep one.
static void forget_other(void *from, sage_id *id)
{
    if (!sg_is_carried(sage_sim_entity(from, *id))) *id = 0;
}

static void make_root(sage_entity entity, sage_node_state *node, const sage_spawn_point *point)
{
    const sage_transform world = sage_node_transform(entity);
    sg_node_set_local(node, &world);
    node->next_sibling = node->previous_sibling = 0;
    if (point) {
        node->position = point->transform.position;
        node->rotation = point->transform.rotation;
    }
}

static void loosen(sage_joint_state *joint, const sage_joint_state *before)
{
    if (before->body && !joint->body) joint->body = SG_NOBODY;
    if (before->other && !joint->other) joint->other = SG_NOBODY + 1;
    if (!joint->other) joint->tied = false; // its place was in the old world
}

typedef struct carrying {
    const sg_world *from;
    sg_world *into;
    sg_mesh_carrier meshes;
    sg_table leaving; // the carried entities, by id
    bool out_of_memory;
} carrying;

static void carry_geometry(void *user, sage_shape *shape)
{
    carrying *work = user;
    const sage_geometry *geometry = sg_world_find_geometry(work->from, shape->geometry);
    if (geometry && !sg_world_find_geometry(work->into, shape->geometry))
        work->out_of_memory |=
            sg_carried_add_geometry(work->into->carried, geometry, &(sage_error){0}) != SAGE_OK;
}

static sage_status no_memory(const carrying *work)
{
    return sg_sim_raise(work->into->sim, SAGE_ERROR_MEMORY, "out of memory");
}

static sage_status add(carrying *work, sg_builder *builder, sage_entity entity, const sage_spawn_point *point)
{
    const sage_allocator *allocator = &work->into->allocator;
    sg_arena arena = {0};
    const sg_entity_record record = sg_entity_copy(entity, &arena, allocator);
    work->out_of_memory = arena.failed;
    if (!arena.failed) {
        sg_visit_record(&record, &(sg_reference_visitor){.id = forget_other, .user = entity.sim});
        sg_visit_record(&record, &(sg_reference_visitor){.shape = carry_geometry, .user = work});
        sage_node_state *node = sg_record_state(&record, &sage_node);
        sage_joint_state *joint = sg_record_state(&record, &sage_joint);
        if (node && !sg_mesh_carrier_add(&work->meshes, node->mesh)) work->out_of_memory = true;
        if (node && !node->parent) make_root(entity, node, point);
        if (joint) loosen(joint, SAGE_GET(entity, sage_joint));
    }
    const sage_status status = work->out_of_memory ? no_memory(work) : sg_builder_add(builder, &record);
    sg_arena_free(&arena, allocator);
    return status;
}

typedef void visitor(void *user, sage_entity entity);

static void visit_tree(sage_entity entity, visitor *visit, void *user)
{
    visit(user, entity);
    for (sage_entity child = sage_node_first_child(entity); child.id; child = sage_node_next_sibling(child))
        visit_tree(child, visit, user);
}

static void visit_carried(sage_sim *sim, visitor *visit, void *user)
{
    SAGE_EACH (entity, sim, .tag = SAGE_PERSISTENT)
        if (!sg_is_carried(sage_node_parent(entity))) visit_tree(entity, visit, user);
}

static void hash_entity(void *user, sage_entity entity)
{
    const sage_transform world = sage_node_transform(entity);
    uint64_t hash = sage_hash_u64(sage_hash_u64(*(uint64_t *)user, entity.id), sg_entity_disabled(entity));
    hash = sage_hash_value(hash, &sage_type_of_sage_transform, &world);
    for (const sage_behavior *const *at = sage_entity_class(entity)->behaviors; at && *at; at++)
        if (sg_has_state(*at)) hash = sage_hash_value(hash, (*at)->state, sage_entity_get(entity, *at));
    const char *tag;
    for (size_t i = 0; (tag = sage_entity_tag_at(entity, i)); i++) hash = sage_hash_string(hash, tag);
    sage_timer timer;
    for (size_t i = 0; (timer = sage_entity_timer_at(entity, i)).event; i++)
        hash = sage_hash_u64(sage_hash_u64(sage_hash_string(hash, timer.event->name), timer.ticks),
                             timer.interval);
    *(uint64_t *)user = hash;
}

uint64_t sg_carried_entities_hash(sage_sim *sim)
{
    uint64_t hash = 0;
    visit_carried(sim, hash_entity, &hash);
    return hash;
}

static void note_leaving(void *user, sage_entity entity)
{
    carrying *work = user;
    work->out_of_memory |= !sg_table_put(&work->leaving, &work->into->allocator, sg_id_key(entity.id), 0);
}

static bool prepare(carrying *work)
{
    sg_world *into = work->into;
    into->carried = sg_carried_create(&into->allocator);
    visit_carried(work->from->sim, note_leaving, work);
    return into->carried && !work->out_of_memory && sg_mesh_carrier_begin(&work->meshes) &&
           sg_world_note_origins(into, work->from, &work->leaving);
}

sage_status sg_world_carry(sage_sim *into, sage_sim *from, const sage_spawn_point *point, sage_error *error)
{
    carrying work = {.from = sg_world_of(from), .into = sg_world_of(into)};
    work.meshes = (sg_mesh_carrier){.from = work.from, .into = work.into};
    sg_builder *builder = sg_builder_create(into, 0, sg_sim_random_state(into));
    sage_snapshot *snapshot = sage_snapshot_create(into);
    sage_status status = builder && snapshot && prepare(&work) ? SAGE_OK : no_memory(&work);
    SAGE_EACH (entity, from, .tag = NULL) {
        if (!status && sg_table_get(&work.leaving, sg_id_key(entity.id), &(size_t){0}))
            status = add(&work, builder, entity, point);
    }
    const sg_carried *carried = work.into->carried;
    if (carried && !carried->origins.count && !carried->meshes.count && !carried->geometry_keys.count)
        sg_carried_assign(&work.into->carried, NULL);
    if (!status) status = sg_builder_finish(builder, snapshot);
    if (!status) status = sage_sim_restore(into, snapshot);
    sg_table_free(&work.leaving, &work.into->allocator);
    sg_mesh_carrier_end(&work.meshes);
    sage_snapshot_destroy(snapshot);
    sg_builder_destroy(builder);
    if (status)
        sage_error_set(error, status, "carrying persistent entities: %s", sage_sim_error(into)->message);
    return status;
}
