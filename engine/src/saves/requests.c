// Saves, loads and deletions, carried out one at a time in the order asked.
#include "saves/saves.h"
#include "util/text.h"

#include <string.h>

#define MAX_REQUESTS 1024

static SAGE_STRUCT(sage_save_news, slot, message, status, warnings);
SAGE_EVENT(sage_save_written, "save:written", sage_save_news);
SAGE_EVENT(sage_save_loaded, "save:loaded", sage_save_news);
SAGE_EVENT(sage_save_deleted, "save:deleted", sage_save_news);
SAGE_EVENT(sage_save_failed, "save:failed", sage_save_news);
SAGE_GAME(sg_saves_game, .library = true,
          SAGE_EVENTS(&sage_save_written, &sage_save_loaded, &sage_save_deleted, &sage_save_failed));

typedef enum request_kind { WRITE, DELETE, LOAD, LOAD_PREVIOUS, IMPORT } request_kind;

typedef struct sg_save_request {
    request_kind kind;
    char slot[SAGE_SLOT_NAME_SIZE];
    char title[SAGE_SAVE_TITLE_SIZE], summary[SAGE_SAVE_SUMMARY_SIZE];
    sage_writer bytes; // of a load
} request;

static sage_status check_hook(const sage_save_hook *first, const sage_save_hook *hook, sage_error *error)
{
    if (!hook->type || hook->type->kind == SAGE_KIND_STRING || !*hook->name || strpbrk(hook->name, ".[")) {
        return sage_error_set(
            error, SAGE_ERROR_INVALID,
            "the save hook \"%s\" needs a type with a size, and a name with no \".\" or \"[\"", hook->name);
    }
    for (; first < hook; first++) {
        if (strcmp(first->name, hook->name) == 0)
            return sage_error_set(error, SAGE_ERROR_EXISTS, "two save hooks are called \"%s\"", hook->name);
    }
    return SAGE_OK;
}

sage_status sg_saves_check_rules(const sage_save_rules *rules, sage_error *error)
{
    const uint32_t version = rules->version ? rules->version : 1;
    uint32_t least = 2;
    for (const sage_save_migration *step = rules->migrations; step && (step->run || step->to); step++) {
        if (!step->run || step->to < least || step->to > version) {
            return sage_error_set(
                error, SAGE_ERROR_INVALID,
                "the migration to version %u is out of place: each needs a function, and they "
                "rise from 2 to saves.version, which is %u",
                step->to, version);
        }
        least = step->to;
    }
    for (const sage_save_hook *hook = rules->hooks; hook && hook->name; hook++) {
        if (check_hook(rules->hooks, hook, error)) return error->status;
    }
    return SAGE_OK;
}

// ---- Asking ----

// A game's listeners also run during a replay, and must not overwrite the player's saves again. The refusal
// is expected, so it is not logged.
static sage_status refuse_in_replay(const sage_engine *engine, sage_error *error)
{
    if (!engine->replay) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_REFUSED, "a replay neither saves nor loads");
}

static sage_status enqueue(sage_engine *engine, const request *asked)
{
    if (refuse_in_replay(engine, &engine->error)) return SAGE_ERROR_REFUSED;
    if (engine->saves->requests.count == MAX_REQUESTS)
        return sg_engine_raise(engine, SAGE_ERROR_LIMIT, "at most %d saves and loads can wait", MAX_REQUESTS);
    if (!asked->bytes.failed && SG_APPEND(&engine->app.allocator, engine->saves->requests, *asked))
        return SAGE_OK;
    return sg_engine_raise(engine, SAGE_ERROR_MEMORY, "out of memory for a save or load");
}

static sage_status ask(sage_engine *engine, request_kind kind, const char *slot, const sage_save_desc *desc)
{
    if (sg_save_slot_check(engine, slot)) return engine->error.status;
    request asked = {.kind = kind};
    sg_text_copy(asked.slot, sizeof asked.slot, slot);
    if (desc && desc->title) sg_text_copy(asked.title, sizeof asked.title, desc->title);
    if (desc && desc->summary) sg_text_copy(asked.summary, sizeof asked.summary, desc->summary);
    return enqueue(engine, &asked);
}

