// The buttons on the screen, for a mouse or a finger.
#include "hud.h"

#include <string.h>

static bool contains(sage_rect rect, sage_vec2 at)
{
    return at.x >= rect.x && at.x < rect.x + rect.width && at.y >= rect.y && at.y < rect.y + rect.height;
}

static void draw_button(sage_canvas *canvas, sage_rect rect, float radius, const char *label)
{
    const sage_text_style style = {15, sage_rgb(0xFFFFFF), SAGE_ALIGN_CENTER, .vertical = SAGE_ALIGN_CENTER};
    sage_draw_rect(canvas, rect, &(sage_shape_style){sage_rgba(0x0B1020, 0.85F), .radius = radius});
    sage_draw_text(canvas, rect.x + rect.width / 2, rect.y + rect.height / 2, &style, label);
}

static void hold_dash(sage_input *input, Buttons *buttons, bool down, int32_t finger)
{
    *buttons = (Buttons){down, finger};
    sage_input_feed_control(input, "TouchButton1", down);
}

bool run_buttons(sage_engine *engine, Buttons *buttons)
{
    sage_input *input = sage_engine_input(engine);
    sage_canvas *canvas = sage_engine_canvas(engine);
    const sage_vec2 size = sage_canvas_size(canvas);
    const sage_rect leave = {size.x - 80, 12, 68, 44}, dash = {size.x - 108, size.y - 132, 84, 84};
    draw_button(canvas, leave, 8, "Leave");
    if (sage_input_device(input, 0) == SAGE_DEVICE_TOUCH) draw_button(canvas, dash, 42, "Dash");

    size_t count;
    const sage_device_event *events = sage_input_events(input, &count);
    for (size_t i = 0; i < count; i++) {
        const sage_device_event event = events[i];
        const sage_vec2 finger = {event.x * size.x, event.y * size.x};
        const bool touch = event.kind == SAGE_INPUT_TOUCH;
        const bool click =
            event.kind == SAGE_INPUT_CONTROL && event.x > 0 && strcmp(event.control, "MouseLeft") == 0;
        const bool lifted = event.kind == SAGE_INPUT_FOCUS_LOST ||
                            (event.kind == SAGE_INPUT_TOUCH_END && event.id == buttons->finger);
        if ((touch || click) && contains(leave, touch ? finger : sage_input_pointer(input))) return true;
        if (touch && !buttons->dashing && contains(dash, finger)) hold_dash(input, buttons, true, event.id);
        if (lifted && buttons->dashing) hold_dash(input, buttons, false, 0);
    }
    return false;
}
