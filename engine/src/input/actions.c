// From controls' values, through bindings, to action events.
#include "input/state.h"

#include <string.h>

#define DEFAULT_THRESHOLD 0.5F
#define DEFAULT_STICK_DEAD_ZONE 0.15F
// A pressed control lets go at this share of its threshold, so that a shaky finger does not chatter.
#define HYSTERESIS 0.8F

sage_binding_kind sg_binding_kind(const sage_binding *binding)
{
    if (binding->kind != SAGE_BIND_DEFAULT) return binding->kind;
    return binding->action->action->kind == SAGE_ACTION_DIGITAL ? SAGE_BIND_TRIGGER : SAGE_BIND_VALUE;
}

static uint32_t first_device(const sg_control *control)
{
    if (control->device == SAGE_DEVICE_GAMEPAD) return 0;
    return control->device == SAGE_DEVICE_KEYBOARD ? SG_KEYBOARD : SG_TOUCH;
}

static uint32_t last_device(const sg_control *control)
{
    return control->device == SAGE_DEVICE_GAMEPAD ? SAGE_MAX_GAMEPADS - 1 : first_device(control);
}

static uint8_t player_of(const sage_input *input, const sg_binding *binding, uint32_t device)
{
    const bool shared = device >= SAGE_MAX_GAMEPADS && binding->desc.player;
    return shared ? binding->desc.player : input->devices[device].info.player;
}

static sage_vec2 raw_value(const sage_input *input, const sg_binding *binding, uint32_t device)
{
    const size_t source = sg_control_source(binding->control);
    return sg_control_read(binding->control, input->devices[device].values[source]);
}

static bool is_pressed(const sage_input *input, const sg_binding *binding, uint32_t device)
{
    float threshold = binding->desc.threshold > 0 ? binding->desc.threshold : DEFAULT_THRESHOLD;
    if (binding->pressed >> device & 1) threshold *= HYSTERESIS;
    return sg_length2(raw_value(input, binding, device)) >= threshold;
}

static sage_vec2 scaled(sage_vec2 v, float by)
{
    return (sage_vec2){v.x * by, v.y * by};
}

static bool is_zero(sage_vec2 v)
{
    return v.x == 0 && v.y == 0;
}

// An axis at rest stays at zero, even outside the range.
static sage_vec2 clamped(sage_vec2 v, float min, float max)
{
    return (sage_vec2){v.x == 0 ? 0 : sage_clampf(v.x, min, max), v.y == 0 ? 0 : sage_clampf(v.y, min, max)};
}

static sage_vec2 past_dead_zone(const sg_binding *binding, sage_vec2 v)
{
    const sg_control *control = binding->control;
    float zone = sage_maxf(binding->desc.dead_zone, 0);
    if (binding->desc.dead_zone == 0 && control->kind == SG_SOURCE_STICK) zone = DEFAULT_STICK_DEAD_ZONE;
    const float length = sg_length2(v);
    if (length <= zone) return (sage_vec2){0};
    if (sg_control_is_relative(control) || control->kind == SG_SOURCE_POINTER) return v;
    return scaled(v, (sage_minf(length, 1) - zone) / (1 - zone) / length);
}

static float scale_of(const sg_binding *binding)
{
    return binding->desc.scale == 0 ? 1 : binding->desc.scale;
}

static sage_vec2 pointed(const sg_binding *binding, float amount)
{
    const sage_direction direction = binding->desc.direction;
    if (direction == SAGE_DIRECTION_LEFT || direction == SAGE_DIRECTION_DOWN) amount = -amount;
    const bool vertical =
        direction >= SAGE_DIRECTION_UP && binding->desc.action->action->kind == SAGE_ACTION_TWO_AXIS;
    return vertical ? (sage_vec2){0, amount} : (sage_vec2){amount, 0};
}

static sage_vec2 shaped(const sg_binding *binding, sage_vec2 v)
{
    const sage_binding *desc = &binding->desc;
    v = scaled(v, scale_of(binding));
    if (desc->invert_x) v.x = -v.x;
    if (desc->invert_y) v.y = -v.y;
    return desc->min == 0 && desc->max == 0 ? v : clamped(v, desc->min, desc->max);
}

