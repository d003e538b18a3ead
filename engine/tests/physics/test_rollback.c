// Snapshots, exports, threads and loaded saves, with physics.
#include "physics/physics.h"
#include "stage.h"

#include <sage/internal/hosting.h>
#include <sage/world.h>

#ifdef __SANITIZE_ADDRESS__
#define SEEDS 2
#else
#define SEEDS 6
#endif
#define MOST 400

static const sage_vec3 rock_points[] = {{-0.5F, -0.3F, -0.4F}, {0.5F, -0.4F, -0.3F}, {0.1F, -0.3F, 0.5F},
                                        {0, 0.5F, 0.1F},       {0.4F, 0.2F, -0.4F},  {-0.4F, 0.1F, 0.3F}};

static sage_snapshot *snapshot_of(sage_sim *sim)
{
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    assert_non_null(snapshot);
    assert_ok(sage_sim_snapshot(sim, snapshot));
    return snapshot;
}

// Restores through exported bytes, and returns how many there were.
static size_t restore_exported(sage_sim *sim, const sage_snapshot *snapshot)
{
    sage_writer bytes = {0};
    assert_ok(sage_snapshot_export(snapshot, &bytes, NULL));
    sage_snapshot *imported = sage_snapshot_create(sim);
    assert_ok(sage_snapshot_import(imported, sim, bytes.data, bytes.size));
    if (sage_sim_restore(sim, imported) != SAGE_OK) fail_msg("%s", sage_sim_error(sim)->message);
    const size_t size = bytes.size;
    sage_snapshot_destroy(imported);
    sage_writer_free(&bytes);
    return size;
}

static sage_entity spawn_mixed(sage_sim *sim, int kind, sage_vec3 at, uint64_t rock)
{
    const sage_shape shapes[] = {SAGE_BOX(0.9F, 0.8F, 0.7F),
                                 SAGE_SPHERE(0.45F),
                                 SAGE_CAPSULE(0.25F, 0.9F),
                                 SAGE_CYLINDER(0.4F, 0.7F),
                                 {.kind = SAGE_SHAPE_HULL, .geometry = rock}};
    const sage_entity entity =
        kind < 5
            ? SAGE_SPAWN(sim, "Body", SAGE_WITH(sage_node, position, at), BODY(shape, shapes[kind]),
                         BODY(report_collisions, kind == 0))
            : SAGE_SPAWN(
                  sim, "Compound", SAGE_WITH(sage_node, position, at), SAGE_WITH(sage_compound, count, 2),
                  SAGE_WITH(sage_compound, parts, {SAGE_BOX(0.9F, 0.3F, 0.3F), SAGE_CAPSULE(0.15F, 0.9F)}));
    assert_int_not_equal(entity.id, 0);
    return entity;
}

static uint64_t add_rock(stage *s)
{
    return stage_geometry(s, &(sage_geometry){.points = rock_points, .point_count = SAGE_COUNT(rock_points)});
}

// ---- A world that a seeded script keeps disturbing ----

static sage_entity any(sage_sim *sim, const sage_behavior *behavior)
{
    sage_id ids[MOST];
    const size_t count = sage_sim_find(sim, (sage_query){.behavior = behavior}, ids, MOST);
    return sage_sim_entity(sim, count ? ids[sage_random_u32(sim) % (count < MOST ? count : MOST)] : 0);
}

