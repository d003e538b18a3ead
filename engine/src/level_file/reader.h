// What the parts of the level reader share. Their functions return false or NULL after keeping a failure.
#ifndef SG_LEVEL_READER_H
#define SG_LEVEL_READER_H

#include "level_file/yaml_document.h"
#include "util/containers.h"
#include "util/json_value.h"
#include "util/text.h"
#include "world/world.h"

#include <sage/internal/level_file.h>

// In plain nodes, entries or YAML values: a few milliseconds.
enum { SG_WORK_A_POLL = 4096 };

typedef enum sg_property {
    SG_SPAWN,
    SG_ENTITY,
    SG_COLLIDER,
    SG_MASS,
    SG_FRICTION,
    SG_RESTITUTION,
    SG_KINEMATIC,
    SG_TRIGGER,
    SG_SOUND,
    SG_SOUND_CHANNEL,
    SG_SOUND_VOLUME,
    SG_SOUND_LOOP,
    SG_VISIBLE,
    SG_LOD_DISTANCES,
    SG_PROPERTY_COUNT,
} sg_property;

// A glTF node or an entry of the YAML, with its properties read.
typedef struct sg_object {
    const char *name;
    uint32_t given; // a bit for each sg_property
    const sage_class *entity_class;
    bool unknown_class;
    const char *spawn, *trigger, *sound, *sound_channel;
    sage_shape_kind shape;
    bool has_shape; // `collider` is given, and is not "none"
    float mass, friction, restitution, sound_volume;
    bool kinematic, sound_loop, visible;
    bool has_overrides, has_handlers; // among its properties

    float lod_near, lod_far;
    bool solid;       // it, or a plain node under it, has a collider
    bool merged;      // its collider is part of its owner's body
    uint32_t owner;   // the placement that it is attached to, plus one
    sage_mat4 matrix; // inside its owner, or in the world
} sg_object;

// An object's meshes and transform, and what the YAML adds to it.
typedef struct sg_object_contents {
    const sage_instance *parts; // its own meshes, in its own space
    size_t part_count;
    const char *mesh;   // the name that its entity's node gets, or NULL
    bool hidden, named; // whether that node starts hidden; whether the YAML gives a name
    const sage_mat4 *world;
    const sage_transform *pose; // its matrix, if that is known as a transform; or NULL
    const json_t *properties;   // where "behavior.field" keys are, or NULL
    const json_t *state;        // or NULL
    const char *id, *spawn_point;
    const sage_model_node *node; // that it is made of, or NULL
    const char *path;            // of an entry: the name that it is known by, or NULL
    const char *const *tags;
    uint32_t tint; // 0xRRGGBBAA, or zero for none
} sg_object_contents;

// The YAML's top-level keys. An empty one is NULL.
typedef enum sg_section {
    SG_VERSION,
    SG_NAME,
    SG_CLASS,
    SG_SCENE,
    SG_PHYSICS,
    SG_SPAWNS,
    SG_ENTITIES,
    SG_MESH_SOURCE,
    SG_CAMERA,
    SG_LIGHTS,
    SG_ENVIRONMENT,
    SG_SOUNDS,
    SG_POST_PROCESSING,
    SG_SECTION_COUNT,
} sg_section;

// A collider's geometry while it is made.
typedef struct sg_weld {
    sage_allocator allocator; // the scene's, which takes the arrays
    uint64_t key;             // of what it is made from
    sage_vec3 *points;
    uint32_t *indices;
    uint32_t point_count, index_count, corner_count; // the last is what the second comes to
    uint32_t *slots;                                 // a hash table of points, each its index plus one
    size_t slot_count, cleared;
    uint32_t part, surface, corner; // the next to add
} sg_weld;

struct sg_level_file {
    sg_level_file_desc desc;
    char path[SAGE_PATH_SIZE];
    const char *name, *class_name;
    sg_arena names; // those two
    SG_ARRAY(struct sg_file_request) requests;
    sg_table requested; // indices in `requests`, by path and kind
    sage_asset *scene_asset;
    const sage_model *model;
    sage_error error;

    // The rest is freed once the level has been read.
    size_t stage, cursor, work;
    bool awaits_assets;
    float waited; // how far the item has come, while it waits
    sg_arena scratch;
    sage_asset *text;
    size_t text_size;
    sg_yaml *yaml;
    json_t *sections[SG_SECTION_COUNT];
    bool no_physics;

