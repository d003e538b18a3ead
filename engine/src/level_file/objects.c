// Turns one object into entities, static meshes and colliders, spawn points and sounds.
#include "level_file/reader.h"
#include "physics/physics.h"

#include <sage/audio.h>
#include <sage/declare.h>

#include <string.h>

const sage_class sg_level_node_class = {.name = "LevelNode", SAGE_BEHAVIORS(&sage_node, &sage_named)};
SAGE_GAME(sg_level_file_game,
          SAGE_CLASSES(&sg_level_node_class, &sg_level_body_class, &sg_level_compound_class,
                       &sg_level_trigger_class),
          .library = true);

typedef struct job {
    sg_level_file *file;
    const json_t *at;
    const sg_object *object;
    const sg_object_contents *contents;
    uint32_t owner;
    sage_mat4 matrix; // inside that owner
    sage_transform pose;
    sage_mat4 shear;
    bool has_body, has_trigger; // made already
    uint32_t placed;
} job;

static bool fit(job *work, const sage_mat4 *matrix, sage_shape *shape)
{
    const sage_vec3 scale = work->pose.scale;
    if (scale.x == 0 || scale.y == 0 || scale.z == 0)
        return sg_level_fail(work->file, work->at, SAGE_ERROR_INVALID,
                             "it has a scale of zero, so no collider or trigger fits it");
    for (size_t i = 0; i < SAGE_COUNT(work->matrix.m); i++)
        if (!(fabsf(work->matrix.m[i]) <= SAGE_MAX_PHYSICS_VALUE))
            return sg_level_fail(work->file, work->at, SAGE_ERROR_LIMIT,
                                 "its position or scale is past the limit of physics, which is %g",
                                 (double)SAGE_MAX_PHYSICS_VALUE);
    return sg_level_fit(work->file, work->at, work->object->has_shape ? work->object->shape : SAGE_SHAPE_BOX,
                        work->contents->parts, work->contents->part_count, matrix, shape);
}

static bool begin_entity(job *work, const sage_class *entity_class)
{
    sg_level_file *file = work->file;
    char name[SAGE_NAME_SIZE] = {0};
    sg_text_copy(name, sizeof name, work->object->name);
    sg_draft_begin(file, entity_class);
    // A spawn point gives no size, so the class's own stays.
    const bool scaled =
        !work->contents->spawn_point || sage_vec3_distance(work->pose.scale, (sage_vec3){1, 1, 1}) > 0;
    const bool named = !work->contents->spawn_point || work->contents->named;
    return (!named || SG_DRAFT_SET(file, sage_named, name, name)) &&
           SG_DRAFT_SET(file, sage_node, position, &work->pose.position) &&
           SG_DRAFT_SET(file, sage_node, rotation, &work->pose.rotation) &&
           (!scaled || SG_DRAFT_SET(file, sage_node, scale, &work->pose.scale));
}

// The object's first entity gets its state, id and tags.
static bool finish_entity(job *work)
{
    const sg_object_contents *contents = work->contents;
    const bool has_node = sage_class_has(work->file->draft_class, &sage_node);
    sage_placement placement = {.parent = has_node ? work->owner : 0, .label = work->object->name};
    if (!work->placed) {
        placement.id = contents->id;
        placement.tags = contents->tags;
        placement.spawn_point = contents->spawn_point;
        if (!work->object->unknown_class && (!sg_draft_read(work->file, contents->properties, true) ||
                                             !sg_draft_read(work->file, contents->state, false)))
            return false;
    }
    const uint32_t placed = sg_draft_finish(work->file, work->at, placement);
    if (!work->placed) work->placed = placed;
    return placed && sg_level_name_placement(work->file, contents, placed == work->placed);
}