sage_status sage_engine_save(sage_engine *engine, const char *slot, const sage_save_desc *desc)
{
    return ask(engine, WRITE, slot, desc);
}

sage_status sage_engine_load_save(sage_engine *engine, const char *slot)
{
    return ask(engine, LOAD, slot, NULL);
}

sage_status sage_engine_load_previous_save(sage_engine *engine, const char *slot)
{
    return ask(engine, LOAD_PREVIOUS, slot, NULL);
}

sage_status sage_engine_delete_save(sage_engine *engine, const char *slot)
{
    return ask(engine, DELETE, slot, NULL);
}

sage_status sage_engine_import_save(sage_engine *engine, const void *bytes, size_t size)
{
    if (size > SAGE_MAX_SAVE_SIZE)
        return sg_engine_raise(engine, SAGE_ERROR_LIMIT, "a save can have at most %d MiB",
                               SAGE_MAX_SAVE_SIZE >> 20);
    request asked = {.kind = IMPORT, .bytes = {.allocator = engine->app.allocator}};
    if (size) sage_write_bytes(&asked.bytes, bytes, size);
    const sage_status status = enqueue(engine, &asked);
    if (status) sage_writer_free(&asked.bytes);
    return status;
}

sage_status sage_engine_export_save(sage_engine *engine, const sage_save_desc *desc, sage_writer *writer)
{
    if (sg_bus_is_busy(engine->bus))
        return sg_engine_raise(engine, SAGE_ERROR_REFUSED,
                               "a save cannot be exported from an event callback");
    sage_error error;
    if (!sg_save_write(engine, desc, writer, &error)) return SAGE_OK;
    return sg_engine_raise(engine, error.status, "cannot save: %s", error.message);
}

bool sage_engine_is_storage_busy(const sage_engine *engine)
{
    return engine->saves->requests.count || sg_settings_busy(engine->saves);
}

// ---- Carrying them out ----

// Hooks and migrations may ask for more, which moves the list, so those who call them work on a copy.
static request first_request(const sg_saves *saves)
{
    return *saves->requests.items;
}

static void finish(sage_engine *engine, const sage_error *error)
{
    static const char *const verbs[] = {[WRITE] = "save",
                                        [DELETE] = "delete",
                                        [LOAD] = "load",
                                        [LOAD_PREVIOUS] = "load the previous save of"};
    sg_saves *saves = engine->saves;
    const request asked = first_request(saves);
    saves->phase = SG_SAVE_OVER;
    saves->outcome = (sage_error){0};
    if (!error) return;
    if (asked.kind == IMPORT) {
        sage_error_set(&saves->outcome, error->status, "cannot load the save: %s", error->message);
    } else {
        sage_error_set(&saves->outcome, error->status, "cannot %s \"%s\": %s", verbs[asked.kind], asked.slot,
                       error->message);
    }
    sage_log(&engine->app.logger, error->status == SAGE_ERROR_NOT_FOUND ? SAGE_LOG_WARNING : SAGE_LOG_ERROR,
             error->status, "%s", saves->outcome.message);
}

static void start_change(sage_engine *engine, const request *asked)
{
    const sage_storage *storage = engine->platform.storage;
    sg_saves *saves = engine->saves;
    sage_writer bytes = {.allocator = engine->app.allocator};
    const sage_save_desc desc = {asked->title, asked->summary};
    sage_error error = {0};
    error.status = asked->kind == WRITE ? sg_save_write(engine, &desc, &bytes, &error) : SAGE_OK;
    char name[SAGE_STORAGE_NAME_SIZE], previous[SAGE_STORAGE_NAME_SIZE];
    const sage_storage_change change = {sg_save_slot_item(asked->slot, SG_SAVE_SUFFIX, name),
                                        sg_save_slot_item(asked->slot, SG_PREVIOUS_SUFFIX, previous),
                                        bytes.data, bytes.size};
    saves->ticket = 0;
    if (!error.status) error.status = storage->change(storage->user, &change, &saves->ticket, &error);
    sage_writer_free(&bytes);
    saves->phase = SG_SAVE_STORING;
    if (error.status || !saves->ticket) finish(engine, error.status ? &error : NULL);
}

