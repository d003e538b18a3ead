// The contact and overlap events that are addressed to each side.
#include "stage.h"

#include <sage/snapshot.h>
#include <sage/world.h>

typedef struct {
    uint32_t begins, ends, enters, exits;
    sage_id other, trigger;
    sage_vec3 normal;
    float speed;
    bool fragile; // despawns at the first thing it hears
} Ears;
static SAGE_STRUCT(Ears, begins, ends, enters, exits, SAGE_ID(other), SAGE_ID(trigger), normal, speed,
                   fragile);

static sage_reply hear(sage_entity self, Ears *ears, const sage_event *event)
{
    const sage_contact *contact = SAGE_PAYLOAD(event, sage_contact_begin);
    const sage_overlap *overlap = SAGE_PAYLOAD(event, sage_overlap_begin);
    ears->begins += contact != NULL;
    ears->ends += event->type == &sage_contact_end;
    ears->enters += overlap != NULL;
    ears->exits += event->type == &sage_overlap_end;
    if (contact) ears->normal = contact->normal, ears->speed = contact->speed;
    if (overlap) ears->trigger = overlap->trigger;
    sage_entity other;
    assert_true(sage_physics_involves(self, event, &other));
    assert_int_equal(event->sender, other.id);
    ears->other = other.id;
    if (ears->fragile) sage_entity_despawn(self);
    return SAGE_PASS;
}

SAGE_BEHAVIOR(ears, Ears, SAGE_ON_EVENT(hear, "sage:contact:*", "sage:overlap:*"));
static SAGE_CLASS(Deaf, SAGE_BEHAVIORS(&sage_node, &sage_body));
static SAGE_CLASS(Body, SAGE_BEHAVIORS(&sage_node, &sage_body, &ears));
static SAGE_CLASS(Walker, SAGE_BEHAVIORS(&sage_node, &sage_character, &ears));
static SAGE_CLASS(Zone, SAGE_BEHAVIORS(&sage_node, &sage_trigger, &ears));
static SAGE_GAME(listeners, SAGE_CLASSES(&Deaf, &Body, &Walker, &Zone));

static stage *listening(void **state)
{
    stage *s = *state;
    s->game = &listeners;
    return s;
}

// As begins, ends, enters and exits.
static void assert_heard(sage_entity entity, const char *counts)
{
    const Ears *heard = SAGE_GET(entity, ears);
    char text[64];
    snprintf(text, sizeof text, "%u %u %u %u", heard->begins, heard->ends, heard->enters, heard->exits);
    assert_string_equal(text, counts);
}

static void each_side_hears_a_contact_from_its_own_point_of_view(void **state)
{
    stage *s = listening(state);
    s->settings.weightless = true;
    const sage_entity left = STAGE_SPAWN(s, "Body", "left", AT(-1, 5, 0), BODY(velocity, {4, 0, 0}),
                                         BODY(restitution, 1), BODY(linear_damping, 0));
    const sage_entity right = STAGE_SPAWN(s, "Body", "right", AT(1, 5, 0));
    const sage_entity bystander = STAGE_SPAWN(s, "Body", NULL, AT(0, 9, 0));
    stage_run(s->sim, 40);
    assert_heard(left, "1 1 0 0");
    assert_heard(right, "1 1 0 0");
    assert_heard(bystander, "0 0 0 0");
    assert_int_equal(SAGE_GET(left, ears)->other, right.id);
    assert_int_equal(SAGE_GET(right, ears)->other, left.id);
    assert_near(SAGE_GET(left, ears)->normal.x, -1, 1e-3);
    assert_near(SAGE_GET(right, ears)->normal.x, 1, 1e-3);
    assert_near(SAGE_GET(left, ears)->speed, 4, 0.01);
    assert_near(SAGE_GET(right, ears)->speed, 4, 0.01);
    assert_trace(&s->trace, "");
}

static void each_of_a_crowd_hears_only_its_own_landing(void **state)
{
    stage *s = listening(state);
    sage_entity crowd[100];
    for (size_t i = 0; i < SAGE_COUNT(crowd); i++)
        crowd[i] = STAGE_SPAWN(s, i % 10 ? "Body" : "Walker", NULL, AT(2 * (float)i - 100, 0.8F, 0));
    stage_run(s->sim, 120);
    for (size_t i = 0; i < SAGE_COUNT(crowd); i++) {
        assert_heard(crowd[i], "1 0 0 0");
        assert_int_equal(SAGE_GET(crowd[i], ears)->other, 0);
        assert_near(SAGE_GET(crowd[i], ears)->normal.y, 1, 1e-3);
    }
}

