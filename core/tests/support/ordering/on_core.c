// Carries a script out on the real core.
#include "script.h"

#include "snapshot/snapshot.h"
#include "testing.h"

#include <sage/internal/hosting.h>
#include <sage/internal/validate.h>

typedef struct {
    script *run;
    uint32_t number;
    sage_token token;
    bool shared;
} listener;

typedef struct {
    test_heap heap;
    sage_bus *bus;
    sage_sim *sim;
    sage_snapshot *slots[SCRIPT_SLOTS], *imported;
    sage_id *ids, *found; // the first by label
    listener listeners[SCRIPT_SUBSCRIBERS];
    size_t changes;
} core_world;

static script *current; // a batch is not given the simulation's data

static core_world *world_of(const script *run)
{
    return run->state;
}

static sage_entity entity_of(const script *run, uint32_t label)
{
    return sage_sim_entity(world_of(run)->sim, world_of(run)->ids[label]);
}

static sage_bus *bus_of(const script *run, bool shared)
{
    return shared ? world_of(run)->bus : sage_sim_bus(world_of(run)->sim);
}

static uint32_t type_of(const char *name)
{
    uint32_t type = 0;
    while (type < SCRIPT_EVENT_TYPES && !(name && !strcmp(script_events[type]->name, name))) type++;
    return type;
}

static script_payload payload_of(const sage_event *event)
{
    const uint32_t type = type_of(event->type->name);
    if (type == SCRIPT_RESTORED)
        return (script_payload){0, (uint32_t)*SAGE_PAYLOAD(event, sage_sim_restored)};
    if (type >= SCRIPT_BROADCAST_TYPES) return (script_payload){0, 0};
    const script_payload payload = *(const script_payload *)event->payload;
    assert_int_equal(event->sender, world_of(current)->ids[payload.sender]);
    return payload;
}

static void on_spawn(sage_entity self, void *state)
{
    world_of(current)->ids[((script_state *)state)->label] = self.id;
    script_on_spawn(current, state);
}

static void on_despawn(sage_entity self, void *state)
{
    assert_false(sage_entity_is_alive(self));
    script_on_despawn(current, state);
}

static void on_update(sage_entity self, void *state)
{
    assert_true(sage_entity_is_alive(self));
    script_on_update(current, state);
}

static sage_reply on_event(sage_entity self, void *state, const sage_event *event)
{
    assert_true(sage_entity_is_alive(self));
    return script_on_event(current, state, type_of(event->type->name), payload_of(event));
}

static void run_batch(sage_batch *batch, script_state *states, size_t count, uint32_t input)
{
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(sage_batch_id(batch, i), world_of(current)->ids[states[i].label]);
        const script_intent intent = script_on_batch(current, &states[i], input);
        const script_event *event = &intent.event;
        const sage_event_type *type = script_events[event->type];
        if (intent.kind == SCRIPT_LEAVES) assert_ok(sage_batch_despawn(batch, i));
        if (intent.kind == SCRIPT_FAILS) sage_batch_fail(batch, i, "%u", event->payload.value);
        if (intent.kind != SCRIPT_EMITS) continue;
        const sage_id target = world_of(current)->ids[event->target];
        assert_ok(target ? sage_batch_send(batch, i, target, type, &event->payload)
                         : sage_batch_emit(batch, i, type, &event->payload));
    }
}

static void on_update_batch(sage_batch *batch, void *states, size_t count)
{
    run_batch(batch, states, count, (uint32_t)sage_batch_tick(batch));
}

static void on_event_batch(sage_batch *batch, void *states, size_t count, const sage_event *event)
{
    run_batch(batch, states, count, type_of(event->type->name) + payload_of(event).value);
}

SAGE_STRUCT(script_state, label, behavior, partner, value);
SAGE_STRUCT(script_payload, sender, value);

#define EVENT(text, Payload) (&(const sage_event_type){.name = (text), .payload = &sage_type_of_##Payload})
const sage_event_type *const script_events[] = {EVENT("ship:docked", script_payload),
                                                EVENT("ship:hull:breached", script_payload),
                                                EVENT("shipyard:built", script_payload),
                                                EVENT("ship:hull:patched", script_payload),
                                                EVENT("time:short", sage_none),
                                                EVENT("time:long", sage_none),
                                                &sage_sim_restored,
                                                NULL};

