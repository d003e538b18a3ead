// Custom properties of a level's Blender objects, to which a game gives its own meaning.
#ifndef SAGE_PROPERTY_H
#define SAGE_PROPERTY_H

#include <sage/scene.h>

SAGE_BEGIN_DECLS

// One custom property of a Blender object. It lasts for the handler's call.
typedef struct sage_property {
    const char *name; // as the handler spells it
    const sage_model *model;
    const sage_model_node *node;
    sage_scene *scene;
    sage_mesh_source *meshes;
    uint32_t placement; // the index plus one of the entity that the node became, or zero
    const void *value;  // of the handler's type; for text, a C string
} sage_property;

// Gives a game's own meaning to a property. It runs after the node is built, for nodes in the file's order.
typedef struct sage_property_handler {
    const char *name;
    const sage_type *type; // such as &sage_type_of_float; NULL for text
    // A failure fails the level, and its message gets the file, node and property in front.
    sage_status (*handle)(void *user, const sage_property *property, sage_error *error);
} sage_property_handler;

SAGE_END_DECLS

#endif
