// Saves, which outlive game updates, and settings. Both go to the platform's storage.
//
// Saving, loading and deleting are requests, safe from any callback. The engine carries them out in order,
// between steps, and answers each that it accepted with one save:* event. sage_engine_error has the cause
// of a failed call. Without storage, all but exporting and importing fail with UNSUPPORTED.
#ifndef SAGE_SAVE_H
#define SAGE_SAVE_H

#include <sage/event.h>
#include <sage/storage.h>
#include <sage/types.h>

SAGE_BEGIN_DECLS

// The layout that this engine writes. It reads every earlier one.
#define SAGE_SAVE_FORMAT 2
// Bytes, with the terminator, in a slot's name or a setting's key, and in a save's title and summary. Each is
// any UTF-8 text.
#define SAGE_SLOT_NAME_SIZE 64
#define SAGE_SAVE_TITLE_SIZE 128
#define SAGE_SAVE_SUMMARY_SIZE 512
// Bytes in one save, and in one setting.
#define SAGE_MAX_SAVE_SIZE 0x10000000
#define SAGE_MAX_SETTING_SIZE 0x100000

struct sage_engine;
// A save that is being brought up to date.
typedef struct sage_migration sage_migration;

// Something outside the simulation that goes in each save. Callbacks get the app's `user`.
typedef struct sage_save_hook {
    const char *name;
    const sage_type *type;
    const void *defaults; // for what a save lacks; NULL for all zero
    // Fills `value`, which starts as the defaults.
    void (*save)(struct sage_engine *engine, void *user, void *value);
    // Once the world is in place and nothing can fail.
    void (*load)(struct sage_engine *engine, void *user, const void *value);
} sage_save_hook;

// One step from an older version of the game's saves.
typedef struct sage_save_migration {
    uint32_t to; // it runs on saves of every version below this
    void (*run)(sage_migration *migration, void *user);
} sage_save_migration;

// The `saves` of a sage_app. Lists are borrowed, and ended by an all-zero item.
typedef struct sage_save_rules {
    uint32_t version;                      // of the game's saves; 1 by default
    const sage_save_migration *migrations; // in rising order
    const sage_save_hook *hooks;
} sage_save_rules;

// ---- Slots ----

// What a menu shows of a save. Longer text is cut.
typedef struct sage_save_desc {
    const char *title, *summary;
} sage_save_desc;

// Each fails with INVALID or LIMIT for the slot's name, REFUSED during a replay, or MEMORY. What goes wrong
// later, such as an empty slot, a full disk or a damaged save, comes back as "save:failed".

// Saves the world as this frame's steps leave it, and keeps what the slot held as its previous save. `desc`
// may be NULL. Fails as above.
SAGE_API sage_status sage_engine_save(struct sage_engine *engine, const char *slot,
                                      const sage_save_desc *desc);
// These load a slot's save, or the one before it: its level unless that is the current one, and then the
// world, all or nothing. It is merged with the level if that has been edited since. They fail as above.
SAGE_API sage_status sage_engine_load_save(struct sage_engine *engine, const char *slot);
SAGE_API sage_status sage_engine_load_previous_save(struct sage_engine *engine, const char *slot);
// Deletes a slot, with its previous save. Deleting an empty one succeeds. Fails as above.
SAGE_API sage_status sage_engine_delete_save(struct sage_engine *engine, const char *slot);
// True until every request has been answered, and every setting written or reported as failed.
SAGE_API bool sage_engine_is_storage_busy(const struct sage_engine *engine);

// What a save's heading holds.
typedef struct sage_save_info {
    char slot[SAGE_SLOT_NAME_SIZE];
    char title[SAGE_SAVE_TITLE_SIZE];
    char summary[SAGE_SAVE_SUMMARY_SIZE];
    char level[512];
    int64_t saved_at; // seconds since 1970
    uint64_t tick;
    uint32_t version;
    bool has_previous;
    sage_status status; // CORRUPT, MISMATCH or IO if its heading shows that it will not load
} sage_save_info;

// Reads only the save's heading. Fails with NOT_FOUND for an empty slot, which is not logged.
SAGE_API sage_status sage_engine_save_info(struct sage_engine *engine, const char *slot,
                                           sage_save_info *info);
// Writes up to `capacity` slots, newest first, and sets `*count` to how many there are. Fails with IO or
// MEMORY.
SAGE_API sage_status sage_engine_list_saves(struct sage_engine *engine, sage_save_info *infos,
                                            size_t capacity, size_t *count);

// ---- Saves kept elsewhere ----