// What an action's bindings add up to. Two keys for one direction are no stronger than one, opposite ones
// cancel, the strongest of keys and sticks wins, and motion adds to it.
typedef struct mix {
    sage_vec2 most, least, stick, motion;
    float reach;
} mix;

static void mix_direction(mix *m, sage_vec2 v, float reach)
{
    if (is_zero(v)) return;
    m->most = (sage_vec2){sage_maxf(m->most.x, v.x), sage_maxf(m->most.y, v.y)};
    m->least = (sage_vec2){sage_minf(m->least.x, v.x), sage_minf(m->least.y, v.y)};
    m->reach = sage_maxf(m->reach, sage_maxf(reach, sg_length2(v)));
}

static void mix_binding(mix *m, const sage_input *input, const sg_binding *binding, uint32_t device)
{
    const bool follows = sg_binding_kind(&binding->desc) == SAGE_BIND_VALUE;
    const bool down = (follows ? binding->pressed : binding->firing) >> device & 1;
    if (binding->desc.action->action->kind == SAGE_ACTION_DIGITAL) {
        mix_direction(m, (sage_vec2){down ? 1.0F : 0.0F, 0}, 1);
        return;
    }
    if (!follows) {
        if (down) mix_direction(m, shaped(binding, pointed(binding, 1)), 0);
        return;
    }
    const bool two_axes = sg_control_has_two_axes(binding->control);
    sage_vec2 v = past_dead_zone(binding, raw_value(input, binding, device));
    v = shaped(binding, two_axes ? v : pointed(binding, v.x));
    if (sg_control_is_relative(binding->control)) {
        m->motion = (sage_vec2){m->motion.x + v.x, m->motion.y + v.y};
    } else if (!two_axes) {
        mix_direction(m, v, fabsf(scale_of(binding)));
    } else if (sg_length2(v) > sg_length2(m->stick)) {
        m->stick = v;
    }
}

static void evaluate(const sage_input *input, sg_action *action, uint8_t player)
{
    mix m = {0};
    mix_direction(&m, action->players[player].toggled, 0);
    for (const sg_binding *binding = action->first; binding; binding = binding->next) {
        if (!binding->live) continue;
        for (uint32_t d = first_device(binding->control); d <= last_device(binding->control); d++) {
            if (player_of(input, binding, d) == player) mix_binding(&m, input, binding, d);
        }
    }
    sage_vec2 v = {m.most.x + m.least.x, m.most.y + m.least.y};
    const float length = sg_length2(v);
    if (length > m.reach) v = scaled(v, m.reach / length);
    if (sg_length2(m.stick) > sg_length2(v)) v = m.stick;
    action->players[player].steady = v;
    action->players[player].motion = m.motion;
}

sage_action_value sg_action_value(const sg_action *action, uint8_t player, sage_vec2 motion)
{
    const sage_vec2 steady = action->players[player].steady;
    sage_vec2 v = {steady.x + motion.x, steady.y + motion.y};
    const sage_action *declared = action->type->action;
    const bool ranged = declared->min != 0 || declared->max != 0;
    if (declared->kind == SAGE_ACTION_DIGITAL)
        v = (sage_vec2){is_zero(v) ? 0.0F : 1.0F, 0};
    else
        v = clamped(v, ranged ? declared->min : -1, ranged ? declared->max : 1);
    return (sage_action_value){.x = v.x, .y = v.y, .down = !is_zero(v), .player = player};
}

// When a change is broadcast. A button's goes out at once, so that no tap is lost. A stick's waits for the
// end of the frame unless it starts or ends the action, and motion always waits, so that it counts once.
typedef enum urgency { AT_ONCE, IF_DOWN_CHANGES, AT_FRAME_END } urgency;