    const char *node;   // the glTF node being read, for messages; NULL while the YAML is read
    json_t *extras;     // of that node
    sg_object *objects; // one for each node of the default scene
    size_t warning_count;
    sg_table unknown_classes, ids;
    sg_table twins;         // how many objects with a mesh have each path
    sg_table spawn_entries; // the YAML's spawns, by the hash of a folded name
    SG_ARRAY(struct sg_spawn_entry) spawn_list;
    SG_ARRAY(const char *) point_paths; // of the scene's spawn points; NULL for one with no name of its own
    SG_ARRAY(struct sg_pending_link) links;
    sg_table fitted; // indices in `geometry_keys`, for whole meshes
    SG_ARRAY(uint64_t) geometry_keys;
    sg_weld weld;
    struct sg_entry *entry; // the latest of `entities`, which may wait for the weld

    // The entity being read.
    const sage_class *draft_class;
    void *draft_states[SAGE_MAX_BEHAVIORS];
    sg_arena draft;
    const sage_behavior *draft_behavior; // whose field is being read, or NULL
    char *draft_state;
    SG_ARRAY(sage_override) overrides;
    SG_ARRAY(sage_instance) parts;
    SG_ARRAY(sage_shape) shapes;
};

// ---- messages.c. `at` is a value of the YAML or NULL. It is ignored while a glTF node is read. ----

bool sg_level_fail(sg_level_file *file, const json_t *at, sage_status status, const char *format, ...)
    SAGE_PRINTF(4);
bool sg_level_warn(sg_level_file *file, const json_t *at, const char *format, ...) SAGE_PRINTF(3);
bool sg_level_out_of_memory(sg_level_file *file);
// If `status` is a failure, puts the file and line in front of the message in file->error.
bool sg_level_check(sg_level_file *file, const json_t *at, sage_status status);
#define SG_LEVEL_APPEND(file, list, ...) \
    (SG_APPEND(&(file)->desc.allocator, (file)->list, __VA_ARGS__) || sg_level_out_of_memory(file))
// `name` is the value's, for messages.
bool sg_level_read_field(sg_level_file *file, const char *name, const json_t *json, const sage_field *field,
                         void *base);
bool sg_level_read(sg_level_file *file, const char *name, const json_t *json, const sage_type *type,
                   void *value);
// Trimmed, not empty, and shorter than `size`. It lasts until the level is whole.
const char *sg_level_read_text(sg_level_file *file, const char *name, const json_t *json, uint32_t size);
bool sg_level_expect(sg_level_file *file, const char *name, const json_t *json, json_type type,
                     const char *example);
// The key's index in a list ended by NULL, or -1.
int sg_level_find_key(const char *key, const char *const *keys);
// `more_keys` may be NULL.
bool sg_level_fail_key(sg_level_file *file, const json_t *at, const char *key, const char *const *keys,
                       const char *const *more_keys);
bool sg_level_is_blank(const json_t *json);

// ---- level_file.c ----

// Ends this poll. The unfinished item runs again in the next. Always returns true.
bool sg_level_wait(sg_level_file *file, float progress);
// Starts to load a file that the file `from` names, and keeps it.
sage_asset *sg_level_request(sg_level_file *file, const json_t *at, const char *from, const char *path,
                             sage_asset_kind kind);

// ---- settings.c: the YAML's sections that describe no object ----

bool sg_level_read_settings(sg_level_file *file);

// ---- meshes.c: "sphere", "hero.glb", "props.glb#Sword", or a name in the mesh source ----

bool sg_level_request_mesh(sg_level_file *file, const json_t *json);
bool sg_level_request_mesh_source(sg_level_file *file);
bool sg_level_build_mesh_source(sg_level_file *file);
// Its name in the mesh source, to which it is added if need be.
const char *sg_level_find_mesh(sg_level_file *file, const json_t *json);
sage_instance sg_level_instance(const sage_model *model, uint32_t node);

// ---- properties.c ----

