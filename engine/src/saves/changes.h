// The parts of a save that tell play's changes from the level's start.
#ifndef SG_SAVE_CHANGES_H
#define SG_SAVE_CHANGES_H

#include "saves/document.h"

// One item of a save's "geometries": where a hull's or mesh's points came from.
typedef struct sg_geometry_source {
    uint64_t key;
    uint32_t placed, shape; // an item of "placed" plus one, or zero; and which of its shapes
    char collider[SAGE_NAME_SIZE];
    sage_vec3 size, center; // of the box around it
} sg_geometry_source;
extern const sage_type sage_type_of_sg_geometry_source;

typedef struct sg_changes {
    sg_world *world;
    sg_table by_id; // indices in the level's start
    SG_ARRAY(sg_geometry_source) geometries;
    sg_table by_geometry;
    SG_ARRAY(char) scratch;
    bool failed;
} sg_changes;

// These two return false if out of memory. End it whatever the outcome.
bool sg_changes_begin(sg_changes *changes, sg_world *world);
// Adds "start", "start_tags" and "start_timers" to an entity's JSON.
bool sg_changes_put(sg_changes *changes, json_t *json, sage_entity entity);
// Writes the member "start_systems", unless no system has described state.
void sg_changes_write_systems(sg_changes *changes, sage_writer *writer);
// Each writes the items of a list. The geometries are those of the entities so far.
void sg_changes_write_placed(const sg_changes *changes, sage_writer *writer);
void sg_changes_write_geometries(const sg_changes *changes, sage_writer *writer);
void sg_changes_end(sg_changes *changes);

static inline bool sg_shape_has_geometry(const sage_shape *shape)
{
    return shape->kind == SAGE_SHAPE_HULL || shape->kind == SAGE_SHAPE_MESH;
}

// Otherwise a field is one value to a merge. Half of a list or a shape from each side would be nonsense.
static inline bool sg_merges_by_member(const sage_field *field)
{
    return !field->count && field->type->kind == SAGE_KIND_STRUCT && field->type != &sage_type_of_sage_shape;
}

#endif
