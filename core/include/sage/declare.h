// Macros that fill the structs of types.h, event.h and game.h, and check types as they do. C only.
//
// Each definition goes in one .c file. To use it from others, put its SAGE_DECLARE_* line in a header.
#ifndef SAGE_DECLARE_H
#define SAGE_DECLARE_H

#include <sage/behaviors.h>
#include <sage/preprocessor.h>
#include <sage/system.h>

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression): arguments are types and members

// ---- Types ----

// SAGE_STRUCT(Health, hp, max) lists every member of a struct, up to 48, and does not compile if one is left
// out. A bare name serves for bool, fixed-width integers, float, double, vectors, quaternions and char
// arrays. Others name their kind:
#define SAGE_ID(member) (SAGE_TYPED_FIELD_, member, sage_id)            // a sage_id
#define SAGE_TYPED(member, Type) (SAGE_TYPED_FIELD_, member, Type)        // an enum or a nested struct
#define SAGE_ARRAY(member) (SAGE_ARRAY_FIELD_, member, ~)                 // of what a bare name serves for
#define SAGE_ARRAY_OF(member, Type) (SAGE_TYPED_ARRAY_FIELD_, member, Type) // of enums, structs or sage_id
#define SAGE_STRUCT(Type, ...) \
    const sage_type sage_type_of_##Type = {.name = #Type, .kind = SAGE_KIND_STRUCT, .size = sizeof(Type), \
        .fields = (const sage_field[]){SAGE_MAP_(SAGE_FIELD_, Type, __VA_ARGS__) {0}}}; \
    SAGE_FIND_IF_WHOLE_(Type, __VA_ARGS__) \
    _Static_assert(sg_is_whole_##Type, "SAGE_STRUCT leaves out a member of " #Type)

// SAGE_ENUM(Mode, PATROL, CHASE) lists an enum's values. SAGE_CALLED gives one another name in files.
#define SAGE_CALLED(value, name) (name, value)
#define SAGE_ENUM(Type, ...) \
    const sage_type sage_type_of_##Type = {.name = #Type, .kind = SAGE_KIND_ENUM, .size = sizeof(Type), \
        .enumerators = (const sage_enumerator[]){SAGE_MAP_(SAGE_ENUMERATOR_, ~, __VA_ARGS__) {0}}}

// Makes a SAGE_STRUCT or SAGE_ENUM of another file known.
#define SAGE_DECLARE_TYPE(Type) extern const sage_type sage_type_of_##Type

// ---- Events ----