extern const char *const sg_property_names[SG_PROPERTY_COUNT + 1];
sg_object sg_object_make(const char *name);
bool sg_object_read(sg_level_file *file, sg_object *object, sg_property property, const json_t *json);
// Once all are read: warns of properties that make no sense together.
bool sg_object_review(sg_level_file *file, sg_object *object, const json_t *at);
bool sg_object_has(const sg_object *object, sg_property property);
bool sg_object_is_drawn(const sg_object *object);
// Its collider, as opposed to the shape of its trigger.
bool sg_object_collides(const sg_object *object);
// Whether it becomes an entity with a node, to which the plain nodes under it are attached.
bool sg_object_is_owner(const sg_object *object);
bool sg_object_takes_body(const sg_object *object);

// ---- shapes.c ----

// Fits a shape to meshes, or to an empty if there are none, and moves it by `matrix` unless that is NULL.
bool sg_level_fit(sg_level_file *file, const json_t *at, sage_shape_kind kind, const sage_instance *parts,
                  size_t count, const sage_mat4 *matrix, sage_shape *shape);
// Splits a matrix into a pose and the shear that is left, which is exactly the identity if there is none.
// `known` may be NULL, or a transform to prefer if it gives this matrix.
sage_transform sg_level_split(const sage_mat4 *matrix, const sage_transform *known, sage_mat4 *shear);

float sg_level_determinant(const sage_mat4 *matrix);

// ---- weld.c ----

// Before an object is built: gets on with its collider's geometry. If that `waits`, so must the object.
bool sg_level_weld_ahead(sg_level_file *file, const sg_object *object, const sage_instance *parts,
                         size_t count, bool *waits);
// The key of the geometry that these meshes make under `matrix`, which is added to the scene if need be.
bool sg_level_find_geometry(sg_level_file *file, const json_t *at, const sage_instance *parts, size_t count,
                            const sage_mat4 *matrix, uint64_t *key);
void sg_weld_free(sg_weld *weld);

// ---- draft.c: one entity, field by field ----

void sg_draft_begin(sg_level_file *file, const sage_class *entity_class);
// Does nothing if the class lacks the behavior.
bool sg_draft_set(sg_level_file *file, const sage_behavior *behavior, size_t offset, const void *value,
                  size_t size);
#define SG_DRAFT_SET(file, behavior, member, value)                            \
    sg_draft_set(file, &(behavior), offsetof(behavior##_state, member), value, \
                 sizeof(((behavior##_state *)0)->member))
// Reads every key as "behavior" or "behavior.field", or with `dotted_only` just the keys of the second form.
bool sg_draft_read(sg_level_file *file, const json_t *mapping, bool dotted_only);
// Returns the placement's index plus one, or zero.
uint32_t sg_draft_finish(sg_level_file *file, const json_t *at, sage_placement placement);
const sage_property_handler *sg_level_find_handler(const sg_level_file *file, const char *key);

// ---- links.c: fields that name other entities ----

// For sg_json_reading, while a field of the draft is read.
bool sg_level_note_link(void *user, const json_t *at, const char *name, sage_id *id, sage_error *error);
bool sg_level_resolve_links(sg_level_file *file);

// ---- paths.c: what a save knows a placement by ----

// Names the placement just made from an object. `first` is false for an extra body or trigger entity.
bool sg_level_name_placement(sg_level_file *file, const sg_object_contents *contents, bool first);
// Notes where the spawn point that was just added comes from.
bool sg_level_name_point(sg_level_file *file, const sg_object_contents *contents);

// ---- objects.c ----

extern const sage_class sg_level_node_class;
typedef struct sg_built {
    uint32_t placed;  // its entity's placement plus one, or zero
    sage_mount mount; // on that entity, or on the one it is under
} sg_built;
// Adds an object to the scene. For an owner, file->shapes holds the colliders of the plain nodes under it.
bool sg_object_build(sg_level_file *file, const json_t *at, const sg_object *object,
                     const sg_object_contents *contents, sg_built *built);

// ---- nodes.c: three passes over the default scene ----

bool sg_level_read_node(sg_level_file *file, size_t index);
bool sg_level_find_solids(sg_level_file *file);
bool sg_level_build_node(sg_level_file *file, size_t index);

// ---- entries.c: the YAML's spawns and entities ----

bool sg_level_request_spawns(sg_level_file *file);
bool sg_level_request_entry(sg_level_file *file, size_t index);
bool sg_level_build_entry(sg_level_file *file, size_t index);
bool sg_level_build_spawn(sg_level_file *file, size_t point);
bool sg_level_check_spawns(sg_level_file *file);

#endif
