// Rounds of random play and random edits, checked against a model that knows which object is which.
#include "workshop.h"

#include <stdarg.h>

enum { MOST = 40, SEEDS = 60, ROUNDS = 4 };

typedef enum { ITEM, TRIGGER, DYNAMIC, KINEMATIC, STATIC, KINDS } object_kind;

typedef struct object {
    // What the level says.
    bool present;
    int name, mesh, worth;
    object_kind kind;
    sage_vec3 position;
    int parent, target; // an item each, plus one
    bool edited;        // in this round

    // What play has done. Zero for nothing.
    sage_id id;
    bool destroyed, moved;
    sage_vec3 moved_to; // in the world
    int gold, own_worth, own_target;
} object;

typedef struct model {
    uint64_t random;
    bool gltf;
    bool format_1; // which cannot tell what play changed or destroyed, so it gets only the edits that add and
                   // remove
    object objects[MOST];
    int order[MOST], count, names, places;
    char text[1 << 14];
    workshop w;
} model;

static int below(model *m, int limit)
{
    m->random = sage_hash_u64(m->random, 1);
    return (int)(m->random % (uint64_t)limit);
}

// No two things are ever in one place, so bodies never touch.
static sage_vec3 new_place(model *m)
{
    return V((float)(++m->places * 4), (float)below(m, 9), (float)below(m, 9));
}

static object *pick(model *m)
{
    return &m->objects[below(m, m->count)];
}

static int pick_item(model *m)
{
    const object *o = pick(m);
    return o->present && o->kind == ITEM ? (int)(o - m->objects) + 1 : 0;
}

static sage_entity entity_of(model *m, const object *o)
{
    char name[16];
    snprintf(name, sizeof name, "N%d", o->name);
    return named(&m->w, name);
}

static bool is_entity(const object *o)
{
    return o->present && o->kind != STATIC && !o->destroyed;
}

// ---- Level files ----

SAGE_PRINTF(2) static void print(model *m, const char *format, ...)
{
    const size_t length = strlen(m->text);
    va_list arguments;
    va_start(arguments, format);
    assert_true((size_t)vsnprintf(m->text + length, sizeof m->text - length, format, arguments) <
                sizeof m->text - length);
    va_end(arguments);
}

// In a form that both YAML and JSON take, once ' has become ".
static void print_properties(model *m, const object *o)
{
    // No two are alike, or one that is removed and another that is added would read as one.
    if (o->kind != STATIC) print(m, "'node.outline': %d, ", (int)(o - m->objects) + 1);
    if (o->kind == ITEM) print(m, "'entity': 'Item', 'loot.worth': %d", o->worth);
    if (o->kind == ITEM && o->target) print(m, ", 'loot.target': 'N%d'", m->objects[o->target - 1].name);
    if (o->kind == TRIGGER) print(m, "'trigger': 't%d'", o->worth);
    if (o->kind >= DYNAMIC) print(m, "'collider': 'hull'");
    if (o->kind == DYNAMIC) print(m, ", 'mass': %d, 'body.gravity_scale': 0", o->worth);
    if (o->kind == KINEMATIC) print(m, ", 'kinematic': 1");
}

static void print_children(model *m, const object *parent)
{
    const char *separator = ",'children':[";
    for (int i = 0, node = 0; i < m->count; i++) {
        const object *o = &m->objects[m->order[i]];
        if (o->present && o->parent == parent - m->objects + 1)
            print(m, "%s%d", separator, node), separator = ",";
        node += o->present;
    }
    if (!separator[1]) print(m, "]");
}

static void open_version(model *m, workshop *w)
{
    m->text[0] = '\0';
    for (int i = 0; i < m->count; i++) {
        const object *o = &m->objects[m->order[i]];
        if (!o->present) continue;
        print(m, "{'name': 'N%d', '%s': [%d, %d, %d], ", o->name, m->gltf ? "translation" : "position",
              (int)o->position.x, (int)o->position.y, (int)o->position.z);
        if (m->gltf) {
            print(m, "'mesh':%d,'extras':{", o->mesh);
            print_properties(m, o);
            print(m, "}");
            print_children(m, o);
        } else {
            print(m, "mesh: %s, ", o->mesh ? "cone" : "box");
            print_properties(m, o);
            if (o->parent) print(m, ", node.parent: N%d", m->objects[o->parent - 1].name);
        }
        print(m, "},");
    }
    print(m, "{'name': 'Last'}");
    open_level(w, m->gltf ? NULL : m->text, m->gltf ? m->text : NULL);
}

// ---- Edits ----

