// The engine's waiting saves and loads, and its settings.
#ifndef SG_SAVES_H
#define SG_SAVES_H

#include "level/manager.h"
#include "saves/document.h"
#include "saves/slices.h"

#define SG_SAVE_SUFFIX ".save.json"
#define SG_PREVIOUS_SUFFIX ".previous.json"
#define SG_SETTING_SUFFIX ".setting"

typedef enum sg_save_phase {
    SG_SAVE_QUEUED,
    SG_SAVE_STORING,     // the storage gave a ticket
    SG_SAVE_NEEDS_LEVEL, // its level is loading
    SG_SAVE_OVER,        // only the answer is left
} sg_save_phase;

typedef struct sg_saves {
    SG_ARRAY(struct sg_save_request) requests;
    // These five are about the first request.
    sg_save_phase phase;
    uint32_t ticket;
    sg_save_parser parser; // of a large save, which stays queued meanwhile
    sg_save save;
    sage_error outcome;

    json_t *spent; // what is left to free of an earlier load, or NULL

    SG_ARRAY(struct sg_setting) settings;
} sg_saves;

extern const sage_game sg_saves_game;

// Fails with INVALID or EXISTS.
sage_status sg_saves_check_rules(const sage_save_rules *rules, sage_error *error);
// The engine has the cause of a failure.
sage_status sg_saves_create(sage_engine *engine);
// Last in a frame's logic.
void sg_saves_update(sage_engine *engine);
// Starts the saves and deletions that wait, while the app's hooks can still run.
void sg_saves_flush(sage_engine *engine);
// Writes the settings that wait, too.
void sg_saves_destroy(sage_engine *engine);
// Restores the open save, for an activation.
sg_level_restore sg_saves_restore_open;
// Emits the event. Fails as sage_bus_emit does.
sage_status sg_saves_announce(sage_engine *engine, const sage_event_type *type, const char *slot,
                              const sage_error *outcome, size_t warnings);

// `what` is "slot" or "setting". The engine has the cause: INVALID or LIMIT.
sage_status sg_save_slot_check_name(sage_engine *engine, const char *what, const char *name);
// As that, and fails with UNSUPPORTED without storage.
sage_status sg_save_slot_check(sage_engine *engine, const char *slot);
// The storage's name for a checked slot or key.
const char *sg_save_slot_item(const char *slot, const char *suffix, char item[SAGE_STORAGE_NAME_SIZE]);
sage_status sg_save_slot_read(const sage_engine *engine, const char *slot, const char *suffix, size_t limit,
                              sage_writer *into, sage_error *error);

void sg_settings_update(sage_engine *engine);
bool sg_settings_busy(const sg_saves *saves);
void sg_settings_destroy(sage_engine *engine);

#endif
