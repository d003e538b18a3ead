// The panels drawn over the game, and the keys and clicks that work them.
#include "debug/tools.h"
#include "util/text.h"

#include <stdio.h>
#include <string.h>

#define MARGIN 8.0F
#define PADDING 6.0F
#define ROW_HEIGHT 16.0F

typedef struct pointer {
    sage_vec2 at;
    float wheel;
    bool clicked, over_panel;
    char command[sizeof((sage_debug_row *)0)->command]; // run once the panels are drawn
} pointer;

static const struct {
    const char *key;
    int what;
} toggles[] = {{"Backquote", SAGE_PANEL_CONSOLE}, {"F1", SAGE_PANEL_STATS},    {"F2", SAGE_PANEL_INSPECTOR},
               {"F3", SAGE_PANEL_EVENTS},         {"F4", SAGE_PANEL_TIMELINE}, {"F6", SG_SHOW_COLLIDERS},
               {"F6", SG_SHOW_TRIGGERS},          {"F6", SG_SHOW_RAYS}};

static void edit_line(sage_debug *debug, const char *key)
{
    size_t length = strlen(debug->typed);
    if (strcmp(key, "Escape") == 0) {
        (void)sg_debug_show(debug, SAGE_PANEL_CONSOLE, false);
    } else if (strcmp(key, "ArrowUp") == 0) {
        memcpy(debug->typed, debug->previous, sizeof debug->typed);
    } else if (strcmp(key, "Backspace") == 0) {
        while (length && ((unsigned char)debug->typed[--length] & 0xC0U) == 0x80U)
            continue; // a whole character
        debug->typed[length] = '\0';
    } else if (length && (strcmp(key, "Enter") == 0 || strcmp(key, "NumpadEnter") == 0)) {
        memcpy(debug->previous, debug->typed, sizeof debug->previous);
        debug->typed[0] = '\0';
        (void)sage_debug_run(debug, debug->previous);
    }
}

static void press(sage_debug *debug, const sage_device_event *event, pointer *mouse)
{
    const char *key = event->control;
    // In a text field of the game's, the console's key is a character like any other.
    const bool in_field = sage_input_is_typing(debug->engine->input) && !debug->shown[SAGE_PANEL_CONSOLE];
    if (in_field && strcmp(key, "Backquote") == 0) return;
    for (size_t i = 0; !event->repeat && i < SAGE_COUNT(toggles); i++)
        if (strcmp(key, toggles[i].key) == 0)
            (void)sg_debug_show(debug, toggles[i].what, !debug->shown[toggles[i].what]);
    if (strcmp(key, "MouseLeft") == 0) mouse->clicked = true;
    if (debug->shown[SAGE_PANEL_CONSOLE]) {
        edit_line(debug, key);
    } else if (debug->shown[SAGE_PANEL_TIMELINE]) {
        if (strcmp(key, "BracketLeft") == 0)
            (void)sage_debug_run(debug, *debug->timeline.filter ? "scrub back" : "scrub -1");
        if (strcmp(key, "BracketRight") == 0)
            (void)sage_debug_run(debug, *debug->timeline.filter ? "scrub on" : "scrub +1");
        if (strcmp(key, "Backslash") == 0)
            (void)sage_debug_run(debug, debug->engine->paused ? "resume" : "pause");
    }
}

static pointer take_input(sage_debug *debug)
{
    const sage_input *input = debug->engine->input;
    pointer mouse = {.at = sage_input_pointer(input)};
    size_t count;
    const sage_device_event *events = sage_input_events(input, &count);
    for (size_t i = 0; i < count; i++) {
        const sage_device_event *event = &events[i];
        if (event->kind == SAGE_INPUT_CONTROL && event->x > 0) press(debug, event, &mouse);
        if (event->kind == SAGE_INPUT_WHEEL) mouse.wheel += event->y;
        // The key that opens the console also types, on most layouts.
        const bool opening = !debug->typed[0] && strcmp(event->text, "`") == 0;
        if (event->kind != SAGE_INPUT_TEXT || !debug->shown[SAGE_PANEL_CONSOLE] || opening) continue;
        const size_t length = strlen(debug->typed);
        sg_text_copy(debug->typed + length, sizeof debug->typed - length, event->text);
    }
    if (sage_input_is_pointer_locked(input)) mouse = (pointer){.at = {-1, -1}};
    return mouse;
}

