// A world changes at random. What the view and the culling keep up to date must equal what is worked out
// afresh from the nodes.
#include "prepare/frame.h"
#include "stage.h"

#include <sage/internal/engine.h>
#include <sage/internal/hosting.h>
#include <sage/sage.h>

enum { MOST_NODES = 1500, MOST_PLACES = 8192, CART_PARTS = 3, SCENERY = 200, STEP_RATE = 64 };

static SAGE_CLASS(Thing, SAGE_BEHAVIORS(&sage_node));
static SAGE_CLASS(Other, SAGE_BEHAVIORS(&sage_node));
static SAGE_CLASS(Ghost, SAGE_TAGS("ghost"));
static SAGE_GAME(things, SAGE_CLASSES(&Thing, &Other, &Ghost));

// Every node at one moment, by slot.
typedef struct moment {
    uint64_t restores;
    sage_id ids[2 * MOST_NODES];
    sage_node_state nodes[2 * MOST_NODES];
} moment;

typedef struct world {
    sage_engine *engine;
    sage_sim *sim;
    sg_display display;
    uint64_t seed;
    sage_id ids[MOST_NODES];
    sage_id follower; // moved in every step
    moment previous, next;
    float blend;
    sage_allocator allocator;
    sg_frame kept, fresh;
    sg_view_instance sent[MOST_PLACES]; // what a GPU would hold
    size_t most_indexed, most_listed;
} world;

static uint32_t roll(world *w, uint32_t sides)
{
    w->seed = sage_hash_u64(w->seed, 1);
    return (uint32_t)((w->seed >> 20) % sides);
}

static float about(world *w, float reach)
{
    return ((float)roll(w, 20001) / 10000 - 1) * reach;
}

static sage_vec3 somewhere(world *w, float reach)
{
    const float x = about(w, reach), y = about(w, reach / 8);
    return (sage_vec3){x, y, about(w, reach)};
}

static void note_moment(const world *w, moment *now)
{
    now->restores = sage_sim_restore_count(w->sim);
    memset(now->ids, 0, sizeof now->ids);
    SAGE_EACH (each, w->sim, .behavior = &sage_node) {
        now->ids[sg_id_slot(each.id)] = each.id;
        now->nodes[sg_id_slot(each.id)] = *SAGE_GET(each, sage_node);
    }
}

// A node that has jumped since the step began starts from where it is now seen.
static void note_jumps(world *w)
{
    if (w->previous.restores != sage_sim_restore_count(w->sim)) note_moment(w, &w->previous);
    SAGE_EACH (each, w->sim, .behavior = &sage_node) {
        const sage_node_state *node = SAGE_GET(each, sage_node);
        sage_node_state *was = &w->previous.nodes[sg_id_slot(each.id)];
        sage_id *id = &w->previous.ids[sg_id_slot(each.id)];
        if (*id != each.id || was->teleports != node->teleports || was->parent != node->parent) *was = *node;
        *id = each.id;
    }
}

static sage_mat4 expected_matrix(const world *w, sage_entity entity, bool *hidden)
{
    const sage_node_state *node = SAGE_GET(entity, sage_node),
                          *was = &w->previous.nodes[sg_id_slot(entity.id)];
    const sage_quat a = was->rotation, b = node->rotation;
    const float s = 1 - w->blend, u = copysignf(w->blend, a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);
    const sage_quat turn = {a.x * s + b.x * u, a.y * s + b.y * u, a.z * s + b.z * u, a.w * s + b.w * u};
    const sage_mat4 local = sage_transform_matrix(
        &(sage_transform){sage_vec3_lerp(was->position, node->position, w->blend), sage_quat_normalize(turn),
                          sage_vec3_lerp(was->scale, node->scale, w->blend)});
    *hidden |= node->hidden;
    if (!node->parent) return local;
    const sage_mat4 above = expected_matrix(w, sage_node_parent(entity), hidden);
    return sage_mat4_mul(&above, &local);
}

static size_t check_node(const world *w, const sg_render_view *view, sage_entity entity, size_t place)
{
    const sage_node_state *node = SAGE_GET(entity, sage_node);
    bool hidden = false;
    const sage_mat4 whole = expected_matrix(w, entity, &hidden);
    const bool cart = strcmp(node->mesh, "cart") == 0;
    const size_t parts = hidden || !*node->mesh ? 0 : cart ? CART_PARTS : 1;
    assert_int_equal(place != 0, parts != 0);
    for (size_t part = 0; part < parts; part++) {
        const sg_view_item *item = &view->items[place + part];
        const sg_view_instance *instance = &view->instances[place + part];
        sage_mat4 offset = sage_mat4_identity();
        offset.m[13] = (float)part;
        const sage_mat4 expected = sage_mat4_mul(&whole, &offset), drawn = sg_view_instance_matrix(instance);
        for (size_t i = 0; i < 16; i++)
            if (!(fabsf(drawn.m[i] - expected.m[i]) < 0.01F))
                fail_msg("%f, not %f", drawn.m[i], expected.m[i]);
        assert_int_equal(item->entity, entity.id);
        assert_string_equal(item->model->path, cart ? "cone" : node->mesh);
        assert_int_equal(instance->tint, node->tint);
        assert_int_equal(item->outline, node->outline);
        assert_int_equal(item->no_shadow, node->no_shadow);
    }
    return parts;
}

