// The console's commands. Each takes the rest of its line, which it may cut up.
#include "debug/tools.h"
#include "util/json_value.h"
#include "util/text.h"

#include <sage/internal/types.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LISTED_ENTITIES = 100 };
#define MOST_STEPS 1e6

// Cuts off a word, which may be in double quotes. Empty at the end of the line.
static char *take_word(char **line)
{
    char *word = *line + strspn(*line, " \t");
    const bool quoted = *word == '"' && strchr(word + 1, '"');
    word += quoted;
    char *end = word + strcspn(word, quoted ? "\"" : " \t");
    *line = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

static sage_status sim_failure(sage_debug *debug)
{
    return sg_debug_adopt(debug, sage_sim_error(debug->engine->bound));
}

static sage_status engine_outcome(sage_debug *debug, sage_status status)
{
    return status ? sg_debug_adopt(debug, sage_engine_error(debug->engine)) : SAGE_OK;
}

static sage_status need_sim(sage_debug *debug)
{
    return debug->engine->bound ? SAGE_OK : sg_debug_fail(debug, SAGE_ERROR_NOT_FOUND, "no level is running");
}

// By chosen id, "#id" or "Class#id", name, tag or class; "." is the selection.
static sage_status find_entity(sage_debug *debug, const char *word, sage_entity *found)
{
    sage_sim *sim = debug->engine->bound;
    if (need_sim(debug)) return SAGE_ERROR_NOT_FOUND;
    *found = strcmp(word, ".") == 0 ? sage_sim_resolve(sim, debug->selected) : sage_sim_find_id(sim, word);
    const char *digits = strrchr(word, '#') ? strrchr(word, '#') + 1 : word;
    if (!found->id && *digits && !digits[strspn(digits, "0123456789")])
        found->id = strtoull(digits, NULL, 10);
    if (!sage_entity_is_alive(*found)) *found = sage_sim_first(sim, (sage_query){.name = word});
    if (!found->id) *found = sage_sim_first(sim, (sage_query){.tag = word});
    if (!found->id && sage_schema_find_class(sage_sim_schema(sim), word))
        *found = sage_sim_first(sim, (sage_query){.class_name = word});
    return found->id ? SAGE_OK
                     : sg_debug_fail(debug, SAGE_ERROR_NOT_FOUND,
                                     "no entity is called \"%.80s\": \"list\" shows them", word);
}

static bool name_entity(void *user, const json_t *origin, const char *name, sage_id *id, sage_error *error)
{
    (void)origin;
    sage_debug *debug = user;
    sage_entity found = {0};
    const bool known = strcmp(name, "0") == 0 || !find_entity(debug, name, &found);
    if (!known) *error = debug->error;
    *id = found.id;
    return known;
}

// JSON, or else a word, number or list as a level file would take it.
static sage_status read_value(sage_debug *debug, const sage_field *field, void *base, char *text,
                              const char *name)
{
    text = sg_text_trim(text);
    const bool may_be_none = sg_type_is_optional(field->type) || sg_type_is_form(field->type, "entity");
    if (may_be_none && !field->count && strcmp(text, "none") == 0) {
        memset((char *)base + field->offset, 0, field->size);
        return SAGE_OK;
    }
    json_error_t problem = {.text = "it is not UTF-8"};
    json_t *json = *text && strchr("{[\"", *text)
                       ? json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &problem)
                       : json_string(text);
    if (!json)
        return sg_debug_fail(debug, SAGE_ERROR_INVALID, "cannot read the value of %s: %s", name,
                             problem.text);
    sg_json_reading reading = {.name_entity = name_entity, .user = debug};
    const bool read = sg_value_from_json(field, base, json, name, &reading);
    json_decref(json);
    return read ? SAGE_OK : sg_debug_adopt(debug, &reading.error);
}

// A payload or an operation's arguments; what the text leaves out is zero.
static sage_status read_whole(sage_debug *debug, const sage_type *type, void *value, char *text,
                              const char *name)
{
    memset(value, 0, SAGE_MAX_PAYLOAD_SIZE);
    const bool given = *sg_text_trim(text), wanted = type && type->size;
    if (given != wanted)
        return sg_debug_fail(debug, SAGE_ERROR_INVALID, wanted ? "%s needs a value" : "%s takes no value",
                             name);
    if (!wanted) return SAGE_OK;
    const sage_field whole = sg_whole_field(type);
    return read_value(debug, &whole, value, text, name);
}

