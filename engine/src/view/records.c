#include "view/records.h"

#include <sage/bytes.h>
#include <sage/core.h>

// Nodes that were written here and there wait until there are this many, so that their memory is fetched
// together.
enum { MOST_WAITING = 32, LONGEST_SCATTERED_RUN = 3 };
// How far ahead a longer run prefetches.
enum { NODES_AHEAD = 24 };

typedef struct look {
    sg_view *view;
    const sg_view_request *request;
    sg_look_options options;
    bool restored, failed;
    size_t mesh_cursor, waiting;
    sage_id ids[MOST_WAITING];
    const sage_node_state *nodes[MOST_WAITING];
} look;

bool sg_view_reserve_slots(sg_view *view, size_t count, const sage_allocator *allocator)
{
    if (count <= view->slot_count) return true;
    if (!SG_RESERVE_ZEROED(allocator, view->records, count)) return false;
    const size_t room = view->records.capacity;
    if (!SG_RESERVE_ZEROED(allocator, view->details, room) || !SG_RESERVE(allocator, view->bases, room) ||
        !sg_bit_set_reserve(&view->stale, allocator, room) ||
        !sg_bit_set_reserve(&view->moving, allocator, room) ||
        !sg_bit_set_reserve(&view->correcting, allocator, room))
        return false;
    view->slot_count = room;
    return true;
}

// A mesh that the level lacks is reported once, whether or not anything is drawn.
static void report_missing(const look *job, const char *name)
{
    const uint64_t key = sage_hash_string(0, name);
    size_t unused;
    if (job->view->awaits_meshes || sg_table_get(&job->view->missing, key, &unused)) return;
    sg_table_put(&job->view->missing, job->request->allocator, key, 0);
    sage_log(job->request->logger, SAGE_LOG_WARNING, SAGE_ERROR_NOT_FOUND,
             "the level's mesh source has no \"%s\", so the node draws nothing", name);
}

static inline sg_lane_bits same_mesh(const sage_node_state *node, const sg_named_mesh *mesh)
{
    return sg_lanes_same(node->mesh, mesh->key) &
           sg_lanes_same(node->mesh + sizeof(sg_lanes), mesh->key + sizeof(sg_lanes));
}

static uint32_t find_mesh(look *job, const sg_node_record *record, const sage_node_state *node)
{
    const sg_view *view = job->view;
    if (!*node->mesh || !view->source) return 0;
    if (record->mesh && sg_lanes_mask(same_mesh(node, &view->meshes[record->mesh - 1])) == SG_ALL_LANES)
        return record->mesh;
    const sg_named_mesh *mesh = sg_mesh_source_find_next(view->source, node->mesh, &job->mesh_cursor);
    if (!mesh && !node->hidden) report_missing(job, node->mesh);
    return mesh ? (uint32_t)(mesh - view->meshes) + 1 : 0;
}

static inline sg_lane_bits same_appearance(const sage_node_state *node, const sg_node_details *details)
{
    return sg_lanes_same((const char *)node + sizeof(sage_transform), &details->appearance);
}

static inline bool same_basis(const sage_node_state *node, const sage_transform *transform)
{
    const size_t last = sizeof *transform - sizeof(sg_lanes);
    return sg_lanes_mask(sg_lanes_same(&node->rotation, &transform->rotation) &
                         sg_lanes_same((const char *)node + last, (const char *)transform + last)) ==
           SG_ALL_LANES;
}

// Takes the node's transform as where the latest step has brought it. False if it was there already.
static inline bool move(sg_view *view, size_t slot, const sage_node_state *node)
{
    sg_node_record *record = &view->records.items[slot];
    const bool turned = !same_basis(node, &record->to);
    if (!turned && sg_lanes_mask(sg_lanes_same(node, &record->to)) == SG_ALL_LANES) return false;
    uint32_t flags = record->flags;
    if (!sg_bit_set_has(&view->moving, slot)) {
        record->from = record->to.position;
        flags &= ~(uint32_t)SG_TURNING;
    }
    if (turned && !(flags & SG_TURNING)) view->bases.items[slot] = *sg_basis_of(&record->to);
    record->flags = (turned ? (flags | SG_TURNING) & ~(uint32_t)SG_BASIS_DRAWN : flags) & SG_ALL_FLAGS;
    memcpy(&record->to, node, sizeof record->to);
    sg_bit_set_add(&view->moving, slot);
    return true;
}

