// What a batch may and may not do. test_ordering.c compares their order with the reference model's.
#include "probe.h"

#include <sage/internal/hosting.h>

typedef void batch_body(sage_batch *batch, Probe *states, size_t count);
static batch_body *in_update, *in_handler;
static probe *current;

static void update(sage_batch *batch, Probe *states, size_t count)
{
    for (size_t i = 0; i < count; i++) states[i].value++;
    if (in_update) in_update(batch, states, count);
}

static void handle(sage_batch *batch, Probe *states, size_t count, const sage_event *event)
{
    for (size_t i = 0; i < count; i++) states[i].value += *SAGE_PAYLOAD(event, probe_pong);
    if (in_handler) in_handler(batch, states, count);
}

static void leave(sage_entity self, Probe *state)
{
    (void)self;
    test_trace_add(&current->trace, "%s.despawn", state->label);
}

SAGE_BEHAVIOR(bulk, Probe, SAGE_ON_UPDATE_BATCH(update), SAGE_ON_EVENT_BATCH(handle, "test:pong"),
              SAGE_ON_DESPAWN(leave));
SAGE_BEHAVIOR(cargo, Probe);
static SAGE_CLASS(Bulk, SAGE_BEHAVIORS(&bulk));
static SAGE_CLASS(Freight, SAGE_BEHAVIORS(&cargo, &bulk));
static SAGE_GAME(batches, SAGE_CLASSES(&Bulk, &Freight), SAGE_INCLUDES(&probe_game));

// A, C and E are batch entities of two classes, and B and D ordinary ones.
static void populate(probe *p, batch_body *update_body, batch_body *handler_body)
{
    current = p;
    in_update = update_body;
    in_handler = handler_body;
    probe_remake(p, (sage_sim_desc){.game = &batches});
    p->entities[0] = probe_spawn(p, "Freight", "A");
    probe_spawn(p, "Single", "B");
    p->entities[1] = probe_spawn(p, "Bulk", "C");
    probe_spawn(p, "Single", "D");
    p->entities[2] = probe_spawn(p, "Freight", "E");
}

PROBE_REACTION(note_values)
{
    test_trace_add(&p->trace, "%d%d%d", SAGE_GET(p->entities[0], bulk)->value,
                   SAGE_GET(p->entities[1], bulk)->value, SAGE_GET(p->entities[2], bulk)->value);
    return SAGE_PASS;
}

PROBE_TEST(an_ordinary_entity_sees_exactly_the_batch_entities_before_it_updated)
{
    populate(p, NULL, NULL);
    p->traced = 0;
    probe_when(p, "", note_values);
    assert_ok(SAGE_POST(p->bus, "test", probe_pong, 2));
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "100 110 311 331");
}

static void emit_backward(sage_batch *batch, Probe *states, size_t count)
{
    while (count--) {
        assert_ok(SAGE_BATCH_EMIT(batch, count, probe_bell));
        assert_ok(SAGE_BATCH_EMIT(batch, count, probe_alarm));
    }
    (void)states;
}

PROBE_REACTION(note_sender)
{
    test_trace_add(&p->trace, "%s", SAGE_GET(sage_sim_entity(p->sim, call->event->sender), bulk)->label);
    return SAGE_PASS;
}

PROBE_TEST(emissions_queue_in_insertion_order_however_the_batch_loops)
{
    populate(p, emit_backward, NULL);
    probe_remake(p, (sage_sim_desc){.game = &batches});
    probe_spawn(p, "Freight", "A");
    probe_spawn(p, "Bulk", "B");
    probe_spawn(p, "Freight", "C");
    probe_listen(p, p->bus, "ui", "test:*", NULL);
    probe_when(p, "ui.bell", note_sender);
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "ui.bell A ui.alarm ui.bell B ui.alarm ui.bell C ui.alarm");
}

static void despawn_backward_twice(sage_batch *batch, Probe *states, size_t count)
{
    for (size_t i = 2 * count; i--;) assert_ok(sage_batch_despawn(batch, i / 2));
    (void)states;
}

