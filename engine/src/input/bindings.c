// The list of bindings: checking, changing, conflicts and capture.
#include "input/state.h"

#include <stdio.h>
#include <string.h>

// How far a control must travel to be captured: well past any drift. For motion it is pixels in a frame.
#define CAPTURE_TRAVEL 0.6F
#define CAPTURE_PIXELS 16.0F
// Keeps every product of a scale and a device's value finite.
#define LARGEST_NUMBER 1e6F

// What is wrong with a binding's settings, or NULL.
static const char *fault_in(const sage_binding *desc, const sg_control *control)
{
    const float numbers[] = {desc->threshold, desc->dead_zone, desc->scale, desc->min, desc->max};
    for (size_t i = 0; i < SAGE_COUNT(numbers); i++) {
        if (!(fabsf(numbers[i]) <= LARGEST_NUMBER)) return "a number is not between -1000000 and 1000000";
    }
    if ((unsigned)desc->kind > SAGE_BIND_VALUE) return "its kind is unknown";
    if ((unsigned)desc->edge > SAGE_EDGE_RELEASE) return "its edge is unknown";
    if ((unsigned)desc->direction > SAGE_DIRECTION_DOWN) return "its direction is unknown";
    if (desc->player >= SAGE_MAX_PLAYERS) return "its player is past the last";
    const bool bounded = !sg_control_is_relative(control);
    if (desc->threshold < 0 || (bounded && desc->threshold > 1)) return "threshold must be from 0 to 1";
    if (bounded && desc->dead_zone >= 1) return "dead_zone must be less than 1";
    if (desc->min > desc->max) return "min is more than max";
    const sage_binding_kind kind = sg_binding_kind(desc);
    if (desc->edge != SAGE_EDGE_BOTH && kind != SAGE_BIND_TRIGGER) return "only a trigger has an edge";
    const sage_action *action = desc->action->action;
    if (control->kind == SG_SOURCE_POINTER &&
        (kind != SAGE_BIND_VALUE || action->kind == SAGE_ACTION_DIGITAL))
        return "a position is a value, for an action with axes";
    if (control->kind == SG_SOURCE_POINTER && control->part != SG_PART_Y && desc->scale == 0 &&
        action->min == 0 && action->max == 0)
        return "a wide picture reaches past 1, so give the action a range, such as .min = -4, .max = 4";
    if (kind == SAGE_BIND_VALUE && desc->action->action->kind == SAGE_ACTION_ANALOG &&
        sg_control_has_two_axes(control)) {
        return "the action has one axis, so add X or Y to the control's name";
    }
    return NULL;
}

static sage_status resolve(sage_input *input, const sage_binding *desc, sg_binding *binding)
{
    sage_error *error = &input->error;
    const char *control = desc->control ? desc->control : "";
    *binding = (sg_binding){.desc = *desc,
                            .control = sg_control_find(control),
                            .context = sg_input_find_context(input, desc->context),
                            .action = sg_input_find_action(input, desc->action)};
    const char *event = desc->action ? desc->action->name : "nothing";
    if (!binding->action || !desc->action) {
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND,
                              "\"%s\" is bound to %s, which is not an action in the game's table", control,
                              event);
    }
    if (!binding->control) {
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND,
                              "%s is bound to \"%s\", which is no control: names look like KeyW, Digit1, "
                              "ArrowUp, MouseLeft and PadSouth",
                              event, control);
    }
    if (desc->context && !binding->context) {
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND,
                              "%s is bound to %s in the context \"%s\", which is not declared", event,
                              control, desc->context);
    }
    const char *fault = fault_in(desc, binding->control);
    if (fault)
        return sage_error_set(error, SAGE_ERROR_INVALID, "%s is bound to %s: %s", event, control, fault);
    binding->desc.control = binding->control->name;
    binding->desc.context = binding->context ? binding->context->name : NULL;
    return SAGE_OK;
}

// An action's default range suits a stick. Unscaled, the mouse would be held to a pixel a frame.
static void warn_of_clamped_mouse(sage_input *input, const sg_binding *binding)
{
    const sage_binding *desc = &binding->desc;
    const sage_action *action = desc->action->action;
    if (binding->control->kind != SG_SOURCE_MOTION || !sg_control_is_mouse(binding->control) ||
        sg_binding_kind(desc) != SAGE_BIND_VALUE || desc->scale != 0 || action->min != 0 || action->max != 0)
        return;
    sage_log(&input->logger, SAGE_LOG_WARNING, SAGE_ERROR_INVALID,
             "%s is bound to %s, which counts pixels, but stops at 1; give the action a range, such as "
             ".min = -1000, .max = 1000",
             desc->action->name, desc->control);
}

sage_status sg_bindings_add(sage_input *input, sg_binding_list *list, const sage_binding *desc)
{
    sg_binding binding;
    if (resolve(input, desc, &binding)) return input->error.status;
    if (list->count == SAGE_MAX_BINDINGS) {
        return sage_error_set(&input->error, SAGE_ERROR_LIMIT, "there can be %d bindings", SAGE_MAX_BINDINGS);
    }
    if (list == &input->bindings) warn_of_clamped_mouse(input, &binding);
    if (SG_APPEND(&input->allocator, *list, binding)) return SAGE_OK;
    return sage_error_set(&input->error, SAGE_ERROR_MEMORY, "no memory for a binding");
}

