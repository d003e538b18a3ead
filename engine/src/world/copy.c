#include "world/copy.h"

#include <sage/core.h>

#include <string.h>

static const sage_override *copy_states(sage_entity entity, sg_arena *arena, const sage_allocator *allocator)
{
    const sage_behavior *const *behaviors = sage_entity_class(entity)->behaviors;
    size_t count = 0;
    while (behaviors && behaviors[count]) count++;
    sage_override *overrides = sg_arena_allocate(arena, allocator, count + 1, sizeof *overrides);
    for (size_t i = 0, made = 0; overrides && i < count; i++) {
        if (!sg_has_state(behaviors[i])) continue;
        const uint32_t size = behaviors[i]->state->size;
        const void *state = sg_arena_copy(arena, allocator, sage_entity_get(entity, behaviors[i]), size);
        overrides[made++] = (sage_override){.value = state, .size = size, .behavior = behaviors[i]};
    }
    return overrides;
}

static const char *const *copy_added_tags(sage_entity entity, sg_arena *arena,
                                          const sage_allocator *allocator)
{
    size_t count = 0;
    while (sage_entity_tag_at(entity, count)) count++;
    const char **tags = count ? sg_arena_allocate(arena, allocator, count + 1, sizeof *tags) : NULL;
    for (size_t i = 0, added = 0; tags && i < count; i++) {
        const char *tag = sage_entity_tag_at(entity, i);
        if (!sg_tags_have(sage_entity_class(entity)->tags, tag))
            tags[added++] = sg_arena_text(arena, allocator, tag);
    }
    return tags;
}

static const char *const *copy_removed_tags(sage_entity entity, sg_arena *arena,
                                            const sage_allocator *allocator)
{
    const char *const *declared = sage_entity_class(entity)->tags;
    size_t count = 0;
    while (declared && declared[count]) count++;
    const char **tags = count ? sg_arena_allocate(arena, allocator, count + 1, sizeof *tags) : NULL;
    for (size_t i = 0, removed = 0; tags && i < count; i++) {
        if (!sage_entity_has_tag(entity, declared[i])) tags[removed++] = declared[i];
    }
    return tags;
}

static const sage_timer *copy_timers(sage_entity entity, sg_arena *arena, const sage_allocator *allocator)
{
    size_t count = 0;
    while (sage_entity_timer_at(entity, count).event) count++;
    sage_timer *timers = count ? sg_arena_allocate(arena, allocator, count + 1, sizeof *timers) : NULL;
    for (size_t i = 0; timers && i < count; i++) timers[i] = sage_entity_timer_at(entity, i);
    return timers;
}

sg_entity_record sg_entity_copy(sage_entity entity, sg_arena *arena, const sage_allocator *allocator)
{
    sg_entity_record record = {.id = entity.id, .class_name = sage_entity_class(entity)->name};
    record.chosen_id = sg_arena_text(arena, allocator, sage_entity_chosen_id(entity));
    record.overrides = copy_states(entity, arena, allocator);
    record.added_tags = copy_added_tags(entity, arena, allocator);
    record.removed_tags = copy_removed_tags(entity, arena, allocator);
    record.timers = copy_timers(entity, arena, allocator);
    record.disabled = sg_entity_disabled(entity);
    return record;
}

void *sg_record_state(const sg_entity_record *record, const sage_behavior *behavior)
{
    for (const sage_override *item = record->overrides; item && item->value; item++) {
        if (item->behavior == behavior) return (void *)item->value;
    }
    return NULL;
}

bool sg_tags_have(const char *const *tags, const char *tag)
{
    for (; tags && *tags; tags++) {
        if (strcmp(*tags, tag) == 0) return true;
    }
    return false;
}

void sg_visit_field(const sage_field *field, void *base, const sg_reference_visitor *visitor)
{
    const sage_kind kind = field->type->kind;
    if (kind != SAGE_KIND_ID && kind != SAGE_KIND_STRING && kind != SAGE_KIND_STRUCT) return;
    for (size_t i = 0; i < (field->count ? field->count : 1); i++) {
        void *value = (char *)base + field->offset + i * field->size;
        if (kind == SAGE_KIND_ID) {
            if (visitor->id) visitor->id(visitor->user, value);
        } else if (kind == SAGE_KIND_STRING) {
            if (visitor->text) visitor->text(visitor->user, value, field->size);
        } else if (field->type == &sage_type_of_sage_shape) {
            if (visitor->shape) visitor->shape(visitor->user, value);
        } else {
            for (const sage_field *member = field->type->fields; member && member->name; member++)
                sg_visit_field(member, value, visitor);
        }
    }
}

void sg_visit_value(const sage_type *type, void *value, const sg_reference_visitor *visitor)
{
    sg_visit_field(&(sage_field){.type = type, .size = type->size}, value, visitor);
}

void sg_visit_record(const sg_entity_record *record, const sg_reference_visitor *visitor)
{
    for (const sage_override *item = record->overrides; item && item->value; item++)
        sg_visit_value(item->behavior->state, (void *)item->value, visitor);
}
