// What prompts call a control.
#include "input/state.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool mentions(const char *name, const char *word)
{
    const size_t length = strlen(word);
    while (*name && strncasecmp(name, word, length) != 0) name++;
    return *name;
}

// SDL names the model. Browsers give the maker's USB number: Chromium after the name, and Firefox before it.
sg_pad_family sg_pad_family_of(const char *name)
{
    static const char *const playstation[] = {"PS3",       "PS4",          "PS5",  "PlayStation", "DualShock",
                                              "DualSense", "Vendor: 054c", "54c-", "Sony"};
    static const char *const nintendo[] = {"Nintendo", "Joy-Con", "Switch", "Vendor: 057e", "57e-"};
    for (size_t i = 0; i < SAGE_COUNT(playstation); i++)
        if (mentions(name, playstation[i])) return SG_PAD_PLAYSTATION;
    for (size_t i = 0; i < SAGE_COUNT(nintendo); i++)
        if (mentions(name, nintendo[i])) return SG_PAD_NINTENDO;
    return SG_PAD_XBOX;
}

static const char *usual_label(const sg_control *control, sg_pad_family family)
{
    static const struct {
        const char *control, *playstation, *nintendo;
    } marks[] = {
        {"PadSouth", "Cross", "B"},     {"PadEast", "Circle", "A"},      {"PadWest", "Square", "Y"},
        {"PadNorth", "Triangle", "X"},  {"PadLeftBumper", "L1", "L"},    {"PadRightBumper", "R1", "R"},
        {"PadLeftTrigger", "L2", "ZL"}, {"PadRightTrigger", "R2", "ZR"}, {"PadBack", "Share", "-"},
        {"PadStart", "Options", "+"},   {"PadGuide", "PS", "Home"},
    };
    for (size_t i = 0; family != SG_PAD_XBOX && i < SAGE_COUNT(marks); i++) {
        if (strcmp(marks[i].control, control->name) == 0)
            return family == SG_PAD_PLAYSTATION ? marks[i].playstation : marks[i].nintendo;
    }
    return control->label ? control->label : control->name;
}

static sage_label label_of(const sage_input *input, const sg_control *control, sg_pad_family family)
{
    sage_label label = {0};
    const sage_input_service *service = &input->service;
    if (control->device == SAGE_DEVICE_KEYBOARD && service->label_key &&
        service->label_key(service->user, control->name, &label)) {
        label.text[sizeof label.text - 1] = '\0';
        return label;
    }
    snprintf(label.text, sizeof label.text, "%s", usual_label(control, family));
    return label;
}

sage_label sage_input_label(const sage_input *input, const char *control)
{
    const sg_control *found = sg_control_find(control);
    return found ? label_of(input, found, input->latest_pad) : (sage_label){0};
}

// Whether the player has keys of their own on a shared keyboard, which the others' must not stand for.
static bool has_own_keys(const sage_input *input, uint32_t player, const sage_event_type *action)
{
    for (size_t i = 0; player && i < input->bindings.count; i++) {
        const sage_binding *desc = &input->bindings.items[i].desc;
        if (desc->action == action && desc->player == player) return true;
    }
    return false;
}

// The first binding that matches. A negative device or direction matches any.
static const sg_binding *find(const sage_input *input, uint32_t player, const sage_event_type *action,
                              int device, int direction)
{
    const uint32_t keys = has_own_keys(input, player, action) ? player : 0;
    for (size_t i = 0; i < input->bindings.count; i++) {
        const sg_binding *binding = &input->bindings.items[i];
        if (binding->desc.action != action) continue;
        if (device >= 0 && (int)binding->control->device != device) continue;
        if (binding->control->device == SAGE_DEVICE_KEYBOARD && binding->desc.player != keys) continue;
        if (direction < 0) return binding;
        if ((int)binding->desc.direction == direction && !sg_control_has_two_axes(binding->control)) {
            return binding;
        }
    }
    return NULL;
}

static bool is_one_character(const char *text)
{
    size_t characters = 0;
    for (; *text; text++) characters += ((unsigned char)*text & 0xC0) != 0x80;
    return characters == 1;
}

sage_label sage_input_prompt(const sage_input *input, uint32_t player, const sage_event_type *action)
{
    const sg_binding *first = find(input, player, action, (int)sage_input_device(input, player), -1);
    if (!first) first = find(input, player, action, -1, -1);
    if (!first) return (sage_label){0};
    const sg_pad_family family = player < SAGE_MAX_PLAYERS ? input->pad_in_use[player] : SG_PAD_XBOX;
    if (action->action->kind == SAGE_ACTION_DIGITAL || sg_control_has_two_axes(first->control)) {
        return label_of(input, first->control, family);
    }
    static const sage_direction order[] = {SAGE_DIRECTION_UP, SAGE_DIRECTION_LEFT, SAGE_DIRECTION_DOWN,
                                           SAGE_DIRECTION_RIGHT};
    sage_label parts[SAGE_COUNT(order)];
    size_t count = 0;
    bool letters = true;
    for (size_t i = 0; i < SAGE_COUNT(order); i++) {
        const sg_binding *binding = find(input, player, action, (int)first->control->device, (int)order[i]);
        if (!binding) continue;
        parts[count] = label_of(input, binding->control, family);
        letters = is_one_character(parts[count++].text) && letters;
    }
    sage_label prompt = {0};
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        const char *gap = i == 0 || (letters && count == SAGE_COUNT(order)) ? "" : "/";
        if (length + strlen(gap) + strlen(parts[i].text) >= sizeof prompt.text) break;
        length += (size_t)snprintf(prompt.text + length, sizeof prompt.text - length, "%s%.*s", gap,
                                   (int)(sizeof prompt.text - length - 1 - strlen(gap)), parts[i].text);
    }
    return prompt;
}