#define BEHAVIOR(index, ...)                                                \
    {                                                                       \
        .name = "b" #index, .state = &sage_type_of_script_state,            \
        .defaults = &(const script_state){.behavior = (index)}, __VA_ARGS__ \
    }
#define HEARS(...)                         \
    .subscriptions = (const char *const[]) \
    {                                      \
        __VA_ARGS__, NULL                  \
    }
#define HOOKS .on_spawn = on_spawn, .on_despawn = on_despawn
const sage_behavior script_behaviors[] = {
    BEHAVIOR(0, .update = on_update, .on_event = on_event, HEARS("ship:docked", "time:*"), HOOKS),
    BEHAVIOR(1, .update = on_update, .on_event = on_event, HEARS("ship:*", "time:short")),
    BEHAVIOR(2, .on_event = on_event, HEARS("ship:hull:*", "ship:hull:patched", "shipyard:built"), HOOKS),
    BEHAVIOR(3, .update_batch = on_update_batch),
    BEHAVIOR(4, .update_batch = on_update_batch, .on_event_batch = on_event_batch, HEARS("ship:*", "time:*")),
    BEHAVIOR(5, .on_event_batch = on_event_batch, HEARS("ship:docked", "shipyard:built")),
    BEHAVIOR(6, .update_batch = on_update_batch, HOOKS),
    BEHAVIOR(7, .update_batch = on_update_batch, .on_event = on_event, HEARS("ship:hull:breached")),
    BEHAVIOR(8, .update = on_update),
};

#define B(index) (&script_behaviors[index])
const sage_class script_classes[] = {
    {.name = "OrdinaryOne", SAGE_BEHAVIORS(B(0))},
    {.name = "OrdinaryThree", SAGE_BEHAVIORS(B(1), B(0), B(2)), SAGE_TAGS("red")},
    {.name = "OrdinaryQuiet", SAGE_BEHAVIORS(B(8), B(2)), SAGE_TAGS("red", "blue")},
    {.name = "BatchOne", SAGE_BEHAVIORS(B(3))},
    {.name = "BatchHearing", SAGE_BEHAVIORS(B(4), B(5), B(3)), SAGE_TAGS("green")},
    {.name = "BatchHooked", SAGE_BEHAVIORS(B(6), B(4))},
    {.name = "MixedUpdates", SAGE_BEHAVIORS(B(3), B(1), B(4)), SAGE_TAGS("blue")},
    {.name = "MixedHandlers", SAGE_BEHAVIORS(B(7), B(4), B(2))},
    {.name = "Passive", SAGE_BEHAVIORS(B(5))},
};

static void make_sim(core_world *world)
{
    const sage_sim_desc desc = {.bus = world->bus,
                                .pass_limit = SCRIPT_PASS_LIMIT,
                                .allocator = test_heap_allocator(&world->heap),
                                .logger = TEST_QUIET};
    world->sim = sage_sim_create(&desc, NULL);
    assert_non_null(world->sim);
}

static void core_open(script *run)
{
    static const sage_class *classes[SCRIPT_CLASSES + 1];
    static const sage_event_type *events[SCRIPT_RESTORED + 1];
    static const sage_game game = {.name = "script", .classes = classes, .events = events};
    for (size_t i = 0; i < SCRIPT_CLASSES; i++) classes[i] = &script_classes[i];
    for (size_t i = 0; i < SCRIPT_RESTORED; i++) events[i] = script_events[i];

    core_world *world = sage_allocate(NULL, 1, sizeof *world);
    current = run;
    run->state = world;
    world->heap.fill = 0xAA;
    world->ids = sage_allocate(NULL, run->max_label + 1, sizeof(sage_id));
    world->found = sage_allocate(NULL, run->max_label, sizeof(sage_id));
    const sage_allocator allocator = test_heap_allocator(&world->heap);
    sage_error error = {0};
    sage_schema *schema = sage_schema_create(&game, &allocator, &error);
    assert_string_equal(error.message, "");
    world->bus = sage_bus_create(
        &(sage_bus_desc){
            .schema = schema, .pass_limit = SCRIPT_PASS_LIMIT, .allocator = allocator, .logger = TEST_QUIET},
        NULL);
    sage_schema_destroy(schema);
    make_sim(world);
    for (size_t i = 0; i < SCRIPT_SLOTS; i++) world->slots[i] = sage_snapshot_create(world->sim);
    world->imported = sage_snapshot_create(world->sim);
}

