// A small game and an engine to run it, for the tests in this folder.
#ifndef WORLD_FIXTURE_H
#define WORLD_FIXTURE_H

#include "testing.h"

#include <sage/sage.h>

#define STEP (1.0 / 64) // exact in binary, so that frames pay for whole steps

SAGE_EVENT(ping, "test:ping", int32_t);
SAGE_EVENT(bell, "test:bell", sage_none);
SAGE_EVENT(leave, "test:leave", sage_none);
SAGE_ACTION(push, "push");

typedef struct {
    sage_vec3 velocity; // metres a step
    sage_id buddy, rival;
    int32_t pings, pushes, bells, spawns;
} Motion;
SAGE_STRUCT(Motion, velocity, SAGE_ID(buddy), SAGE_ID(rival), pings, pushes, bells, spawns);

static void motion_spawn(sage_entity self, Motion *state)
{
    (void)self;
    state->spawns++;
}

static void motion_update(sage_entity self, Motion *state)
{
    sage_node_set_position(self, sage_vec3_add(sage_node_position(self), state->velocity));
}

static sage_reply motion_hear(sage_entity self, Motion *state, const sage_event *event)
{
    if (event->type == &bell) state->bells++;
    if (event->type == &leave) sage_entity_change_level(self, "cellar", "door");
    if (event->type == &push && SAGE_PAYLOAD(event, push)->down) {
        state->pushes++;
        state->velocity.y += sage_random_float(self.sim, 0, 1);
    }
    if (event->type != &ping) return SAGE_PASS;
    state->pings++;
    return *SAGE_PAYLOAD(event, ping) < 0 ? sage_entity_fail(self, "a negative ping") : SAGE_PASS;
}

SAGE_BEHAVIOR(motion, Motion, SAGE_NEEDS(&sage_node), SAGE_ON_SPAWN(motion_spawn),
              SAGE_ON_UPDATE(motion_update), SAGE_ON_EVENT(motion_hear, "test:*", "action:push"));

SAGE_CLASS(Plain, SAGE_BEHAVIORS(&sage_named));
SAGE_CLASS(Thing, SAGE_BEHAVIORS(&sage_node), SAGE_START(SAGE_WITH(sage_node, mesh, "box")));
SAGE_CLASS(Mover, SAGE_BEHAVIORS(&sage_node, &motion), SAGE_TAGS("mover"),
           SAGE_START(SAGE_WITH(sage_node, mesh, "sphere"), SAGE_WITH(motion, velocity, {1, 0, 0})));
SAGE_GAME(small_game, SAGE_CLASSES(&Plain, &Thing, &Mover), SAGE_EVENTS(&ping, &bell, &leave, &push));

SAGE_CLASS(Crate, SAGE_BEHAVIORS(&sage_node, &sage_body), SAGE_START(SAGE_WITH(sage_node, mesh, "box")));
SAGE_GAME(solid_game, SAGE_CLASSES(&Crate), SAGE_INCLUDES(&small_game));

#define V(x, y, z) sage_vec3_make(x, y, z)
#define AT(x, y, z) SAGE_WITH(sage_node, position, {x, y, z})
#define assert_near(actual, expected) assert_true(fabs((double)(actual) - (double)(expected)) < 1e-3)
#define assert_vec3(actual, x, y, z) check_vec3(actual, V(x, y, z), __FILE__, __LINE__)

static inline void check_vec3(sage_vec3 actual, sage_vec3 expected, const char *file, int line)
{
    if (sage_vec3_distance(actual, expected) < 1e-3F) return;
    print_error("(%g, %g, %g) is not (%g, %g, %g)\n", (double)actual.x, (double)actual.y, (double)actual.z,
                (double)expected.x, (double)expected.y, (double)expected.z);
    _fail(file, line);
}

typedef struct fixture {
    test_heap heap;
    test_log log;
    test_trace trace;
    sage_engine *engine;
    sage_sim *sim;
} fixture;

static inline void trace_event(void *user, const sage_event *event)
{
    test_trace_add(user, "%s", event->type->name);
}

