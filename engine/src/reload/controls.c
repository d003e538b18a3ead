// Input across a handover. The devices stay open, so they do not tell a new engine what it has missed.
#include "input/state.h"
#include "reload/state.h"

// Lowest first, which is the order to switch them on in.
static json_t *contexts_on(const sage_input *input)
{
    json_t *names = json_array();
    for (uint64_t below = 0;;) {
        const sg_context *next = NULL;
        for (const sg_context *at = input->contexts; at < input->contexts + input->context_count; at++) {
            if (at->height > below && (!next || at->height < next->height)) next = at;
        }
        if (!next) return names;
        json_array_append_new(names, json_string(next->name));
        below = next->height;
    }
}

static void add_held(json_t *held, const sg_device *device)
{
    const sg_control *control;
    for (size_t i = 0; (control = sg_control_at(i)); i++) {
        const sage_vec2 value = device->values[i];
        if (sg_control_is_relative(control) || control->kind == SG_SOURCE_POINTER ||
            (value.x == 0 && value.y == 0))
            continue;
        json_array_append_new(
            held, json_pack("[siff]", control->name, device->id, (double)value.x, (double)value.y));
    }
}

json_t *sg_reload_controls(const sage_input *input, bool devices)
{
    json_t *gamepads = json_array(), *held = json_array();
    for (size_t i = 0; devices && i <= SG_KEYBOARD; i++) {
        const sg_device *device = &input->devices[i];
        if (i != SG_KEYBOARD && !device->info.connected) continue;
        if (i != SG_KEYBOARD)
            json_array_append_new(gamepads,
                                  json_pack("[iis]", device->id, device->info.player, device->info.name));
        add_held(held, device);
    }
    return json_pack("{so so so sb sb}", "contexts", contexts_on(input), "gamepads", gamepads, "held", held,
                     "lock_wanted", input->lock_wanted, "locked", devices && input->pointer_locked);
}

static void apply_contexts(sage_input *input, const json_t *names)
{
    for (size_t i = 0; i < input->context_count; i++)
        sage_input_switch_context(input, input->contexts[i].name, false);
    size_t index;
    const json_t *name;
    json_array_foreach (names, index, name) {
        if (sg_input_find_context(input, json_string_value(name)))
            sage_input_switch_context(input, json_string_value(name), true);
    }
}

void sg_reload_apply_controls(sage_input *input, const json_t *controls)
{
    apply_contexts(input, json_object_get(controls, "contexts"));
    sage_input_lock_pointer(input, json_is_true(json_object_get(controls, "lock_wanted")));
    if (json_is_true(json_object_get(controls, "locked")))
        sage_input_feed(input, &(sage_device_event){.kind = SAGE_INPUT_POINTER_LOCK, .x = 1});
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(controls, "gamepads"), index, item) {
        sage_device_event added = {.kind = SAGE_INPUT_GAMEPAD_ADDED};
        int player;
        const char *name;
        if (json_unpack(item, "[iis]", &added.id, &player, &name) != 0) continue;
        snprintf(added.text, sizeof added.text, "%s", name);
        sage_input_feed(input, &added);
        sage_input_assign(input, SAGE_DEVICE_GAMEPAD, (uint32_t)index, (uint32_t)player);
    }
    json_array_foreach (json_object_get(controls, "held"), index, item) {
        sage_device_event event = {0};
        double x, y;
        if (json_unpack(item, "[siFF]", &event.control, &event.id, &x, &y) != 0) continue;
        event.x = (float)x;
        event.y = (float)y;
        sage_input_feed(input, &event);
    }
}
