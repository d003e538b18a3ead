// Copies of entities outside any simulation, and the parts of a state that refer to something else.
#ifndef SG_WORLD_COPY_H
#define SG_WORLD_COPY_H

#include "util/containers.h"

#include <sage/internal/hosting.h>
#include <sage/physics.h>

static inline bool sg_has_state(const sage_behavior *behavior)
{
    return behavior->state && behavior->state != &sage_type_of_sage_none;
}

// The record has one override for each whole state, and all its memory is in the arena. It is incomplete if
// the arena has failed.
sg_entity_record sg_entity_copy(sage_entity entity, sg_arena *arena, const sage_allocator *allocator);
// One state of such a record, or NULL.
void *sg_record_state(const sg_entity_record *record, const sage_behavior *behavior);
// `tags` is ended by NULL, or is NULL.
bool sg_tags_have(const char *const *tags, const char *tag);

// Each callback may be NULL.
typedef struct sg_reference_visitor {
    void (*id)(void *user, sage_id *id);
    void (*text)(void *user, char *text, size_t size);
    void (*shape)(void *user, sage_shape *shape);
    void *user;
} sg_reference_visitor;

// These visit the field at `base + field->offset`, a whole value, and each state of a record.
void sg_visit_field(const sage_field *field, void *base, const sg_reference_visitor *visitor);
void sg_visit_value(const sage_type *type, void *value, const sg_reference_visitor *visitor);
void sg_visit_record(const sg_entity_record *record, const sg_reference_visitor *visitor);

// To a joint zero means the world or itself, so a side that is missing gets an id that no spawn ever has.
#define SG_NOBODY ((sage_id)1 << 52)

#endif