// Every choice comes from the simulation's own generator and queries, so a restored one makes the same.
// Some of the calls fail, such as pushing a static body, and must then change nothing.
static void disturb(sage_sim *sim, uint64_t rock)
{
    const int choice = sage_random_int(sim, 0, 29), kind = sage_random_int(sim, 0, 5);
    const sage_vec3 at = sage_random_vec3(sim, V(-3, 0.5F, -3), V(3, 4, 3)), way = sage_random_direction(sim);
    const sage_entity body = any(sim, &sage_body), other = any(sim, &sage_body), node = any(sim, &sage_node);
    const sage_entity joint = any(sim, &sage_joint), walker = any(sim, &sage_character);
    sage_hit hit = {0};
    switch (choice) {
    case 0:
    case 1:
    case 2:
    case 3: spawn_mixed(sim, kind, at, rock); break;
    case 4: sage_entity_despawn(node); break;
    case 5: sage_body_add_impulse_at(body, sage_vec3_scale(way, 3), at); break;
    case 6: sage_body_add_force(body, sage_vec3_scale(way, 200)); break;
    case 7: SAGE_SET(body, sage_body, mass, 1 + (float)kind); break;
    case 8: SAGE_SET(body, sage_body, motion, (sage_motion)(kind < 3 ? 0 : kind - 3)); break;
    case 9: sage_node_teleport(node, at, sage_quat_from_axis_angle(way, 1)); break;
    case 10:
        sage_node_set_position(body, sage_vec3_add(sage_node_position(body), sage_vec3_scale(way, 0.1F)));
        break;
    case 11: sage_node_attach(node, body, SAGE_KEEP_WORLD); break;
    case 12: sage_node_detach(node); break;
    case 13: sage_node_set_scale(node, V(1, 0.7F + 0.1F * (float)kind, 1)); break;
    case 14:
        SAGE_SPAWN(sim, "Joint", JOINT(kind, (sage_joint_kind)(kind % 4)), JOINT(body, body.id),
                   JOINT(other, kind ? other.id : 0), JOINT(axis, way), JOINT(collide, kind & 1));
        break;
    case 15: sage_joint_drive(joint, (sage_motor)(kind % 3), way.x); break;
    case 16: kind < 2 ? sage_entity_despawn(joint) : SAGE_SET(joint, sage_joint, collide, kind & 1); break;
    case 17: SAGE_SPAWN(sim, kind < 3 ? "Walker" : "Zone", SAGE_WITH(sage_node, position, at)); break;
    case 18: sage_character_walk(walker, sage_vec3_scale(way, 2)); break;
    case 19:
        kind ? sage_character_jump(walker, 4) : SAGE_SET(walker, sage_character, height, 1 + at.y / 4);
        break;
    case 20:
        if (sage_physics_cast_ray(sim, (sage_ray){at, way, 9}, (sage_filter){0}, &hit, 1))
            sage_body_add_impulse_at(sage_sim_entity(sim, hit.entity), hit.normal, hit.point);
        break;
    case 21:
        if (sage_physics_cast_shape(sim, (sage_shape)SAGE_SPHERE(0.3F), (sage_ray){at, way, 9},
                                    (sage_filter){0}, &hit, 1))
            sage_body_add_impulse_at(sage_sim_entity(sim, hit.entity), hit.normal, hit.point);
        break;
    case 22: SAGE_SET(body, sage_body, asleep, kind & 1); break;
    case 23: sage_entity_set_enabled(body, &sage_body, false); break;
    case 24: sage_entity_set_enabled(walker, &sage_character, kind & 1); break;
    case 25: sage_entity_set_enabled(joint, &sage_joint, kind & 1); break;
    case 26: sage_entity_set_enabled(any(sim, &sage_trigger), &sage_trigger, kind & 1); break;
    case 27:
        sage_entity_set_enabled(body, &sage_body, true);
        sage_entity_set_enabled(other, &sage_body, true);
        break;
    default: break;
    }
    stage_validate(sim);
}

// Disturbs after the step, so that a snapshot finds forces and moves still waiting. Then lets it doze.
static uint64_t advance(sage_sim *sim, uint64_t rock)
{
    stage_run(sim, 1);
    stage_validate(sim);
    for (int i = 0; i < 3 && sage_sim_tick(sim) % 250 < 150; i++) disturb(sim, rock);
    return sage_sim_hash(sim);
}

static void any_restore_of_a_disturbed_world_matches_the_uninterrupted_run(void **state)
{
    enum { TICKS = 500, EVERY = 25 };
    stage *s = *state;
    const uint64_t rock = add_rock(s);
    stage_open(s);
    for (int seed = 0; seed < SEEDS; seed++) {
        sage_sim *straight = stage_twin(s, 1), *used = stage_twin(s, 3);
        for (int i = 0; i < seed; i++) sage_random_u32(straight);
        uint64_t hashes[TICKS];
        sage_snapshot *snapshots[TICKS / EVERY];
        for (int tick = 0; tick < TICKS; tick++) {
            if (tick % EVERY == 0) snapshots[tick / EVERY] = snapshot_of(straight);
            hashes[tick] = advance(straight, rock);
        }
        for (int i = 0; i < TICKS / EVERY; i++) {
            const int from = i * 7 % (TICKS / EVERY);
            sage_sim *sim = i % 4 == 0 ? stage_twin(s, 1) : i % 4 == 1 ? straight : used;
            if (i % 3 == 0)
                restore_exported(sim, snapshots[from]);
            else
                assert_ok(sage_sim_restore(sim, snapshots[from]));
            stage_validate(sim);
            for (int tick = from * EVERY; tick < from * EVERY + 2 * EVERY && tick < TICKS; tick++)
                if (advance(sim, rock) != hashes[tick])
                    fail_msg("seed %d, restored to %d: tick %d differs", seed, from * EVERY, tick + 1);
            // Leaves it in a timeline of its own.
            for (int j = 0; j < 20; j++) disturb(sim, rock);
            if (i % 4 == 0) sage_sim_destroy(sim);
        }
        for (int i = 0; i < TICKS / EVERY; i++) sage_snapshot_destroy(snapshots[i]);
        sage_sim_destroy(straight);
        sage_sim_destroy(used);
    }
}

