// Calls of entity.h, batch.h and bus.h with the C types of a game's declarations checked. C only.
#ifndef SAGE_TYPED_H
#define SAGE_TYPED_H

#include <sage/batch.h>
#include <sage/declare.h>
#include <sage/inline.h>

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression): arguments are types and members

// SAGE_SPAWN(sim, "Player", SAGE_WITH(health, hp, 50)), with any number of overrides.
#define SAGE_SPAWN(sim, ...) SAGE_SPAWN_(sim, __VA_ARGS__, {0})
// SAGE_SPAWN_AS(sim, "Player", "hero", overrides...), with a chosen id.
#define SAGE_SPAWN_AS(sim, class_name, ...) SAGE_SPAWN_AS_(sim, class_name, __VA_ARGS__, {0})

// A behavior's state on an entity, or NULL.
#define SAGE_GET(entity, behavior) ((const behavior##_state *)sg_entity_get_inline(entity, &behavior))
#define SAGE_MUT(entity, behavior) ((behavior##_mutable *)sg_entity_mutate_inline(entity, &behavior))
#define SAGE_BATCH_GET(batch, behavior) ((const behavior##_state *)sage_batch_get(batch, &behavior))
#define SAGE_BATCH_STATES(batch, behavior) ((behavior##_mutable *)sage_batch_states(batch, &behavior))
// A system's described state in a simulation, or NULL.
#define SAGE_SYSTEM_GET(sim, system) ((const system##_system_state *)sage_system_get(sim, &system))
#define SAGE_SYSTEM_MUT(sim, system) ((system##_system_state *)sage_system_mutate(sim, &system))
// SAGE_SET(entity, health, hp, 50)
#define SAGE_SET(entity, behavior, member, ...) \
    sage_entity_set(entity, (const sage_override[]){SAGE_WITH(behavior, member, __VA_ARGS__), {0}})
// The same for a string field, when the text is not a literal.
#define SAGE_SET_TEXT(entity, behavior, member, text) \
    sage_entity_set(entity, (const sage_override[]){SAGE_WITH_TEXT(behavior, member, text), {0}})

// SAGE_ADD_SCALED(states, count, Motion, position, velocity, dt) in a batch. The second form also keeps
// each sum from `least` to `most`.
#define SAGE_ADD_SCALED(states, count, State, target, source, by) \
    SAGE_ADD_SCALED_(states, count, State, target, source, .scale = by)
#define SAGE_ADD_SCALED_WITHIN(states, count, State, target, source, by, least, most) \
    SAGE_ADD_SCALED_(states, count, State, target, source, .scale = by, .bounded = true, .low = least, \
                     .high = most)

// SAGE_EMIT(self, damage, (Damage){.amount = 3}), or SAGE_EMIT(self, opened) with no payload.
#define SAGE_EMIT(self, ...) SAGE_EMIT_(self, 0, false, __VA_ARGS__)
#define SAGE_SEND(self, target, ...) SAGE_EMIT_(self, target, true, __VA_ARGS__)
#define SAGE_SEND_NAMED(self, target, ...) \
    sage_entity_send_named(self, target, SAGE_TYPE_AND_PAYLOAD_(__VA_ARGS__))
#define SAGE_BATCH_EMIT(batch, index, ...) sage_batch_emit(batch, index, SAGE_TYPE_AND_PAYLOAD_(__VA_ARGS__))
#define SAGE_BATCH_SEND(batch, index, target, ...) \
    sage_batch_send(batch, index, target, SAGE_TYPE_AND_PAYLOAD_(__VA_ARGS__))
// SAGE_POST(bus, "level", damage, payload) broadcasts from a plain name; SAGE_POST_TO adds a target id.
#define SAGE_POST(bus, from, ...) SAGE_POST_TO(bus, from, 0, __VA_ARGS__)
#define SAGE_POST_TO(bus, from, to, ...) \
    sage_bus_emit(bus, &(const sage_event){.sender_name = from, .target = to, SAGE_CARRYING(__VA_ARGS__)})
// The type and payload members of a sage_event's initializer.
#define SAGE_CARRYING(...) .type = &SAGE_FIRST_(__VA_ARGS__, ~), .payload = SAGE_VALUE_(_payload, __VA_ARGS__)

// The payload if the event has this type, else NULL.
#define SAGE_PAYLOAD(event, type) ((const type##_payload *)sage_event_payload(event, &type))

// SAGE_CALL(entity, &result, heal, 10). The result may be NULL, and arguments of sage_none are left out.
#define SAGE_CALL(entity, result, ...) \
    sage_entity_call(entity, &SAGE_FIRST_(__VA_ARGS__, ~), SAGE_VALUE_(_arguments, __VA_ARGS__), \
        _Generic(result, SAGE_JOIN_(SAGE_FIRST_(__VA_ARGS__, ~), _result) *: result, void *: result))