// Whole states, copied from the entity or its class as each is first touched.
typedef struct edits {
    sage_override overrides[SAGE_MAX_BEHAVIORS + 1];
    sg_arena arena;
} edits;

static sage_status edit(sage_debug *debug, edits *list, const sage_class *declared, sage_entity entity,
                        const char *path, char *text)
{
    const sage_behavior *behavior;
    sage_field field;
    if (sage_class_find_field(declared, path, &behavior, &field, &debug->error)) return debug->error.status;
    if (!field.size) return sg_debug_fail(debug, SAGE_ERROR_NOT_FOUND, "%s has no state", path);
    sage_override *whole = list->overrides;
    while (whole->behavior && whole->behavior != behavior) whole++;
    if (!whole->behavior) {
        const void *state = entity.id ? sage_entity_get(entity, behavior)
                                      : sage_schema_starting_state(debug->engine->schema, declared, behavior);
        const void *copy =
            sg_arena_copy(&list->arena, &debug->engine->app.allocator, state, behavior->state->size);
        if (!copy) return sg_debug_fail(debug, SAGE_ERROR_MEMORY, "out of memory");
        *whole = (sage_override){.value = copy, .size = behavior->state->size, .behavior = behavior};
    }
    return read_value(debug, &field, (void *)whole->value, text, path);
}

static sage_status spawn(sage_debug *debug, char *line)
{
    if (need_sim(debug)) return SAGE_ERROR_NOT_FOUND;
    const char *name = take_word(&line), *id = NULL;
    const sage_class *declared = sage_schema_find_class(debug->engine->schema, name);
    if (!declared) return sg_debug_fail(debug, SAGE_ERROR_NOT_FOUND, "there is no class \"%.80s\"", name);
    edits list = {0};
    sage_status status = SAGE_OK;
    for (char *word; !status && *(word = take_word(&line));) {
        char *equals = strchr(word, '=');
        if (equals) {
            *equals = '\0';
            status = edit(debug, &list, declared, (sage_entity){0}, word, equals + 1);
        } else if (id) {
            status = sg_debug_fail(debug, SAGE_ERROR_INVALID, "expected behavior.field=value, not \"%.80s\"",
                                   word);
        } else {
            id = word;
        }
    }
    const sage_entity made =
        status ? (sage_entity){0} : sage_sim_spawn(debug->engine->bound, name, id, list.overrides);
    sg_arena_free(&list.arena, &debug->engine->app.allocator);
    if (!made.id) return status ? status : sim_failure(debug);
    debug->selected = sage_entity_ref(made);
    sg_debug_print(debug, "spawned %s#%llu", name, made.id);
    return SAGE_OK;
}

static sage_status despawn(sage_debug *debug, char *line)
{
    sage_entity entity;
    if (find_entity(debug, take_word(&line), &entity)) return SAGE_ERROR_NOT_FOUND;
    return sage_entity_despawn(entity) ? sim_failure(debug) : SAGE_OK;
}

static sage_status set(sage_debug *debug, char *line)
{
    sage_entity entity;
    if (find_entity(debug, take_word(&line), &entity)) return SAGE_ERROR_NOT_FOUND;
    edits list = {0};
    const char *path = take_word(&line);
    sage_status status = edit(debug, &list, sage_entity_class(entity), entity, path, line);
    if (!status && sage_entity_set(entity, list.overrides)) status = sim_failure(debug);
    sg_arena_free(&list.arena, &debug->engine->app.allocator);
    return status;
}

static void print_value(sage_debug *debug, const sage_field *field, const void *base)
{
    char text[SAGE_MESSAGE_SIZE];
    sage_field_format(field, base, text, sizeof text);
    sg_debug_print(debug, "%s", text);
}

static sage_status get(sage_debug *debug, char *line)
{
    sage_entity entity;
    const sage_behavior *behavior;
    sage_field field;
    if (find_entity(debug, take_word(&line), &entity) ||
        sage_class_find_field(sage_entity_class(entity), take_word(&line), &behavior, &field, &debug->error))
        return debug->error.status;
    print_value(debug, &field, sage_entity_get(entity, behavior));
    return SAGE_OK;
}