static void poll_change(sage_engine *engine)
{
    const sage_storage *storage = engine->platform.storage;
    sage_error error = {0};
    bool done = false;
    error.status = storage->poll(storage->user, engine->saves->ticket, &done, &error);
    if (error.status || done) finish(engine, error.status ? &error : NULL);
}

static void finish_load(sage_engine *engine)
{
    const sage_save_hook *hooks = engine->app.saves.hooks;
    for (size_t i = 0; hooks && hooks[i].name; i++) {
        if (hooks[i].load) hooks[i].load(engine, engine->user, engine->saves->save.hook_values[i]);
    }
    finish(engine, NULL);
}

sage_status sg_saves_restore_open(sage_engine *engine, sage_error *error)
{
    return sg_save_restore(engine, &engine->saves->save, error);
}

static void level_settled(sage_engine *engine, const sage_error *error)
{
    if (error) {
        finish(engine, error);
    } else {
        finish_load(engine);
    }
}

// If that takes more frames, the parser keeps its root.
static sage_status open_save(sage_engine *engine, sage_error *error)
{
    sg_saves *saves = engine->saves;
    sg_save_parser *parser = &saves->parser;
    request *asked = saves->requests.items;
    if (asked->kind != IMPORT && !parser->root) {
        asked->bytes.allocator = engine->app.allocator;
        const char *suffix = asked->kind == LOAD ? SG_SAVE_SUFFIX : SG_PREVIOUS_SUFFIX;
        const sage_status status = sg_save_slot_read(engine, asked->slot, suffix,
                                                     (size_t)SAGE_MAX_SAVE_SIZE + 1, &asked->bytes, error);
        if (status) return status;
    }
    const sage_writer bytes = asked->bytes;
    if (bytes.size > SG_SAVE_BYTES_A_FRAME && bytes.size <= SAGE_MAX_SAVE_SIZE && !parser->done) {
        sg_save_parser_advance(parser, bytes.data, bytes.size);
        if (parser->root) return SAGE_OK; // restoring gets a frame of its own
    }
    json_t *root = parser->root;
    *parser = (sg_save_parser){0};
    return root ? sg_save_open_parsed(engine, &saves->save, root, error)
                : sg_save_open(engine, &saves->save, bytes.data, bytes.size, error);
}

static sage_status start_load(sage_engine *engine, sage_error *error)
{
    sg_saves *saves = engine->saves;
    if (engine->match.client)
        return sage_error_set(error, SAGE_ERROR_REFUSED, "a save cannot be loaded during a match");
    if (open_save(engine, error)) return error->status;
    if (saves->parser.root) return SAGE_OK;
    const char *level = saves->save.heading.level;
    if (engine->sim && strcmp(level, sage_sim_level(engine->sim)) == 0) {
        if (sg_save_restore(engine, &saves->save, error)) return error->status;
        finish_load(engine);
        return SAGE_OK;
    }
    if (!*level)
        return sage_error_set(error, SAGE_ERROR_MISMATCH, "it names no level: rebuild its simulation first");
    const sg_activation activation = {
        .unload_old = true, .restore = sg_saves_restore_open, .settled = level_settled};
    if (sg_levels_request(engine, level, activation)) {
        *error = engine->error;
        return error->status;
    }
    saves->phase = SG_SAVE_NEEDS_LEVEL;
    return SAGE_OK;
}

