// The latest lines of chat, and the one being typed. Enter opens it and sends it, and Escape drops it.
#include "chat.h"

#include <string.h>

#define SHOWN_SECONDS 15

static void add_line(void *user, const sage_event *event)
{
    Chat *chat = user;
    if (chat->count == SAGE_COUNT(chat->lines))
        memmove(chat->lines, chat->lines + 1, --chat->count * sizeof *chat->lines);
    chat->lines[chat->count++] = *SAGE_PAYLOAD(event, chat_said);
    chat->quiet_seconds = 0;
}

// Confirmed, so that everybody sees the same lines in the same order.
sage_status listen_to_chat(sage_engine *engine, Chat *chat, sage_error *error)
{
    sage_bus *bus = sage_client_bus(sage_engine_client(engine), SAGE_CERTAINTY_CONFIRMED);
    if (sage_bus_on(bus, "chat:said", add_line, chat).bus) return SAGE_OK;
    return sage_error_set(error, sage_bus_error(bus)->status, "%s", sage_bus_error(bus)->message);
}

static void set_open(sage_input *input, Chat *chat, bool open)
{
    chat->open = open;
    chat->draft = (Words){0};
    sage_input_set_typing(input, open);
}

static void press(sage_engine *engine, Chat *chat, const sage_device_event *key)
{
    sage_input *input = sage_engine_input(engine);
    const bool enter =
        !key->repeat && (strcmp(key->control, "Enter") == 0 || strcmp(key->control, "NumpadEnter") == 0);
    char *text = chat->draft.text;
    if (!chat->open) {
        // If something is being typed already, that is for the debug console.
        if (enter && !sage_input_is_typing(input)) set_open(input, chat, true);
    } else if (enter) {
        // A line that cannot be sent yet stays in the field.
        if (!*text || !SAGE_POST(sage_engine_bus(engine), "ui", chat_say, chat->draft))
            set_open(input, chat, false);
    } else if (strcmp(key->control, "Escape") == 0) {
        set_open(input, chat, false);
    } else if (strcmp(key->control, "Backspace") == 0) {
        size_t length = strlen(text);
        while (length && ((unsigned char)text[--length] & 0xC0U) == 0x80U) continue; // a whole character
        memset(text + length, 0, CHAT_SIZE - length);
    }
}

static void append(Words *draft, const char *text)
{
    const size_t length = strlen(draft->text), added = strlen(text);
    if (length + added < CHAT_SIZE) memcpy(draft->text + length, text, added + 1);
}

static void draw(sage_canvas *canvas, const Chat *chat)
{
    const sage_vec2 size = sage_canvas_size(canvas);
    const float width = sage_minf(420, size.x - 140);
    sage_text_style style = {15, sage_rgb(0xFFFFFF), .shadow = true};
    float y = size.y - 74;
    if (chat->open) {
        const sage_rect field = {12, y, width, 30};
        sage_draw_rect(canvas, field, &(sage_shape_style){sage_rgba(0x0B1020, 0.85F), .radius = 8});
        const float hidden = sage_canvas_measure_text(canvas, &style, chat->draft.text).x + 24 - width;
        sage_draw_clip(canvas, &field);
        sage_draw_textf(canvas, 20 - sage_maxf(hidden, 0), y + 5, &style, "%s_", chat->draft.text);
        sage_draw_clip(canvas, NULL);
    }
    if (!chat->open && chat->quiet_seconds > SHOWN_SECONDS) return;
    for (size_t i = chat->count; i--;) {
        const ChatLine *line = &chat->lines[i];
        const sage_text_style name = {15, sage_rgb(line->color), .shadow = true};
        const float indent = sage_canvas_measure_text(canvas, &name, line->name).x + 8;
        style.wrap = sage_maxf(width - indent, 80);
        y -= sage_canvas_measure_text(canvas, &style, line->text).y + 3;
        sage_draw_text(canvas, 20, y, &name, line->name);
        sage_draw_text(canvas, 20 + indent, y, &style, line->text);
    }
}

void run_chat(sage_engine *engine, Chat *chat, double elapsed)
{
    size_t count;
    const sage_device_event *events = sage_input_events(sage_engine_input(engine), &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind == SAGE_INPUT_CONTROL && events[i].x > 0) press(engine, chat, &events[i]);
        if (events[i].kind == SAGE_INPUT_TEXT && chat->open) append(&chat->draft, events[i].text);
    }
    chat->quiet_seconds += elapsed;
    draw(sage_engine_canvas(engine), chat);
}
