// A game's table, resolved into what the hot paths index.
#ifndef SAGE_SCHEMA_SCHEMA_H
#define SAGE_SCHEMA_SCHEMA_H

#include "base/compiler.h"
#include "base/names.h"
#include "types/mapping.h"

#include <sage/inline.h>
#include <sage/system.h>

#include <stdatomic.h>

#define SG_NONE UINT32_MAX

// One behavior's place in a class. The callbacks are copied here to save a load on each call.
typedef struct sg_column {
    void (*update)(sage_entity self, void *state);
    sage_reply (*on_event)(sage_entity self, void *state, const sage_event *event);
    const sage_behavior *behavior;
    uint32_t offset; // bytes of each row that lie in earlier columns, its key included
    uint32_t size;
    uint32_t epochs; // as in sg_column_layout
    const sage_type *type;
    void *start; // the class's starting state
    bool needs_checking;
    bool needed; // as in sg_column_layout
} sg_column;

// Masks have a bit for each column.
typedef struct sg_class {
    sg_column *columns;
    sg_column_layout *layouts; // the same, for inline code

    uint64_t *hears; // a mask for each event type
    uint64_t updates, spawn_hooks, despawn_hooks, restore_hooks;
    uint64_t batch_updates, batch_handlers;
    // The batch updates after the last ordinary one can wait to run in long batches. The rest are listed.
    uint64_t deferred_updates, listed_updates;
    uint32_t index, column_count;
    uint32_t columns_before; // in all earlier classes
    uint32_t row_size;       // without the write epochs
    uint32_t tracked_count;  // columns that have them
    uint32_t named, player;  // columns, or SG_NONE
    uint32_t tag_count;
    const char **tags; // in byte order
    const sage_class *declared;
    uint64_t name_hash, fingerprint;
    bool library;
    atomic_bool warned; // that some of its batch updates are listed
} sg_class;

// A set of classes. Equal sets are one group, so that they share a simulation's cache of their order.
typedef struct sg_group {
    uint16_t *classes;
    uint32_t count;
    uint64_t hash;
} sg_group;

// Who takes part in an update or a broadcast, as indices of groups. Group zero is empty.
typedef struct sg_plan {
    uint32_t ordinary, batched, all;
} sg_plan;

enum { SG_EXACT, SG_PATTERN, SG_PHASES };

typedef struct sg_event_info {
    const sage_event_type *declared;
    uint32_t index, size;
    uint32_t action; // its place among actions, or SG_NONE
    bool needs_checking;
    bool heard; // by some class
    bool library;
    sg_plan plans[SG_PHASES];
    uint64_t name_hash, fingerprint;
} sg_event_info;

typedef struct sg_system_info {
    const sage_system *declared;
    uint64_t fingerprint; // of its described state
    bool library;
} sg_system_info;

enum { SG_CLASS_NAME, SG_EVENT_NAME, SG_SYSTEM_NAME, SG_TAG_NAME, SG_BEHAVIOR_NAME };

struct sage_schema {
    SG_ARRAY(sg_class) classes;
    SG_ARRAY(sg_event_info) events;
    SG_ARRAY(sg_system_info) systems;
    SG_ARRAY(uint32_t) actions; // indices of events
    SG_ARRAY(sg_group) groups;
    sg_names names;              // a class's, event's or system's index, or a tag's group
    uint16_t *events_by_address; // open addressing: an index plus one
    size_t address_mask;
    sg_plan update;
    uint32_t every_class, restore_hooks; // groups
    uint64_t fingerprint, layout;
    sg_format_1 format_1; // the engine's, or all zero
    sage_allocator allocator;
    sage_writer digests; // of the game's data files, which the host sets; empty if there are none
    // The only members that change while simulations run, and neither affects a result.
    atomic_size_t references;
    atomic_uint_fast64_t last_stamp;
};

extern const sage_type sage_type_of_sage_named_state, sage_type_of_sage_player_state;

// What messages call a class, an event type or a system.
const char *sg_name_kind_noun(uint32_t kind);