static bool contains(sage_rect rect, sage_vec2 point)
{
    return point.x >= rect.x && point.x < rect.x + rect.width && point.y >= rect.y &&
           point.y < rect.y + rect.height;
}

static sage_text_style style_of(uint32_t rgb)
{
    return (sage_text_style){.size = 12, .color = sage_rgb(rgb)};
}

static void draw_row(sage_canvas *canvas, const sage_debug_row *row, sage_rect line, float column,
                     pointer *mouse)
{
    if (row->command[0] && contains(line, mouse->at)) {
        sage_draw_rect(canvas, line, &(sage_shape_style){.color = sage_rgba(0xFFFFFF, 0.12F)});
        if (mouse->clicked) memcpy(mouse->command, row->command, sizeof mouse->command);
    }
    const sage_text_style label = style_of(row->marked ? 0xFFD166 : 0x9FB4D0),
                          value = style_of(row->marked ? 0xFFD166 : 0xFFFFFF);
    const float indent =
        row->label[0] ? sage_maxf(column, sage_canvas_measure_text(canvas, &label, row->label).x + PADDING)
                      : 0;
    sage_draw_text(canvas, line.x + PADDING, line.y, &label, row->label);
    sage_draw_text(canvas, line.x + PADDING + indent, line.y, &value, row->value);
}

static void draw_backing(sage_canvas *canvas, sage_rect area)
{
    sage_draw_rect(canvas, area, &(sage_shape_style){.color = sage_rgba(0x10141C, 0.86F), .radius = 4});
}

// The event log shows its end, and scrolls back from it. `footer` is room kept free at the bottom.
static sage_rect draw_panel(sage_debug *debug, sage_panel panel, sage_rect most, float column, float footer,
                            pointer *mouse)
{
    sage_canvas *canvas = debug->engine->canvas;
    size_t count;
    const sage_debug_row *rows = sage_debug_rows(debug, panel, &count);
    const size_t fitting = (size_t)sage_maxf((most.height - footer - 2 * PADDING) / ROW_HEIGHT, 0);
    const size_t visible = count < fitting ? count : fitting;
    const bool log = panel == SAGE_PANEL_EVENTS;
    sage_rect area = most;
    if (panel == SAGE_PANEL_STATS || panel == SAGE_PANEL_INSPECTOR)
        area.height = (float)visible * ROW_HEIGHT + 2 * PADDING;

    float scroll = (float)debug->scroll[panel];
    if (contains(area, mouse->at)) {
        mouse->over_panel = true;
        scroll += (log ? 3.0F : -3.0F) * mouse->wheel;
    }
    debug->scroll[panel] = (size_t)sage_clampf(scroll, 0, (float)(count - visible));
    const size_t first = log ? count - visible - debug->scroll[panel] : debug->scroll[panel];
    sage_draw_clip(canvas, &area);
    draw_backing(canvas, area);
    for (size_t i = 0; i < visible; i++)
        draw_row(canvas, &rows[first + i],
                 (sage_rect){area.x, area.y + PADDING + (float)i * ROW_HEIGHT, area.width, ROW_HEIGHT},
                 column, mouse);
    return (sage_rect){area.x + PADDING, area.y + area.height - PADDING - footer, area.width - 2 * PADDING,
                       footer};
}

static void draw_slider(sage_debug *debug, sage_rect track, pointer *mouse)
{
    const sg_timeline *timeline = &debug->timeline;
    if (timeline->history.count < 2) return;
    sage_canvas *canvas = debug->engine->canvas;
    const float last = (float)(timeline->history.count - 1), middle = track.y + track.height / 2;
    sage_draw_line(canvas, (sage_vec2){track.x, middle}, (sage_vec2){track.x + track.width, middle}, 3,
                   sage_rgb(0x56657D));
    sage_draw_circle(canvas, (sage_vec2){track.x + track.width * (float)timeline->at / last, middle}, 6,
                     sage_rgb(0xFFD166));
    if (!contains(track, mouse->at) ||
        !(mouse->clicked || sage_input_is_held(debug->engine->input, "MouseLeft")))
        return;
    const size_t index = (size_t)((mouse->at.x - track.x) / track.width * last + 0.5F);
    if (index != timeline->at) (void)sg_timeline_scrub(debug, sg_timeline_tick(timeline, index));
}