static bool has_children(const model *m, const object *parent)
{
    for (int i = 0; i < m->count; i++) {
        if (m->objects[i].present && m->objects[i].parent == parent - m->objects + 1) return true;
    }
    return false;
}

static void add(model *m)
{
    if (m->count == MOST) return;
    object *o = &m->objects[m->count];
    *o = (object){.present = true, .name = ++m->names, .edited = true};
    o->mesh = below(m, 2);
    o->worth = 1 + below(m, 9);
    o->kind = below(m, 2) ? ITEM : (object_kind)below(m, KINDS);
    o->position = new_place(m);
    const int at = below(m, m->count + 1);
    m->order[m->count] = m->order[at];
    m->order[at] = m->count++;
}

static void take_out(model *m, object *gone)
{
    const int number = (int)(gone - m->objects) + 1;
    if (has_children(m, gone)) return;
    gone->present = false;
    for (object *o = m->objects; o < m->objects + m->count; o++) {
        if (o->target == number) o->target = 0;
        if (o->own_target == number) o->own_target = -1;
    }
}

static void reparent(model *m, object *o)
{
    const int parent = pick_item(m);
    const object *above = parent ? &m->objects[parent - 1] : NULL;
    if (o->kind == ITEM && !o->moved && !has_children(m, o) && above != o &&
        (!above || (!above->parent && !above->destroyed && !above->edited)))
        o->parent = parent;
}

// A rename is only recognized if nothing but the object's place changes with it.
static void rename_some(model *m)
{
    for (int left = 2; left > 0; left--) {
        object *o = pick(m);
        if (!o->edited && !(o->parent && m->objects[o->parent - 1].edited)) o->name = ++m->names;
    }
}

static void edit(model *m)
{
    for (int i = 0; i < m->count; i++) m->objects[i].edited = false;
    for (int left = 1 + below(m, 8); left > 0; left--) {
        object *o = pick(m);
        const int a = below(m, m->count), b = below(m, m->count), swapped = m->order[a];
        switch (below(m, m->format_1 ? 4 : 9)) {
        case 0: add(m); continue;
        case 1: take_out(m, o); continue;
        case 2: m->order[a] = m->order[b], m->order[b] = swapped; continue;
        case 3: o->mesh = !o->mesh; break;
        case 4: o->position = new_place(m); continue;
        case 5: o->worth = 1 + below(m, 9); break;
        case 6: o->target = pick_item(m); break;
        case 7: reparent(m, o); break;
        default:
            if (o->kind >= DYNAMIC) o->kind = (object_kind)(DYNAMIC + below(m, 3));
        }
        o->edited = true;
    }
    if (!m->format_1) rename_some(m);
    for (object *o = m->objects; o < m->objects + m->count; o++) {
        if (o->kind == STATIC) o->id = 0, o->destroyed = o->moved = false;
    }
}

// ---- Play ----

static void play(model *m)
{
    for (int left = below(m, 8); left > 0; left--) {
        object *o = pick(m);
        const int what = below(m, 6), item = pick_item(m);
        if (!is_entity(o)) continue;
        const sage_entity entity = entity_of(m, o);
        if (what == 0 && !m->format_1) {
            assert_ok(sage_entity_despawn(entity));
        } else if (what == 1 && !o->parent && !(m->format_1 && o->kind == TRIGGER)) {
            o->moved = true;
            o->moved_to = new_place(m);
            // A kinematic body would shove whatever is on its way.
            assert_ok(o->kind == KINEMATIC ? sage_node_teleport(entity, o->moved_to, sage_quat_identity())
                                           : sage_node_set_position(entity, o->moved_to));
        } else if (what == 2) {
            SAGE_SPAWN(entity.sim, "Plain");
        } else if (what == 3 && o->kind == ITEM) {
            assert_ok(SAGE_SET(entity, loot, gold, ++o->gold));
        } else if (what == 4 && o->kind == ITEM) {
            assert_ok(SAGE_SET(entity, loot, worth, o->own_worth = 100 + below(m, 9)));
        } else if (o->kind == ITEM && item && item != o->target && !o->own_target) {
            assert_ok(SAGE_SET(entity, loot, target, m->objects[(o->own_target = item) - 1].id));
        }
        for (o = m->objects; o < m->objects + m->count; o++)
            o->destroyed |= is_entity(o) && !entity_of(m, o).id;
    }
    steps(&m->w, below(m, 4));
}

// ---- Checks ----