static void hash_event(void *user, const sage_event *event)
{
    uint64_t *hash = user;
    *hash = sage_hash_u64(sage_hash_string(*hash, event->type->name), event->sender);
}

static uint64_t hash_with_occupants(sage_sim *sim)
{
    uint64_t hash = sage_sim_hash(sim);
    SAGE_EACH (zone, sim, .behavior = &sage_trigger) {
        sage_id ids[MOST];
        const size_t count = sage_trigger_occupants(zone, ids, MOST);
        assert_int_equal(count, SAGE_GET(zone, sage_trigger)->count);
        hash = sage_hash_bytes(hash, ids, count * sizeof *ids);
    }
    return hash;
}

// A removal only marks its touches, overlaps and joints, and a snapshot deletes them.
static void removals_end_the_same_whether_flushed_one_by_one_or_together(void **state)
{
    stage *s = *state;
    const uint64_t rock = add_rock(s);
    stage_open(s);
    sage_sim *sims[] = {stage_twin(s, 1), stage_twin(s, 1)};
    sage_snapshot *flusher = snapshot_of(sims[0]);
    uint64_t heard[2] = {0};
    for (int i = 0; i < 2; i++) {
        sage_bus_on(sage_sim_bus(sims[i]), "trigger:*", hash_event, &heard[i]);
        sage_bus_on(sage_sim_bus(sims[i]), "collision:*", hash_event, &heard[i]);
    }
    for (int round = 0; round < 12; round++) {
        for (int i = 0; i < 2; i++) {
            SAGE_SPAWN(sims[i], "Zone", AT(0, 0, 0), SAGE_WITH(sage_trigger, shape, SAGE_BOX(5, 5, 5)));
            for (int j = 0; j < 120; j++) disturb(sims[i], rock);
            SAGE_EACH (body, sims[i], .behavior = &sage_body)
                SAGE_SET(body, sage_body, report_collisions, true);
            stage_run(sims[i], 20);
        }
        for (int change = 0; change < 30; change++) {
            for (int i = 0; i < 2; i++) {
                if (change % 2)
                    disturb(sims[i], rock);
                else
                    sage_entity_despawn(any(sims[i], &sage_node));
                stage_validate(sims[i]);
            }
            assert_ok(sage_sim_snapshot(sims[0], flusher));
            assert_int_equal(hash_with_occupants(sims[1]), hash_with_occupants(sims[0]));
        }
        for (int i = 0; i < 2; i++) stage_run(sims[i], 1);
        assert_int_equal(heard[1], heard[0]);
    }
    assert_int_not_equal(heard[0], 0);
    sage_snapshot_destroy(flusher);
    for (int i = 0; i < 2; i++) sage_sim_destroy(sims[i]);
}

// Enough of them, after bodies have been added or moved, make the broad phase rebuild.
static void queries_from_outside_change_no_hash(void **state)
{
    stage *s = *state;
    const uint64_t rock = add_rock(s);
    stage_open(s);
    sage_sim *asked = stage_twin(s, 1), *unasked = stage_twin(s, 1);
    for (int round = 0; round < 8; round++) {
        for (int i = 0; i < 120; i++) {
            disturb(asked, rock);
            disturb(unasked, rock);
        }
        for (int i = 0; i < 2000; i++)
            sage_physics_cast_ray(asked, (sage_ray){{0, 50, 0}, {0, 1, 0}, 1}, (sage_filter){0}, NULL, 0);
        for (int tick = 0; tick < 10; tick++) assert_int_equal(advance(asked, rock), advance(unasked, rock));
    }
    sage_sim_destroy(asked);
    sage_sim_destroy(unasked);
}

