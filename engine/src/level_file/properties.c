// The custom properties that the engine gives a meaning to.
#include "level_file/reader.h"

#include <sage/bytes.h>
#include <sage/internal/choices.h>

const char *const sg_property_names[SG_PROPERTY_COUNT + 1] = {
    "spawn",   "entity", "collider",      "mass",         "friction",   "restitution", "kinematic",
    "trigger", "sound",  "sound_channel", "sound_volume", "sound_loop", "visible",     "lod_distances"};

enum { NO_SHAPE = -1 };

static const sage_type collider_type = {.name = "collider",
                                        .kind = SAGE_KIND_ENUM,
                                        .size = sizeof(int32_t),
                                        .enumerators =
                                            (const sage_enumerator[]){{"box", SAGE_SHAPE_BOX},
                                                                      {"sphere", SAGE_SHAPE_SPHERE},
                                                                      {"capsule", SAGE_SHAPE_CAPSULE},
                                                                      {"cylinder", SAGE_SHAPE_CYLINDER},
                                                                      {"hull", SAGE_SHAPE_HULL},
                                                                      {"mesh", SAGE_SHAPE_MESH},
                                                                      {"none", NO_SHAPE},
                                                                      {0}}};

sg_object sg_object_make(const char *name)
{
    return (sg_object){.name = name, .sound_volume = 1, .visible = true};
}

bool sg_object_has(const sg_object *object, sg_property property)
{
    return object->given >> property & 1U;
}

bool sg_object_is_drawn(const sg_object *object)
{
    return sg_object_has(object, SG_VISIBLE) ? object->visible : !sg_object_has(object, SG_TRIGGER);
}

bool sg_object_collides(const sg_object *object)
{
    return object->has_shape && !object->trigger;
}

bool sg_object_is_owner(const sg_object *object)
{
    if (object->entity_class) return sage_class_has(object->entity_class, &sage_node);
    return object->solid && !object->trigger && (object->mass > 0 || object->kinematic);
}

bool sg_object_takes_body(const sg_object *object)
{
    return object->entity_class ? sage_class_has(object->entity_class, &sage_body)
                                : sg_object_is_owner(object);
}

static bool warn_of_class(sg_level_file *file, const json_t *json, const char *name)
{
    const uint64_t key = sage_hash_string(0, name);
    size_t unused;
    if (sg_table_get(&file->unknown_classes, key, &unused)) return true;
    if (!sg_table_put(&file->unknown_classes, &file->desc.allocator, key, 0))
        return sg_level_out_of_memory(file);
    return sg_level_warn(
        file, json, "the class \"%s\" is unknown with no game loaded, so only its mesh and collider are used",
        name);
}

static bool is_engines(const sage_class *entity_class)
{
    for (const sage_class *const *own = sg_level_file_game.classes; *own; own++)
        if (*own == entity_class) return true;
    return false;
}

static bool read_class(sg_level_file *file, sg_object *object, const json_t *json)
{
    const char *name = sg_level_read_text(file, file->node ? "entity" : "class", json, SAGE_NAME_SIZE);
    if (!name) return false;
    object->entity_class = sage_schema_find_class(file->desc.schema, name);
    if (object->entity_class) return true;

    sg_choices choices = {.typed = name};
    size_t matches = 0;
    const sage_class *known;
    for (size_t i = 0; (known = sage_schema_class_at(file->desc.schema, i)); i++) {
        if (!is_engines(known)) sg_choices_add(&choices, known->name);
        if (sg_word_equal(name, known->name) && matches++ == 0) object->entity_class = known;
    }
    if (matches == 1) return true;
    object->entity_class = NULL;
    object->unknown_class = true;
    if (file->desc.without_game) return warn_of_class(file, json, name);
    return sg_level_fail(file, json, SAGE_ERROR_NOT_FOUND,
                         "%s is \"%s\", but must be one of the game's classes: %s",
                         file->node ? "entity" : "class", name, sg_choices_text(&choices));
}