static void broadcasts_follow_report_collisions_alone(void **state)
{
    stage *s = listening(state);
    const sage_entity crate = STAGE_SPAWN(s, "Body", "crate", AT(0, 0.5F, 0), BODY(never_sleeps, true));
    stage_run(s->sim, 5);
    assert_trace(&s->trace, "");
    assert_ok(SAGE_SET(crate, sage_body, report_collisions, true));
    stage_run(s->sim, 5);
    assert_trace(&s->trace, "begin(crate,level)");
    assert_ok(SAGE_SET(crate, sage_body, report_collisions, false));
    stage_run(s->sim, 5);
    assert_trace(&s->trace, "end(crate,level)");
    assert_heard(crate, "1 0 0 0");
}

static void a_trigger_and_its_visitor_both_hear(void **state)
{
    stage *s = listening(state);
    const sage_entity zone = STAGE_SPAWN(s, "Zone", "zone", AT(0, 20, 0));
    const sage_entity elsewhere = STAGE_SPAWN(s, "Zone", NULL, AT(5, 20, 0));
    const sage_entity ball = STAGE_SPAWN(s, "Body", "ball", AT(0, 22, 0));
    stage_run(s->sim, 60);
    assert_heard(zone, "0 0 1 1");
    assert_heard(ball, "0 0 1 1");
    assert_heard(elsewhere, "0 0 0 0");
    assert_true(SAGE_GET(zone, ears)->other == ball.id && SAGE_GET(zone, ears)->trigger == zone.id);
    assert_true(SAGE_GET(ball, ears)->other == zone.id && SAGE_GET(ball, ears)->trigger == zone.id);
    assert_trace(&s->trace, "enter(zone,ball) exit(zone,ball)");
}

static void a_despawn_is_heard_by_what_stays(void **state)
{
    stage *s = listening(state);
    const sage_entity table = STAGE_SPAWN(s, "Body", NULL, AT(0, 5, 0), BODY(motion, SAGE_MOTION_STATIC));
    const sage_entity zone = STAGE_SPAWN(s, "Zone", NULL, AT(0, 6, 0));
    const sage_entity vase = STAGE_SPAWN(s, "Body", NULL, AT(0, 6, 0));
    stage_run(s->sim, 90);
    assert_ok(sage_entity_despawn(vase));
    stage_run(s->sim, 1);
    assert_heard(table, "1 1 0 0");
    assert_heard(zone, "0 0 1 1");
    assert_int_equal(sage_bus_get_stats(sage_sim_bus(s->sim)).dropped, 0);

    const sage_entity egg = STAGE_SPAWN(s, "Body", NULL, AT(0, 6, 0), SAGE_WITH(ears, fragile, true));
    stage_run(s->sim, 1);
    assert_false(sage_entity_is_alive(egg));
    assert_heard(table, "2 2 0 0");
    assert_heard(zone, "0 0 2 2");
}

static void nothing_is_sent_where_nobody_listens(void **state)
{
    stage *s = listening(state);
    STAGE_SPAWN(s, "Deaf", NULL, AT(0, 0.5F, 0));
    STAGE_SPAWN(s, "Deaf", NULL, AT(0, 1.5F, 0));
    stage_run(s->sim, 10);
    assert_int_equal(sage_bus_get_stats(sage_sim_bus(s->sim)).delivered, 0);
    const sage_entity top = STAGE_SPAWN(s, "Body", NULL, AT(0, 2.5F, 0));
    stage_run(s->sim, 10);
    assert_heard(top, "1 0 0 0");
    assert_int_equal(sage_bus_get_stats(sage_sim_bus(s->sim)).delivered, 1);
}

static void what_is_heard_rolls_back(void **state)
{
    stage *s = listening(state);
    STAGE_SPAWN(s, "Zone", NULL, AT(0, 3, 0));
    for (int i = 0; i < 20; i++)
        STAGE_SPAWN(s, i % 4 ? "Body" : "Deaf", NULL, AT(0.3F * (float)(i % 3), 1 + 1.2F * (float)i, 0),
                    BODY(restitution, 0.4F), BODY(report_collisions, i % 3 == 0));
    stage_check_rollback(s, 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(each_side_hears_a_contact_from_its_own_point_of_view),
        STAGE_TEST(each_of_a_crowd_hears_only_its_own_landing),
        STAGE_TEST(broadcasts_follow_report_collisions_alone),
        STAGE_TEST(a_trigger_and_its_visitor_both_hear),
        STAGE_TEST(a_despawn_is_heard_by_what_stays),
        STAGE_TEST(nothing_is_sent_where_nobody_listens),
        STAGE_TEST(what_is_heard_rolls_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