// From the newest line upward. Answers are wrapped, since the end of a message is often its point.
static sage_rect draw_console(sage_debug *debug, sage_rect area, pointer *mouse)
{
    sage_canvas *canvas = debug->engine->canvas;
    size_t count;
    const sage_debug_row *rows = sage_debug_rows(debug, SAGE_PANEL_CONSOLE, &count);
    size_t *scroll = &debug->scroll[SAGE_PANEL_CONSOLE];
    if (contains(area, mouse->at)) mouse->over_panel = true;
    const float wheel = contains(area, mouse->at) ? 3 * mouse->wheel : 0;
    *scroll = (size_t)sage_clampf((float)*scroll + wheel, 0, count ? (float)(count - 1) : 0);
    sage_draw_clip(canvas, &area);
    draw_backing(canvas, area);
    const sage_rect prompt = {area.x + PADDING, area.y + area.height - PADDING - ROW_HEIGHT,
                              area.width - 2 * PADDING, ROW_HEIGHT};
    float y = prompt.y;
    for (size_t i = count - *scroll; i-- > 0 && y > area.y;) {
        const sage_debug_row *row = &rows[i];
        const sage_text_style label = style_of(row->marked ? 0xFFD166 : 0x9FB4D0);
        sage_text_style value = style_of(row->marked ? 0xFFD166 : 0xFFFFFF);
        const float indent =
            row->label[0] ? sage_canvas_measure_text(canvas, &label, row->label).x + PADDING : 0;
        value.wrap = sage_maxf(prompt.width - indent, ROW_HEIGHT);
        y -= sage_maxf(ROW_HEIGHT, sage_canvas_measure_text(canvas, &value, row->value).y);
        sage_draw_text(canvas, prompt.x, y, &label, row->label);
        sage_draw_text(canvas, prompt.x + indent, y, &value, row->value);
    }
    return prompt;
}

static void draw_prompt(sage_debug *debug, sage_rect line)
{
    const sage_text_style style = style_of(0x4DFF88);
    const float overflow = sage_maxf(
        sage_canvas_measure_text(debug->engine->canvas, &style, debug->typed).x + 30 - line.width, 0);
    sage_draw_textf(debug->engine->canvas, line.x - overflow, line.y, &style, "> %s_", debug->typed);
}

void sg_window_update(sage_debug *debug)
{
    sage_engine *engine = debug->engine;
    pointer mouse = take_input(debug);
    const sage_vec2 size = sage_canvas_size(engine->canvas);
    const float third = (size.x - 4 * MARGIN) / 3, top = size.y * 0.62F - 2 * MARGIN,
                bottom = size.y - top - 3 * MARGIN;
    const float middle = third + 2 * MARGIN, right = 2 * third + 3 * MARGIN, lower = top + 2 * MARGIN;
    if (debug->shown[SAGE_PANEL_STATS])
        draw_panel(debug, SAGE_PANEL_STATS, (sage_rect){MARGIN, MARGIN, sage_minf(third, 290), top}, 100, 0,
                   &mouse);
    if (debug->shown[SAGE_PANEL_EVENTS])
        draw_panel(debug, SAGE_PANEL_EVENTS, (sage_rect){middle, MARGIN, third, top / 2}, 150, 0, &mouse);
    if (debug->shown[SAGE_PANEL_INSPECTOR])
        draw_panel(debug, SAGE_PANEL_INSPECTOR, (sage_rect){right, MARGIN, third, top}, 170, 0, &mouse);
    const float half = (size.x - 3 * MARGIN) / 2;
    if (debug->shown[SAGE_PANEL_CONSOLE])
        draw_prompt(debug, draw_console(debug, (sage_rect){MARGIN, lower, half, bottom}, &mouse));
    if (debug->shown[SAGE_PANEL_TIMELINE])
        draw_slider(debug,
                    draw_panel(debug, SAGE_PANEL_TIMELINE,
                               (sage_rect){half + 2 * MARGIN, lower, half, bottom}, 250, ROW_HEIGHT, &mouse),
                    &mouse);
    bool any = false;
    for (int panel = 0; panel < SAGE_PANEL_COUNT; panel++) any = any || debug->shown[panel];
    if (any) sage_draw_clip(engine->canvas, NULL);

    sage_pick pick;
    if (mouse.command[0])
        (void)sage_debug_run(debug, mouse.command);
    else if (mouse.clicked && !mouse.over_panel && debug->shown[SAGE_PANEL_INSPECTOR] &&
             sage_engine_pick(engine, mouse.at, &pick))
        debug->selected = sage_entity_ref(sage_sim_entity(engine->bound, pick.entity));
}