static sage_status switch_behavior(sage_debug *debug, char *line, bool enabled)
{
    sage_entity entity;
    if (find_entity(debug, take_word(&line), &entity)) return SAGE_ERROR_NOT_FOUND;
    const char *name = take_word(&line);
    const sage_class *declared = sage_entity_class(entity);
    for (const sage_behavior *const *each = declared->behaviors; each && *each; each++)
        if (strcmp((*each)->name, name) == 0)
            return sage_entity_set_enabled(entity, *each, enabled) ? sim_failure(debug) : SAGE_OK;
    return sg_debug_fail(debug, SAGE_ERROR_NOT_FOUND, "%s has no behavior \"%.80s\"", declared->name, name);
}

static sage_status enable(sage_debug *debug, char *line)
{
    return switch_behavior(debug, line, true);
}

static sage_status disable(sage_debug *debug, char *line)
{
    return switch_behavior(debug, line, false);
}

static sage_status call(sage_debug *debug, char *line)
{
    sage_entity entity;
    if (find_entity(debug, take_word(&line), &entity)) return SAGE_ERROR_NOT_FOUND;
    const char *name = take_word(&line);
    const sage_operation *operation = sage_class_find_operation(sage_entity_class(entity), name);
    if (!operation)
        return sg_debug_fail(debug, SAGE_ERROR_NOT_FOUND, "%s has no operation \"%.80s\"",
                             sage_entity_class(entity)->name, name);
    _Alignas(uint64_t) char arguments[SAGE_MAX_PAYLOAD_SIZE], result[SAGE_MAX_PAYLOAD_SIZE];
    if (read_whole(debug, operation->arguments, arguments, line, name)) return debug->error.status;
    if (sage_entity_call(entity, operation, arguments, result)) return sim_failure(debug);
    if (operation->result && operation->result->size) {
        const sage_field whole = sg_whole_field(operation->result);
        print_value(debug, &whole, result);
    }
    return SAGE_OK;
}

static sage_status post(sage_debug *debug, sage_id target, char *line)
{
    const char *name = take_word(&line);
    const sage_event_type *type = sage_schema_find_event(debug->engine->schema, name);
    if (!type) return sg_debug_fail(debug, SAGE_ERROR_NOT_FOUND, "there is no event type \"%.80s\"", name);
    _Alignas(uint64_t) char payload[SAGE_MAX_PAYLOAD_SIZE];
    if (read_whole(debug, type->payload, payload, line, name)) return debug->error.status;
    sage_bus *bus = debug->engine->bus;
    const sage_event event = {.type = type, .payload = payload, .sender_name = "console", .target = target};
    return sage_bus_emit(bus, &event) ? sg_debug_adopt(debug, sage_bus_error(bus)) : SAGE_OK;
}

static sage_status emit(sage_debug *debug, char *line)
{
    return post(debug, 0, line);
}

static sage_status send_to(sage_debug *debug, char *line)
{
    sage_entity entity;
    return find_entity(debug, take_word(&line), &entity) ? SAGE_ERROR_NOT_FOUND
                                                         : post(debug, entity.id, line);
}

static sage_status list(sage_debug *debug, char *line)
{
    if (need_sim(debug)) return SAGE_ERROR_NOT_FOUND;
    size_t found = 0;
    SAGE_EACH (entity, debug->engine->bound, .tag = NULL) {
        const sage_named_state *named = SAGE_GET(entity, sage_named);
        const char *id = sage_entity_chosen_id(entity);
        char text[4 * SAGE_NAME_SIZE];
        snprintf(text, sizeof text, "%s#%llu %s %s", sage_entity_class(entity)->name, entity.id, id ? id : "",
                 named ? named->name : "");
        if (sg_filter_accepts(line, text) && found++ < LISTED_ENTITIES)
            sg_debug_print(debug, "%s", sg_text_trim(text));
    }
    sg_debug_print(debug, "%zu in all", found);
    return SAGE_OK;
}

static sage_status select_entity(sage_debug *debug, char *line)
{
    const char *word = take_word(&line);
    sage_entity entity = {0};
    if (*word && find_entity(debug, word, &entity)) return SAGE_ERROR_NOT_FOUND;
    debug->selected = sage_entity_ref(entity);
    debug->scroll[SAGE_PANEL_INSPECTOR] = 0;
    return sg_debug_show(debug, SAGE_PANEL_INSPECTOR, true);
}

static sage_status level(sage_debug *debug, char *line)
{
    const char *name = take_word(&line), *point = take_word(&line);
    return engine_outcome(debug, sage_engine_change_level(debug->engine, name, *point ? point : NULL));
}