static inline void listen_to(fixture *f, const char *subscription)
{
    assert_non_null(sage_bus_on(sage_engine_bus(f->engine), subscription, trace_event, &f->trace).bus);
}

static inline void create_on(fixture *f, sage_app app, const sage_platform *platform)
{
    if (!app.game) app.game = &small_game;
    app.step_rate = 64;
    app.allocator = test_heap_allocator(&f->heap);
    app.logger = test_log_logger(&f->log);
    sage_error error;
    f->engine = sage_engine_create(&app, platform, &error);
    if (!f->engine) fail_msg("%s", error.message);
}

// Takes over the scene, which may be NULL for an empty one.
static inline void rebuild(fixture *f, sage_scene *scene)
{
    if (!scene) scene = sage_scene_create(NULL, NULL);
    sage_mesh_source *meshes = sage_mesh_source_create(NULL, NULL);
    assert_ok(sage_engine_rebuild_simulation(f->engine, scene, meshes));
    sage_scene_release(scene);
    sage_mesh_source_release(meshes);
    f->sim = sage_engine_sim(f->engine);
}

// A started engine on an empty scene.
static inline void begin(fixture *f, sage_app app)
{
    create_on(f, app, NULL);
    rebuild(f, NULL);
    assert_ok(sage_engine_start(f->engine));
}

static inline void run(fixture *f, double steps)
{
    const sage_status status = sage_engine_frame(f->engine, steps * STEP);
    if (status) fail_msg("%s", sage_engine_error(f->engine)->message);
    f->sim = sage_engine_sim(f->engine);
}

static inline void end(fixture *f)
{
    sage_engine_destroy(f->engine);
    assert_int_equal(f->heap.blocks, 0);
}

static inline sage_scene *scene_with_box(sage_vec3 center, sage_vec3 size)
{
    sage_scene *scene = sage_scene_create(NULL, NULL);
    const sage_collider box = {.shape = {.size = size, .center = center}};
    assert_ok(sage_scene_add_collider(scene, &box, "box", NULL));
    return scene;
}

// A level class that takes three frames to load. It has a "hero", a guard, and a spawn point "door".
typedef struct {
    int polls;
} Room;

static inline sage_status room_load(sage_level *level, void *state, float *progress, sage_error *error)
{
    *progress = (float)++((Room *)state)->polls / 3;
    if (*progress < 1) return SAGE_OK;
    sage_scene *scene = sage_level_scene(level);
    const float depth = (float)strlen(sage_level_get_config(level)->name);
    const sage_spawn_point door = {"door", {.position = {0, 0, depth}}};
    const sage_placement hero = {.class_name = "Mover", .id = "hero"};
    const sage_placement guard = {.class_name = "Thing", .id = "guard"};
    sage_status status = sage_scene_add_spawn_point(scene, &door, error);
    if (!status) status = sage_scene_add_entity(scene, &hero, error);
    return status ? status : sage_scene_add_entity(scene, &guard, error);
}

const sage_level_class room_class = {.name = "room", .state_size = sizeof(Room), .load = room_load};
const sage_level_class *const room_classes[] = {&room_class, NULL};
const sage_level_config rooms[] = {
    {.name = "hall", .class_name = "room"}, {.name = "cellar", .class_name = "room"}, {0}};

// Runs frames that pay for no step until no request waits, and returns the first failure.
static inline sage_status settle(fixture *f)
{
    sage_status first = SAGE_OK;
    for (int frames = 0; frames == 0 || sage_engine_is_loading(f->engine, NULL); frames++) {
        assert_true(frames < 1000);
        const sage_status status = sage_engine_frame(f->engine, 0);
        if (!first) first = status;
    }
    f->sim = sage_engine_sim(f->engine);
    return first;
}

static inline void create_rooms(fixture *f, sage_app app)
{
    app.levels = rooms;
    app.level_classes = room_classes;
    app.first_level = "hall";
    create_on(f, app, NULL);
}

static inline void begin_in_hall(fixture *f, sage_app app)
{
    create_rooms(f, app);
    assert_ok(sage_engine_start(f->engine));
    assert_ok(settle(f));
}

#endif