static void check_view(world *w, const sg_render_view *view)
{
    note_jumps(w);
    size_t firsts[2 * MOST_NODES] = {0}, filled = 0, parts = 0;
    for (size_t place = view->place_count; place-- > SCENERY;) {
        if (!view->items[place].model) continue;
        firsts[sg_id_slot(view->items[place].entity)] = place;
        filled++;
    }
    SAGE_EACH (each, w->sim, .behavior = &sage_node)
        parts += check_node(w, view, each, firsts[sg_id_slot(each.id)]);
    assert_int_equal(filled, parts);
    assert_int_equal(view->node_count, parts);
}

// Marks the passes that list each place, and then whether it is blended.
static size_t gather(const sg_frame *frame, uint8_t passes[MOST_PLACES])
{
    size_t listed = 0;
    memset(passes, 0, MOST_PLACES);
    for (size_t i = 0; i < frame->order.count; i++) {
        const sg_batch *batch = &frame->batches.items[frame->order.items[i].index];
        for (size_t pass = 0; pass < SG_MAX_PASSES; pass++) {
            for (size_t at = 0; at < batch->counts[pass]; at++, listed++) {
                const uint32_t place = batch->lists[pass * batch->capacity + at];
                const sg_view_item *item = &frame->view->items[place];
                assert_true(item->model && item->model->hash == batch->model->hash);
                assert_int_equal(batch->mirrored,
                                 !!(frame->view->instances[place].style & SG_STYLE_MIRRORED));
                assert_false(passes[place] >> pass & 1);
                passes[place] |= (uint8_t)(1 << pass);
            }
        }
    }
    for (size_t i = 0; i < frame->blended.count; i++)
        passes[frame->blended.items[i].place] |= 1 | 1 << SG_MAX_PASSES;
    return listed;
}

// By the corners of a box: 1 if one is well inside the pass, -1 if all are well beyond one side, or else 0.
static int is_inside(const sage_mat4 *pass, sage_bounds box, const sage_mat4 *matrix, bool has_near)
{
    uint32_t beyond_all = 63;
    const sage_mat4 both = sage_mat4_mul(pass, matrix);
    for (int i = 0; i < 8; i++) {
        const sage_vec3 corner = {i & 1 ? box.max.x : box.min.x, i & 2 ? box.max.y : box.min.y,
                                  i & 4 ? box.max.z : box.min.z};
        float clip[4];
        for (int row = 0; row < 4; row++)
            clip[row] = both.m[row] * corner.x + both.m[4 + row] * corner.y + both.m[8 + row] * corner.z +
                        both.m[12 + row];
        uint32_t beyond = 0, within = 0;
        for (uint32_t side = 0; side < 6; side++) {
            const bool open = side == 4 && !has_near;
            const float margin = open ? 1 : clip[3] + (side & 1 ? -clip[side / 2] : clip[side / 2]);
            beyond |= (uint32_t)(margin < -1e-3F) << side;
            within += margin > 1e-3F;
        }
        if (within == 6) return 1;
        beyond_all &= beyond;
    }
    return beyond_all ? -1 : 0;
}

static void check_by_brute_force(const sg_frame *frame, size_t place, uint32_t passes)
{
    const sg_view_item *item = &frame->view->items[place];
    const sg_view_instance *instance = &frame->view->instances[place];
    const bool too_far =
        item->lod_far > 0 &&
        sage_vec3_distance(instance->position, frame->view->camera.position) >= item->lod_far;
    const sage_mat4 matrix = sg_view_instance_matrix(instance), identity = sage_mat4_identity();
    const sage_bounds box = item->model->meshes[item->mesh].bounds,
                      loose = sage_bounds_transform(box, &matrix);
    for (uint32_t pass = 0; pass < SG_MAX_PASSES; pass++) {
        const sage_mat4 *seen_by = &frame->pass_matrices[pass];
        if (too_far || (pass && item->no_shadow))
            assert_false(passes >> pass & 1);
        else if (passes >> pass & 1)
            assert_true(is_inside(seen_by, loose, &identity, !pass) >= 0);
        else
            assert_true(is_inside(seen_by, box, &matrix, !pass) <= 0);
    }
}