static sage_status pause_game(sage_debug *debug, char *line)
{
    (void)line;
    return engine_outcome(debug, sage_engine_pause(debug->engine));
}

static sage_status resume(sage_debug *debug, char *line)
{
    (void)line;
    return engine_outcome(debug, sage_engine_resume(debug->engine));
}

static sage_status read_number(sage_debug *debug, const char *text, double least, double most, double *number)
{
    if (sg_parse_number(text, number) && *number >= least && *number <= most) return SAGE_OK;
    return sg_debug_fail(debug, SAGE_ERROR_INVALID, "expected a number from %g to %g, not \"%.80s\"", least,
                         most, text);
}

static sage_status step(sage_debug *debug, char *line)
{
    double count = 1;
    if (*line && read_number(debug, line, 1, MOST_STEPS, &count)) return SAGE_ERROR_INVALID;
    debug->steps_wanted += (uint64_t)count;
    return pause_game(debug, line);
}

static sage_status speed(sage_debug *debug, char *line)
{
    double scale;
    if (read_number(debug, line, 0, 1000, &scale)) return SAGE_ERROR_INVALID;
    return engine_outcome(debug, sage_engine_set_time_scale(debug->engine, scale));
}

static sage_status set_shown(sage_debug *debug, char *line, bool on)
{
    bool named[SG_SHOW_COUNT] = {0};
    do {
        const char *word = take_word(&line);
        int what = 0;
        while (what < SG_SHOW_COUNT && !sg_word_equal(word, sg_show_names[what])) what++;
        if (what == SG_SHOW_COUNT) {
            char choices[200] = "";
            for (int i = 0; i < SG_SHOW_COUNT; i++) sg_text_list(choices, sizeof choices, sg_show_names[i]);
            return sg_debug_fail(debug, SAGE_ERROR_NOT_FOUND, "\"%.80s\" is not one of %s", word, choices);
        }
        named[what] = true;
    } while (*line);
    for (int what = 0; what < SG_SHOW_COUNT; what++)
        if (named[what] && sg_debug_show(debug, what, on)) return debug->error.status;
    return SAGE_OK;
}

static sage_status show(sage_debug *debug, char *line)
{
    return set_shown(debug, line, true);
}

static sage_status hide(sage_debug *debug, char *line)
{
    return set_shown(debug, line, false);
}

static sage_status set_filter(sage_debug *debug, char *filter, const char *line, sage_panel panel)
{
    if (strlen(line) >= SG_FILTER_SIZE)
        return sg_debug_fail(debug, SAGE_ERROR_LIMIT, "a filter has at most %d bytes", SG_FILTER_SIZE - 1);
    sg_text_copy(filter, SG_FILTER_SIZE, line);
    return sg_debug_show(debug, (int)panel, true);
}

static sage_status events(sage_debug *debug, char *line)
{
    const sage_status status = set_filter(debug, debug->event_filter, line, SAGE_PANEL_EVENTS);
    if (!status) debug->events.count = 0;
    return status;
}

static sage_status watch(sage_debug *debug, char *line)
{
    return set_filter(debug, debug->timeline.filter, line, SAGE_PANEL_TIMELINE);
}

static sage_status scrub(sage_debug *debug, char *line)
{
    const sg_timeline *timeline = &debug->timeline;
    if (strcmp(line, "back") == 0 || strcmp(line, "on") == 0) return sg_timeline_seek(debug, *line == 'o');
    double tick;
    if (read_number(debug, line + (*line == '+'), -0x1p53, 0x1p53, &tick)) return SAGE_ERROR_INVALID;
    if (*line == '+' || *line == '-') {
        tick = sage_max(tick + (double)sg_timeline_tick(timeline, timeline->at),
                        (double)sg_timeline_tick(timeline, 0));
        tick = sage_min(tick, (double)sg_timeline_tick(timeline, timeline->history.count - 1));
    }
    return sg_timeline_scrub(debug, (uint64_t)tick);
}

static sage_status changes(sage_debug *debug, char *line)
{
    return *line && watch(debug, line) ? debug->error.status : sg_timeline_list(debug);
}