static void core_close(script *run)
{
    core_world *world = world_of(run);
    sage_sim_destroy(world->sim);
    sage_bus_destroy(world->bus);
    for (size_t i = 0; i < SCRIPT_SLOTS; i++) sage_snapshot_destroy(world->slots[i]);
    sage_snapshot_destroy(world->imported);
    assert_int_equal(world->heap.blocks, 0);
    sage_free(NULL, world->ids);
    sage_free(NULL, world->found);
    sage_free(NULL, world);
}

static sage_status note_failures(script *run, bool shared, sage_status status)
{
    size_t count = 0;
    const sage_failure *failures = sage_bus_failures(bus_of(run, shared), &count);
    for (size_t i = 0; i < count; i++) {
        if (failures[i].status == SAGE_ERROR_LIMIT)
            script_note(run, "pass limit", 0, 0, 0);
        else
            script_note(run, "failure", failures[i].status, type_of(failures[i].event),
                        (uint32_t)strtoul(failures[i].message, NULL, 10));
    }
    return status;
}

static sage_status restore_bytes(core_world *world, const sage_snapshot *snapshot)
{
    sage_writer bytes = {0};
    sage_status status = sage_snapshot_export(snapshot, &bytes, NULL);
    if (!status) {
        assert_ok(sage_snapshot_import(world->imported, world->sim, bytes.data, bytes.size));
        status = sage_sim_restore(world->sim, world->imported);
    }
    sage_writer_free(&bytes);
    return status;
}

static sage_status replace_sim(core_world *world)
{
    for (size_t i = 0; i < SCRIPT_SUBSCRIBERS; i++)
        if (!world->listeners[i].shared) world->listeners[i].token = (sage_token){0};
    sage_sim_destroy(world->sim);
    make_sim(world);
    return SAGE_OK;
}

// Only what was written is copied, and the result must be a full copy, byte for byte. Entities from another
// simulation's snapshot get new serials.
static sage_status copied(const core_world *world, uint32_t slot, sage_status status)
{
    if (status || world->slots[slot]->source_sim != world->sim->store.identity) return status;
    const char *flaw = sg_store_compare(&world->slots[slot]->store, &world->sim->store);
    if (flaw) fail_msg("%s", flaw);
    return status;
}

static sage_status core_command(script *run, script_command command, uint32_t slot)
{
    core_world *world = world_of(run);
    switch (command) {
    case SCRIPT_STEP: return note_failures(run, false, sage_sim_step(world->sim));
    case SCRIPT_DRAIN_SHARED: return note_failures(run, true, sage_bus_drain(world->bus));
    case SCRIPT_DRAIN_OWN: return note_failures(run, false, sage_bus_drain(sage_sim_bus(world->sim)));
    case SCRIPT_ATTACH: return sage_sim_attach(world->sim);
    case SCRIPT_DETACH: return sage_sim_detach(world->sim);
    case SCRIPT_SNAPSHOT: return copied(world, slot, sage_sim_snapshot(world->sim, world->slots[slot]));
    case SCRIPT_RESTORE: return copied(world, slot, sage_sim_restore(world->sim, world->slots[slot]));
    case SCRIPT_RESTORE_BYTES: return restore_bytes(world, world->slots[slot]);
    default: return replace_sim(world);
    }
}

static sage_override override_of(const sage_behavior *behavior, size_t offset, const uint32_t *value)
{
    return (sage_override){
        .value = value, .size = sizeof *value, .offset = (uint32_t)offset, .behavior = behavior};
}

static sage_status core_spawn(script *run, script_spawn spawn)
{
    const sage_class *entity_class = &script_classes[spawn.class_index];
    sage_override overrides[2 * SCRIPT_CHAIN + 1] = {0}, *next = overrides;
    for (const sage_behavior *const *behavior = entity_class->behaviors; *behavior; behavior++) {
        *next++ = override_of(*behavior, offsetof(script_state, label), &spawn.label);
        *next++ = override_of(*behavior, offsetof(script_state, partner), &spawn.partner);
    }
    const sage_entity entity = sage_sim_spawn(world_of(run)->sim, entity_class->name, spawn.name, overrides);
    world_of(run)->ids[spawn.label] = entity.id;
    return entity.id ? SAGE_OK : sage_sim_error(world_of(run)->sim)->status;
}