static bool set_body_shape(job *work)
{
    sg_level_file *file = work->file;
    const size_t count = file->shapes.count;
    if (count <= 1) return count == 0 || SG_DRAFT_SET(file, sage_body, shape, file->shapes.items);
    if (!sage_class_has(file->draft_class, &sage_compound))
        return sg_level_fail(
            file, work->at, SAGE_ERROR_INVALID,
            "it and its children have %zu colliders, so the class %s needs the compound behavior", count,
            file->draft_class->name);
    if (count > SAGE_MAX_SHAPE_PARTS)
        return sg_level_fail(file, work->at, SAGE_ERROR_LIMIT,
                             "it and its children have %zu colliders, and one body's limit is %d", count,
                             SAGE_MAX_SHAPE_PARTS);
    sage_compound_state compound = {.count = (uint32_t)count};
    memcpy(compound.parts, file->shapes.items, count * sizeof(sage_shape));
    return SG_DRAFT_SET(file, sage_compound, count, &compound.count) &&
           SG_DRAFT_SET(file, sage_compound, parts, compound.parts) &&
           SG_DRAFT_SET(file, sage_body, shape, &(sage_shape){.kind = SAGE_SHAPE_COMPOUND});
}

static bool set_body(job *work, bool kinematic)
{
    sg_level_file *file = work->file;
    const sg_object *object = work->object;
    const sage_motion motion = kinematic          ? SAGE_MOTION_KINEMATIC
                               : object->mass > 0 ? SAGE_MOTION_DYNAMIC
                                                  : SAGE_MOTION_STATIC;
    work->has_body = true;
    return set_body_shape(work) &&
           (!(kinematic || sg_object_has(object, SG_MASS)) ||
            SG_DRAFT_SET(file, sage_body, motion, &motion)) &&
           (object->mass == 0 || SG_DRAFT_SET(file, sage_body, mass, &object->mass)) &&
           (!sg_object_has(object, SG_FRICTION) ||
            SG_DRAFT_SET(file, sage_body, friction, &object->friction)) &&
           (!sg_object_has(object, SG_RESTITUTION) ||
            SG_DRAFT_SET(file, sage_body, restitution, &object->restitution));
}

static bool set_trigger(job *work)
{
    char name[SAGE_NAME_SIZE] = {0};
    sg_text_copy(name, sizeof name, work->object->trigger);
    sage_shape shape;
    work->has_trigger = true;
    return fit(work, &work->shear, &shape) && SG_DRAFT_SET(work->file, sage_trigger, name, name) &&
           SG_DRAFT_SET(work->file, sage_trigger, shape, &shape);
}

static bool add_own_shape(job *work)
{
    sage_shape shape;
    return fit(work, &work->shear, &shape) && SG_LEVEL_APPEND(work->file, shapes, shape);
}

static bool build_entity(job *work)
{
    sg_level_file *file = work->file;
    const sg_object *object = work->object;
    const bool body = sg_object_takes_body(object);
    if (body && sg_object_collides(object) && !add_own_shape(work)) return false;
    const sage_class *loose = file->shapes.count > 1 ? &sg_level_compound_class : &sg_level_body_class;
    const sage_class *entity_class = object->entity_class ? object->entity_class : loose;
    char mesh[SAGE_MESH_KEY_SIZE];
    sage_mesh_key(work->contents->mesh, mesh);
    if (!begin_entity(work, entity_class) || (mesh[0] && !SG_DRAFT_SET(file, sage_node, mesh, mesh)) ||
        (work->contents->tint && !SG_DRAFT_SET(file, sage_node, tint, &work->contents->tint)) ||
        (work->contents->hidden && !SG_DRAFT_SET(file, sage_node, hidden, &(bool){true})) ||
        (body && !set_body(work, object->kinematic)) ||
        (object->trigger && sage_class_has(entity_class, &sage_trigger) && !set_trigger(work)) ||
        !finish_entity(work))
        return false;
    if (!sg_object_is_owner(object)) return true;
    // A body or trigger that its class has no behavior for becomes a child entity.
    work->owner = work->placed;
    work->matrix = work->shear;
    work->pose = sage_transform_identity();
    return true;
}

static bool add_instances(job *work)
{
    for (size_t i = 0; i < work->contents->part_count; i++) {
        sage_instance instance = work->contents->parts[i];
        instance.matrix = sage_mat4_mul(&work->matrix, &instance.matrix);
        instance.name = work->object->name;
        if (work->contents->tint) instance.tint = work->contents->tint;
        if (!sg_level_check(work->file, work->at,
                            sage_scene_add_instance(work->file->desc.scene, &instance, &work->file->error)))
            return false;
    }
    return true;
}