static void check_culling(world *w, const sg_render_view *view)
{
    static uint8_t kept[MOST_PLACES], fresh[MOST_PLACES];
    const sg_budget budget = {.cascades = SG_MAX_CASCADES, .shadow_size = 1024, .shadow_reach = 1};
    assert_true(view->place_count <= MOST_PLACES);
    sg_frame_reset(&w->fresh);
    assert_ok(sg_frame_prepare(&w->kept, view, budget, 640, 360, NULL));
    assert_ok(sg_frame_prepare(&w->fresh, view, budget, 640, 360, NULL));
    const size_t listed = gather(&w->kept, kept);
    if (listed > w->most_listed) w->most_listed = listed;
    gather(&w->fresh, fresh);
    assert_int_equal(w->kept.outlined.count, w->fresh.outlined.count);
    assert_true(memcmp(kept, fresh, sizeof kept) == 0);

    SG_EACH_BIT (place, &w->kept.unsent) w->sent[place] = view->instances[place];
    sg_bit_set_clear(&w->kept.unsent);
    size_t indexed = 0;
    for (size_t place = 0; place < view->place_count; place++) {
        if (!view->items[place].model) continue;
        indexed += !sg_bit_set_has(&w->kept.loose, place);
        if (kept[place]) assert_true(memcmp(&w->sent[place], &view->instances[place], sizeof *w->sent) == 0);
        if (place % 4 == view->build % 4) check_by_brute_force(&w->kept, place, kept[place]);
    }
    if (indexed > w->most_indexed) w->most_indexed = indexed;
}

static sage_display_size display_size(void *user)
{
    (void)user;
    return (sage_display_size){640, 360, 1};
}

static sage_status check_frame(void *user, const sg_render_view *view, sage_error *error)
{
    (void)error;
    world *w = user;
    check_view(w, view);
    // As when a window is minimized.
    if (roll(w, 30)) check_culling(w, view);
    return SAGE_OK;
}

static void spawn(world *w, size_t index)
{
    static const char *const classes[] = {"Thing", "Thing", "Other", "Other", "Ghost"};
    const sage_entity entity = SAGE_SPAWN(w->sim, classes[roll(w, SAGE_COUNT(classes))]);
    w->ids[index] = entity.id;
    // Some are heaped at the origin.
    if (roll(w, 10)) sage_node_set_position(entity, somewhere(w, 120));
    sage_node_set_mesh(entity, roll(w, 2) ? "box" : "cone");
}

static void change(world *w, size_t count)
{
    static const char *const meshes[] = {NULL, "box", "cone", "cart"};
    const size_t index = roll(w, (uint32_t)count);
    const sage_entity node = sage_sim_entity(w->sim, w->ids[index]);
    const sage_entity other = sage_sim_entity(w->sim, w->ids[roll(w, (uint32_t)count)]);
    const sage_vec3 near = somewhere(w, 0.3F), far = somewhere(w, 120);
    if (!sage_entity_is_alive(node) && sage_sim_find(w->sim, (sage_query){0}, NULL, 0) < count)
        spawn(w, index);
    switch (roll(w, 14)) {
    case 0: sage_entity_despawn(node); break;
    case 1: sage_node_attach(node, other, SAGE_KEEP_LOCAL); break;
    case 2: SAGE_SET(node, sage_node, parent, 0); break;
    case 3: sage_node_set_visible(node, far.x < 60); break;
    case 4: sage_node_set_tint(node, far.x < 60 ? 0xFF8000FF : 0x0080FF80); break;
    case 5: sage_node_set_mesh(node, meshes[roll(w, SAGE_COUNT(meshes))]); break;
    case 6: sage_node_set_position(node, far); break;
    case 7: SAGE_SET(node, sage_node, rotation, sage_quat_from_euler(far.x, far.y, far.z)); break;
    case 8: sage_node_teleport(node, far, sage_quat_identity()); break;
    case 9: sage_node_set_scale(node, (sage_vec3){far.x < 0 ? -1.3F : 1.1F, 1 + near.x, 1}); break;
    case 10: SAGE_SET(node, sage_node, no_shadow, far.x < 0); break;
    case 11: SAGE_SET(node, sage_node, outline, far.x < 60 ? 0 : 0xFF0000FF); break;
    default: sage_node_set_position(node, sage_vec3_add(sage_node_position(node), near)); break;
    }
}

static void after_step(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)engine, (void)frame;
    world *w = user;
    w->previous = w->next;
    const sage_entity follower = sage_sim_entity(w->sim, w->follower);
    sage_node_set_pose(follower, somewhere(w, 50), sage_quat_from_euler(about(w, 1), 0, 0));
    note_moment(w, &w->next);
}

