#include "probe.h"

SAGE_STRUCT(Probe, label, value);
SAGE_EVENT(probe_ping, "test:ping", int32_t);
SAGE_EVENT(probe_pong, "test:pong", int32_t);
SAGE_EVENT(probe_bell, "test:bell", sage_none);
SAGE_EVENT(probe_alarm, "test:alarm", sage_none);
SAGE_EVENT(probe_docked, "ship:docked", sage_none);
SAGE_EVENT(probe_breached, "ship:hull:breached", sage_none);
SAGE_EVENT(probe_built, "shipyard:built", sage_none);
SAGE_ACTION(probe_jump, "jump", .label = "Jump");
SAGE_ACTION(probe_move, "move", .kind = SAGE_ACTION_TWO_AXIS);

static sage_reply notice(probe *p, const char *label, const char *suffix, const char *what, probe_call call)
{
    char word[64];
    const bool numbered = call.event && call.event->type->payload == &sage_type_of_int32_t;
    // A precision of zero prints nothing for zero.
    snprintf(word, sizeof word, "%s%s.%s%.0d", label, suffix,
             call.event ? strrchr(call.event->type->name, ':') + 1 : what,
             numbered ? *(const int32_t *)call.event->payload : 0);
    call.word = word;
    if (p->traced & call.kind) test_trace_add(&p->trace, "%s", word);
    sage_reply reply = SAGE_PASS;
    for (size_t i = 0; i < p->reaction_count; i++) {
        if (strncmp(word, p->reactions[i].word, strlen(p->reactions[i].word)) != 0) continue;
        p->reacted++;
        reply = p->reactions[i].react(p, &call);
    }
    return reply;
}

static probe *probe_of(sage_entity self)
{
    return (probe *)sage_sim_data(self.sim);
}

#define HOOK(function, suffix, kind, what)                                                               \
    static void function(sage_entity self, Probe *state)                                                 \
    {                                                                                                    \
        notice(probe_of(self), state->label, suffix, what, (probe_call){NULL, kind, self, state, NULL}); \
    }
#define HANDLER(function, suffix)                                                       \
    static sage_reply function(sage_entity self, Probe *state, const sage_event *event) \
    {                                                                                   \
        return notice(probe_of(self), state->label, suffix, "",                         \
                      (probe_call){NULL, PROBE_EVENT, self, state, event});             \
    }

HOOK(one_update, "", PROBE_UPDATE, "update")
HOOK(one_spawn, "", PROBE_SPAWN, "spawn")
HOOK(one_despawn, "", PROBE_DESPAWN, "despawn")
HOOK(two_update, "2", PROBE_UPDATE, "update")
HOOK(two_spawn, "2", PROBE_SPAWN, "spawn")
HOOK(two_despawn, "2", PROBE_DESPAWN, "despawn")
HANDLER(one_event, "")
HANDLER(two_event, "2")
HANDLER(wide_event, "*")

static void one_restore(sage_entity self, const Probe *state)
{
    notice(probe_of(self), state->label, "", "restore", (probe_call){.kind = PROBE_RESTORE, .self = self});
}

static void two_write(sage_entity self, Probe *state, const Probe *before)
{
    char what[24];
    snprintf(what, sizeof what, "was%d", before->value);
    notice(probe_of(self), state->label, "2", what, (probe_call){NULL, PROBE_WRITE, self, state, NULL});
}

static void add(sage_entity self, Probe *state, const int32_t *amount, int32_t *sum)
{
    assert_int_equal(*sum, 0);
    state->value += *amount;
    *sum = state->value;
    notice(probe_of(self), state->label, "", "add", (probe_call){NULL, PROBE_OPERATION, self, state, NULL});
}

SAGE_OPERATION(probe_add, "add", Probe, int32_t, int32_t, add);
SAGE_BEHAVIOR_AS(probe_one, "one", Probe, SAGE_DEFAULTS(.value = 10), SAGE_ON_UPDATE(one_update),
                 SAGE_ON_SPAWN(one_spawn), SAGE_ON_DESPAWN(one_despawn), SAGE_ON_RESTORE(one_restore),
                 SAGE_ON_EVENT(one_event, "test:ping", "test:pong", "test:bell", "test:alarm", "ship:docked",
                               "action:jump"),
                 SAGE_OPERATIONS(&probe_add));
SAGE_BEHAVIOR_AS(probe_two, "two", Probe, SAGE_DEFAULTS(.value = 20), SAGE_ON_UPDATE(two_update),
                 SAGE_ON_SPAWN(two_spawn), SAGE_ON_DESPAWN(two_despawn), SAGE_ON_WRITE(two_write),
                 SAGE_ON_EVENT(two_event, "test:ping", "test:bell", "test:alarm", "ship:docked",
                               "action:jump"));
SAGE_BEHAVIOR_AS(probe_wide, "wide", Probe, SAGE_ON_EVENT(wide_event, "ship:*", "sim:*"));

static SAGE_CLASS(Single, SAGE_BEHAVIORS(&probe_one));
static SAGE_CLASS(Pair, SAGE_BEHAVIORS(&probe_one, &probe_two), SAGE_TAGS("red"),
                  SAGE_START(SAGE_WITH(probe_two, value, 21)));
static SAGE_CLASS(Wide, SAGE_BEHAVIORS(&probe_wide));
static SAGE_CLASS(Both, SAGE_BEHAVIORS(&probe_wide, &probe_one));
static SAGE_CLASS(Named, SAGE_BEHAVIORS(&sage_named, &probe_one));
static SAGE_CLASS(Player, SAGE_BEHAVIORS(&sage_player, &probe_one));
static SAGE_CLASS(Pooled, SAGE_BEHAVIORS(&probe_one), .pool = {.prewarm = 4, .cap = 4});
SAGE_GAME(probe_game, SAGE_CLASSES(&Single, &Pair, &Wide, &Both, &Named, &Player, &Pooled),
          SAGE_EVENTS(&probe_ping, &probe_pong, &probe_bell, &probe_alarm, &probe_docked, &probe_breached,
                      &probe_built, &probe_jump, &probe_move));