// SAGE_EVENT(damage, "combat:damage", Damage). The payload is a scalar, a described type or sage_none.
#define SAGE_EVENT(event, text, Payload) \
    typedef Payload event##_payload; \
    const sage_event_type event = {.name = text, .payload = &sage_type_of_##Payload}
#define SAGE_DECLARE_EVENT(event, Payload) \
    typedef Payload event##_payload; \
    extern const sage_event_type event

// SAGE_COMMAND(buy, "shop:buy", Purchase) declares an event that a player sends to the simulation, in a match as
// offline, by emitting it on the bus from outside. Its text is UTF-8, and its numbers are finite.
#define SAGE_COMMAND(event, text, Payload) \
    typedef Payload event##_payload; \
    const sage_event_type event = {.name = text, .payload = &sage_type_of_##Payload, .command = true}

// SAGE_ACTION(jump, "jump", .label = "Jump") declares the event "action:jump". See sage_action.
#define SAGE_ACTION(event, ...) SAGE_ACTION_(event, __VA_ARGS__, )
#define SAGE_DECLARE_ACTION(event) SAGE_DECLARE_EVENT(event, sage_action_value)

// ---- Behaviors ----

// SAGE_BEHAVIOR(health, Health, clauses...). Each callback takes `Health *` where sage_behavior has
// `void *`, and one of another type does not compile. Each clause comes once, so one handler hears all
// the subscriptions that follow it, as strings.
#define SAGE_DEFAULTS(...) (DEFAULTS, __VA_ARGS__) // an initializer for the state
#define SAGE_ON_UPDATE(function) (HOOK, update, function) // (self, state)
#define SAGE_ON_UPDATE_BATCH(function) (UPDATE_BATCH, function) // (batch, states, count)
#define SAGE_ON_EVENT(function, ...) (EVENT, function, __VA_ARGS__) // (self, state, event)
#define SAGE_ON_EVENT_BATCH(function, ...) (EVENT_BATCH, function, __VA_ARGS__) // (batch, states, count, event)
#define SAGE_ON_SPAWN(function) (HOOK, on_spawn, function) // (self, state)
#define SAGE_ON_DESPAWN(function) (HOOK, on_despawn, function) // (self, state)
#define SAGE_ON_RESTORE(function) (RESTORE, function) // (self, const state)
#define SAGE_ON_WRITE(function) (WRITE, function) // (self, state, const before)
#define SAGE_ON_SWITCH(function) (SG_SWITCH, function) // (self, state, enabled)
#define SAGE_OPERATIONS(...) (LIST, operations, sage_operation, __VA_ARGS__) // &operation, ...
#define SAGE_NEEDS(...) (LIST, needs, sage_behavior, __VA_ARGS__) // &behavior, ...
#define SAGE_BEHAVIOR(behavior, ...) SAGE_BEHAVIOR_(behavior, #behavior, __VA_ARGS__, (NOTHING, ~))
// The same, with a name that differs from the C symbol.
#define SAGE_BEHAVIOR_AS(behavior, text, ...) SAGE_BEHAVIOR_(behavior, text, __VA_ARGS__, (NOTHING, ~))

// Makes a behavior of another file known.
#define SAGE_DECLARE_BEHAVIOR(behavior, State) \
    typedef State behavior##_mutable; \
    SAGE_DECLARE_GUARDED_BEHAVIOR(behavior, State)
// Other files can read its state but not SAGE_MUT it, so every change goes through its own code.
#define SAGE_DECLARE_GUARDED_BEHAVIOR(behavior, State) \
    typedef State behavior##_state; \
    extern const sage_behavior behavior

// SAGE_OPERATION(heal, "heal", Health, int32_t, sage_none, function), where the function is
// void (sage_entity self, Health *state, const int32_t *arguments, sage_none *result).
#define SAGE_OPERATION(operation, text, State, Arguments, Result, function) \
    SAGE_DECLARE_OPERATION(operation, Arguments, Result); \
    static void operation##_thunk(sage_entity self, void *state, const void *arguments, void *result) \
    { \
        SAGE_SIGNATURE_(function, void (*)(sage_entity, State *, const Arguments *, Result *)); \
        function(self, state, arguments, result); \
    } \
    const sage_operation operation = {.name = text, .state = &sage_type_of_##State, \
        .arguments = &sage_type_of_##Arguments, .result = &sage_type_of_##Result, .call = operation##_thunk}
#define SAGE_DECLARE_OPERATION(operation, Arguments, Result) \
    typedef Arguments operation##_arguments; \
    typedef Result operation##_result; \
    extern const sage_operation operation

// SAGE_MACHINE(brain, Mode, SAGE_MODES({PATROL, .update = patrol}), SAGE_TRANSITIONS({PATROL, CHASE, ...}))
// declares a behavior whose state is a sage_machine_state over the values of a SAGE_ENUM.
#define SAGE_MODES(...) SAGE_COUNTED_(modes, mode_count, sage_machine_mode, __VA_ARGS__)
#define SAGE_TRANSITIONS(...) SAGE_COUNTED_(transitions, transition_count, sage_transition, __VA_ARGS__)
#define SAGE_DECLARE_MACHINE(behavior) SAGE_DECLARE_GUARDED_BEHAVIOR(behavior, sage_machine_state)
#define SAGE_MACHINE(behavior, Enum, ...) \
    SAGE_DECLARE_MACHINE(behavior); \
    static void behavior##_spawn_thunk(sage_entity self, void *state) \
    { sg_machine_on_spawn(&behavior, self, state); } \
    static void behavior##_update_thunk(sage_entity self, void *state) \
    { sg_machine_on_update(&behavior, self, state); } \
    static void behavior##_write_thunk(sage_entity self, void *state, const void *before) \
    { sg_machine_on_write(&behavior, self, state, before); } \
    static sage_reply behavior##_event_thunk(sage_entity self, void *state, const sage_event *event) \
    { sg_machine_on_event(&behavior, self, state, event); return SAGE_PASS; } \
    const sage_behavior behavior = {.name = #behavior, \
        .state = &(const sage_type){.name = #Enum "Machine", .size = sizeof(sage_machine_state), \
            .fields = (const sage_field[]){ \
                SAGE_MEMBER_(sage_machine_state, state, &sage_type_of_##Enum) \
                SAGE_MEMBER_(sage_machine_state, previous, &sage_type_of_##Enum) \
                SAGE_MEMBER_(sage_machine_state, ticks, &sage_type_of_uint32_t) \
                SAGE_MEMBER_(sage_machine_state, leaving, &sage_type_of_bool) {0}}}, \
        .on_spawn = behavior##_spawn_thunk, .update = behavior##_update_thunk, \
        .on_write = behavior##_write_thunk, .on_event = behavior##_event_thunk, \
        .machine = &(const sage_machine){__VA_ARGS__}}

// ---- Classes and the game's table ----

// SAGE_WITH(health, hp, 50), or SAGE_WITH(motion, velocity, {0, 1, 0}): a value for one field.
#define SAGE_WITH(which, member, ...) \
    {.value = &(which##_state){.member = __VA_ARGS__}.member, .size = sizeof(((which##_state *)0)->member), \
     .offset = offsetof(which##_state, member), .behavior = &which}
// The same for a string field, when the text is not a literal.
#define SAGE_WITH_TEXT(which, member, text) \
    {.value = (const char *){text}, .offset = offsetof(which##_state, member), .behavior = &which}

// SAGE_CLASS(Player, SAGE_BEHAVIORS(&shield, &health), SAGE_TAGS("friendly"), SAGE_START(SAGE_WITH(...)))
#define SAGE_BEHAVIORS(...) .behaviors = SAGE_LIST_(sage_behavior, __VA_ARGS__)
#define SAGE_TAGS(...) .tags = SAGE_LIST_(char, __VA_ARGS__)
#define SAGE_START(...) .overrides = (const sage_override[]){__VA_ARGS__, {0}}
#define SAGE_CLASS(Class, ...) const sage_class Class = {.name = #Class, __VA_ARGS__}

// SAGE_SYSTEM(weather, Weather, clauses...) declares a sage_system with described state. Its clauses are
// SAGE_DEFAULTS and these two, whose functions are sage_status (Weather *state, sage_sim *, sage_error *).
#define SAGE_ON_BEGIN_STEP(function) (SG_SYSTEM_STEP, begin_step, function)
#define SAGE_ON_STEP(function) (SG_SYSTEM_STEP, step, function)
#define SAGE_SYSTEM(system, ...) SAGE_SYSTEM_(system, __VA_ARGS__, (NOTHING, ~))
// Makes a system of another file known.
#define SAGE_DECLARE_SYSTEM(system, State) \
    typedef State system##_system_state; \
    extern const sage_system system

// SAGE_GAME(my_game, SAGE_CLASSES(&Player), SAGE_EVENTS(&damage, &jump), SAGE_SYSTEMS(&weather))
#define SAGE_CLASSES(...) .classes = SAGE_LIST_(sage_class, __VA_ARGS__)
#define SAGE_EVENTS(...) .events = SAGE_LIST_(sage_event_type, __VA_ARGS__)
#define SAGE_SYSTEMS(...) .systems = SAGE_LIST_(sage_system, __VA_ARGS__)
#define SAGE_INCLUDES(...) .includes = SAGE_LIST_(sage_game, __VA_ARGS__)
#define SAGE_GAME(game, ...) const sage_game game = {.name = #game, __VA_ARGS__}

// ---- Other lists ----

// Initializes an array of structs and adds the all-zero item that ends it, as in
// `const sage_binding bindings[] = SAGE_LIST({&jump, "Space"}, {&jump, "PadSouth"});`
#define SAGE_LIST(...) {__VA_ARGS__, {0}}

// ---- Private: what the macros are made of ----

#define SAGE_LIST_(Type, ...) (const Type *const[]){__VA_ARGS__, NULL}
#define SAGE_COUNTED_(list, count, Type, ...) \
    .list = (const Type[]){__VA_ARGS__}, .count = sizeof((const Type[]){__VA_ARGS__}) / sizeof(Type)
#define SAGE_SIGNATURE_(function, Pointer) \
    _Static_assert(_Generic(function, Pointer: 1, default: 0), #function " must have the type " #Pointer)

#define SAGE_ACTION_(event, text, ...) \
    typedef sage_action_value event##_payload; \
    const sage_event_type event = {.name = "action:" text, .payload = &sage_type_of_sage_action_value, \
        .action = &(const sage_action){.name = text, __VA_ARGS__}}

#define SAGE_ENUMERATOR_(unused, item) SAGE_JOIN_(SAGE_ENUMERATOR_, SAGE_IS_GROUP_(item))(item)
#define SAGE_ENUMERATOR_0(value) {#value, value},
#define SAGE_ENUMERATOR_1(group) {SAGE_OPEN_ group},

#define SAGE_INFER_(lvalue) _Generic(&(lvalue), \
    bool *: &sage_type_of_bool, float *: &sage_type_of_float, double *: &sage_type_of_double, \
    int8_t *: &sage_type_of_int8_t, int16_t *: &sage_type_of_int16_t, int32_t *: &sage_type_of_int32_t, \
    int64_t *: &sage_type_of_int64_t, uint8_t *: &sage_type_of_uint8_t, uint16_t *: &sage_type_of_uint16_t, \
    uint32_t *: &sage_type_of_uint32_t, uint64_t *: &sage_type_of_uint64_t, \
    sage_vec2 *: &sage_type_of_sage_vec2, sage_vec3 *: &sage_type_of_sage_vec3, \
    sage_vec4 *: &sage_type_of_sage_vec4, sage_quat *: &sage_type_of_sage_quat, \
    char (*)[sizeof(lvalue)]: &sage_type_of_string)
#define SAGE_EXPECT_(lvalue, Type) _Generic(&(lvalue), Type *: &sage_type_of_##Type)
#define SAGE_MEMBER_(Struct, member, type) \
    {#member, type, offsetof(Struct, member), sizeof(((Struct *)0)->member), 0},
#define SAGE_ELEMENTS_(Struct, member, type) \
    {#member, type, offsetof(Struct, member), sizeof(((Struct *)0)->member[0]), \
     SAGE_COUNT(((Struct *)0)->member)},
#define SAGE_FIELD_(Struct, item) SAGE_JOIN_(SAGE_FIELD_, SAGE_IS_GROUP_(item))(Struct, item)
#define SAGE_FIELD_0(Struct, member) SAGE_MEMBER_(Struct, member, SAGE_INFER_(((Struct *)0)->member))
#define SAGE_FIELD_1(Struct, group) SAGE_APPLY_(SAGE_FIELD_GROUP_, Struct, SAGE_OPEN_ group)
#define SAGE_FIELD_GROUP_(Struct, kind, member, Type) kind(Struct, member, Type)
#define SAGE_TYPED_FIELD_(Struct, member, Type) \
    SAGE_MEMBER_(Struct, member, SAGE_EXPECT_(((Struct *)0)->member, Type))
#define SAGE_ARRAY_FIELD_(Struct, member, unused) \
    SAGE_ELEMENTS_(Struct, member, SAGE_INFER_(((Struct *)0)->member[0]))
#define SAGE_TYPED_ARRAY_FIELD_(Struct, member, Type) \
    SAGE_ELEMENTS_(Struct, member, SAGE_EXPECT_(((Struct *)0)->member[0], Type))

// Sizes and offsets cannot tell a small member from padding. An initializer can: after `.member = value`, the
// next value goes to whichever member is declared next.
#define SAGE_MEMBER_NAME_(item) SAGE_JOIN_(SAGE_MEMBER_NAME_, SAGE_IS_GROUP_(item))(item)
#define SAGE_MEMBER_NAME_0(member) member
#define SAGE_MEMBER_NAME_1(group) SAGE_SECOND_ group
#if defined(__clang__)
// Of 48 values after a member, each that finds no member left starts another element of the array. So its
// length tells how many members follow, which must be fewer than are listed.
#define SAGE_FIND_IF_WHOLE_(Type, ...) \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Weverything\"") \
    enum { sg_listed_##Type = SAGE_ARITY_(__VA_ARGS__), \
           sg_is_whole_##Type = 1 SAGE_MAP_(SAGE_FEWER_FOLLOW_, Type, __VA_ARGS__) }; \
    _Pragma("clang diagnostic pop")
#define SAGE_FEWER_FOLLOW_(Type, item) \
    && 49 - sizeof((Type[]){[0].SAGE_MEMBER_NAME_(item) = {0}, SAGE_TWELVE_ZEROS_, SAGE_TWELVE_ZEROS_, \
                            SAGE_TWELVE_ZEROS_, SAGE_TWELVE_ZEROS_}) / sizeof(Type) < sg_listed_##Type
#define SAGE_TWELVE_ZEROS_ {0}, {0}, {0}, {0}, {0}, {0}, {0}, {0}, {0}, {0}, {0}, {0}
#elif defined(__GNUC__)
// gcc always warns of braces around a scalar, so it cannot count that way. Here a 1 goes after each listed
// member, the listed ones are cleared again, and any 1 that remains is in a member that was left out.
// It compares them while compiling only outside a function.
#define SAGE_FIND_IF_WHOLE_(Type, ...) \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wpedantic\"") \
    _Pragma("GCC diagnostic ignored \"-Wmissing-braces\"") _Pragma("GCC diagnostic ignored \"-Woverride-init\"") \
    _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"") \
    __attribute__((unused)) static const struct { Type value; char after; } sg_blank_##Type = {.after = 0}, \
        sg_marked_##Type = {SAGE_MAP_(SAGE_MARK_NEXT_, Type, __VA_ARGS__) SAGE_MAP_(SAGE_CLEAR_, Type, __VA_ARGS__)}; \
    enum { sg_is_whole_##Type = __builtin_strlen(__builtin_FUNCTION()) || \
           !__builtin_constant_p(SAGE_ANY_MARK_(Type)) || !SAGE_ANY_MARK_(Type) }; \
    _Pragma("GCC diagnostic pop")
#define SAGE_ANY_MARK_(Type) __builtin_memcmp(&sg_marked_##Type, &sg_blank_##Type, sizeof(Type))
#define SAGE_MARK_NEXT_(Type, item) SAGE_CLEAR_(Type, item) 1,
#define SAGE_CLEAR_(Type, item) .value.SAGE_MEMBER_NAME_(item) = SAGE_JOIN_(SAGE_ZERO_, SAGE_IS_GROUP_(item))(Type, item),
#define SAGE_ZERO_0(Struct, member) _Generic(&((Struct *)0)->member, sage_vec2 *: (sage_vec2){0}, \
    sage_vec3 *: (sage_vec3){0}, sage_vec4 *: (sage_vec4){0}, sage_quat *: (sage_quat){0}, \
    char (*)[sizeof(((Struct *)0)->member)]: "", default: 0)
#define SAGE_ZERO_1(Struct, group) SAGE_ZERO_GROUP_ group
#define SAGE_ZERO_GROUP_(kind, member, Type) kind##ZERO_(Type)
#define SAGE_TYPED_FIELD_ZERO_(Type) (Type){0}
#define SAGE_ARRAY_FIELD_ZERO_(unused) {0}
#define SAGE_TYPED_ARRAY_FIELD_ZERO_(unused) {0}
#else
#define SAGE_FIND_IF_WHOLE_(Type, ...) enum { sg_is_whole_##Type = 1 };
#endif

// The clauses are walked twice: for thunks, since calling through a cast pointer is undefined, and then
// for the struct's members.
#define SAGE_BEHAVIOR_(behavior, text, State, ...) \
    SAGE_DECLARE_BEHAVIOR(behavior, State); \
    SAGE_MAP_(SAGE_CLAUSE_, (SAGE_THUNK_, behavior, State), __VA_ARGS__) \
    const sage_behavior behavior = {.name = text, .state = &sage_type_of_##State, \
        SAGE_MAP_(SAGE_CLAUSE_, (SAGE_ENTRY_, behavior, State), __VA_ARGS__)}
#define SAGE_SYSTEM_(system, State, ...) \
    SAGE_DECLARE_SYSTEM(system, State); \
    SAGE_MAP_(SAGE_CLAUSE_, (SAGE_THUNK_, system, State), __VA_ARGS__) \
    const sage_system system = {.name = #system, .state = &sage_type_of_##State, \
        SAGE_MAP_(SAGE_CLAUSE_, (SAGE_ENTRY_, system, State), __VA_ARGS__)}
#define SAGE_CLAUSE_(context, clause) SAGE_APPLY_(SAGE_CLAUSE_OPEN_, SAGE_OPEN_ context, SAGE_OPEN_ clause)
#define SAGE_CLAUSE_OPEN_(pass, behavior, State, kind, ...) pass##kind(behavior, State, __VA_ARGS__)

#define SAGE_THUNK_NOTHING(behavior, State, ...)
#define SAGE_ENTRY_NOTHING(behavior, State, ...)
#define SAGE_LIBRARY_ (LIBRARY, ~)
#define SAGE_THUNK_LIBRARY(behavior, State, ...)
#define SAGE_ENTRY_LIBRARY(behavior, State, ...) .library = true,
#define SAGE_THUNK_DEFAULTS(behavior, State, ...)
#define SAGE_ENTRY_DEFAULTS(behavior, State, ...) .defaults = &(const State){__VA_ARGS__},
#define SAGE_THUNK_LIST(behavior, State, ...)
#define SAGE_ENTRY_LIST(behavior, State, member, Type, ...) .member = SAGE_LIST_(Type, __VA_ARGS__),
#define SAGE_THUNK_HOOK(behavior, State, member, function) \
    static void behavior##_##member##_thunk(sage_entity self, void *state) \
    { SAGE_SIGNATURE_(function, void (*)(sage_entity, State *)); function(self, state); }
#define SAGE_ENTRY_HOOK(behavior, State, member, function) .member = behavior##_##member##_thunk,
#define SAGE_THUNK_SG_SYSTEM_STEP(system, State, member, function) \
    static sage_status system##_##member##_thunk(void *state, sage_sim *sim, sage_error *error) \
    { \
        SAGE_SIGNATURE_(function, sage_status (*)(State *, sage_sim *, sage_error *)); \
        return function(state, sim, error); \
    }
#define SAGE_ENTRY_SG_SYSTEM_STEP(system, State, member, function) .member = system##_##member##_thunk,
#define SAGE_THUNK_RESTORE(behavior, State, function) \
    static void behavior##_restore_thunk(sage_entity self, const void *state) \
    { SAGE_SIGNATURE_(function, void (*)(sage_entity, const State *)); function(self, state); }
#define SAGE_ENTRY_RESTORE(behavior, State, function) .on_restore = behavior##_restore_thunk,
#define SAGE_THUNK_WRITE(behavior, State, function) \
    static void behavior##_write_thunk(sage_entity self, void *state, const void *before) \
    { \
        SAGE_SIGNATURE_(function, void (*)(sage_entity, State *, const State *)); \
        function(self, state, before); \
    }
#define SAGE_ENTRY_WRITE(behavior, State, function) .on_write = behavior##_write_thunk,
#define SAGE_THUNK_SG_SWITCH(behavior, State, function) \
    static void behavior##_switch_thunk(sage_entity self, void *state, bool enabled) \
    { SAGE_SIGNATURE_(function, void (*)(sage_entity, State *, bool)); function(self, state, enabled); }
#define SAGE_ENTRY_SG_SWITCH(behavior, State, function) .on_switch = behavior##_switch_thunk,
#define SAGE_THUNK_UPDATE_BATCH(behavior, State, function) \
    static void behavior##_update_batch_thunk(sage_batch *batch, void *states, size_t count) \
    { SAGE_SIGNATURE_(function, void (*)(sage_batch *, State *, size_t)); function(batch, states, count); }
#define SAGE_ENTRY_UPDATE_BATCH(behavior, State, function) .update_batch = behavior##_update_batch_thunk,
// The compiler quotes the enumerator if the clause comes twice.
#define SAGE_THUNK_EVENT(behavior, State, function, ...) \
    enum { behavior##_takes_one_SAGE_ON_EVENT_that_lists_all_its_event_types }; \
    static sage_reply behavior##_event_thunk(sage_entity self, void *state, const sage_event *event) \
    { \
        SAGE_SIGNATURE_(function, sage_reply (*)(sage_entity, State *, const sage_event *)); \
        return function(self, state, event); \
    }
#define SAGE_ENTRY_EVENT(behavior, State, function, ...) \
    .on_event = behavior##_event_thunk, .subscriptions = SAGE_LIST_(char, __VA_ARGS__),
#define SAGE_THUNK_EVENT_BATCH(behavior, State, function, ...) \
    static void behavior##_event_batch_thunk(sage_batch *batch, void *states, size_t count, \
                                             const sage_event *event) \
    { \
        SAGE_SIGNATURE_(function, void (*)(sage_batch *, State *, size_t, const sage_event *)); \
        function(batch, states, count, event); \
    }
#define SAGE_ENTRY_EVENT_BATCH(behavior, State, function, ...) \
    .on_event_batch = behavior##_event_batch_thunk, .subscriptions = SAGE_LIST_(char, __VA_ARGS__),

// NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression)
// clang-format on

#endif