// Whether the node came from its copy by moving, and not by a teleport or a new parent.
static bool can_blend(const sg_node_details *details, const sage_node_state *node)
{
    return details->appearance.teleports == node->teleports && details->parent == node->parent;
}

static void forget(sg_view *view, size_t slot)
{
    sg_places_release(view, &view->records.items[slot]);
    view->records.items[slot] = (sg_node_record){0};
    view->details.items[slot] = (sg_node_details){0};
    sg_bit_set_remove(&view->stale, slot);
    sg_bit_set_remove(&view->moving, slot);
    sg_bit_set_remove(&view->correcting, slot);
}

static inline uint32_t word_at(const void *address)
{
    uint32_t word;
    memcpy(&word, address, sizeof word);
    return word;
}

static inline uint32_t switches_of(const sage_node_state *node)
{
    return word_at((const char *)node + offsetof(sage_node_state, hidden));
}

// For any node.
static void copy_node(look *job, sage_id id, const sage_node_state *node)
{
    sg_view *view = job->view;
    const size_t slot = sg_id_slot(id);
    // Growing moves the records that are waiting to be painted.
    if (slot >= view->slot_count && job->options.painter) sg_painter_flush(job->options.painter);
    if (slot >= view->slot_count && !sg_view_reserve_slots(view, slot + 1, job->request->allocator)) {
        job->failed = true;
        return;
    }
    sg_node_record *record = &view->records.items[slot];
    sg_node_details *details = &view->details.items[slot];
    const bool fresh = details->id != id, jumped = fresh || !can_blend(details, node);
    if (!fresh && job->options.snap_distance)
        sg_view_correct(view, job->request, slot, node, *job->options.snap_distance);

    const bool moved = move(view, slot, node);
    if (jumped || job->restored) sg_bit_set_remove(&view->moving, slot);
    const uint32_t mesh = find_mesh(job, record, node);
    const uint32_t children = node->first_child ? SG_HAS_CHILDREN : 0;
    const bool altered = jumped || mesh != record->mesh || children != (record->flags & SG_HAS_CHILDREN) ||
                         sg_lanes_mask(same_appearance(node, details)) != SG_ALL_LANES;
    if (moved || altered) sg_bit_set_add(&view->stale, slot);
    if (!altered) return;
    if (mesh != record->mesh) sg_places_release(view, record);
    record->mesh = mesh & SG_MOST_MESHES;
    record->flags = ((record->flags & SG_TURNING) | children) & SG_ALL_FLAGS;
    record->switches = switches_of(node);
    details->id = id;
    details->parent = node->parent;
    memcpy(&details->appearance, (const char *)node + sizeof(sage_transform), sizeof details->appearance);
}

// Bits on their way into one word of a set.
typedef struct gathered {
    size_t word;
    uint64_t bits;
} gathered;

static void add_painted(sg_view *view, gathered slots)
{
    if (!slots.bits) return;
    sg_bit_set_add_word(&view->moving, slots.word, slots.bits);
    view->stale.words[slots.word] &= ~slots.bits;
}

static void add_changed(sg_view *view, gathered places)
{
    if (places.bits) sg_bit_set_add_word(&view->changed, places.word, places.bits);
}

static inline void gather(sg_view *view, gathered *into, size_t number, void (*add)(sg_view *, gathered))
{
    if (__builtin_expect(number / SG_WORD_BITS != into->word, false)) {
        add(view, *into);
        *into = (gathered){number / SG_WORD_BITS, 0};
    }
    into->bits |= (uint64_t)1 << number % SG_WORD_BITS;
}