static void physics_calls_from_outside_are_recorded(void **state)
{
    stage *s = *state;
    sage_sim *sim = stage_open(s), *replayed = stage_twin(s, 2);
    sage_recorder *recorder = sage_recorder_create(sage_sim_bus(sim));
    const sage_entity crate = STAGE_SPAWN(s, "Body", NULL, AT(0, 1, 0)),
                      walker = STAGE_SPAWN(s, "Walker", NULL, AT(2, 0, 0));
    const sage_entity door = STAGE_SPAWN(s, "Jointed", NULL, AT(5, 2, 0), JOINT(kind, SAGE_JOINT_HINGE));
    sage_snapshot *snapshot = snapshot_of(sim);
    for (int tick = 0; tick < 120; tick++) {
        const sage_vec3 way = {(float)(tick % 5 - 2), 1, (float)(tick % 3 - 1)};
        if (tick % 7 == 0) assert_ok(sage_body_add_impulse_at(crate, way, way));
        if (tick % 11 == 0) assert_ok(sage_body_add_force(crate, way));
        if (tick % 13 == 0) assert_ok(sage_character_walk(walker, way));
        if (tick % 17 == 0) assert_ok(sage_joint_drive(door, SAGE_MOTOR_VELOCITY, way.x));
        if (tick % 19 == 0) assert_ok(sage_character_jump(walker, 2));
        if (tick % 23 == 0) assert_ok(sage_node_teleport(crate, way, sage_quat_identity()));
        if (tick % 29 == 0) assert_ok(SAGE_SET(crate, sage_body, mass, 3 + way.x));
        // The node's hook moves the body before the body's refuses.
        const sage_override refused[] = {AT(9, 9, 9), BODY(mass, -1), {0}};
        if (tick % 31 == 0) assert_status(sage_entity_set(crate, refused), SAGE_ERROR_INVALID);
        if (tick == 40) assert_ok(sage_sim_snapshot(sim, snapshot));
        if (tick == 80) assert_ok(sage_sim_restore(sim, snapshot));
        sage_physics_cast_shape(sim, (sage_shape)SAGE_SPHERE(1), (sage_ray){way, way, 5}, (sage_filter){0},
                                NULL, 0);
        stage_run(sim, 1);
    }
    sage_writer bytes = {0};
    assert_ok(sage_recorder_export(recorder, &bytes));
    sage_replay *replay = sage_replay_create(sage_sim_bus(replayed), bytes.data, bytes.size);
    assert_non_null(replay);
    for (sage_replay_result result; (result = sage_replay_step(replay)) != SAGE_REPLAY_FINISHED;)
        if (result != SAGE_REPLAY_STEPPED && result != SAGE_REPLAY_RESTORED)
            fail_msg("%s", sage_sim_error(replayed)->message);
    assert_int_equal(sage_sim_hash(replayed), sage_sim_hash(sim));
    sage_replay_destroy(replay);
    sage_recorder_destroy(recorder);
    sage_writer_free(&bytes);
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(replayed);
}

// ---- Particular cases ----

static void push_and_run(sage_sim *sim, uint64_t *hashes, bool compare)
{
    assert_ok(sage_body_add_impulse(sage_sim_find_id(sim, "base"), V(4, 0, 1)));
    for (int i = 0; i < 300; i++) {
        stage_run(sim, 1);
        if (compare) assert_int_equal(sage_sim_hash(sim), hashes[i]);
        hashes[i] = sage_sim_hash(sim);
    }
}

static void a_stack_restores_mid_impact_and_asleep_into_used_and_fresh_worlds(void **state)
{
    stage *s = *state;
    const sage_entity base = STAGE_SPAWN(s, "Body", "base", AT(0, 0.5F, 0));
    for (int i = 1; i < 5; i++) STAGE_SPAWN(s, "Body", NULL, AT(0.05F * (float)i, 0.5F + 1.2F * (float)i, 0));
    for (int asleep = 0; asleep < 2; asleep++) {
        stage_run(s->sim, asleep ? 400 : 18);
        assert_int_equal(SAGE_GET(base, sage_body)->asleep, asleep);
        sage_snapshot *snapshot = snapshot_of(s->sim);
        uint64_t hashes[300];
        push_and_run(s->sim, hashes, false);
        sage_sim *const worlds[] = {s->sim, stage_twin(s, 1)};
        for (int i = 0; i < 2; i++) {
            assert_ok(sage_sim_restore(worlds[i], snapshot));
            push_and_run(worlds[i], hashes, true);
        }
        sage_sim_destroy(worlds[1]);
        assert_ok(sage_sim_restore(s->sim, snapshot));
        sage_snapshot_destroy(snapshot);
    }
}

