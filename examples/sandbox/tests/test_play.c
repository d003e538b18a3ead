// Plays the level with scripted input. Every step is also run twice from a snapshot and compared.
#include "sandbox.h"

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

static void check(bool passed, const char *what, int line)
{
    if (passed) return;
    (void)fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, line, what);
    exit(EXIT_FAILURE);
}

static void play(sage_engine *engine, int frames)
{
    for (int i = 0; i < frames; i++) CHECK(sage_engine_frame(engine, 1.0 / 60) == SAGE_OK);
}

static void hold(sage_engine *engine, const char *control, int frames)
{
    sage_input_feed_control(sage_engine_input(engine), control, 1);
    play(engine, frames);
    sage_input_feed_control(sage_engine_input(engine), control, 0);
    play(engine, 1);
}

static sage_entity find(sage_engine *engine, const char *id)
{
    return sage_sim_find_id(sage_engine_sim(engine), id);
}

static sage_vec3 where(sage_engine *engine, const char *id)
{
    return sage_node_position(find(engine, id));
}

static size_t count(sage_engine *engine, sage_query query)
{
    return sage_sim_find(sage_engine_sim(engine), query, NULL, 0);
}

// Moves the mouse until the crosshair is on a point.
static void look_at(sage_engine *engine, sage_vec3 point)
{
    const Aim *now = SAGE_GET(find(engine, "player"), aim);
    const sage_vec3 to = sage_vec3_sub(point, sage_engine_camera(engine).position);
    const float yaw = atan2f(-to.x, -to.z), pitch = atan2f(to.y, hypotf(to.x, to.z));
    sage_input_feed_control(sage_engine_input(engine), "MouseMoveX", (now->yaw - yaw) / RADIANS_PER_PIXEL);
    sage_input_feed_control(sage_engine_input(engine), "MouseMoveY",
                            (pitch - now->pitch) / RADIANS_PER_PIXEL);
    play(engine, 1);
}

static void face_ahead(sage_engine *engine)
{
    look_at(engine, (sage_vec3){0, 0, -1000});
}

static void the_mouse_waits_for_a_click(sage_engine *engine)
{
    look_at(engine, where(engine, "switch"));
    CHECK(SAGE_GET(find(engine, "player"), aim)->yaw == 0);
    hold(engine, "MouseLeft", 3);
    CHECK(sage_input_is_pointer_locked(sage_engine_input(engine)));
    CHECK(SAGE_GET(find(engine, "player"), gun)->shots == 0);
}

static void a_full_pool_is_reused_and_its_balls_still_hit(sage_engine *engine)
{
    const sage_query balls = {.class_name = "Ball"}, down = {.tag = "down"};
    look_at(engine, (sage_vec3){0, 100, 0});
    hold(engine, "MouseLeft", 1);
    const sage_entity first = sage_sim_first(sage_engine_sim(engine), balls);
    hold(engine, "MouseLeft", 12 * BALL_COUNT - 6);
    CHECK(count(engine, balls) == BALL_COUNT && sage_entity_is_alive(first) && count(engine, down) == 0);

    look_at(engine, (sage_vec3){6.5F, 1.9F, -1});
    hold(engine, "MouseLeft", 8);
    CHECK(SAGE_GET(find(engine, "player"), gun)->shots == BALL_COUNT + 1);
    CHECK(count(engine, balls) == BALL_COUNT && !sage_entity_is_alive(first));
    play(engine, 50);
    CHECK(count(engine, down) == 1);
}

static void the_gate_blocks_until_its_switch_is_shot(sage_engine *engine)
{
    face_ahead(engine);
    hold(engine, "KeyW", 170);
    CHECK(fabsf(where(engine, "player").z + 5.5F) < 0.1F);

    hold(engine, "KeyS", 40);
    look_at(engine, where(engine, "switch"));
    hold(engine, "MouseLeft", 1);
    play(engine, 60);
    face_ahead(engine);
    hold(engine, "KeyW", 70);
    CHECK(where(engine, "player").z < -8);
}

static void the_lift_carries_the_player_and_a_rollback_repeats_it(sage_engine *engine)
{
    hold(engine, "KeyW", 100);
    CHECK(SAGE_GET(find(engine, "player"), sage_character)->ground == find(engine, "lift").id);
    CHECK(where(engine, "player").y < 1);

    sage_sim *sim = sage_engine_sim(engine);
    sage_snapshot *below = sage_snapshot_create(sim);
    CHECK(sage_sim_snapshot(sim, below) == SAGE_OK);
    uint64_t hashes[2];
    for (int ride = 0; ride < 2; ride++) {
        CHECK(sage_sim_restore(sim, below) == SAGE_OK);
        play(engine, 120);
        CHECK(fabsf(where(engine, "player").y - 4) < 0.05F);
        hashes[ride] = sage_sim_hash(sim);
    }
    CHECK(hashes[0] == hashes[1]);
    sage_snapshot_destroy(below);
}

static void the_hatch_opens_for_whoever_is_near(sage_engine *engine)
{
    CHECK(where(engine, "hatch").x == 0);
    hold(engine, "KeyW", 100);
    CHECK(where(engine, "player").z < -27 && where(engine, "hatch").x > 2);
    hold(engine, "KeyS", 65);
    play(engine, 50);
    CHECK(where(engine, "hatch").x == 0);
}

int main(void)
{
    sage_app app = sandbox_app;
    app.check_determinism = true;
    sage_engine *engine = sage_engine_create(&app, NULL, NULL);
    CHECK(engine != NULL);
    sage_engine_start(engine);
    while (!sage_engine_sim(engine)) play(engine, 1);

    the_mouse_waits_for_a_click(engine);
    a_full_pool_is_reused_and_its_balls_still_hit(engine);
    the_gate_blocks_until_its_switch_is_shot(engine);
    the_lift_carries_the_player_and_a_rollback_repeats_it(engine);
    the_hatch_opens_for_whoever_is_near(engine);

    hold(engine, "Enter", 2);
    CHECK(count(engine, (sage_query){.tag = "down"}) == 0 && where(engine, "player").z > 7);
    sage_engine_destroy(engine);
    return 0;
}