// Moves and draws in one loop, for plain nodes at their first move in a
// step. Returns how many it took from the start of the run.
static size_t move_and_paint(sg_view *view, sg_painter *painter, const sage_id *ids,
                             const sage_node_state *nodes, size_t count)
{
    sg_node_record *const records = view->records.items;
    sg_view_instance *const instances = view->instances.items;
    const sg_named_mesh *const meshes = view->meshes;
    sg_basis *const bases = view->bases.items;
    const uint64_t *const moving = view->moving.words;
    const size_t slot_count = view->slot_count, ahead = count > LONGEST_SCATTERED_RUN ? NODES_AHEAD : 0;
    const sg_lanes blend = sg_lanes_of(painter->blend);
    gathered slots = {0}, places = {0};
    size_t i = 0;
    for (; i < count && sg_id_slot(ids[i]) < slot_count; i++) {
        const sage_node_state *node = &nodes[i];
        const size_t slot = sg_id_slot(ids[i]);
        sg_node_record *record = &records[slot];
        sg_fetch_ahead(node, ahead * sizeof *node);
        sg_fetch_ahead(node, ahead * sizeof *node + sizeof *node / 2);
        sg_fetch_ahead(record, ahead * sizeof *record);
        // The record is this node's, since those of the nodes that went have been cleared.
        const uint32_t flags = record->flags;
        if (!(flags & SG_PLAIN) || moving[slot / SG_WORD_BITS] >> slot % SG_WORD_BITS & 1) break;
        const size_t place = record->place - 1;
        sg_view_instance *instance = &instances[place];
        sg_fetch_ahead(instance, ahead * sizeof *instance);
        const sg_named_mesh *mesh = &meshes[record->mesh - 1];
        if (node->parent | node->first_child | node->outline | (node->tint ^ instance->tint) |
                (word_at(&node->glow) ^ word_at(&instance->glow)) | (switches_of(node) ^ record->switches) ||
            sg_lanes_mask(same_mesh(node, mesh)) != SG_ALL_LANES)
            break;
        const bool turned = !same_basis(node, &record->to);
        const sg_lanes start = sg_lanes_load(&record->to), end = sg_lanes_load(node);
        if (!turned && sg_lanes_mask((sg_lane_bits)start == (sg_lane_bits)end) == SG_ALL_LANES) break;

        if (turned || !(flags & SG_BASIS_DRAWN)) {
            sg_fetch_ahead(&bases[slot], ahead * sizeof *bases);
            bases[slot] = *sg_basis_of(&record->to);
        }
        record->from = record->to.position;
        memcpy(&record->to, node, sizeof record->to);
        record->flags = SG_PLAIN | SG_DESCRIBED | (turned ? SG_TURNING : SG_BASIS_DRAWN);
        const sg_lanes position = start + (end - start) * blend;
        instance->position = (sage_vec3){position[0], position[1], position[2]};
        gather(view, &slots, slot, add_painted);
        gather(view, &places, place, add_changed);
        if (turned || !(flags & SG_BASIS_DRAWN))
            sg_painter_add(painter,
                           (sg_pending_blend){&bases[slot], sg_basis_of(&record->to), &mesh->span, instance});
    }
    add_painted(view, slots);
    add_changed(view, places);
    painter->painted += i;
    return i;
}

static void copy_nodes(look *job, const sage_id *ids, const sage_node_state *nodes, size_t count)
{
    sg_painter *painter = job->restored ? NULL : job->options.painter;
    for (size_t i = 0; i < count; i++) {
        if (painter && !nodes[i].parent)
            i += move_and_paint(job->view, painter, ids + i, nodes + i, count - i);
        if (i < count) copy_node(job, ids[i], &nodes[i]);
    }
}

static void copy_waiting(look *job)
{
    const sg_view *view = job->view;
    for (size_t i = 0; i < job->waiting; i++) {
        const size_t slot = sg_id_slot(job->ids[i]),
                     place = slot < view->slot_count ? view->records.items[slot].place : 0;
        if (!place) continue;
        __builtin_prefetch(&view->instances.items[place - 1].tint);
        __builtin_prefetch(&view->instances.items[place - 1].position);
    }
    for (size_t i = 0; i < job->waiting; i++) copy_nodes(job, &job->ids[i], job->nodes[i], 1);
    job->waiting = 0;
}