static void a_restore_brings_back_despawned_bodies_and_their_overlaps(void **state)
{
    stage *s = *state;
    const sage_entity plate = STAGE_SPAWN(s, "Zone", "plate", AT(0, 0.5F, 0));
    const sage_entity crate = STAGE_SPAWN(s, "Body", "crate", AT(0, 0.5F, 0));
    assert_ok(sage_node_attach(crate, plate, SAGE_KEEP_WORLD));
    stage_run(s->sim, 5);
    sage_snapshot *snapshot = snapshot_of(s->sim);
    assert_ok(sage_entity_despawn(plate));
    STAGE_SPAWN(s, "Body", NULL, AT(5, 0.5F, 0));
    stage_run(s->sim, 1);
    assert_trace(&s->trace, "enter(plate,crate) exit(plate,crate)");

    assert_ok(sage_sim_restore(s->sim, snapshot));
    sage_hit hit;
    assert_int_equal(
        sage_physics_cast_ray(s->sim, (sage_ray){{9, 0.5F, 0}, {-1, 0, 0}, 20}, (sage_filter){0}, &hit, 1),
        1);
    assert_int_equal(hit.entity, crate.id);
    stage_run(s->sim, 5);
    assert_trace(&s->trace, "");
    sage_snapshot_destroy(snapshot);
}

static size_t snapshot_size_over(stage *s, uint32_t triangles)
{
    // One large triangle is the floor. The rest lie far below it.
    sage_vec3 *points = calloc(3 * (size_t)triangles, sizeof *points);
    uint32_t *indices = calloc(3 * (size_t)triangles, sizeof *indices);
    for (uint32_t i = 0; i < 3 * triangles; i++) {
        const sage_vec3 corner = (sage_vec3[]){{-1, 0, -1}, {0, 0, 1}, {1, 0, -1}}[i % 3];
        const uint32_t column = i / 3 % 300, row = i / 900;
        points[i] =
            i < 3 ? sage_vec3_scale(corner, 100) : sage_vec3_add(corner, V((float)column, -50, (float)row));
        indices[i] = i;
    }
    const uint64_t key = stage_geometry(s, &(sage_geometry){points, indices, 3 * triangles, 3 * triangles});
    free(points);
    free(indices);
    assert_ok(sage_scene_add_collider(
        s->scene, &(sage_collider){.shape = {.kind = SAGE_SHAPE_MESH, .geometry = key}}, NULL, NULL));
    for (uint32_t i = 0; i < triangles / 100; i++)
        stage_block(s, V((float)i, -90, 0), V(1, 1, 1), sage_quat_identity());
    s->no_floor = true;
    for (int i = 0; i < 10; i++) STAGE_SPAWN(s, "Body", NULL, AT(2 * (float)i, 0.5F, 0));
    stage_run(s->sim, 10);
    sage_snapshot *snapshot = snapshot_of(s->sim);
    const size_t size = restore_exported(s->sim, snapshot);
    sage_snapshot_destroy(snapshot);
    stage_close(s);
    return size;
}

static void a_snapshots_size_does_not_depend_on_the_level(void **state)
{
    const size_t small = snapshot_size_over(*state, 100);
    assert_int_equal(snapshot_size_over(*state, 100000), small);
}

static void build_pile(sage_sim *sim, uint64_t rock)
{
    for (int i = 0; i < 1000; i++) {
        const int column = i % 7, row = i / 7 % 7, storey = i / 49;
        const float lean = 0.07F * (float)storey;
        spawn_mixed(sim, i % 6, V((float)column + lean, 0.6F + (float)storey, (float)row - lean), rock);
    }
}

static void a_collapsing_pile_passes_the_determinism_check_on_any_thread_count(void **state)
{
    stage *s = *state;
    const uint64_t rock = add_rock(s);
    sage_sim *checked = stage_open(s), *threaded = stage_twin(s, 4);
    build_pile(checked, rock);
    build_pile(threaded, rock);
    sage_sim_check_determinism(checked, true);
    for (int tick = 0; tick < 100; tick++) {
        stage_run(checked, 1);
        stage_run(threaded, 1);
        assert_int_equal(sage_sim_hash(checked), sage_sim_hash(threaded));
    }
    float top = 0;
    SAGE_EACH (body, checked, .behavior = &sage_body) top = sage_maxf(top, sage_node_position(body).y);
    assert_true(top < 15);
    sage_sim_destroy(threaded);
}