static void core_despawn(script *run, uint32_t label)
{
    const sage_entity entity = entity_of(run, label);
    assert_ok(label % 2 ? sage_entity_despawn(entity) : sage_sim_despawn(entity.sim, &entity.id, 1));
}

static sage_status core_tag(script *run, uint32_t label, uint32_t tag, bool on)
{
    return (on ? sage_entity_add_tag : sage_entity_remove_tag)(entity_of(run, label), script_tags[tag]);
}

static sage_status core_enable(script *run, uint32_t label, uint32_t position, bool on)
{
    const sage_class *entity_class = sage_entity_class(entity_of(run, label));
    const sage_behavior *behavior =
        entity_class ? entity_class->behaviors[position % script_chain_length(entity_class)] : B(0);
    return sage_entity_set_enabled(entity_of(run, label), behavior, on);
}

static sage_status core_timer(script *run, uint32_t label, uint32_t timer, uint32_t ticks, uint32_t interval)
{
    const sage_event_type *event = script_events[SCRIPT_BROADCAST_TYPES + timer];
    if (!ticks) return sage_entity_stop_timer(entity_of(run, label), event);
    return sage_entity_start_timer(entity_of(run, label), (sage_timer){event, ticks, interval});
}

static sage_status core_write(script *run, uint32_t label, uint32_t value)
{
    const sage_class *entity_class = sage_entity_class(entity_of(run, label));
    const sage_override overrides[] = {
        override_of(entity_class ? entity_class->behaviors[0] : B(0), offsetof(script_state, value), &value),
        {0}};
    return sage_entity_set(entity_of(run, label), overrides);
}

static void core_emit(script *run, script_event event)
{
    const sage_event_type *type = script_events[event.type];
    const sage_entity sender = entity_of(run, event.payload.sender);
    const sage_id target = world_of(run)->ids[event.target];
    if (!sender.id)
        assert_ok(sage_bus_emit(bus_of(run, event.shared), &(sage_event){.type = type,
                                                                         .payload = &event.payload,
                                                                         .target = target,
                                                                         .sender_name = "script",
                                                                         .target_name = event.target_name}));
    else if (!event.target_name && event.payload.value % 4) // as SAGE_EMIT and SAGE_SEND do
        assert_ok(sg_emit_inline(sender, target, target, type, &event.payload, sizeof event.payload));
    else if (target)
        assert_ok(sage_entity_send(sender, target, type, &event.payload));
    else if (event.target_name)
        assert_ok(sage_entity_send_named(sender, event.target_name, type, &event.payload));
    else
        assert_ok(sage_entity_emit(sender, type, &event.payload));
}

static sage_reply receive(void *user, const sage_event *event)
{
    const listener *self = user;
    return script_on_receive(self->run, self->number, type_of(event->type->name), payload_of(event));
}

static void overhear(void *user, const sage_event *event)
{
    receive(user, event);
}

static sage_status core_subscribe(script *run, script_subscriber subscriber)
{
    listener *self = &world_of(run)->listeners[subscriber.number];
    sage_bus *bus = bus_of(run, subscriber.shared);
    *self = (listener){.run = run, .number = subscriber.number, .shared = subscriber.shared};
    self->token = subscriber.name ? sage_bus_register(bus, &(sage_subscriber){subscriber.name, receive, self,
                                                                              subscriber.subscriptions})
                                  : sage_bus_on(bus, subscriber.subscriptions[0], overhear, self);
    return self->token.bus ? SAGE_OK : sage_bus_error(bus)->status;
}

static void core_teardown(script *run, uint32_t number)
{
    sage_token_teardown(world_of(run)->listeners[number].token);
}

static void core_fail_entity(script *run, uint32_t label, uint32_t code)
{
    sage_entity_fail(entity_of(run, label), "%u", code);
}

static void core_fail_subscriber(script *run, uint32_t number, uint32_t code)
{
    sage_bus_fail(bus_of(run, world_of(run)->listeners[number].shared), "%u", code);
}