sage_sim *probe_make_sim(probe *p, sage_sim_desc desc)
{
    if (!desc.game && !desc.schema && !desc.bus) desc.schema = sage_bus_schema(p->shared);
    desc.data = p;
    desc.allocator = test_heap_allocator(&p->heap);
    desc.logger = test_log_logger(&p->log);
    sage_error error = {0};
    sage_sim *sim = sage_sim_create(&desc, &error);
    assert_string_equal(error.message, "");
    assert_non_null(sim);
    return sim;
}

void probe_remake(probe *p, sage_sim_desc desc)
{
    sage_snapshot_destroy(p->snapshot);
    sage_sim_destroy(p->sim);
    p->sim = probe_make_sim(p, desc);
    p->bus = sage_sim_bus(p->sim);
    p->snapshot = sage_snapshot_create(p->sim);
}

void probe_open(probe *p)
{
    *p = (probe){.heap.fill = 0xAA, .traced = PROBE_EVENT};
    const sage_allocator allocator = test_heap_allocator(&p->heap);
    sage_error error = {0};
    sage_schema *schema = sage_schema_create(&probe_game, &allocator, &error);
    assert_string_equal(error.message, "");
    p->shared = sage_bus_create(
        &(sage_bus_desc){.schema = schema, .allocator = allocator, .logger = test_log_logger(&p->log)}, NULL);
    sage_schema_destroy(schema);
    probe_remake(p, (sage_sim_desc){.bus = p->shared});
}

void probe_close(probe *p)
{
    if (p->reaction_count) assert_int_not_equal(p->reacted, 0); // or their assertions proved nothing
    sage_sim_destroy(p->sim);
    sage_bus_destroy(p->shared);
    sage_snapshot_destroy(p->snapshot);
    assert_int_equal(p->heap.blocks, 0);
}

void probe_when(probe *p, const char *word, probe_reaction *react)
{
    assert_true(p->reaction_count < SAGE_COUNT(p->reactions));
    p->reactions[p->reaction_count].word = word;
    p->reactions[p->reaction_count++].react = react;
}

sage_entity probe_try_spawn(sage_sim *sim, const char *class_name, const char *label, const char *chosen_id)
{
    sage_override overrides[4] = {0}, *next = overrides;
    const sage_class *entity_class = sage_schema_find_class(sage_sim_schema(sim), class_name);
    assert_non_null(entity_class);
    for (const sage_behavior *const *behavior = entity_class->behaviors; *behavior; behavior++)
        if ((*behavior)->state == &sage_type_of_Probe)
            *next++ = (sage_override){.value = label, .behavior = *behavior};
    return sage_sim_spawn(sim, class_name, chosen_id, overrides);
}

sage_entity probe_spawn(probe *p, const char *class_name, const char *label)
{
    const sage_entity entity = probe_try_spawn(p->sim, class_name, label, NULL);
    if (!entity.id) fail_msg("%s", sage_sim_error(p->sim)->message);
    return entity;
}

static sage_reply receive(void *user, const sage_event *event)
{
    const probe_listener *self = user;
    return notice(self->owner, self->label, "", "", (probe_call){.kind = PROBE_EVENT, .event = event});
}

static void overhear(void *user, const sage_event *event)
{
    receive(user, event);
}

static probe_listener *add_listener(probe *p, const char *label)
{
    assert_true(p->listener_count < SAGE_COUNT(p->listeners));
    p->listeners[p->listener_count] = (probe_listener){p, label};
    return &p->listeners[p->listener_count++];
}

sage_token probe_listen(probe *p, sage_bus *bus, const char *label, const char *subscription,
                        const char *another)
{
    const char *const subscriptions[] = {subscription, another, NULL};
    return sage_bus_register(bus, &(sage_subscriber){label, receive, add_listener(p, label), subscriptions});
}

sage_token probe_on(probe *p, sage_bus *bus, const char *label, const char *subscription)
{
    return sage_bus_on(bus, subscription, overhear, add_listener(p, label));
}

void probe_post(sage_bus *bus, const char *target_name, int32_t value)
{
    assert_ok(sage_bus_emit(
        bus,
        &(sage_event){.sender_name = "test", .target_name = target_name, SAGE_CARRYING(probe_ping, value)}));
}

const char *probe_find(sage_sim *sim, sage_query query)
{
    static test_trace labels;
    labels.text[0] = '\0';
    sage_id ids[64];
    const size_t count = sage_sim_find(sim, query, ids, SAGE_COUNT(ids));
    assert_true(count <= SAGE_COUNT(ids));
    for (size_t i = 0; i < count; i++) {
        const sage_entity entity = sage_sim_entity(sim, ids[i]);
        const Probe *state = SAGE_GET(entity, probe_one);
        test_trace_add(&labels, "%s", (state ? state : SAGE_GET(entity, probe_wide))->label);
    }
    return labels.text;
}

sage_reply probe_consume(probe *p, const probe_call *call)
{
    (void)p;
    (void)call;
    return SAGE_CONSUMED;
}

sage_reply probe_fail(probe *p, const probe_call *call)
{
    return call->self.id ? sage_entity_fail(call->self, "no %s", "luck")
                         : sage_bus_fail(p->bus, "no %s", "luck");
}