// What loading a save does: the same entities and state, and no physics of Jolt's.
static sage_status load_copy(sage_sim *from, sage_sim *into)
{
    sg_builder *builder = sg_builder_create(into, sage_sim_tick(from), sg_sim_random_state(from));
    SAGE_EACH (entity, from, .tag = NULL) {
        const sage_class *entity_class = sage_entity_class(entity);
        sage_override states[4] = {{0}};
        for (size_t i = 0; entity_class->behaviors[i]; i++) {
            const sage_behavior *behavior = entity_class->behaviors[i];
            states[i] =
                (sage_override){sage_entity_get(entity, behavior), behavior->state->size, 0, behavior, NULL};
        }
        assert_ok(sg_builder_add(builder, &(sg_entity_record){.id = entity.id,
                                                              .class_name = entity_class->name,
                                                              .chosen_id = sage_entity_chosen_id(entity),
                                                              .overrides = states,
                                                              .disabled = sg_entity_disabled(entity)}));
    }
    sage_snapshot *snapshot = sage_snapshot_create(into);
    assert_ok(sg_builder_finish(builder, snapshot));
    const sage_status status = sage_sim_restore(into, snapshot);
    sg_builder_destroy(builder);
    sage_snapshot_destroy(snapshot);
    return status;
}

static void a_loaded_save_carries_on_from_the_behaviors_state(void **state)
{
    stage *s = *state;
    const sage_entity ball = STAGE_SPAWN(s, "Body", "ball", AT(0, 20, 0), BODY(velocity, {3, 0, 0}),
                                         BODY(angular_velocity, {0, 2, 0}));
    const sage_entity plank = STAGE_SPAWN(s, "Jointed", NULL, AT(22, 5, 0), JOINT(kind, SAGE_JOINT_HINGE),
                                          JOINT(anchor, {-2, 0, 0}), JOINT(axis, {0, 0, 1}));
    const sage_entity walker = STAGE_SPAWN(s, "Walker", "hero", AT(-9, 0, 0));
    const sage_entity crate =
        STAGE_SPAWN(s, "Body", "crate", AT(-20, 0.5F, 0), BODY(report_collisions, true));
    STAGE_SPAWN(s, "Zone", "plate", AT(-20, 0.5F, 0));
    stage_run(s->sim, 45);
    assert_trace(&s->trace, "begin(crate,level) enter(plate,crate)");
    assert_ok(sage_character_jump(walker, 6));

    sage_sim *fresh = stage_twin(s, 1), *original = stage_twin(s, 1);
    sage_snapshot *snapshot = snapshot_of(s->sim);
    assert_ok(sage_sim_restore(original, snapshot));
    stage_run(s->sim, 10);
    assert_ok(load_copy(original, s->sim));
    assert_ok(load_copy(original, fresh));
    assert_ok(sage_body_wake(crate));
    assert_ok(sage_body_wake(sage_sim_entity(fresh, crate.id)));
    sage_sim *const worlds[] = {s->sim, fresh, original};
    for (int i = 0; i < 3; i++) stage_run(worlds[i], 30);
    assert_int_equal(sage_sim_hash(s->sim), sage_sim_hash(fresh));
    const sage_entity movers[] = {ball, plank, walker};
    for (int i = 0; i < 3; i++) {
        const sage_vec3 expected = sage_node_position(sage_sim_entity(original, movers[i].id));
        assert_at(movers[i], expected.x, expected.y, expected.z, 0.02);
    }
    assert_trace(&s->trace, "");
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(fresh);
    sage_sim_destroy(original);
}

