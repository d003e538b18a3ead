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

sg_thing sg_thing_make(const char *name)
{
    return (sg_thing){.name = name, .sound_volume = 1, .visible = true};
}

bool sg_thing_has(const sg_thing *thing, sg_property property)
{
    return thing->given >> property & 1U;
}

bool sg_thing_is_drawn(const sg_thing *thing)
{
    return sg_thing_has(thing, SG_VISIBLE) ? thing->visible : !sg_thing_has(thing, SG_TRIGGER);
}

bool sg_thing_collides(const sg_thing *thing)
{
    return thing->has_shape && !thing->trigger;
}

bool sg_thing_is_owner(const sg_thing *thing)
{
    if (thing->entity_class) return sage_class_has(thing->entity_class, &sage_node);
    return thing->solid && !thing->trigger && (thing->mass > 0 || thing->kinematic);
}

bool sg_thing_takes_body(const sg_thing *thing)
{
    return thing->entity_class ? sage_class_has(thing->entity_class, &sage_body) : sg_thing_is_owner(thing);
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

static bool read_class(sg_level_file *file, sg_thing *thing, const json_t *json)
{
    const char *name = sg_level_read_text(file, file->node ? "entity" : "class", json, SAGE_NAME_SIZE);
    if (!name) return false;
    thing->entity_class = sage_schema_find_class(file->desc.schema, name);
    if (thing->entity_class) return true;

    sg_choices choices = {.typed = name};
    size_t matches = 0;
    const sage_class *known;
    for (size_t i = 0; (known = sage_schema_class_at(file->desc.schema, i)); i++) {
        if (!is_engines(known)) sg_choices_add(&choices, known->name);
        if (sg_word_equal(name, known->name) && matches++ == 0) thing->entity_class = known;
    }
    if (matches == 1) return true;
    thing->entity_class = NULL;
    thing->unknown_class = true;
    if (file->desc.without_game) return warn_of_class(file, json, name);
    return sg_level_fail(file, json, SAGE_ERROR_NOT_FOUND,
                         "%s is \"%s\", but must be one of the game's classes: %s",
                         file->node ? "entity" : "class", name, sg_choices_text(&choices));
}

static bool read_collider(sg_level_file *file, sg_thing *thing, const json_t *json)
{
    int32_t shape = NO_SHAPE;
    if (!sg_level_read(file, "collider", json, &collider_type, &shape)) return false;
    thing->has_shape = shape != NO_SHAPE;
    if (thing->has_shape) thing->shape = (sage_shape_kind)shape;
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

bool sg_thing_read(sg_level_file *file, sg_thing *thing, sg_property property, const json_t *json)
{
    const char *name = sg_property_names[property];
    if (sg_thing_has(thing, property))
        return sg_level_fail(file, json, SAGE_ERROR_INVALID,
                             "%s is given twice, spelled in two ways; remove one", name);
    thing->given |= 1U << property;
    switch (property) {
    case SG_SPAWN: return (thing->spawn = sg_level_read_text(file, name, json, SAGE_NAME_SIZE));
    case SG_ENTITY: return read_class(file, thing, json);
    case SG_COLLIDER: return read_collider(file, thing, json);
    case SG_MASS: return read_amount(file, name, json, SAGE_MAX_PHYSICS_VALUE, &thing->mass);
    case SG_FRICTION: return read_amount(file, name, json, SAGE_MAX_PHYSICS_VALUE, &thing->friction);
    case SG_RESTITUTION: return read_amount(file, name, json, 1, &thing->restitution);
    case SG_KINEMATIC: return sg_level_read(file, name, json, &sage_type_of_bool, &thing->kinematic);
    case SG_TRIGGER: return (thing->trigger = sg_level_read_text(file, name, json, SAGE_NAME_SIZE));
    case SG_SOUND: return (thing->sound = sg_level_read_text(file, name, json, SAGE_PATH_SIZE));
    case SG_SOUND_CHANNEL:
        return (thing->sound_channel = sg_level_read_text(file, name, json, SAGE_NAME_SIZE));
    case SG_SOUND_VOLUME: return read_amount(file, name, json, 100, &thing->sound_volume);
    case SG_SOUND_LOOP: return sg_level_read(file, name, json, &sage_type_of_bool, &thing->sound_loop);
    case SG_VISIBLE: return sg_level_read(file, name, json, &sage_type_of_bool, &thing->visible);
    default: return true; // levels of detail need the node's children
    }
}

bool sg_thing_review(sg_level_file *file, sg_thing *thing, const json_t *at)
{
    if (file->no_physics) {
        thing->has_shape = thing->kinematic = false;
        thing->trigger = NULL;
        thing->mass = 0;
        thing->given &= ~(1U << SG_MASS);
    }
    thing->solid = sg_thing_collides(thing);
    const uint32_t sound_details = 1U << SG_SOUND_CHANNEL | 1U << SG_SOUND_VOLUME | 1U << SG_SOUND_LOOP;
    if (!thing->sound && thing->given & sound_details &&
        !sg_level_warn(file, at,
                       "it has sound settings but no `sound`; add one, with the path of a sound file"))
        return false;
    if (thing->mass > 0 && thing->entity_class && !sg_thing_takes_body(thing))
        return sg_level_fail(file, at, SAGE_ERROR_INVALID,
                             "it has a mass, but the class %s has no body behavior",
                             thing->entity_class->name);
    if (thing->mass > 0 && thing->kinematic)
        return sg_level_warn(file, at,
                             "it is kinematic, so its mass does not make it fall; remove one of the two");
    if (thing->mass > 0 && sg_thing_collides(thing) && thing->shape == SAGE_SHAPE_MESH)
        return sg_level_warn(
            file, at, "a `mesh` collider with a mass collides as its convex hull; set collider to `hull`");
    return true;
}