static void before_drawing(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)engine;
    ((world *)user)->blend = (float)frame->fraction;
}

static void build_level(world *w)
{
    const sage_model *model = sg_model_create_primitive("cone", NULL, NULL);
    sage_instance parts[CART_PARTS];
    for (size_t i = 0; i < CART_PARTS; i++) {
        parts[i] = (sage_instance){.model = model, .matrix = sage_mat4_identity()};
        parts[i].matrix.m[13] = (float)i;
    }
    sage_mesh_source *meshes = sage_mesh_source_create(NULL, NULL);
    assert_ok(sage_mesh_source_add(meshes, "cart", parts, CART_PARTS, NULL));
    sage_scene *scene = sage_scene_create(NULL, NULL);
    for (size_t i = 0; i < SCENERY; i++) {
        const float size = i % 20 ? 1 : (float)i + 1;
        const sage_transform at = {somewhere(w, 120), sage_quat_identity(), {size, 1, size}};
        assert_ok(sage_scene_add_instance(
            scene,
            &(sage_instance){.model = model, .matrix = sage_transform_matrix(&at), .lod_far = i % 3 ? 0 : 70},
            NULL));
    }
    assert_ok(sage_engine_rebuild_simulation(w->engine, scene, meshes));
    sage_scene_release(scene);
    sage_mesh_source_release(meshes);
    sage_model_release(model);
    w->sim = sage_engine_sim(w->engine);
}

static void aim(world *w)
{
    sage_rig rig = {.kind = SAGE_RIG_FIXED, .offset = somewhere(w, 100)};
    rig.yaw = about(w, 3);
    rig.pitch = about(w, 0.5F);
    rig.lens.ortho_height = roll(w, 4) ? 0 : 60;
    rig.lens.far_plane = roll(w, 2) ? 0 : 100;
    assert_ok(sage_engine_set_rig(w->engine, &rig));
}

static void play(size_t count, int rounds)
{
    world *w = calloc(1, sizeof *w);
    w->seed = count;
    w->kept.allocator = w->fresh.allocator = &w->allocator;
    w->display = (sg_display){.user = w, .size = display_size, .draw = check_frame};
    const sage_app app = {
        .game = &things, .step_rate = STEP_RATE, .rewind_seconds = 1, .logger.level = SAGE_LOG_NONE};
    w->engine = sage_engine_create(&app, &(sage_platform){.display = &w->display}, NULL);
    build_level(w);
    sage_engine_on_step(w->engine, after_step, w);
    sage_engine_on_frame(w->engine, before_drawing, w);
    assert_ok(sage_engine_start(w->engine));
    for (size_t i = 0; i < count; i++) spawn(w, i);
    sage_snapshot *snapshot = sage_snapshot_create(w->sim);
    int rewound = 0;
    for (int round = 0; round < rounds; round++) {
        if (round % 5 == 0) aim(w);
        if (round % 7 == 0) w->follower = w->ids[roll(w, (uint32_t)count)];
        if (round % 13 == 0) assert_ok(sage_sim_snapshot(w->sim, snapshot));
        if (round % 39 == 8) assert_ok(sage_sim_restore(w->sim, snapshot));
        for (uint32_t i = roll(w, 4) * (uint32_t)(count / 60 + 1); i; i--) change(w, count);
        // Nearly everything leaves the index at once.
        for (size_t i = 0; round % 100 == 70 && i < count; i++)
            sage_node_set_position(sage_sim_entity(w->sim, w->ids[i]), somewhere(w, 120));
        const bool has_history = round % 39 > 16 && sage_engine_rewind_left(w->engine) > 3.0F / STEP_RATE;
        sage_engine_set_rewinding(w->engine, round % 50 >= 46 && has_history);
        note_moment(w, &w->next);
        const uint64_t tick = sage_sim_tick(w->sim);
        assert_ok(sage_engine_frame(w->engine, roll(w, 9) / 4.0 / STEP_RATE));
        rewound += sage_sim_tick(w->sim) < tick;
    }
    assert_true(rewound > 0 && w->most_indexed > SCENERY + count / 2 && w->most_listed > count / 2);
    sage_snapshot_destroy(snapshot);
    sg_frame_free(&w->kept);
    sg_frame_free(&w->fresh);
    sage_engine_destroy(w->engine);
    free(w);
}

static void a_few_nodes_that_change_often_are_drawn_as_if_afresh(void **state)
{
    (void)state;
    play(10, 2000);
}

static void a_crowd_that_mostly_rests_is_drawn_as_if_afresh(void **state)
{
    (void)state;
    play(MOST_NODES, 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_few_nodes_that_change_often_are_drawn_as_if_afresh),
        cmocka_unit_test(a_crowd_that_mostly_rests_is_drawn_as_if_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