// The core's own events, which every schema includes.
extern const sage_game sg_core_game;
// The table of sage_action_state. Its address is the key of its mapping.
extern const sage_type *const sg_action_state_type;

sage_schema *sg_schema_retain(sage_schema *schema);
// A number that no other object of this schema has had, and never zero.
uint64_t sg_schema_stamp(sage_schema *schema);

// Fails with EXISTS or MEMORY.
sage_status sg_schema_claim_name(sage_schema *schema, uint32_t kind, const char *name, size_t index,
                                 sage_error *error);

sage_status sg_system_check(const sage_system *system, sage_error *error);
sage_status sg_schema_add_system(sage_schema *schema, const sage_system *system, bool library,
                                 sage_error *error);

sage_status sg_class_compile(sage_schema *schema, sg_class *compiled, sage_error *error);
void sg_class_free(const sage_schema *schema, sg_class *compiled);
// What these were in the build that `stored` comes from, if the game is the same. NULL stands for this build,
// and otherwise `scratch` has the class's row_size.
// Subscriptions in `replaced`, which may be NULL, count as what they replaced.
uint64_t sg_class_fingerprint(const sg_class *compiled, const sg_mappings *stored,
                              const sg_format_1_subscription *replaced, void *scratch);
uint64_t sg_event_fingerprint(const sage_event_type *type, const sg_mappings *stored);
// Resolves subscriptions into masks, and classes into groups.
sage_status sg_schema_plan(sage_schema *schema, sage_error *error);

// NULL if there is none.
const sg_class *sg_schema_class(const sage_schema *schema, const char *name);
const sg_system_info *sg_schema_system(const sage_schema *schema, const char *name);
const sg_event_info *sg_schema_event_named(const sage_schema *schema, const char *name);

SG_INLINE size_t sg_address_hash(const void *address)
{
    return (size_t)((uint64_t)(uintptr_t)address * 0x9E3779B97F4A7C15U >> 40);
}

SG_INLINE const sg_event_info *sg_schema_event(const sage_schema *schema, const sage_event_type *type)
{
    for (size_t at = sg_address_hash(type);; at++) {
        const uint32_t number = schema->events_by_address[at & schema->address_mask];
        if (!number) return NULL;
        if (schema->events.items[number - 1].declared == type) return &schema->events.items[number - 1];
    }
}

SG_INLINE const sg_column *sg_class_column(const sg_class *compiled, const sage_behavior *behavior)
{
    for (uint32_t i = 0; i < compiled->column_count; i++)
        if (compiled->columns[i].behavior == behavior) return &compiled->columns[i];
    return NULL;
}

// Whether any of its updates runs for one entity at a time.
SG_INLINE bool sg_class_is_ordinary(const sg_class *compiled)
{
    return compiled->listed_updates;
}

// The index of its column for the behavior of this name, or SG_NONE.
uint32_t sg_class_column_named(const sg_class *compiled, const char *name);
bool sg_class_has_tag(const sg_class *compiled, const char *tag);

// Fails if a subscription is malformed or matches no declared type.
sage_status sg_subscription_check(const sage_schema *schema, const char *subscription, sage_error *error);
// SG_EXACT, SG_PATTERN, or SG_PHASES if none of the subscriptions matches.
int sg_subscriptions_match(const char *const *subscriptions, const char *type_name);

// An override, checked against a class.
typedef struct sg_write {
    uint32_t column, offset;
    uint32_t size;   // of the field
    uint32_t length; // of the value; a shorter one is followed by zeros
    const void *value;
} sg_write;
sage_status sg_override_resolve(const sg_class *compiled, const sage_override *override, sg_write *write,
                                sage_error *error);
void sg_write_apply(const sg_write *write, void *state);
// sage_value_check, with the class and behavior in its message.
sage_status sg_column_check(const sg_class *compiled, uint32_t column, const void *state, sage_error *error);

static inline bool sg_override_is_end(const sage_override *override)
{
    return !override || (!override->behavior && !override->path);
}

// Fails unless storage laid out for one serves the other.
sage_status sg_schema_match(const sage_schema *stored, const sage_schema *current, sage_error *error);

#endif