static void a_loaded_save_leaves_out_what_is_switched_off(void **state)
{
    stage *s = *state;
    const sage_entity ball = STAGE_SPAWN(s, "Body", "ball", AT(0, 5, 0)),
                      plank = STAGE_SPAWN(s, "Jointed", NULL, AT(9, 5, 0)),
                      hero = STAGE_SPAWN(s, "Walker", "hero", AT(-9, 5, 0)),
                      zone = STAGE_SPAWN(s, "Zone", "zone", AT(9, 0.5F, 0));
    assert_ok(sage_entity_set_enabled(ball, &sage_body, false));
    assert_ok(sage_entity_set_enabled(plank, &sage_joint, false));
    assert_ok(sage_entity_set_enabled(hero, &sage_character, false));
    assert_ok(sage_entity_set_enabled(zone, &sage_trigger, false));
    sage_sim *loaded = stage_twin(s, 1);
    assert_ok(load_copy(s->sim, loaded));
    assert_int_equal(sage_sim_hash(loaded), sage_sim_hash(s->sim));
    assert_ok(load_copy(loaded, s->sim));
    stage_run(s->sim, 90);
    assert_at(ball, 0, 5, 0, 0);
    assert_at(hero, -9, 5, 0, 0);
    assert_at(plank, 9, 0.5, 0, 0.05);
    assert_trace(&s->trace, "");
    sage_sim_destroy(loaded);
}

static void a_save_with_a_senseless_body_is_refused_with_the_world_intact(void **state)
{
    stage *s = *state;
    STAGE_SPAWN(s, "Body", NULL, AT(0, 0.6F, 0), BODY(velocity, {3, 0, 0}));
    stage_run(s->sim, 10);
    sage_sim *untouched = stage_twin(s, 1);
    sage_snapshot *snapshot = snapshot_of(s->sim);
    assert_ok(sage_sim_restore(untouched, snapshot));

    sg_builder *builder = sg_builder_create(s->sim, 5, 1);
    const sage_override weightless[] = {BODY(mass, NAN), {0}};
    assert_ok(sg_builder_add(builder, &(sg_entity_record){.id = sage_sim_first(s->sim, (sage_query){0}).id,
                                                          .class_name = "Body",
                                                          .chosen_id = "odd",
                                                          .overrides = weightless}));
    assert_ok(sg_builder_finish(builder, snapshot));
    assert_status(sage_sim_restore(s->sim, snapshot), SAGE_ERROR_INVALID);
    assert_contains(sage_sim_error(s->sim)->message, "odd: body.mass");
    stage_run(s->sim, 30);
    stage_run(untouched, 30);
    assert_int_equal(sage_sim_hash(s->sim), sage_sim_hash(untouched));
    sg_builder_destroy(builder);
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(untouched);
}

// ---- Memory ----

// Returns false at the first call that fails.
static bool play(sage_sim *sim, sage_snapshot *snapshot, uint64_t rock)
{
    return SAGE_SPAWN(sim, "Zone").id &&
           SAGE_SPAWN(sim, "Walker", AT(3, 0, 0), WALKER(report_collisions, true)).id &&
           SAGE_SPAWN(sim, "Jointed", BODY(shape, {.kind = SAGE_SHAPE_HULL, .geometry = rock})).id &&
           !sage_sim_step(sim) && !sage_sim_snapshot(sim, snapshot) &&
           !sage_entity_despawn(sage_sim_first(sim, (sage_query){.class_name = "Jointed"})) &&
           !sage_sim_restore(sim, snapshot) && !sage_sim_step(sim);
}

static void each_failed_allocation_is_an_error_that_leaks_nothing(void **state)
{
    stage *s = *state;
    s->settings = (sage_physics_settings){.max_bodies = 16, .max_contacts = 64};
    const uint64_t rock = add_rock(s);
    sage_schema *schema = sage_sim_schema(stage_open(s));
    for (size_t nth = 1, failures = 1; failures; nth++) {
        test_heap heap = {.fail_at = nth};
        sage_error error;
        sage_sim *sim = sage_world_create(
            &(sage_world_desc){
                .sim = {.schema = schema, .allocator = test_heap_allocator(&heap), .logger = TEST_QUIET},
                .scene = s->scene},
            &error);
        sage_snapshot *snapshot = sim ? sage_snapshot_create(sim) : NULL;
        if (!snapshot || !play(sim, snapshot, rock))
            assert_status(sim ? sage_sim_error(sim)->status : error.status, SAGE_ERROR_MEMORY);
        failures = heap.failures;
        heap.fail_at = 0;
        if (sim) stage_run(sim, 2);
        sage_snapshot_destroy(snapshot);
        sage_sim_destroy(sim);
        assert_int_equal(heap.blocks, 0);
    }
}