static void update(sage_input *input, sg_action *action, uint8_t player, urgency when)
{
    sg_held *held = &action->players[player];
    held->dirty = true;
    if (when == AT_FRAME_END) return;
    evaluate(input, action, player);
    const sage_action_value value = sg_action_value(action, player, held->motion);
    sage_action_state *state = &held->state;
    if (when == IF_DOWN_CHANGES && value.down == state->down) return;
    // Motion is news even when it equals the last frame's.
    const bool changed = !is_zero(held->motion) || value.x != state->x || value.y != state->y;
    // If the bus is full the action stays dirty, and is tried again.
    if (changed && sg_input_emit(input, action->type, &value) != SAGE_OK) return;
    held->dirty = false;
    *state = (sage_action_state){.x = value.x,
                                 .y = value.y,
                                 .down = value.down,
                                 .pressed = state->pressed || (value.down && !state->down),
                                 .released = state->released || (!value.down && state->down)};
}

static void tap(sage_input *input, sg_binding *binding, uint32_t device)
{
    const uint8_t player = player_of(input, binding, device);
    binding->firing |= 1U << device;
    update(input, binding->action, player, AT_ONCE);
    binding->firing &= ~(1U << device);
    update(input, binding->action, player, AT_ONCE);
}

static void on_press(sage_input *input, sg_binding *binding, uint32_t device)
{
    const sage_binding_kind kind = sg_binding_kind(&binding->desc);
    if (!binding->live || kind == SAGE_BIND_VALUE) return;
    if (kind == SAGE_BIND_TOGGLE) {
        sage_vec2 *toggled = &binding->action->players[player_of(input, binding, device)].toggled;
        const sage_vec2 on = shaped(binding, pointed(binding, 1));
        const bool digital = binding->desc.action->action->kind == SAGE_ACTION_DIGITAL;
        const bool was_on = digital ? !is_zero(*toggled) : toggled->x == on.x && toggled->y == on.y;
        *toggled = was_on ? (sage_vec2){0} : on;
        return;
    }
    binding->armed |= 1U << device;
    if (binding->desc.edge == SAGE_EDGE_BOTH) binding->firing |= 1U << device;
    if (binding->desc.edge == SAGE_EDGE_PRESS) tap(input, binding, device);
}

static void on_release(sage_input *input, sg_binding *binding, uint32_t device)
{
    if (binding->armed >> device & 1 && binding->desc.edge == SAGE_EDGE_RELEASE) tap(input, binding, device);
    binding->armed &= ~(1U << device);
    binding->firing &= ~(1U << device);
}

void sg_input_move(sage_input *input, uint32_t device, const sg_control *source, sage_vec2 value)
{
    const size_t index = sg_control_source(source);
    const sage_vec2 before = input->devices[device].values[index];
    input->devices[device].values[index] = value;
    sg_binding *bindings = input->bindings.items;
    for (size_t i = 0; i < input->bindings.count; i++) {
        sg_binding *binding = &bindings[i];
        if (sg_control_source(binding->control) != index) continue;
        binding->action->players[player_of(input, binding, device)].touched = true;
        const bool pressed = is_pressed(input, binding, device);
        if (pressed == (binding->pressed >> device & 1)) continue;
        binding->pressed ^= 1U << device;
        (pressed ? on_press : on_release)(input, binding, device);
    }
    urgency when = source->kind == SG_SOURCE_BUTTON ? AT_ONCE : IF_DOWN_CHANGES;
    if (sg_control_is_relative(source)) when = AT_FRAME_END;
    for (size_t i = 0; i < input->bindings.count; i++) {
        if (sg_control_source(bindings[i].control) != index) continue;
        const uint8_t player = player_of(input, &bindings[i], device);
        sg_held *held = &bindings[i].action->players[player];
        if (held->touched) update(input, bindings[i].action, player, when);
        held->touched = false;
    }
    if (input->capturing && sg_input_offer(input, source, before, value)) sg_input_refresh(input);
}

static void update_all(sage_input *input)
{
    for (size_t i = 0; i < input->action_count; i++) {
        for (uint8_t player = 0; player < SAGE_MAX_PLAYERS; player++) {
            update(input, &input->actions[i], player, IF_DOWN_CHANGES);
        }
    }
}

void sg_input_release(sage_input *input, uint32_t device)
{
    memset(input->devices[device].values, 0, sizeof input->devices[device].values);
    for (size_t i = 0; i < input->bindings.count; i++) {
        sg_binding *binding = &input->bindings.items[i];
        binding->pressed &= ~(1U << device);
        binding->armed &= ~(1U << device);
        binding->firing &= ~(1U << device);
    }
    update_all(input);
}