static bool read_collider(sg_level_file *file, sg_object *object, const json_t *json)
{
    int32_t shape = NO_SHAPE;
    if (!sg_level_read(file, "collider", json, &collider_type, &shape)) return false;
    object->has_shape = shape != NO_SHAPE;
    if (object->has_shape) object->shape = (sage_shape_kind)shape;
    return true;
}

static bool read_amount(sg_level_file *file, const char *name, const json_t *json, float most, float *amount)
{
    char brief[SG_JSON_BRIEF_SIZE];
    return sg_level_read(file, name, json, &sage_type_of_float, amount) &&
           ((*amount >= 0 && *amount <= most) ||
            sg_level_fail(file, json, SAGE_ERROR_INVALID, "%s is %s, but must be a number from 0 to %.0f",
                          name, sg_json_brief(json, brief), (double)most));
}

bool sg_object_read(sg_level_file *file, sg_object *object, sg_property property, const json_t *json)
{
    const char *name = sg_property_names[property];
    if (sg_object_has(object, property))
        return sg_level_fail(file, json, SAGE_ERROR_INVALID,
                             "%s is given twice, spelled in two ways; remove one", name);
    object->given |= 1U << property;
    switch (property) {
    case SG_SPAWN: return (object->spawn = sg_level_read_text(file, name, json, SAGE_NAME_SIZE));
    case SG_ENTITY: return read_class(file, object, json);
    case SG_COLLIDER: return read_collider(file, object, json);
    case SG_MASS: return read_amount(file, name, json, SAGE_MAX_PHYSICS_VALUE, &object->mass);
    case SG_FRICTION: return read_amount(file, name, json, SAGE_MAX_PHYSICS_VALUE, &object->friction);
    case SG_RESTITUTION: return read_amount(file, name, json, 1, &object->restitution);
    case SG_KINEMATIC: return sg_level_read(file, name, json, &sage_type_of_bool, &object->kinematic);
    case SG_TRIGGER: return (object->trigger = sg_level_read_text(file, name, json, SAGE_NAME_SIZE));
    case SG_SOUND: return (object->sound = sg_level_read_text(file, name, json, SAGE_PATH_SIZE));
    case SG_SOUND_CHANNEL:
        return (object->sound_channel = sg_level_read_text(file, name, json, SAGE_NAME_SIZE));
    case SG_SOUND_VOLUME: return read_amount(file, name, json, 100, &object->sound_volume);
    case SG_SOUND_LOOP: return sg_level_read(file, name, json, &sage_type_of_bool, &object->sound_loop);
    case SG_VISIBLE: return sg_level_read(file, name, json, &sage_type_of_bool, &object->visible);
    default: return true; // levels of detail need the node's children
    }
}

bool sg_object_review(sg_level_file *file, sg_object *object, const json_t *at)
{
    if (file->no_physics) {
        object->has_shape = object->kinematic = false;
        object->trigger = NULL;
        object->mass = 0;
        object->given &= ~(1U << SG_MASS);
    }
    object->solid = sg_object_collides(object);
    const uint32_t sound_details = 1U << SG_SOUND_CHANNEL | 1U << SG_SOUND_VOLUME | 1U << SG_SOUND_LOOP;
    if (!object->sound && object->given & sound_details &&
        !sg_level_warn(file, at,
                       "it has sound settings but no `sound`; add one, with the path of a sound file"))
        return false;
    if (object->mass > 0 && object->entity_class && !sg_object_takes_body(object))
        return sg_level_fail(file, at, SAGE_ERROR_INVALID,
                             "it has a mass, but the class %s has no body behavior",
                             object->entity_class->name);
    if (object->mass > 0 && object->kinematic)
        return sg_level_warn(file, at,
                             "it is kinematic, so its mass does not make it fall; remove one of the two");
    if (object->mass > 0 && sg_object_collides(object) && object->shape == SAGE_SHAPE_MESH)
        return sg_level_warn(
            file, at, "a `mesh` collider with a mass collides as its convex hull; set collider to `hull`");
    return true;
}