static sage_status trace(sage_debug *debug, char *line)
{
    const bool start = strcmp(line, "start") == 0;
    if (!start && strcmp(line, "stop") != 0)
        return sg_debug_fail(debug, SAGE_ERROR_INVALID, "say \"trace start\" or \"trace stop\"");
    debug->profile.tracing = start;
    if (start) {
        debug->profile.spans.count = 0;
        debug->profile.trace_began = debug->desc.now(debug->desc.user);
    }
    return sg_debug_observe(debug);
}

static sage_status help(sage_debug *debug, char *line);

static const struct {
    const char *name, *help;
    sage_status (*run)(sage_debug *debug, char *line);
} commands[] = {
    {"help", "lists these", help},
    {"list", "[FILTER]: entities", list},
    {"select", "[ENTITY]: inspects it; \".\" then names it", select_entity},
    {"spawn", "CLASS [ID] [behavior.field=VALUE]...", spawn},
    {"despawn", "ENTITY", despawn},
    {"get", "ENTITY behavior.field", get},
    {"set", "ENTITY behavior.field VALUE", set},
    {"enable", "ENTITY BEHAVIOR", enable},
    {"disable", "ENTITY BEHAVIOR", disable},
    {"call", "ENTITY OPERATION [ARGUMENTS]", call},
    {"emit", "TYPE [PAYLOAD]", emit},
    {"send", "ENTITY TYPE [PAYLOAD]", send_to},
    {"level", "NAME [SPAWN POINT]: changes to it", level},
    {"pause", "stops the steps", pause_game},
    {"resume", "starts them again, from the tick shown", resume},
    {"step", "[COUNT]: pauses, and runs one step a frame", step},
    {"speed", "SCALE: of time", speed},
    {"show", "stats, inspector, events, timeline, console, colliders, triggers or rays", show},
    {"hide", "the same", hide},
    {"events", "[FILTER]: logs the events that match", events},
    {"watch", "[FILTER]: narrows the timeline to the fields that match", watch},
    {"changes", "[FILTER]: each watched change in the timeline", changes},
    {"scrub", "TICK, +N, -N, or back or on to the next watched change", scrub},
    {"trace", "start or stop", trace},
};

static sage_status help(sage_debug *debug, char *line)
{
    (void)line;
    for (size_t i = 0; i < SAGE_COUNT(commands); i++)
        sg_log_add(&debug->console, commands[i].name, commands[i].help);
    for (const sage_command *own = debug->engine->app.commands; own && own->name; own++)
        sg_log_add(&debug->console, own->name, own->help ? own->help : "");
    return SAGE_OK;
}

// A game's commands come first, so that one added here later never takes a game's name.
static sage_status dispatch(sage_debug *debug, char *line)
{
    sage_engine *engine = debug->engine;
    const char *name = take_word(&line);
    line = sg_text_trim(line);
    for (const sage_command *own = engine->app.commands; own && own->name; own++) {
        if (!sg_word_equal(name, own->name)) continue;
        sage_error reply = {0};
        const sage_status status = own->run(engine, engine->user, line, &reply);
        if (status)
            return sg_debug_fail(debug, status, "%s",
                                 *reply.message ? reply.message : sage_status_name(status));
        if (*reply.message) sg_debug_print(debug, "%s", reply.message);
        return SAGE_OK;
    }
    for (size_t i = 0; i < SAGE_COUNT(commands); i++)
        if (sg_word_equal(name, commands[i].name)) return commands[i].run(debug, line);
    return sg_debug_fail(debug, SAGE_ERROR_NOT_FOUND, "there is no command \"%.80s\": \"help\" lists them",
                         name);
}

sage_status sage_debug_run(sage_debug *debug, const char *line)
{
    char copy[SAGE_MAX_CONSOLE_LINE + 1];
    const bool fits = sg_text_copy(copy, sizeof copy, line ? line : "");
    char *text = sg_text_trim(copy);
    if (!*text) return SAGE_OK;
    sg_log_add(&debug->console, ">", text);
    debug->scroll[SAGE_PANEL_CONSOLE] = 0;
    sage_status status;
    if (!fits)
        status = sg_debug_fail(debug, SAGE_ERROR_LIMIT, "a line has at most %d bytes", SAGE_MAX_CONSOLE_LINE);
    else if (sg_bus_is_busy(debug->engine->bus))
        status = sg_debug_fail(debug, SAGE_ERROR_REFUSED, "the console cannot run inside an event callback");
    else
        status = dispatch(debug, text);
    if (status) sg_log_add(&debug->console, "error", debug->error.message)->marked = true;
    return status;
}