void sg_input_flush(sage_input *input)
{
    for (size_t i = 0; i < input->action_count; i++) {
        for (uint8_t player = 0; player < SAGE_MAX_PLAYERS; player++) {
            if (input->actions[i].players[player].dirty) update(input, &input->actions[i], player, AT_ONCE);
        }
    }
}

// The highest context that is on and lower than `height`.
static const sg_context *context_under(const sage_input *input, uint64_t height)
{
    const sg_context *best = NULL;
    for (size_t i = 0; i < input->context_count; i++) {
        const sg_context *context = &input->contexts[i];
        if (context->height && context->height < height && (!best || context->height > best->height)) {
            best = context;
        }
    }
    return best;
}

static void find_live_bindings(sage_input *input)
{
    sg_binding *bindings = input->bindings.items;
    const size_t count = input->bindings.count;
    for (size_t i = 0; i < count; i++) bindings[i].live = !bindings[i].context;
    unsigned taken[SG_MAX_CONTROLS] = {0};
    for (const sg_context *context = context_under(input, UINT64_MAX); context;
         context = context->exclusive ? NULL : context_under(input, context->height)) {
        for (size_t i = 0; i < count; i++) {
            const sg_control *control = bindings[i].control;
            if (bindings[i].context != context) continue;
            bindings[i].live = !(taken[sg_control_source(control)] & sg_control_reach(control));
        }
        for (size_t i = 0; i < count; i++) {
            const sg_control *control = bindings[i].control;
            if (bindings[i].context == context)
                taken[sg_control_source(control)] |= sg_control_reach(control);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const bool typed = input->typing && bindings[i].control->device == SAGE_DEVICE_KEYBOARD;
        const bool lent = input->pointer_lent && sg_control_is_mouse(bindings[i].control);
        if (input->capturing || typed || lent) bindings[i].live = false;
    }
}

static void forget_unbound_toggle(sg_action *action)
{
    for (const sg_binding *binding = action->first; binding; binding = binding->next) {
        if (binding->desc.kind == SAGE_BIND_TOGGLE) return;
    }
    for (size_t i = 0; i < SAGE_MAX_PLAYERS; i++) action->players[i].toggled = (sage_vec2){0};
}

void sg_input_refresh(sage_input *input)
{
    input->stale = false;
    find_live_bindings(input);
    for (size_t i = 0; i < input->action_count; i++) input->actions[i].first = NULL;
    for (size_t i = input->bindings.count; i-- > 0;) {
        sg_binding *binding = &input->bindings.items[i];
        binding->next = binding->action->first;
        binding->action->first = binding;
        // A new binding learns what is already held, so that it is not taken for a press.
        for (uint32_t d = first_device(binding->control); d <= last_device(binding->control); d++) {
            if (is_pressed(input, binding, d)) binding->pressed |= 1U << d;
        }
        if (!binding->live) binding->armed = binding->firing = 0;
    }
    for (size_t i = 0; i < input->action_count; i++) forget_unbound_toggle(&input->actions[i]);
    update_all(input);
}

void sg_input_correct(sage_input *input, const sg_action *action, sage_action_value value, bool quiet)
{
    const sage_action_state believed = sage_sim_action(sage_bus_sim(input->bus), value.player, action->type);
    if (value.x == believed.x && value.y == believed.y && value.down == believed.down) return;
    sage_bus_emit(input->bus, &(sage_event){.type = action->type,
                                            .payload = &value,
                                            .sender_name = "input",
                                            .target_name = quiet ? "input" : NULL});
}

void sg_input_reconcile(sage_input *input)
{
    for (size_t i = 0; i < input->action_count; i++) {
        const sg_action *action = &input->actions[i];
        for (uint8_t player = 0; player < SAGE_MAX_PLAYERS; player++) {
            // The last frame's motion is spent, and a second "down" would make a key that loads a save load
            // it again for as long as it is held.
            const sage_action_value value = sg_action_value(action, player, (sage_vec2){0});
            sg_input_correct(input, action, value,
                             value.down && action->type->action->kind == SAGE_ACTION_DIGITAL);
        }
    }
}
