// Small texts under keys. Each is read from the storage once, and written back a moment after it changes.
#include "saves/saves.h"
#include "util/text.h"

#include <string.h>

#define WRITE_DELAY 0.5
#define RETRY_DELAY 1.0

typedef struct sg_setting {
    char key[SAGE_SLOT_NAME_SIZE];
    sage_writer text; // with its terminator; empty if there is none
    bool changed;
    bool failing; // its latest write failed, and the game has been told
    double due;   // in the engine's seconds
    uint32_t ticket;
} setting;

static setting *find(const sg_saves *saves, const char *key)
{
    setting *settings = saves->settings.items;
    for (size_t i = 0; i < saves->settings.count; i++) {
        if (strcmp(settings[i].key, key) == 0) return &settings[i];
    }
    return NULL;
}

static sage_status no_memory(sage_engine *engine, const char *key)
{
    return sg_engine_raise(engine, SAGE_ERROR_MEMORY, "out of memory for the setting \"%s\"", key);
}

static setting *fetch(sage_engine *engine, const char *key)
{
    if (sg_save_slot_check_name(engine, "setting", key)) return NULL;
    setting *found = find(engine->saves, key);
    if (found) return found;

    setting read = {.text = {.allocator = engine->app.allocator}};
    sg_text_copy(read.key, sizeof read.key, key);
    sage_error error = {.status = SAGE_ERROR_NOT_FOUND};
    if (engine->platform.storage)
        sg_save_slot_read(engine, key, SG_SETTING_SUFFIX, SAGE_MAX_SETTING_SIZE + 1, &read.text, &error);
    if (read.text.size > SAGE_MAX_SETTING_SIZE) sage_error_set(&error, SAGE_ERROR_LIMIT, "it is too large");
    if (error.status && error.status != SAGE_ERROR_NOT_FOUND)
        sage_log(&engine->app.logger, SAGE_LOG_WARNING, error.status, "cannot read the setting \"%s\": %s",
                 key, error.message);
    if (error.status) {
        read.text.size = 0;
    } else {
        sage_write_u8(&read.text, 0);
    }
    if (!read.text.failed && SG_APPEND(&engine->app.allocator, engine->saves->settings, read))
        return &SG_LAST(engine->saves->settings);
    sage_writer_free(&read.text);
    no_memory(engine, key);
    return NULL;
}

static const char *text_of(const setting *item)
{
    return item && item->text.size ? (const char *)item->text.data : NULL;
}

const char *sage_engine_setting(sage_engine *engine, const char *key)
{
    return text_of(fetch(engine, key));
}

sage_status sage_engine_set_setting(sage_engine *engine, const char *key, const char *text)
{
    if (text && strlen(text) > SAGE_MAX_SETTING_SIZE)
        return sg_engine_raise(engine, SAGE_ERROR_LIMIT, "a setting can have at most %d MiB",
                               SAGE_MAX_SETTING_SIZE >> 20);
    setting *item = fetch(engine, key);
    if (!item) return engine->error.status;
    const char *old = text_of(item);
    if (old && text ? strcmp(old, text) == 0 : old == text) return SAGE_OK;
    sage_writer copy = {.allocator = engine->app.allocator};
    if (text) sage_write_string(&copy, text);
    if (copy.failed) {
        sage_writer_free(&copy);
        return no_memory(engine, key);
    }
    sage_writer_free(&item->text);
    item->text = copy;
    if (!item->changed || item->failing) item->due = engine->frame.seconds + WRITE_DELAY;
    item->changed = engine->platform.storage != NULL;
    item->failing = false;
    return SAGE_OK;
}

double sage_engine_setting_number(sage_engine *engine, const char *key, double fallback)
{
    const char *text = sage_engine_setting(engine, key);
    char word[SAGE_NAME_SIZE];
    double number;
    const bool good =
        text && sg_text_copy(word, sizeof word, text) && sg_parse_number(sg_text_trim(word), &number);
    return good && isfinite(number) ? number : fallback;
}

sage_status sage_engine_set_setting_number(sage_engine *engine, const char *key, double number)
{
    if (sg_save_slot_check_name(engine, "setting", key)) return engine->error.status;
    if (!isfinite(number))
        return sg_engine_raise(engine, SAGE_ERROR_INVALID, "the setting \"%s\" must be finite", key);
    sage_writer text = {.allocator = engine->app.allocator};
    sg_json_append(&text, json_real(number));
    sage_write_u8(&text, 0);
    const sage_status status =
        text.failed ? no_memory(engine, key) : sage_engine_set_setting(engine, key, (const char *)text.data);
    sage_writer_free(&text);
    return status;
}

// It is tried again until there is room, and reported only the first time.
static void report(sage_engine *engine, setting *item, sage_error *error)
{
    item->ticket = 0;
    if (!item->changed) item->due = engine->frame.seconds + RETRY_DELAY;
    item->changed = true;
    if (item->failing) return;
    item->failing = true;
    sage_error_set(error, error->status, "cannot keep the setting \"%s\": %s", item->key, error->message);
    sage_log(&engine->app.logger, SAGE_LOG_ERROR, error->status, "%s", error->message);
    sg_saves_announce(engine, &sage_save_failed, item->key, error, 0);
}

static void store(sage_engine *engine, setting *item)
{
    const sage_storage *storage = engine->platform.storage;
    char name[SAGE_STORAGE_NAME_SIZE];
    const char *text = text_of(item);
    const sage_storage_change change = {.name = sg_save_slot_item(item->key, SG_SETTING_SUFFIX, name),
                                        .bytes = text,
                                        .size = text ? strlen(text) : 0};
    sage_error error = {0};
    item->changed = false;
    error.status = storage->change(storage->user, &change, &item->ticket, &error);
    if (error.status) report(engine, item, &error);
}

static void poll_ticket(sage_engine *engine, setting *item)
{
    const sage_storage *storage = engine->platform.storage;
    sage_error error = {0};
    bool done = false;
    error.status = storage->poll(storage->user, item->ticket, &done, &error);
    if (done) item->ticket = 0;
    if (error.status) report(engine, item, &error);
}

void sg_settings_update(sage_engine *engine)
{
    setting *settings = engine->saves->settings.items;
    for (size_t i = 0; i < engine->saves->settings.count; i++) {
        if (settings[i].ticket) poll_ticket(engine, &settings[i]);
        if (settings[i].changed && !settings[i].ticket && settings[i].due <= engine->frame.seconds)
            store(engine, &settings[i]);
    }
}

bool sg_settings_busy(const sg_saves *saves)
{
    const setting *settings = saves->settings.items;
    for (size_t i = 0; i < saves->settings.count; i++) {
        // A disk that stays full must not hold up whoever waits to quit.
        if (!settings[i].failing && (settings[i].changed || settings[i].ticket)) return true;
    }
    return false;
}

void sg_settings_destroy(sage_engine *engine)
{
    setting *settings = engine->saves->settings.items;
    for (size_t i = 0; i < engine->saves->settings.count; i++) {
        if (settings[i].changed) store(engine, &settings[i]);
        sage_writer_free(&settings[i].text);
    }
    SG_FREE(&engine->app.allocator, engine->saves->settings);
}
