// The panels as rows of text: the two logs, the inspector, and the report that carries them to a page.
#include "debug/tools.h"
#include "util/text.h"

#include <sage/internal/engine.h>
#include <sage/internal/types.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LISTED_ENTITIES = 200, LISTED_ELEMENTS = 32 };

// Formats whole characters only, where a plain snprintf could cut one in half.
static void format_into(char *into, size_t size, const char *format, va_list arguments)
{
    char text[2 * SAGE_MESSAGE_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    sg_text_copy(into, size, text);
}

sage_debug_row *sg_row_add(sage_debug *debug, const char *label, const char *format, ...)
{
    sage_debug_row row = {0};
    sg_text_copy(row.label, sizeof row.label, label);
    va_list arguments;
    va_start(arguments, format);
    format_into(row.value, sizeof row.value, format, arguments);
    va_end(arguments);
    return SG_APPEND(&debug->engine->app.allocator, debug->rows, row) ? &SG_LAST(debug->rows) : NULL;
}

void sg_row_heading(sage_debug *debug, const char *label, const char *value)
{
    sage_debug_row *row = sg_row_add(debug, label, "%s", value);
    if (row) row->marked = true;
}

sage_debug_row *sg_log_add(sg_log *log, const char *label, const char *value)
{
    sage_debug_row *row = &log->rows[log->count++ % SG_LOG_ROWS];
    *row = (sage_debug_row){0};
    sg_text_copy(row->label, sizeof row->label, label);
    sg_text_copy(row->value, sizeof row->value, value);
    return row;
}

void sg_debug_print(sage_debug *debug, const char *format, ...)
{
    sage_debug_row *row = sg_log_add(&debug->console, "", "");
    va_list arguments;
    va_start(arguments, format);
    format_into(row->value, sizeof row->value, format, arguments);
    va_end(arguments);
}

static void name_party(sage_sim *sim, sage_id id, const char *name, char *text, size_t size)
{
    if (name || !id)
        snprintf(text, size, "%s", name ? name : "");
    else
        sage_entity_describe(sage_sim_entity(sim, id), text, size);
}

void sg_events_note(void *user, const sage_event *event)
{
    sage_debug *debug = user;
    sage_sim *sim = debug->engine->bound;
    char from[2 * SAGE_NAME_SIZE], to[2 * SAGE_NAME_SIZE], payload[SAGE_DIFFERENCE_TEXT_SIZE] = "";
    name_party(sim, event->sender, event->sender_name, from, sizeof from);
    name_party(sim, event->target, event->target_name, to, sizeof to);
    const sage_type *type = event->type->payload;
    if (type && type->size)
        sage_field_format(&(sage_field){.type = type, .size = type->size}, event->payload, payload,
                          sizeof payload);

    char label[2 * SAGE_NAME_SIZE], value[SAGE_MESSAGE_SIZE], whole[2 * SAGE_MESSAGE_SIZE];
    snprintf(label, sizeof label, "%" PRIu64 " %s", sim ? sage_sim_tick(sim) : 0, event->type->name);
    snprintf(value, sizeof value, "%s%s%s%s%s", from, *to ? " to " : "", to, *payload ? " " : "", payload);
    snprintf(whole, sizeof whole, "%s %s", event->type->name, value);
    if (sg_filter_accepts(debug->event_filter, whole)) sg_log_add(&debug->events, label, value);
}

static void log_rows(sage_debug *debug, const sg_log *log)
{
    for (size_t i = log->count > SG_LOG_ROWS ? log->count - SG_LOG_ROWS : 0; i < log->count; i++)
        (void)SG_APPEND(&debug->engine->app.allocator, debug->rows, log->rows[i % SG_LOG_ROWS]);
}

static void value_row(sage_debug *debug, const char *path, const sage_field *field, const char *base)
{
    char text[2 * SAGE_DIFFERENCE_TEXT_SIZE];
    sage_field_format(field, base, text, sizeof text);
    sage_id target = 0;
    if (field->type->kind == SAGE_KIND_ID && !field->count)
        memcpy(&target, base + field->offset, sizeof target);
    if (sg_type_is_form(field->type, "entity") && !field->count) {
        const sage_entity entity = sage_sim_entity(debug->engine->bound, target);
        if (!sage_entity_is_alive(entity)) target = 0;
        snprintf(text, sizeof text, "none");
        if (target) sage_entity_describe(entity, text, sizeof text);
    }
    sage_debug_row *row = sg_row_add(debug, path, "%s", text);
    if (row && target) snprintf(row->command, sizeof row->command, "select #%llu", target);
}

// Whether each item or member has a row of its own.
static bool opens(const sage_field *field, const char *base)
{
    const sage_type *type = field->type;
    if (field->count) return type->kind == SAGE_KIND_STRUCT || sg_type_is_form(type, "entity");
    base += field->offset;
    if (sg_type_is_optional(type)) return *base && opens(&type->fields[1], base);
    if (!sg_type_is_form(type, "list")) return type->kind == SAGE_KIND_STRUCT;
    const sage_field items = sg_list_items(type, base);
    return items.count && opens(&items, base);
}

// Every label is a path that "set" takes.
static void field_rows(sage_debug *debug, const char *path, const sage_field *field, const char *base)
{
    char inner[2 * SAGE_DIFFERENCE_TEXT_SIZE];
    if (!opens(field, base)) {
        value_row(debug, path, field, base);
    } else if (field->count) {
        for (uint32_t i = 0; i < field->count && i < LISTED_ELEMENTS; i++) {
            snprintf(inner, sizeof inner, "%.200s[%u]", path, i);
            field_rows(debug, inner,
                       &(sage_field){.type = field->type,
                                     .offset = field->offset + i * field->size,
                                     .size = field->size},
                       base);
        }
    } else if (sg_type_is_optional(field->type) || sg_type_is_form(field->type, "list")) {
        const char *value = base + field->offset;
        const sage_field held =
            sg_type_is_optional(field->type) ? field->type->fields[1] : sg_list_items(field->type, value);
        snprintf(inner, sizeof inner, "%.200s.%s", path, held.name);
        field_rows(debug, inner, &held, value);
    } else {
        for (const sage_field *member = field->type->fields; member && member->name; member++) {
            snprintf(inner, sizeof inner, "%.200s.%s", path, member->name);
            field_rows(debug, inner, member, base + field->offset);
        }
    }
}

static void entity_rows(sage_debug *debug, sage_entity entity)
{
    const sage_class *declared = sage_entity_class(entity);
    char text[SAGE_MESSAGE_SIZE];
    sage_entity_describe(entity, text, sizeof text);
    sage_debug_row *title = sg_row_add(debug, text, "%s #%llu", declared->name, entity.id);
    if (title) {
        title->marked = true;
        snprintf(title->command, sizeof title->command, "select");
    }
    text[0] = '\0';
    for (size_t i = 0; sage_entity_tag_at(entity, i); i++)
        sg_text_list(text, sizeof text, sage_entity_tag_at(entity, i));
    if (*text) sg_row_add(debug, "tags", "%s", text);
    sage_timer timer;
    for (size_t i = 0; (timer = sage_entity_timer_at(entity, i)).event; i++)
        sg_row_add(debug, "timer", "%s in %u ticks", timer.event->name, timer.ticks);
    for (const sage_behavior *const *each = declared->behaviors; each && *each; each++) {
        const sage_behavior *behavior = *each;
        text[0] = '\0';
        for (size_t i = 0; behavior->operations && behavior->operations[i]; i++)
            sg_text_list(text, sizeof text, behavior->operations[i]->name);
        sg_row_heading(debug, behavior->name, text);
        if (!sage_entity_is_enabled(entity, behavior)) sg_row_add(debug, "(enabled)", "false");
        const sage_type *type = behavior->state;
        if (type)
            field_rows(debug, behavior->name, &(sage_field){.type = type, .size = type->size},
                       sage_entity_get(entity, behavior));
    }
}

static void inspector_rows(sage_debug *debug)
{
    sage_sim *sim = debug->engine->bound;
    if (!sim) return;
    const sage_entity selected = sage_sim_resolve(sim, debug->selected);
    if (selected.id) {
        entity_rows(debug, selected);
        return;
    }
    sage_id ids[LISTED_ENTITIES];
    const size_t count = sage_sim_find(sim, (sage_query){0}, ids, LISTED_ENTITIES);
    for (size_t i = 0; i < count && i < LISTED_ENTITIES; i++) {
        const sage_entity entity = sage_sim_entity(sim, ids[i]);
        const sage_named_state *named = SAGE_GET(entity, sage_named);
        char name[2 * SAGE_NAME_SIZE];
        sage_entity_describe(entity, name, sizeof name);
        sage_debug_row *row = sg_row_add(debug, name, "%s", named ? named->name : "");
        if (row) snprintf(row->command, sizeof row->command, "select #%llu", entity.id);
    }
    if (count > LISTED_ENTITIES) sg_row_add(debug, "", "and %zu more: use \"list\"", count - LISTED_ENTITIES);
}

const sage_debug_row *sage_debug_rows(sage_debug *debug, sage_panel panel, size_t *count)
{
    debug->rows.count = 0;
    switch (panel) {
    case SAGE_PANEL_STATS: sg_profile_rows(debug); break;
    case SAGE_PANEL_INSPECTOR: inspector_rows(debug); break;
    case SAGE_PANEL_EVENTS: log_rows(debug, &debug->events); break;
    case SAGE_PANEL_TIMELINE: sg_timeline_rows(debug); break;
    case SAGE_PANEL_CONSOLE: log_rows(debug, &debug->console); break;
    case SAGE_PANEL_COUNT: break;
    }
    *count = debug->rows.count;
    return debug->rows.items;
}

static int write_chunk(const char *bytes, size_t size, void *writer)
{
    sage_write_bytes(writer, bytes, size);
    return ((sage_writer *)writer)->failed ? -1 : 0;
}

sage_status sg_debug_dump(sage_debug *debug, json_t *json, sage_writer *writer)
{
    const size_t start = writer->size;
    const bool written = json && json_dump_callback(json, write_chunk, writer, JSON_COMPACT) == 0;
    json_decref(json);
    if (written) return SAGE_OK;
    writer->size = start;
    return sg_debug_fail(debug, SAGE_ERROR_MEMORY, "out of memory for the debug tools' JSON");
}

// A game's string may hold any bytes, and JSON only text.
static json_t *text_of(const char *bytes)
{
    json_t *text = json_string(bytes);
    return text ? text : json_string("(not UTF-8)");
}

static json_t *panel_json(sage_debug *debug, sage_panel panel)
{
    size_t count;
    const sage_debug_row *rows = sage_debug_rows(debug, panel, &count);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_pack("{sosososb}", "label", text_of(rows[i].label), "value",
                                              text_of(rows[i].value), "command", text_of(rows[i].command),
                                              "marked", rows[i].marked));
    return list;
}

sage_status sg_debug_report(sage_debug *debug, sage_writer *writer)
{
    json_t *shown = json_array(), *panels = json_object();
    for (int what = 0; what < SG_SHOW_COUNT; what++) {
        if (!debug->shown[what]) continue;
        json_array_append_new(shown, json_string(sg_show_names[what]));
        if (what < SAGE_PANEL_COUNT)
            json_object_set_new(panels, sg_show_names[what], panel_json(debug, (sage_panel)what));
    }
    const sg_timeline *timeline = &debug->timeline;
    return sg_debug_dump(
        debug,
        json_pack("{sbsosos{sIsIsIsb}}", "paused", debug->engine->paused, "shown", shown, "panels", panels,
                  "timeline", "first", (json_int_t)sg_timeline_tick(timeline, 0), "last",
                  (json_int_t)sg_timeline_tick(timeline, timeline->history.count - 1), "tick",
                  (json_int_t)sg_timeline_tick(timeline, timeline->at), "watching", *timeline->filter != 0),
        writer);
}