static void a_reused_snapshot_does_not_collect_the_pages_of_short_lived_ones(void **state)
{
    stage *s = *state;
    STAGE_SPAWN(s, "Body", NULL, AT(0, 500, 0));
    void *physics = sg_physics_of(s->sim), *kept = NULL;
    size_t settled = 0;
    for (int round = 0; round < 20; round++) {
        void *brief = NULL;
        stage_run(s->sim, 1);
        assert_ok(sg_physics_save(physics, &brief, NULL));
        sg_physics_release(brief);
        stage_run(s->sim, 1);
        assert_ok(sg_physics_save(physics, &kept, NULL));
        if (round == 3) settled = sg_physics_size(kept);
    }
    assert_int_equal(sg_physics_size(kept), settled);
    sg_physics_release(kept);
}

static void snapshots_share_what_has_not_moved(void **state)
{
    enum { SLEEPERS = 900, SNAPSHOTS = 12 };
    stage *s = *state;
    for (int i = 0; i < SLEEPERS; i++) {
        const int row = i / 30;
        STAGE_SPAWN(s, "Body", NULL, AT(2 * (float)(i % 30), 0.5F, 2 * (float)row), BODY(asleep, true));
    }
    STAGE_SPAWN(s, "Body", NULL, AT(-2, 0.6F, 0), BODY(velocity, {20, 0, 0}), BODY(mass, 100));
    void *physics = sg_physics_of(s->sim), *saved[SNAPSHOTS] = {0};
    sage_writer bytes[SNAPSHOTS] = {0};
    // The second round reuses the objects, out of order.
    for (size_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < SNAPSHOTS; i++) {
            const size_t at = round ? i * 5 % SNAPSHOTS : i;
            stage_run(s->sim, 1);
            assert_ok(sg_physics_save(physics, &saved[at], NULL));
            bytes[at].size = 0;
            assert_ok(sg_physics_write(saved[at], &bytes[at], NULL));
            if (at) assert_true(sg_physics_size(saved[at]) < bytes[at].size / 4);
        }
    }
    for (size_t i = 0; i < SNAPSHOTS; i++) {
        sage_writer again = {0};
        assert_ok(sg_physics_write(saved[i], &again, NULL));
        assert_int_equal(again.size, bytes[i].size);
        assert_memory_equal(again.data, bytes[i].data, again.size);
        sage_writer_free(&again);
        sage_writer_free(&bytes[i]);
        sg_physics_release(saved[i]);
    }
    stage_check_rollback(s, 10);
}

static void steady_steps_snapshots_and_restores_allocate_nothing(void **state)
{
    stage *s = *state;
    static test_heap heap;
    s->allocator = test_heap_allocator(&heap);
    const uint64_t rock = add_rock(s);
    sage_snapshot *snapshot = sage_snapshot_create(stage_open(s));
    assert_true(play(s->sim, snapshot, rock));
    size_t requests = 0;
    for (int i = 0; i < 60; i++) {
        if (i == 30) requests = heap.requests;
        assert_ok(sage_sim_snapshot(s->sim, snapshot));
        stage_run(s->sim, 2);
        assert_ok(sage_sim_restore(s->sim, snapshot));
        stage_run(s->sim, 1);
    }
    assert_int_equal(heap.requests, requests);
    sage_snapshot_destroy(snapshot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(any_restore_of_a_disturbed_world_matches_the_uninterrupted_run),
        STAGE_TEST(removals_end_the_same_whether_flushed_one_by_one_or_together),
        STAGE_TEST(queries_from_outside_change_no_hash),
        STAGE_TEST(physics_calls_from_outside_are_recorded),
        STAGE_TEST(a_stack_restores_mid_impact_and_asleep_into_used_and_fresh_worlds),
        STAGE_TEST(a_restore_brings_back_despawned_bodies_and_their_overlaps),
        STAGE_TEST(a_snapshots_size_does_not_depend_on_the_level),
        STAGE_TEST(a_collapsing_pile_passes_the_determinism_check_on_any_thread_count),
        STAGE_TEST(a_loaded_save_carries_on_from_the_behaviors_state),
        STAGE_TEST(a_loaded_save_leaves_out_what_is_switched_off),
        STAGE_TEST(a_save_with_a_senseless_body_is_refused_with_the_world_intact),
        STAGE_TEST(each_failed_allocation_is_an_error_that_leaks_nothing),
        STAGE_TEST(a_reused_snapshot_does_not_collect_the_pages_of_short_lived_ones),
        STAGE_TEST(snapshots_share_what_has_not_moved),
        STAGE_TEST(steady_steps_snapshots_and_restores_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