// Appends the JSON now. Fails with INVALID if there is no simulation or a value cannot be saved, REFUSED
// inside an event callback, LIMIT or MEMORY.
SAGE_API sage_status sage_engine_export_save(struct sage_engine *engine, const sage_save_desc *desc,
                                             sage_writer *writer);
// Loads from a copy of the bytes. Its event names no slot. Fails with LIMIT for their size, or as
// sage_engine_load_save does.
SAGE_API sage_status sage_engine_import_save(struct sage_engine *engine, const void *bytes, size_t size);

// From "saves": "save:written", "save:loaded", "save:deleted" and "save:failed". The last also reports a
// setting that could not be written, with its key as the slot. That write is tried again until it succeeds.
typedef struct sage_save_news {
    char slot[SAGE_SLOT_NAME_SIZE];
    char message[SAGE_MESSAGE_SIZE]; // the cause of a failure
    uint32_t status;                 // its sage_status
    uint32_t warnings;               // logged by a load, for what the game no longer has
} sage_save_news;
SAGE_API extern const sage_event_type sage_save_written, sage_save_loaded, sage_save_deleted,
    sage_save_failed;
typedef sage_save_news sage_save_written_payload, sage_save_loaded_payload, sage_save_deleted_payload,
    sage_save_failed_payload;

// ---- Settings ----

// Text kept under a key, apart from any save: bindings, a volume. It can be read from the app's setup on.
// NULL if there is none or it cannot be read. It lasts until that key is next set.
SAGE_API const char *sage_engine_setting(struct sage_engine *engine, const char *key);
// Takes effect at once, and is written within half a second or when the engine is destroyed, so a slider may
// call it every frame. NULL removes it. Without storage it lasts as long as the engine. Fails with INVALID,
// LIMIT or MEMORY.
SAGE_API sage_status sage_engine_set_setting(struct sage_engine *engine, const char *key, const char *text);
// Reads a setting as a finite number, in any locale. `fallback` stands for one that is missing or is no
// number.
SAGE_API double sage_engine_setting_number(struct sage_engine *engine, const char *key, double fallback);
// Keeps a number. Fails with INVALID unless it is finite, or as sage_engine_set_setting does.
SAGE_API sage_status sage_engine_set_setting_number(struct sage_engine *engine, const char *key,
                                                    double number);

// ---- Migrations ----

// These edit a save before it is loaded. After a failure they do nothing, and the load fails with its cause.
// A path is "behavior", "behavior.field", "behavior.list[2].inner" or, to rename or remove in every item,
// "behavior.list[].inner". A hook's data counts as an entity of the class SAGE_SAVE_HOOKS, with a behavior
// for each hook. A NULL class means every entity.
#define SAGE_SAVE_HOOKS "(hooks)"
// The same for the described state of the game's systems, with a behavior for each system.
#define SAGE_SAVE_SYSTEMS "(systems)"

// Gives a class's entities another class.
SAGE_API void sage_migration_rename_class(sage_migration *migration, const char *from, const char *to);
// Moves a behavior's state or a field, in the entities that have it.
SAGE_API void sage_migration_rename(sage_migration *migration, const char *class_name, const char *from,
                                    const char *to);
// Drops one without a warning.
SAGE_API void sage_migration_remove(sage_migration *migration, const char *class_name, const char *path);
// Renames the level that the save is in, if it is `from`.
SAGE_API void sage_migration_rename_level(sage_migration *migration, const char *from, const char *to);
// Renames a tag on every entity.
SAGE_API void sage_migration_rename_tag(sage_migration *migration, const char *from, const char *to);
// Renames the event of running timers.
SAGE_API void sage_migration_rename_event(sage_migration *migration, const char *from, const char *to);
// Fails the load, with CALLBACK and this message.
SAGE_API void sage_migration_fail(sage_migration *migration, const char *format, ...) SAGE_PRINTF(2);

// Moves to the next entity of a class. At the end it returns false. Then, or for another class, it starts
// over.
SAGE_API bool sage_migration_next(sage_migration *migration, const char *class_name);
// Reads that entity's field as any type that can hold it; `size` is the size of `value`. False if it is
// absent.
SAGE_API bool sage_migration_get(sage_migration *migration, const char *path, const sage_type *type,
                                 void *value, size_t size);
// Writes that entity's field.
SAGE_API void sage_migration_set(sage_migration *migration, const char *path, const sage_type *type,
                                 const void *value);
// Leaves that entity out, with its children.
SAGE_API void sage_migration_despawn(sage_migration *migration);

SAGE_END_DECLS

#endif