static void core_inspect(script *run, uint32_t label)
{
    const sage_entity entity = entity_of(run, label);
    if (!sage_entity_is_alive(entity)) return;
    for (const sage_behavior *const *behavior = sage_entity_class(entity)->behaviors; *behavior; behavior++) {
        const script_state *state = sage_entity_get(entity, *behavior);
        script_note(run, sage_entity_is_enabled(entity, *behavior) ? "state" : "disabled state", state->label,
                    state->behavior, state->value);
    }
    uint32_t tags = 0;
    for (uint32_t i = 0; i < SCRIPT_TAGS; i++)
        tags |= (uint32_t)sage_entity_has_tag(entity, script_tags[i]) << i;
    script_note(run, "tags and timers", tags,
                sage_entity_ticks_left(entity, script_events[SCRIPT_BROADCAST_TYPES]),
                sage_entity_ticks_left(entity, script_events[SCRIPT_BROADCAST_TYPES + 1]));
}

static void note_found(script *run, sage_entity entity)
{
    const script_state *state = sage_entity_get(entity, sage_entity_class(entity)->behaviors[0]);
    script_note(run, "found", state->label, 0, 0);
}

// A run's states must already be what asking each entity gives, which makes lagging batches catch up.
static void check_runs(sage_sim *sim, sage_query query, const sage_id *found, size_t count)
{
    const sage_behavior *behavior = query.behavior ? query.behavior : B(count % SCRIPT_BEHAVIORS);
    sage_run run;
    sage_run_start(&run, sim, query, behavior);
    size_t at = 0;
    while (sage_run_next(&run)) {
        for (size_t i = 0; i < run.count; i++, at++) {
            const script_state state = *(const script_state *)run.states[i];
            while (at < count && !sage_entity_get(sage_sim_entity(sim, found[at]), behavior)) at++;
            assert_true(at < count && run.ids[i] == found[at]);
            assert_memory_equal(&state, sage_entity_get(sage_sim_entity(sim, found[at]), behavior),
                                sizeof state);
        }
    }
    for (; at < count; at++) assert_null(sage_entity_get(sage_sim_entity(sim, found[at]), behavior));
}

static void core_find(script *run, script_query query)
{
    core_world *world = world_of(run);
    const sage_query real = {.tag = query.tag ? script_tags[query.tag - 1] : NULL,
                             .without_tag = query.without_tag ? script_tags[query.without_tag - 1] : NULL,
                             .class_name =
                                 query.class_number ? script_classes[query.class_number - 1].name : NULL,
                             .behavior = query.behavior ? B(query.behavior - 1) : NULL,
                             .id = query.name ? script_names[query.name - 1] : NULL};
    const size_t count = sage_sim_find(world->sim, real, world->found, run->max_label);
    assert_int_equal(sage_sim_first(world->sim, real).id, count ? world->found[0] : 0);
    assert_int_equal(sage_sim_find(world->sim, real, NULL, 0), count);
    if (real.id && count) assert_int_equal(sage_sim_find_id(world->sim, real.id).id, world->found[0]);
    check_runs(world->sim, real, world->found, count);
    sage_cursor cursor;
    sage_cursor_start(&cursor, world->sim, real);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(sage_cursor_next(&cursor).id, world->found[i]);
        note_found(run, sage_sim_entity(world->sim, world->found[i]));
    }
    assert_int_equal(sage_cursor_next(&cursor).id, 0);
}

static void core_validate(script *run)
{
    if (!sg_validation_is_due(&world_of(run)->changes, run->population)) return;
    const char *flaw = sg_sim_validate(world_of(run)->sim);
    if (flaw) fail_msg("%s", flaw);
    // This stamps the store, so that a change which keeps the stamp shows next time. Inside a step it would
    // also make batches catch up, and hide a place that fails to.
    sage_sim *sim = world_of(run)->sim;
    if (!sg_bus_is_busy(bus_of(run, false))) assert_null(sg_sim_validate_hash(sim, sage_sim_hash(sim)));
}

const script_world script_on_core = {
    .open = core_open,
    .close = core_close,
    .command = core_command,
    .spawn = core_spawn,
    .despawn = core_despawn,
    .tag = core_tag,
    .enable = core_enable,
    .timer = core_timer,
    .write = core_write,
    .emit = core_emit,
    .subscribe = core_subscribe,
    .teardown = core_teardown,
    .fail_entity = core_fail_entity,
    .fail_subscriber = core_fail_subscriber,
    .inspect = core_inspect,
    .find = core_find,
    .validate = core_validate,
};
