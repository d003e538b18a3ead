// A game whose level is a file in memory, which the tests edit between saving and loading.
#ifndef SAVES_WORKSHOP_H
#define SAVES_WORKSHOP_H

#include "locker.h"
#include "shelf.h"

#include <jansson.h>

typedef struct {
    int32_t worth, gold, spawns;
    sage_vec3 home;
    sage_id target;
    uint64_t born; // the tick of its spawn hook
} Loot;
SAGE_STRUCT(Loot, worth, gold, spawns, home, SAGE_ID(target), born);

typedef struct {
    int32_t total, left;
} Tally;
SAGE_STRUCT(Tally, total, left);
SAGE_BEHAVIOR(tally, Tally);

static void loot_spawn(sage_entity self, Loot *state)
{
    if (state->worth < 0 && sage_sim_tick(self.sim)) sage_entity_fail(self, "it is cursed");
    state->spawns++;
    state->home = SAGE_GET(self, sage_node)->position;
    if (sage_entity_chosen_id(self) && strcmp(sage_entity_chosen_id(self), "admirer") == 0)
        state->target = sage_sim_find_id(self.sim, "hero").id;
    state->born = sage_sim_tick(self.sim);
    const sage_entity judge = sage_sim_find_id(self.sim, "judge");
    if (!judge.id) return;
    const Tally counted = *SAGE_GET(judge, tally);
    SAGE_SET(judge, tally, total, counted.total + 1);
    SAGE_SET(judge, tally, left, counted.left + 1);
}

static void loot_despawn(sage_entity self, Loot *state)
{
    (void)state;
    const sage_entity judge = sage_sim_find_id(self.sim, "judge");
    if (!judge.id) return;
    SAGE_SET(judge, tally, left, SAGE_GET(judge, tally)->left - 1);
}
SAGE_BEHAVIOR(loot, Loot, SAGE_ON_SPAWN(loot_spawn), SAGE_ON_DESPAWN(loot_despawn));

typedef struct {
    int32_t guns;
} Battery;
SAGE_STRUCT(Battery, guns);

static void mount_guns(sage_entity self, Battery *state)
{
    for (int32_t i = 0; i < state->guns; i++)
        SAGE_SPAWN(self.sim, "Thing", SAGE_WITH(sage_node, parent, self.id), AT(0, (float)i + 1, 0));
}
SAGE_BEHAVIOR(battery, Battery, SAGE_ON_SPAWN(mount_guns));

typedef struct {
    uint32_t face;
} Die;
SAGE_STRUCT(Die, face);

static void roll(sage_entity self, Die *state)
{
    state->face = sage_random_u32(self.sim);
}
SAGE_BEHAVIOR(die, Die, SAGE_ON_SPAWN(roll));

typedef struct {
    uint32_t every, after;
} Alarm;
SAGE_STRUCT(Alarm, every, after);

static void wind_up(sage_entity self, Alarm *state)
{
    if (state->every) sage_entity_every(self, state->every, &bell);
    if (state->after) sage_entity_after(self, state->after, &leave);
}
SAGE_BEHAVIOR(ringer, Alarm, SAGE_ON_SPAWN(wind_up));

SAGE_CLASS(Clock, SAGE_BEHAVIORS(&sage_named, &ringer));
SAGE_CLASS(Item, SAGE_BEHAVIORS(&sage_node, &sage_named, &loot));
SAGE_CLASS(Judge, SAGE_BEHAVIORS(&tally));
SAGE_CLASS(Turret, SAGE_BEHAVIORS(&sage_node, &sage_named, &battery));
SAGE_CLASS(Dice, SAGE_BEHAVIORS(&sage_node, &sage_named, &die));
SAGE_CLASS(Walker, SAGE_BEHAVIORS(&sage_node, &sage_named, &sage_character));
SAGE_CLASS(Gate, SAGE_BEHAVIORS(&sage_node, &sage_named, &sage_body, &sage_joint));
SAGE_GAME(workshop_game, SAGE_CLASSES(&Item, &Clock, &Judge, &Turret, &Dice, &Walker, &Gate),
          SAGE_INCLUDES(&solid_game));

// Mesh 0 is a cube, and mesh 1 a cube with a face missing, which is other geometry.
#define TWO_MESHES                                                                               \
    "'buffers':[{'uri':'cube.bin','byteLength':132}],"                                           \
    "'bufferViews':[{'buffer':0,'byteLength':96},{'buffer':0,'byteOffset':96,'byteLength':36}]," \
    "'accessors':[{'bufferView':0,'componentType':5126,'count':8,'type':'VEC3'},"                \
    "{'bufferView':1,'componentType':5121,'count':36,'type':'SCALAR'},"                          \
    "{'bufferView':1,'componentType':5121,'count':30,'type':'SCALAR'}],"                         \
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1}]},"                      \
    "{'primitives':[{'attributes':{'POSITION':0},'indices':2}]}]"

