// Field tables of the engine's structs, so that TypeScript knows no offset. Each lists the members that the
// runtime uses, which sees their names in camelCase: see web/runtime/src/native/records.ts.
#include "web.h"

#include <sage/declare.h>

// The runtime's own kind, after sage_kind's last: a `const char *`.
static const sage_type text = {.name = "text", .kind = SAGE_KIND_QUAT + 1, .size = sizeof(char *)};

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): arguments are types and members
#define AS_(Struct, member, type) SAGE_MEMBER_(Struct, member, &type)
#define AS(member, type) (AS_, member, type)
#define TEXT(member) AS(member, text)
// A pointer, a size_t or an enum, as a number.
#define WORD(member) AS(member, sage_type_of_uint32_t)
// A count that stays below 2^53.
#define COUNT(member) AS(member, sage_type_of_sage_id)
#define RECORD(Type, ...) \
    {.name = #Type, .size = sizeof(Type), .fields = (const sage_field[]){SAGE_MAP_(SAGE_FIELD_, Type, __VA_ARGS__) {0}}}
#define WORDS(symbol, ...) \
    static const sage_type symbol = {.name = #symbol, .kind = SAGE_KIND_ENUM, .size = sizeof(int32_t), \
                                     .enumerators = (const sage_enumerator[]){__VA_ARGS__, {0}}}
// NOLINTEND(bugprone-macro-parentheses)

WORDS(log_level, {"debug", SAGE_LOG_DEBUG}, {"info", SAGE_LOG_INFO}, {"warning", SAGE_LOG_WARNING},
      {"error", SAGE_LOG_ERROR}, {"none", SAGE_LOG_NONE});
WORDS(quality, {"auto", SG_QUALITY_AUTO}, {"low", SG_QUALITY_LOW}, {"medium", SG_QUALITY_MEDIUM},
      {"high", SG_QUALITY_HIGH});
WORDS(action_kind, {"digital", SAGE_ACTION_DIGITAL}, {"analog", SAGE_ACTION_ANALOG},
      {"two_axis", SAGE_ACTION_TWO_AXIS});
WORDS(direction, {"right", SAGE_DIRECTION_RIGHT}, {"left", SAGE_DIRECTION_LEFT}, {"up", SAGE_DIRECTION_UP}, {"down", SAGE_DIRECTION_DOWN});
WORDS(binding_kind, {"default", SAGE_BIND_DEFAULT}, {"trigger", SAGE_BIND_TRIGGER}, {"toggle", SAGE_BIND_TOGGLE},
      {"value", SAGE_BIND_VALUE});
WORDS(edge, {"both", SAGE_EDGE_BOTH}, {"press", SAGE_EDGE_PRESS}, {"release", SAGE_EDGE_RELEASE});
WORDS(device, {"keyboard", SAGE_DEVICE_KEYBOARD}, {"gamepad", SAGE_DEVICE_GAMEPAD}, {"touch", SAGE_DEVICE_TOUCH});
WORDS(device_event, {"control", SAGE_INPUT_CONTROL}, {"motion", SAGE_INPUT_MOTION}, {"pointer", SAGE_INPUT_POINTER},
      {"wheel", SAGE_INPUT_WHEEL}, {"text", SAGE_INPUT_TEXT}, {"touch", SAGE_INPUT_TOUCH},
      {"touchEnd", SAGE_INPUT_TOUCH_END}, {"gamepadAdded", SAGE_INPUT_GAMEPAD_ADDED},
      {"gamepadRemoved", SAGE_INPUT_GAMEPAD_REMOVED}, {"focusLost", SAGE_INPUT_FOCUS_LOST},
      {"pointerLock", SAGE_INPUT_POINTER_LOCK});
WORDS(tape_mode, {"idle", SAGE_TAPE_IDLE}, {"recording", SAGE_TAPE_RECORDING}, {"replaying", SAGE_TAPE_REPLAYING},
      {"finished", SAGE_TAPE_FINISHED}, {"failed", SAGE_TAPE_FAILED});
WORDS(client_state, {"connecting", SAGE_CLIENT_CONNECTING}, {"loading", SAGE_CLIENT_LOADING},
      {"syncing", SAGE_CLIENT_SYNCING}, {"playing", SAGE_CLIENT_PLAYING}, {"closed", SAGE_CLIENT_CLOSED});
WORDS(place, {"position", SAGE_SOUND_AT_POSITION}, {"everywhere", SAGE_SOUND_EVERYWHERE});

static const sage_type records[] = {
    RECORD(sg_web_options, display, check_determinism, has_seed, seed, AS(log_level, log_level),
           AS(quality, quality), resolution_scale),
    RECORD(sg_web_host, WORD(engine), WORD(renderer)),
    RECORD(sage_error, WORD(status), message),
    RECORD(sage_writer, WORD(data), WORD(size)),
    RECORD(sage_vec2, x, y),
    RECORD(sage_vec3, x, y, z),

    RECORD(sage_class, TEXT(name), WORD(behaviors)),
    RECORD(sage_behavior, TEXT(name), WORD(state), WORD(operations)),
    RECORD(sage_operation, TEXT(name), WORD(arguments), WORD(result)),
    RECORD(sage_event_type, TEXT(name), WORD(payload), WORD(action)),
    RECORD(sage_action, TEXT(name), AS(kind, action_kind), TEXT(label)),

    RECORD(sage_event, WORD(type), WORD(payload), SAGE_ID(sender), SAGE_ID(target), TEXT(sender_name),
           TEXT(target_name)),
    RECORD(sage_token, WORD(bus), number),
    RECORD(sage_failure, WORD(status), TEXT(event), TEXT(subscriber), TEXT(message)),
    RECORD(sage_entity, WORD(sim), SAGE_ID(id)),
    RECORD(sage_ref, SAGE_ID(id), serial, sim),
    RECORD(sage_override, WORD(value), size, offset, WORD(behavior)),
    RECORD(sage_query, TEXT(tag), TEXT(class_name), TEXT(name), WORD(behavior)),

    RECORD(sage_frame, COUNT(number), elapsed, seconds, steps, fraction, dropped_seconds),
    RECORD(sage_tape, AS(mode, tape_mode), COUNT(position), COUNT(length), unverified, COUNT(skipped)),
    RECORD(sage_camera, position, rotation),
    RECORD(sage_pick, SAGE_ID(entity), point, normal, distance),
    RECORD(sage_file_read, done, WORD(bytes), WORD(size), WORD(expected)),
    RECORD(sage_display_size, width, height, pixel_ratio),
    RECORD(sg_render_target, width, height),
    RECORD(sg_render_stats, draw_calls, instances, culled, lights, COUNT(triangles)),

    RECORD(sage_action_state, x, y, down, pressed, released),
    RECORD(sage_binding, WORD(action), TEXT(control), TEXT(context), AS(direction, direction),
           AS(kind, binding_kind), AS(edge, edge), threshold, dead_zone, scale, invert_x, invert_y, min, max,
           player),
    RECORD(sage_label, text),
    RECORD(sage_device_change, AS(device, device)),
    RECORD(sage_device_event, AS(kind, device_event), TEXT(control), x, y, id, repeat, text),

    RECORD(sg_web_join, TEXT(room), TEXT(token), TEXT(name), identity, input_delay, max_prediction,
           timeout_seconds, smoothing_seconds, snap_distance),
    RECORD(sage_client_stats, AS(state, client_state), SAGE_TYPED(reason, sage_drop_reason), player, players,
           COUNT(tick), COUNT(confirmed_tick), round_trip, COUNT(rollbacks), COUNT(rerun_steps), COUNT(stalls),
           COUNT(resyncs), COUNT(bytes_sent), COUNT(bytes_received)),

    RECORD(sage_save_desc, TEXT(title), TEXT(summary)),
    RECORD(sage_save_info, slot, title, summary, level, saved_at, COUNT(tick), version, has_previous,
           WORD(status)),
    RECORD(sage_storage_change, TEXT(name), TEXT(previous), WORD(bytes), WORD(size)),

    RECORD(sage_sound_desc, TEXT(path), TEXT(channel), volume, pitch, fade_in, priority, AS(place, place),
           position, min_distance, max_distance, loop, while_paused),
    RECORD(sage_voice_mix, gain, pitch, positional, direction, loop, paused),
};
// clang-format on

#ifdef __wasm__
_Static_assert(offsetof(sage_type, enumerators) == 16 && sizeof(sage_field) == 20 &&
                   sizeof(sage_enumerator) == 8,
               "web/runtime/src/native/types.ts reads field tables by these offsets");
#endif

const sage_type *sg_web_record_at(size_t index)
{
    return index < SAGE_COUNT(records) ? &records[index] : NULL;
}