static sage_vec3 expected_position(const model *m, const object *o)
{
    if (o->moved) return o->moved_to;
    return o->parent ? sage_vec3_add(expected_position(m, &m->objects[o->parent - 1]), o->position)
                     : o->position;
}

static void check_item(model *m, object *o, sage_entity entity)
{
    const Loot *now = SAGE_GET(entity, loot);
    assert_int_equal(now->worth, o->own_worth ? o->own_worth : o->worth);
    assert_int_equal(now->gold, o->gold);
    assert_int_equal(now->spawns, 1);
    assert_vec3(now->home, o->position.x, o->position.y, o->position.z);
    const int target = o->own_target ? o->own_target : o->target;
    assert_int_equal(now->target, target > 0 ? m->objects[target - 1].id : 0);
    assert_int_equal(sage_node_parent(entity).id, o->parent ? m->objects[o->parent - 1].id : 0);
    // Once the level says the same as play did, the field is the level's again.
    if (o->own_target == (o->target ? o->target : -1)) o->own_target = 0;
}

static void check_body(const object *o, sage_entity entity)
{
    const sage_body_state *body = SAGE_GET(entity, sage_body);
    assert_int_equal(body->motion, o->kind == DYNAMIC ? SAGE_MOTION_DYNAMIC : SAGE_MOTION_KINEMATIC);
    assert_true(body->mass == (o->kind == DYNAMIC ? (float)o->worth : 1));
    const sage_geometry *geometry =
        sage_scene_find_geometry(sage_world_scene(entity.sim), body->shape.geometry);
    assert_int_equal(geometry->index_count == 36, !o->mesh);
}

static void check(model *m)
{
    size_t alive = 0;
    for (object *o = m->objects; o < m->objects + m->count; o++) {
        const sage_entity entity = entity_of(m, o);
        assert_int_equal(entity.id != 0, is_entity(o));
        if (o->id && !is_entity(o)) assert_false(sage_entity_is_alive(sage_sim_entity(entity.sim, o->id)));
        if (o->id && entity.id) assert_int_equal(entity.id, o->id);
        if (entity.id) o->id = entity.id, alive++;
    }
    assert_int_equal(count_of(&m->w, NULL) - count_of(&m->w, "Plain"), alive);
    for (object *o = m->objects; o < m->objects + m->count; o++) {
        if (!is_entity(o)) continue;
        const sage_entity entity = entity_of(m, o);
        const sage_vec3 position = expected_position(m, o);
        assert_vec3(sage_node_position(entity), position.x, position.y, position.z);
        if (o->kind == ITEM) check_item(m, o, entity);
        if (o->kind >= DYNAMIC) check_body(o, entity);
        if (o->kind == TRIGGER) {
            assert_int_equal(SAGE_GET(entity, sage_trigger)->name[1] - '0', o->worth);
        } else if (m->gltf) {
            assert_int_equal(mesh_of(entity), o->mesh);
        } else {
            assert_string_equal(SAGE_GET(entity, sage_node)->mesh, o->mesh ? "cone" : "box");
        }
    }
}

static void run_seeds(bool gltf, bool format_1)
{
    static model m;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        m = (model){.random = seed, .gltf = gltf, .format_1 = format_1};
        while (m.count < 12) add(&m);
        open_version(&m, &m.w);
        check(&m);
        for (int round = 0; round < ROUNDS; round++) {
            play(&m);
            const size_t spawned = count_of(&m.w, "Plain");
            char *text = export_text(&m.w.p);
            close_level(&m.w);
            edit(&m);
            open_version(&m, &m.w);
            load_text(&m.w, format_1 ? as_format_1(text) : text);
            assert_in_range(m.w.p.news.warnings, 0, format_1);
            assert_int_equal(count_of(&m.w, "Plain"), spawned);
            check(&m);

            // The merged world saves and loads exactly.
            const uint64_t hash = hash_of(&m.w.p);
            load_text(&m.w, export_text(&m.w.p));
            assert_int_equal(hash_of(&m.w.p), hash);
        }
        close_level(&m.w);
    }
}

static void saves_survive_random_edits_of_a_gltf_level(void **state)
{
    (void)state;
    run_seeds(true, false);
}

static void saves_survive_random_edits_of_a_yaml_level(void **state)
{
    (void)state;
    run_seeds(false, false);
}

static void format_1_saves_keep_their_entities_and_meshes(void **state)
{
    (void)state;
    run_seeds(true, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saves_survive_random_edits_of_a_gltf_level),
        cmocka_unit_test(saves_survive_random_edits_of_a_yaml_level),
        cmocka_unit_test(format_1_saves_keep_their_entities_and_meshes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