void sg_bindings_replace(sage_input *input, sg_binding_list list)
{
    sage_free(&input->allocator, input->bindings.items);
    input->bindings = list;
    input->capturing = false;
    input->stale = true;
}

const sage_binding *sage_input_binding_at(const sage_input *input, size_t index)
{
    return index < input->bindings.count ? &input->bindings.items[index].desc : NULL;
}

sage_status sage_input_bind(sage_input *input, const sage_binding *binding)
{
    if (sg_bindings_add(input, &input->bindings, binding)) return sg_input_report(input);
    input->stale = true;
    return SAGE_OK;
}

static sage_status check_index(sage_input *input, size_t index)
{
    if (index < input->bindings.count) return SAGE_OK;
    return sg_input_fail(input, SAGE_ERROR_NOT_FOUND, "there is no binding %zu: there are %zu", index,
                         input->bindings.count);
}

sage_status sage_input_unbind(sage_input *input, size_t index)
{
    if (check_index(input, index)) return input->error.status;
    sg_binding *items = input->bindings.items;
    memmove(items + index, items + index + 1, (--input->bindings.count - index) * sizeof *items);
    if (input->capture_index == index) input->capturing = false;
    if (input->capture_index > index) input->capture_index--;
    input->stale = true;
    return SAGE_OK;
}

sage_status sage_input_rebind(sage_input *input, size_t index, const char *control)
{
    if (check_index(input, index)) return input->error.status;
    sg_binding *binding = &input->bindings.items[index];
    sage_binding desc = binding->desc;
    desc.control = control;
    sg_binding changed;
    if (resolve(input, &desc, &changed)) return sg_input_report(input);
    if (changed.control != binding->control) *binding = changed;
    input->stale = true;
    return SAGE_OK;
}

sage_status sage_input_reset_bindings(sage_input *input)
{
    sg_binding_list list = {0};
    for (size_t i = 0; i < input->defaults.count; i++) {
        if (sg_bindings_add(input, &list, &input->defaults.items[i].desc)) {
            sage_free(&input->allocator, list.items);
            return sg_input_report(input);
        }
    }
    sg_bindings_replace(input, list);
    return SAGE_OK;
}

size_t sage_input_conflicts(const sage_input *input, size_t index, const char *control, size_t *indices,
                            size_t capacity)
{
    const sg_control *wanted = sg_control_find(control);
    if (!wanted || index >= input->bindings.count) return 0;
    const sg_context *context = input->bindings.items[index].context;
    size_t count = 0;
    for (size_t i = 0; i < input->bindings.count; i++) {
        const sg_binding *other = &input->bindings.items[i];
        // Of two different contexts only the upper gets a control, so they never fire together.
        if (i == index || (context && other->context && context != other->context)) continue;
        if (sg_control_source(other->control) != sg_control_source(wanted)) continue;
        if (!(sg_control_reach(other->control) & sg_control_reach(wanted))) continue;
        if (count < capacity) indices[count] = i;
        count++;
    }
    return count;
}

sage_status sage_input_capture(sage_input *input, size_t index)
{
    if (check_index(input, index)) return input->error.status;
    input->capturing = true;
    input->capture_index = index;
    input->stale = true;
    return SAGE_OK;
}

void sage_input_cancel_capture(sage_input *input)
{
    if (input->capturing) input->stale = true;
    input->capturing = false;
}

bool sage_input_is_capturing(const sage_input *input)
{
    return input->capturing;
}

// The part of `source` that can take the place of `old`: like for like, with a stick's direction counting
// as a button. NULL if there is none.
static const sg_control *suitable_part(const sg_control *old, const sg_control *source, sage_vec2 value)
{
    if (source->device != old->device) return NULL;
    if (source->kind == SG_SOURCE_POINTER) return old->kind == SG_SOURCE_POINTER ? old : NULL;
    const bool upright = fabsf(value.y) > fabsf(value.x);
    const bool has_parts = sg_control_has_two_axes(source);
    if (sg_control_has_two_axes(old)) return source->kind == old->kind ? source : NULL;
    if (old->part == SG_PART_X || old->part == SG_PART_Y || old->kind == SG_SOURCE_WHEEL) {
        if (has_parts) return source + (upright ? SG_PART_Y : SG_PART_X);
        return source->kind == SG_SOURCE_BUTTON ? NULL : source;
    }
    if (sg_control_is_relative(source)) return NULL;
    if (!has_parts) return source;
    if (upright) return source + (value.y > 0 ? SG_PART_UP : SG_PART_DOWN);
    return source + (value.x > 0 ? SG_PART_RIGHT : SG_PART_LEFT);
}

bool sg_input_offer(sage_input *input, const sg_control *source, sage_vec2 before, sage_vec2 now)
{
    const float travel = source->kind == SG_SOURCE_MOTION ? CAPTURE_PIXELS : CAPTURE_TRAVEL;
    if (sg_length2(before) >= travel || sg_length2(now) < travel) return false;
    sage_capture capture = {.binding = (uint32_t)input->capture_index};
    if (strcmp(source->name, "Escape") != 0 && strcmp(source->name, "PadStart") != 0) {
        const sg_control *part = suitable_part(input->bindings.items[capture.binding].control, source, now);
        if (!part) return false;
        snprintf(capture.control, sizeof capture.control, "%s", part->name);
        capture.conflicts = (uint32_t)sage_input_conflicts(input, capture.binding, part->name, NULL, 0);
    }
    input->capturing = false;
    sg_input_emit(input, &sage_input_captured, &capture);
    return true;
}
