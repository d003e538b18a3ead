// The places of the mouse and of a finger, as controls. They count from the middle of the picture in halves
// of its height, so that a step can make a ray of one without knowing the picture's size.
#include "input/state.h"

void sg_input_set_picture(sage_input *input, sage_vec2 size)
{
    input->picture = size;
}

static bool is_bound(const sage_input *input, const char *name)
{
    const size_t source = sg_control_source(sg_control_find(name));
    for (size_t i = 0; i < input->bindings.count; i++) {
        const sg_binding *binding = &input->bindings.items[i];
        if (binding->live && sg_control_source(binding->control) == source) return true;
    }
    return false;
}

void sg_input_note_finger(sage_input *input, const sg_finger *finger)
{
    if (finger->is_stick && is_bound(input, "TouchStick")) return;
    input->finger = finger->last;
    input->has_finger = true;
}

// It rests at zero while its player uses another device, so that it does not outweigh a stick on the same
// action.
static void move(sage_input *input, uint32_t device, const sg_control *control, bool known, sage_vec2 pixels)
{
    const sage_vec2 size = input->picture;
    sage_vec2 place = {0};
    if (known && size.y >= 1 && input->in_use[input->devices[device].info.player] == control->device)
        place = (sage_vec2){(2 * pixels.x - size.x) / size.y, (size.y - 2 * pixels.y) / size.y};
    const sage_vec2 before = input->devices[device].values[sg_control_source(control)];
    if (place.x != before.x || place.y != before.y) sg_input_move(input, device, control, place);
}

void sg_input_move_pointers(sage_input *input)
{
    const float width = input->picture.x;
    move(input, SG_KEYBOARD, input->mouse_position, input->has_pointer && !input->pointer_locked,
         input->pointer);
    move(input, SG_TOUCH, input->touch_position, input->has_finger,
         (sage_vec2){input->finger.x * width, input->finger.y * width});
}