PROBE_TEST(despawn_requests_apply_in_order_after_every_update_and_before_the_drain)
{
    populate(p, despawn_backward_twice, NULL);
    p->traced = PROBE_UPDATE | PROBE_EVENT;
    probe_post(p->bus, NULL, 1);
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "B.update D.update A.despawn C.despawn E.despawn B.ping1 D.ping1");
}

PROBE_TEST(despawn_requests_from_a_handler_apply_once_everyone_has_heard_the_event)
{
    populate(p, NULL, despawn_backward_twice);
    assert_ok(SAGE_POST_TO(p->bus, "test", p->entities[1].id, probe_pong, 1));
    assert_ok(SAGE_POST(p->bus, "test", probe_pong, 2));
    probe_post(p->bus, NULL, 3);
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "C.despawn B.pong2 D.pong2 A.despawn E.despawn B.ping3 D.ping3");
}

static void look_around(sage_batch *batch, Probe *states, size_t count)
{
    assert_int_equal(sage_batch_tick(batch), 1);
    assert_true(sage_batch_dt(batch) == sage_sim_dt(current->sim));
    assert_ptr_equal(SAGE_BATCH_STATES(batch, bulk), states);
    assert_null(SAGE_BATCH_STATES(batch, probe_one));
    const Probe *cargoes = SAGE_BATCH_STATES(batch, cargo);
    for (size_t i = 0; cargoes && i < count; i++)
        test_trace_add(&current->trace, "%s%s", states[i].label, cargoes[i].label);
}

PROBE_TEST(a_batch_sees_the_tick_and_the_same_run_of_sibling_behaviors)
{
    populate(p, look_around, NULL);
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "AA EE");
}

static void overreach(sage_batch *batch, Probe *states, size_t count)
{
    const sage_entity self = sage_sim_entity(current->sim, sage_batch_id(batch, 0));
    assert_status(SAGE_BATCH_EMIT(batch, count, probe_bell), SAGE_ERROR_INVALID);
    assert_status(sage_batch_despawn(batch, count), SAGE_ERROR_INVALID);
    assert_status(sage_entity_despawn(self), SAGE_ERROR_REFUSED);
    assert_status(sage_entity_add_tag(self, "red"), SAGE_ERROR_REFUSED);
    assert_status(sage_entity_after(self, 1, &probe_bell), SAGE_ERROR_REFUSED);
    assert_status(SAGE_EMIT(self, probe_bell), SAGE_ERROR_REFUSED);
    assert_null(SAGE_MUT(self, bulk));
    assert_int_equal(SAGE_SPAWN(self.sim, "Bulk").id, 0);
    const uint64_t generator = sg_sim_random_state(self.sim);
    sage_random_u32(self.sim);
    assert_int_equal(sg_sim_random_state(self.sim), generator);
    states->value += 100;
}

PROBE_TEST(a_batch_can_reach_nothing_past_its_run)
{
    populate(p, overreach, NULL);
    sage_sim_step(p->sim);
    assert_int_equal(SAGE_GET(p->entities[0], bulk)->value, 101);
    assert_int_equal(sage_sim_find(p->sim, (sage_query){0}, NULL, 0), 5);
    assert_trace(&p->trace, "");
}

static void fail_each(sage_batch *batch, Probe *states, size_t count)
{
    for (size_t i = 0; i < count; i++) sage_batch_fail(batch, i, "%s broke", states[i].label);
}

PROBE_TEST(a_failure_in_a_batch_names_its_entity)
{
    populate(p, NULL, fail_each);
    assert_ok(SAGE_POST(p->bus, "test", probe_pong, 1));
    assert_status(sage_bus_drain(p->bus), SAGE_ERROR_CALLBACK);
    size_t count = 0;
    const sage_failure *failures = sage_bus_failures(p->bus, &count);
    assert_int_equal(count, 3);
    assert_int_equal(failures[1].entity, p->entities[1].id);
    assert_string_equal(failures[1].message, "C broke");
    assert_string_equal(failures[1].behavior, "bulk");
    assert_string_equal(failures[1].event, "test:pong");
}

int main(void)
{
    return suite_run();
}