static bool add_collider(job *work)
{
    sg_level_file *file = work->file;
    const sg_object *object = work->object;
    if (work->owner) {
        file->shapes.count = 0;
        return add_own_shape(work) && begin_entity(work, &sg_level_body_class) && set_body(work, true) &&
               finish_entity(work);
    }
    sage_collider collider = {.friction = object->friction,
                              .restitution = object->restitution,
                              .frictionless = sg_object_has(object, SG_FRICTION) && object->friction == 0};
    collider.matrix = work->matrix;
    return fit(work, NULL, &collider.shape) &&
           sg_level_check(file, work->at,
                          sage_scene_add_collider(file->desc.scene, &collider, object->name, &file->error));
}

static bool add_markers(const job *work, const sage_mount *mount)
{
    sg_level_file *file = work->file;
    const sg_object *object = work->object;
    if (!object->spawn && !object->sound) return true;
    const sage_transform world = sage_mat4_decompose(work->contents->world);
    if (object->spawn &&
        !sg_level_check(file, work->at,
                        sage_scene_add_spawn_point(file->desc.scene,
                                                   &(sage_spawn_point){object->spawn, world}, &file->error)))
        return false;
    if (object->spawn && !sg_level_name_point(file, work->contents)) return false;
    if (!object->sound) return true;
    // Blender starts a path that is relative to the .blend file with "//".
    const char *path = object->sound + (strncmp(object->sound, "//", 2) == 0 ? 2 : 0);
    const sage_asset *asset =
        sg_level_request(file, work->at, file->node ? file->model->path : file->path, path, SAGE_ASSET_BYTES);
    if (!asset) return false;
    const sage_scene_sound sound = {.path = sage_asset_path(asset),
                                    .channel = object->sound_channel,
                                    .volume = sage_volume(object->sound_volume),
                                    .loop = object->sound_loop,
                                    .positional = true,
                                    .position = world.position,
                                    .mount = *mount};
    return sg_level_check(file, work->at, sage_scene_add_sound(file->desc.scene, &sound, &file->error));
}

static bool warn_of_unused(const job *work)
{
    const sg_object *object = work->object;
    if (object->unknown_class) return true;
    if (!work->has_body && (object->mass > 0 || object->kinematic) && !object->entity_class)
        return sg_level_warn(
            work->file, work->at, "%s",
            object->trigger
                ? "a trigger does not move, so `mass` and `kinematic` do nothing; remove them"
                : "`mass` and `kinematic` do nothing without a collider; add `collider`, such as box");
    if (!work->placed && (object->has_overrides || work->contents->state))
        return sg_level_warn(
            work->file, work->at,
            "it sets `behavior.field` values but is no entity; give it a class with `entity`");
    return true;
}

bool sg_object_build(sg_level_file *file, const json_t *at, const sg_object *object,
                     const sg_object_contents *contents, sg_built *built)
{
    job work = {.file = file,
                .at = at,
                .object = object,
                .contents = contents,
                .owner = object->owner,
                .matrix = object->matrix};
    const bool owns = sg_object_is_owner(object);
    work.pose = sg_level_split(&object->matrix, contents->pose, &work.shear);
    if ((owns || object->entity_class) && !build_entity(&work)) return false;
    if (!work.owner && sg_object_is_drawn(object) && !add_instances(&work)) return false;
    if (sg_object_collides(object) && !object->merged && !work.has_body && !add_collider(&work)) return false;
    if (object->trigger && !work.has_trigger &&
        !(begin_entity(&work, &sg_level_trigger_class) && set_trigger(&work) && finish_entity(&work)))
        return false;
    built->placed = work.placed;
    built->mount = work.owner ? (sage_mount){work.owner, sage_mat4_decompose(&work.matrix)} : (sage_mount){0};
    return add_markers(&work, &built->mount) && warn_of_unused(&work);
}