// SAGE_EACH (enemy, sim, .tag = "enemy") { ... } loops over a sage_query.
#define SAGE_EACH(entity, simulation, ...) \
    for (sage_cursor entity##_cursor, *entity##_open = \
             (sage_cursor_start(&entity##_cursor, simulation, (sage_query){__VA_ARGS__}), &entity##_cursor); \
         entity##_open; entity##_open = NULL) \
        for (sage_entity entity; (entity = sage_cursor_next(entity##_open)).id;)
// SAGE_EACH_GET (enemy, life, sim, health, .tag = "enemy") { ... life->hp ... } loops over those matches that
// have the behavior, with its state. It takes them in runs, and is several times as fast as SAGE_EACH with
// SAGE_GET. The second form writes, wherever SAGE_MUT may.
#define SAGE_EACH_GET(entity, state, simulation, behavior, ...) \
    SAGE_EACH_IN_RUNS_(sage_run_start, const behavior##_state, entity, state, simulation, behavior, __VA_ARGS__)
#define SAGE_EACH_MUT(entity, state, simulation, behavior, ...) \
    SAGE_EACH_IN_RUNS_(sage_run_start_mutable, behavior##_mutable, entity, state, simulation, behavior, __VA_ARGS__)

// ---- Private: what the macros are made of ----

// Only the last loop repeats, so `break` leaves them all.
#define SAGE_EACH_IN_RUNS_(start, State, entity, state, simulation, behavior, ...) \
    for (sage_run entity##_run, *entity##_open = \
             ((void)start(&entity##_run, simulation, (sage_query){__VA_ARGS__}, &behavior), &entity##_run); \
         entity##_open; entity##_open = NULL) \
        for (sg_run_place entity##_place = {0}; entity##_open; entity##_open = NULL) \
            for (sage_entity entity = {entity##_run.sim, 0}; entity##_open; entity##_open = NULL) \
                for (State *state; sg_run_advance(&entity##_run, &entity##_place) && \
                     (entity.id = entity##_run.ids[entity##_place.next - 1], (void)entity, \
                      state = (State *)entity##_run.states[entity##_place.next - 1], (void)state, true);)

#define SAGE_SPAWN_(sim, class_name, ...) SAGE_SPAWN_AS_(sim, class_name, NULL, __VA_ARGS__)
#define SAGE_SPAWN_AS_(sim, class_name, id, ...) \
    sage_sim_spawn(sim, class_name, id, (const sage_override[]){__VA_ARGS__})

#define SAGE_IS_FLOATS_(value) \
    _Generic(value, float: 1, float *: 1, sage_vec2: 1, sage_vec3: 1, sage_vec4: 1, default: 0)
#define SAGE_ADD_SCALED_(states, count, State, target, source, ...) \
    (SAGE_REQUIRE_(SAGE_IS_FLOATS_((states)->target) && SAGE_IS_FLOATS_((states)->source) && \
                   sizeof (states)->target == sizeof (states)->source, both_fields_must_be_as_many_floats), \
     sage_add_scaled(_Generic(states, State *: states), count, &(const sage_scaled_add){.stride = sizeof(State), \
         .to = offsetof(State, target), .from = offsetof(State, source), .size = sizeof (states)->target, \
         __VA_ARGS__}))

#define SAGE_EMIT_(self, target, targeted, ...) \
    sg_emit_inline(self, target, targeted, SAGE_TYPE_AND_PAYLOAD_(__VA_ARGS__), \
        SAGE_PAYLOAD_SIZE_(SAGE_JOIN_(SAGE_FIRST_(__VA_ARGS__, ~), _payload)))
#define SAGE_PAYLOAD_SIZE_(Payload) _Generic((Payload *)0, sage_none *: (size_t)0, default: sizeof(Payload))
#define SAGE_TYPE_AND_PAYLOAD_(...) &SAGE_FIRST_(__VA_ARGS__, ~), SAGE_VALUE_(_payload, __VA_ARGS__)
#define SAGE_VALUE_(suffix, ...) SAGE_JOIN_(SAGE_VALUE_, SAGE_ONE_OR_MORE_(__VA_ARGS__))(suffix, __VA_ARGS__)
#define SAGE_VALUE_ONE_(suffix, owner) \
    (SAGE_REQUIRE_(_Generic((owner##suffix *)0, sage_none *: 1, default: 0), a_value_is_needed_for_##owner), \
     (const void *)0)
#define SAGE_VALUE_MORE_(suffix, owner, ...) \
    (SAGE_REQUIRE_(SAGE_FITS_(owner##suffix, (__VA_ARGS__)), the_value_is_of_the_wrong_type_for_##owner), \
     (const owner##suffix[1]){__VA_ARGS__})
// The compiler's error quotes `message`. A _Static_assert would have to sit in a struct, where clang takes a
// compound literal to be at file scope and refuses one that is not constant.
#define SAGE_REQUIRE_(condition, message) (void)_Generic( \
    _Generic((char (*)[1 + (condition)])0, char (*)[2]: 0, default: (struct message *)0), int: 0)
// C gives `true`, enum constants and plain literals the type int, so an int suits any integer.
#define SAGE_FITS_(Type, value) (_Generic(value, Type: 1, default: 0) || \
    (_Generic(value, int: 1, default: 0) && _Generic((Type *)0, bool *: 1, int8_t *: 1, int16_t *: 1, \
        int64_t *: 1, uint8_t *: 1, uint16_t *: 1, uint32_t *: 1, uint64_t *: 1, \
        default: _Generic((Type *)0, sage_id *: 1, default: 0))))

// NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression)
// clang-format on

#endif
