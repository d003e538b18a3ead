// A save as JSON: written from a world, parsed, migrated, and restored into a world.
#ifndef SG_SAVE_DOCUMENT_H
#define SG_SAVE_DOCUMENT_H

#include "util/containers.h"
#include "util/json_value.h"
#include "world/world.h"

#include <sage/level.h>

// How every save that we write begins, so that its heading can be read without the rest.
#define SG_SAVE_OPENING "{\"heading\":"
#define SG_SAVE_CLOSING "}\n"

typedef struct sg_save_heading {
    uint32_t format;
    char game[SAGE_SAVE_TITLE_SIZE];
    uint32_t version;
    char title[SAGE_SAVE_TITLE_SIZE], summary[SAGE_SAVE_SUMMARY_SIZE];
    int64_t saved_at;
    char level[SAGE_LEVEL_NAME_SIZE];
    uint64_t level_hash, start_hash, tick;
    uint32_t step_rate;
} sg_save_heading;
extern const sage_type sage_type_of_sg_save_heading;

// Start from all zero.
typedef struct sg_save {
    json_t *root;
    sg_save_heading heading;
    sg_arena arena;
    void **hook_values; // one for each of the game's hooks, once restored
    sg_table warned;
    bool out_of_memory; // for a warning
} sg_save;

// The game's name and version, as a heading holds them.
sg_save_heading sg_save_heading_of(const sage_app *app);
// Fails with CORRUPT, or with MISMATCH for another game's, a newer game's or a newer engine's.
sage_status sg_save_read_heading(const sage_app *app, const json_t *json, sg_save_heading *heading,
                                 sage_error *error);
// sg_json_parse, which also fails with LIMIT.
json_t *sg_save_parse_json(const void *bytes, size_t size, size_t flags, sage_error *error);
// The text, then sg_json_append.
void sg_save_write_member(sage_writer *writer, const char *opening, json_t *json);
// Fails with INVALID for a value that no load would take, which must not replace a good save.
sage_status sg_save_put_checked(json_t *object, const char *key, const sage_type *type, const void *value,
                                sage_error *error);
// Reads over `value`, and tells `dropped` of what it has no field for. Fails with CORRUPT or MEMORY.
sage_status sg_save_read_field(sage_field field, void *value, const json_t *json, const char *name,
                               void (*dropped)(void *user, const char *path), void *user, sage_error *error);
// Some of a class's behaviors, as a mask in attachment order, and as {"name": true}. The first is false if
// out of memory.
bool sg_save_put_behaviors(json_t *entity, const char *key, const sage_class *entity_class, uint64_t mask);
uint64_t sg_save_behaviors(const json_t *entity, const char *key, const sage_class *entity_class);
// These give NULL if out of memory.
json_t *sg_save_name_json(const char *name);
json_t *sg_save_timer_json(const sage_timer *timer);
// Takes over `value`, and makes the list if need be. False if out of memory.
bool sg_save_add_to_list(json_t *object, const char *key, json_t *value);
// An id or a count, in any form that an editor may leave it in, such as 1.0. Zero for anything else.
sage_id sg_save_id(const json_t *json);
// Each different warning is given once.
void sg_save_warn(sage_engine *engine, sg_save *save, const char *format, ...) SAGE_PRINTF(3);

sage_status sg_save_write(sage_engine *engine, const sage_save_desc *desc, sage_writer *writer,
                          sage_error *error);

// Parses, and brings the save up to the game's version. Close it whatever the outcome.
sage_status sg_save_open(sage_engine *engine, sg_save *save, const void *bytes, size_t size,
                         sage_error *error);
// The same from JSON, which it takes over.
sage_status sg_save_open_parsed(sage_engine *engine, sg_save *save, json_t *root, sage_error *error);
sage_status sg_save_migrate(sage_engine *engine, sg_save *save, sage_error *error);
// Takes out the entities that have SG_SAVE_GONE, with their descendants. False if out of memory.
#define SG_SAVE_GONE "(gone)"
bool sg_save_prune(json_t *root, const sage_allocator *allocator);
// Replaces the state of `engine->sim`, all or nothing.
sage_status sg_save_restore(sage_engine *engine, sg_save *save, sage_error *error);
void sg_save_close(sg_save *save, const sage_allocator *allocator);

static inline sage_status sg_save_no_memory(sage_error *error)
{
    sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
    return SAGE_ERROR_MEMORY;
}

// The id that the next spawn in the same slot gets.
static inline sage_id sg_id_after_despawn(sage_id id)
{
    return id + sg_id_slot(UINT64_MAX) + 1;
}

#endif