static void start(sage_engine *engine)
{
    const request asked = first_request(engine->saves);
    sage_error error;
    if (refuse_in_replay(engine, &error) || (asked.kind >= LOAD && start_load(engine, &error))) {
        finish(engine, &error);
    } else if (asked.kind < LOAD) {
        start_change(engine, &asked);
    }
}

sage_status sg_saves_announce(sage_engine *engine, const sage_event_type *type, const char *slot,
                              const sage_error *outcome, size_t warnings)
{
    sage_save_news news = {.status = outcome->status, .warnings = (uint32_t)warnings};
    sg_text_copy(news.slot, sizeof news.slot, slot);
    sg_text_copy(news.message, sizeof news.message, outcome->message);
    return sg_engine_post(engine, "saves", outcome->status ? &sage_save_failed : type, &news);
}

static void drop_first(sage_engine *engine)
{
    sg_saves *saves = engine->saves;
    sage_writer_free(&saves->requests.items->bytes);
    SG_REMOVE(saves->requests, 0);
    json_decref(saves->parser.root);
    saves->parser = (sg_save_parser){0};
    if (saves->save.root) {
        json_decref(saves->spent);
        saves->spent = json_incref(saves->save.root);
    }
    sg_save_close(&saves->save, &engine->app.allocator);
    saves->phase = SG_SAVE_QUEUED;
}

// Returns whether the first request has been answered.
static bool advance(sage_engine *engine)
{
    sg_saves *saves = engine->saves;
    const sg_activation *next = &engine->levels->next;
    const request asked = first_request(saves);
    // Waits for a pending change of level. A save made before it would lose the request.
    if (saves->phase == SG_SAVE_QUEUED && !next->level) {
        start(engine);
    } else if (saves->phase == SG_SAVE_STORING) {
        poll_change(engine);
    } else if (saves->phase == SG_SAVE_NEEDS_LEVEL && !(next->level && next->settled == level_settled)) {
        finish(engine, &(sage_error){SAGE_ERROR_REFUSED, "another change of level took its place"});
    }
    if (saves->phase != SG_SAVE_OVER) return false;
    const sage_event_type *type = asked.kind == WRITE    ? &sage_save_written
                                  : asked.kind == DELETE ? &sage_save_deleted
                                                         : &sage_save_loaded;
    if (sg_saves_announce(engine, type, asked.slot, &saves->outcome, saves->save.warned.count)) {
        sg_engine_note(engine, &engine->error); // the next frame tries again
        return false;
    }
    drop_first(engine);
    return true;
}

void sg_saves_update(sage_engine *engine)
{
    sg_saves *saves = engine->saves;
    if (saves->spent) sg_save_free_slice(&saves->spent);
    for (size_t left = saves->requests.count; left && advance(engine);) left--;
    engine->levels->parsing_save = saves->parser.root != NULL;
    sg_settings_update(engine);
}

void sg_saves_flush(sage_engine *engine)
{
    sg_saves *saves = engine->saves;
    for (size_t left = saves->requests.count; left; left--) {
        const request asked = first_request(saves);
        if (saves->phase == SG_SAVE_QUEUED && asked.kind < LOAD) start(engine);
        drop_first(engine);
    }
}

sage_status sg_saves_create(sage_engine *engine)
{
    engine->saves = sage_allocate(&engine->app.allocator, 1, sizeof *engine->saves);
    return engine->saves ? SAGE_OK
                         : sg_engine_raise(engine, SAGE_ERROR_MEMORY, "out of memory for the saves");
}

void sg_saves_destroy(sage_engine *engine)
{
    if (!engine->saves) return;
    while (engine->saves->requests.count) drop_first(engine);
    json_decref(engine->saves->spent);
    SG_FREE(&engine->app.allocator, engine->saves->requests);
    sg_settings_destroy(engine);
    sage_free(&engine->app.allocator, engine->saves);
    engine->saves = NULL;
}