#define FLOOR "{mesh: box, collider: box, position: [0, -0.5, 0], scale: [100, 1, 100]},"
#define assert_at(entity, x, y, z) \
    assert_true(sage_vec3_distance(sage_node_position(entity), V(x, y, z)) < 0.05F)

typedef struct workshop {
    player p;
    test_shelf shelf;
    sage_files files;
} workshop;

// Starts a game on the entries of a YAML level and the nodes of its glTF, either of which may be NULL.
static inline void open_level_as(workshop *w, sage_app app, const char *entries, const char *nodes)
{
    *w = (workshop){0};
    test_shelf_cube(&w->shelf, "cube.bin");
    if (nodes) test_shelf_gltf(&w->shelf, "scene.gltf", TWO_MESHES ",'nodes':[%s]", nodes);
    const size_t size = (entries ? strlen(entries) : 0) + 64;
    char *yaml = malloc(size);
    snprintf(yaml, size, "%sentities: [%s]\n", nodes ? "scene: scene.gltf\n" : "", entries ? entries : "");
    test_shelf_text(&w->shelf, "level.yaml", yaml);
    free(yaml);
    w->files = test_shelf_files(&w->shelf);
    if (!app.game) app.game = &workshop_game;
    app.name = "workshop";
    app.first_level = "level.yaml";
    create_on(&w->p.f, app, &(sage_platform){.files = &w->files});
    assert_non_null(sage_bus_on(sage_engine_bus(w->p.f.engine), "save:*", hear_news, &w->p).bus);
    assert_ok(sage_engine_start(w->p.f.engine));
    if (settle(&w->p.f)) fail_msg("%s", w->p.f.log.last);
}

static inline void open_level(workshop *w, const char *entries, const char *nodes)
{
    open_level_as(w, (sage_app){0}, entries, nodes);
}

static inline void close_level(workshop *w)
{
    end(&w->p.f);
    test_shelf_free(&w->shelf);
}

// Takes over the text.
static inline void load_text(workshop *w, char *text)
{
    if (import_text(&w->p, text)) fail_msg("%s", w->p.news.message);
    free(text);
}

// The save as release 1.0 would have written it. Takes over the text, and gives one for free().
static inline char *as_format_1(char *text)
{
    json_t *root = json_loads(text, 0, NULL), *placed = json_array(), *item;
    free(text);
    json_t *heading = json_object_get(root, "heading");
    json_object_set_new(heading, "format", json_integer(1));
    json_object_del(heading, "start_hash");
    static const char *const later[] = {"geometries", "events", "overlaps", "carried"};
    for (size_t i = 0; i < SAGE_COUNT(later); i++) json_object_del(root, later[i]);
    size_t index;
    json_array_foreach (json_object_get(root, "placed"), index, item) {
        if (!json_object_get(item, "owner"))
            json_array_append_new(placed, json_integer(json_integer_value(json_object_get(item, "id"))));
    }
    json_object_set_new(root, "placed", placed);
    json_array_foreach (json_object_get(root, "entities"), index, item) {
        json_object_del(item, "start");
        json_object_del(item, "start_tags");
    }
    text = json_dumps(root, JSON_COMPACT);
    json_decref(root);
    return text;
}

// Saves, and loads that save in a new game with the edited level.
static inline void patch_as(workshop *w, int format, const char *entries, const char *nodes)
{
    char *text = export_text(&w->p);
    close_level(w);
    open_level(w, entries, nodes);
    load_text(w, format == 1 ? as_format_1(text) : text);
}

static inline void patch(workshop *w, const char *entries, const char *nodes)
{
    patch_as(w, SAGE_SAVE_FORMAT, entries, nodes);
}

static inline sage_entity named(workshop *w, const char *name)
{
    return sage_sim_first(w->p.f.sim, (sage_query){.name = name});
}

static inline size_t count_of(workshop *w, const char *class_name)
{
    return sage_sim_find(w->p.f.sim, (sage_query){.class_name = class_name}, NULL, 0);
}

static inline void steps(workshop *w, int count)
{
    while (count-- > 0) run(&w->p.f, 1);
}

// Plays in one game what another is recording, to the same end.
static inline void replay_in(player *p, player *recorded)
{
    sage_writer recording = {0};
    assert_ok(sage_engine_export_recording(recorded->f.engine, &recording));
    assert_ok(sage_engine_replay(p->f.engine, recording.data, recording.size));
    for (int i = 0; i < 60; i++) run(&p->f, 1);
    assert_int_equal(sage_engine_tape(p->f.engine).mode, SAGE_TAPE_FINISHED);
    assert_int_equal(hash_of(p), hash_of(recorded));
    sage_writer_free(&recording);
}

// Which mesh of its model an entity draws, or -1 for none.
static inline int mesh_of(sage_entity entity)
{
    size_t count;
    const sage_instance *parts =
        sage_mesh_source_find(sage_world_meshes(entity.sim), SAGE_GET(entity, sage_node)->mesh, &count);
    return count ? (int)parts->mesh : -1;
}

#endif