static void copy_run(void *user, const sage_id *ids, const void *states, size_t count)
{
    look *job = user;
    const sage_node_state *nodes = states;
    if (count > LONGEST_SCATTERED_RUN) {
        copy_nodes(job, ids, nodes, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t record = sg_id_slot(ids[i]) * sizeof(sg_node_record);
        sg_fetch_ahead(job->view->records.items, record);
        sg_fetch_ahead(job->view->records.items, record + offsetof(sg_node_record, place));
        __builtin_prefetch(&nodes[i]);
        __builtin_prefetch(nodes[i].mesh);
        __builtin_prefetch(&nodes[i].first_child);
        job->ids[job->waiting] = ids[i];
        job->nodes[job->waiting++] = &nodes[i];
        if (job->waiting == MOST_WAITING) copy_waiting(job);
    }
}

static void forget_gone(void *user, uint32_t first_slot, const sage_id *ids, size_t count)
{
    const look *job = user;
    sg_view *view = job->view;
    for (size_t i = 0; i < count && first_slot + i < view->slot_count; i++) {
        const sage_id id = view->details.items[first_slot + i].id;
        // After a restore an id can be given out again, to a class with no node.
        if (id &&
            (id != ids[i] || (job->restored && !SAGE_GET(sage_sim_entity(job->request->sim, id), sage_node))))
            forget(view, first_slot + i);
    }
}

// What moved in the latest step comes to rest, unless it is written again.
static void end_motion(sg_view *view)
{
    sg_bit_set_add_all(&view->stale, &view->moving);
    sg_bit_set_clear(&view->moving);
}

bool sg_view_look(sg_view *view, const sg_view_request *request, sg_look_options options)
{
    sage_sim *sim = request->sim;
    look job = {view, request, options, .restored = view->restores != sage_sim_restore_count(sim)};
    if (job.restored) end_motion(view);
    // A source only ever gains meshes. A name that it lacked may now be found, or be missing for good.
    view->source = sage_world_meshes(sim);
    const sg_named_mesh *meshes = sg_mesh_source_all(view->source);
    const bool awaits = meshes && sg_world_of(sim)->awaits_meshes;
    const uint64_t since = meshes != view->meshes || awaits != view->awaits_meshes ? 0 : view->epoch;
    const uint64_t next = sg_sim_next_epoch(sim);
    view->meshes = meshes;
    view->awaits_meshes = awaits;
    sg_sim_visit_changed_slots(sim, view->epoch, forget_gone, &job);
    sg_sim_visit_changed(sim, &sage_node, since, copy_run, &job);
    copy_waiting(&job);
    if (job.failed) return false;
    view->epoch = next;
    view->restores = sage_sim_restore_count(sim);
    return true;
}

void sg_view_follow(sg_view *view, const sg_view_request *request)
{
    if (request->sim) (void)sg_view_look(view, request, (sg_look_options){0});
}

void sg_view_before_step(sg_view *view, const sg_view_request *request)
{
    sg_view_follow(view, request);
    end_motion(view);
}

// Also takes a point from inside the node to the world, through any shear that the transform leaves out.
static sage_transform drawn(const sg_view *view, sage_entity entity, float blend_by, sage_vec3 *point)
{
    const sage_node_state *node = entity.sim ? SAGE_GET(entity, sage_node) : NULL;
    if (!node) return sage_transform_identity();
    sage_transform local = sg_node_local(node);
    const sg_node_details *details = sg_details_of(view, entity.id);
    if (details && view->restores == sage_sim_restore_count(entity.sim) && can_blend(details, node)) {
        const sage_transform from = sg_previous(view, sg_id_slot(entity.id));
        local = sg_blend(&from, &local, blend_by);
    }
    local.rotation = sage_quat_normalize(local.rotation);
    const bool held = entity.id == view->held;
    if (!held && !node->parent) local = sg_view_corrected(view, entity.id, local);
    *point = sage_transform_point(&local, *point);
    if (!held && !node->parent) return local;
    if (held) *point = sage_transform_point(&view->holder, *point);
    const sage_transform above = held ? view->holder : drawn(view, sage_node_parent(entity), blend_by, point);
    return sage_transform_combine(&above, &local);
}

sage_transform sg_view_transform(const sg_view *view, sage_entity entity, float blend_by)
{
    sage_vec3 origin = {0};
    sage_transform transform = drawn(view, entity, blend_by, &origin);
    transform.position = origin;
    return transform;
}
