// Keeps an item and an instance for each part of each visible node, and rewrites those of stale nodes.
#include "math/compose.h"
#include "view/records.h"

#include <sage/core.h>

// Kept for the nodes that have children.
typedef struct sg_world_matrix {
    sage_mat4 matrix;
    bool hidden;
} world_matrix;

void sg_view_reserve_nodes(sg_view *view, size_t expected, const sage_allocator *allocator)
{
    (void)sg_view_reserve_slots(view, expected, allocator);
    (void)SG_RESERVE_ZEROED(allocator, view->world_matrices, expected);
    (void)SG_RESERVE_ZEROED(allocator, view->free_places, 2);
}

static void disturb(sg_view *view, size_t slot)
{
    view->records.items[slot].flags &= SG_ALL_FLAGS & ~SG_PLAIN;
    sg_bit_set_add(&view->stale, slot);
}

void sg_view_disturb(sg_view *view, sage_id id)
{
    if (sg_details_of(view, id)) disturb(view, sg_id_slot(id));
}

static uint32_t multiply_colors(uint32_t a, uint32_t b)
{
    if (a == UINT32_MAX) return b;
    uint32_t product = 0;
    for (uint32_t shift = 0; shift < 32; shift += 8) {
        product |= (((a >> shift & 255U) * (b >> shift & 255U) + 127) / 255) << shift;
    }
    return product;
}

// Writes all but the matrices of a node's items.
static void describe(sg_view *view, size_t slot, const sg_named_mesh *mesh)
{
    const sg_node_record *record = &view->records.items[slot];
    const sg_node_details *details = &view->details.items[slot];
    sg_view_item *items = view->items.items + record->place - 1;
    sg_view_instance *instances = view->instances.items + record->place - 1;
    const sg_appearance *appearance = &details->appearance;
    for (uint32_t i = 0; i < mesh->count; i++) {
        items[i] = sg_view_item_of(&mesh->parts[i]);
        items[i].outline = appearance->outline;
        items[i].no_shadow |= appearance->no_shadow;
        items[i].entity = details->id;
        sg_view_instance_set_appearance(&instances[i], &items[i], mesh->parts_before + i,
                                        multiply_colors(mesh->parts[i].tint, appearance->tint),
                                        appearance->glow);
    }
}

static bool place_parts(sg_view *view, const sg_view_request *request, size_t slot, const sage_mat4 *whole)
{
    sg_node_record *record = &view->records.items[slot];
    const sg_node_details *details = &view->details.items[slot];
    const sg_named_mesh *mesh = &view->meshes[record->mesh - 1];
    if (!record->place && !sg_places_take(view, record, mesh->count, request->allocator)) return false;
    if (!(record->flags & SG_DESCRIBED)) describe(view, slot, mesh);
    for (size_t i = 0, place = record->place - 1; i < mesh->count; i++, place++) {
        const sage_mat4 matrix = mesh->plain ? *whole : sage_mat4_mul(whole, &mesh->parts[i].matrix);
        sg_view_instance_set_matrix(&view->instances.items[place], &view->items.items[place], &matrix);
        sg_bit_set_add(&view->changed, place);
    }
    const bool plain = mesh->plain && !details->parent && !(record->flags & SG_HAS_CHILDREN) &&
                       !details->appearance.outline && !sg_bit_set_has(&view->correcting, slot) &&
                       details->id != view->held;
    record->flags = ((record->flags & (SG_HAS_CHILDREN | SG_TURNING)) | SG_DESCRIBED |
                     (plain ? SG_PLAIN : 0U) | (sg_is_turning(view, slot) ? 0U : SG_BASIS_DRAWN)) &
                    SG_ALL_FLAGS;
    return true;
}

// Draws any stale node, after its stale ancestors. False if out of memory.
static bool show(sg_view *view, const sg_view_request *request, size_t slot)
{
    sg_node_record *record = &view->records.items[slot];
    const sg_node_details *details = &view->details.items[slot];
    const size_t parent_slot = sg_id_slot(details->parent);
    const bool has_parent = sg_details_of(view, details->parent);
    if (has_parent && sg_bit_set_has(&view->stale, parent_slot) && !show(view, request, parent_slot))
        return false;
    const bool has_children = record->flags & SG_HAS_CHILDREN;
    if (has_children && !SG_RESERVE_ZEROED(request->allocator, view->world_matrices, slot + 1)) return false;
    const world_matrix *above = has_parent && view->records.items[parent_slot].flags & SG_HAS_CHILDREN
                                    ? &view->world_matrices.items[parent_slot]
                                    : NULL;

    const bool held = details->id == view->held;
    world_matrix own = {.hidden = details->appearance.hidden || (above && above->hidden)};
    const bool drawn =
        record->mesh && view->meshes[record->mesh - 1].count && !own.hidden && details->id != request->unseen;
    if (drawn || has_children) {
        const sage_transform from = sg_previous(view, slot);
        sage_transform local = sg_blend(&from, &record->to, request->blend);
        if (!held && !details->parent) local = sg_view_corrected(view, details->id, local);
        const sage_quat q = local.rotation;
        sg_compose(&local, 2 / (q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w), &own.matrix);
        if (held) {
            const sage_mat4 holder = sage_transform_matrix(&view->holder);
            own.matrix = sage_mat4_mul(&holder, &own.matrix);
        } else if (above) {
            own.matrix = sage_mat4_mul(&above->matrix, &own.matrix);
        }
        view->shown.moved_count++;
    }
    if (has_children) view->world_matrices.items[slot] = own;
    if (!drawn) sg_places_release(view, record);
    if (drawn && !place_parts(view, request, slot, &own.matrix)) return false;
    sg_bit_set_remove(&view->stale, slot);
    return true;
}

// A child that is stale already gets its own turn.
static void disturb_descendants(sg_view *view, sage_sim *sim, sage_id id)
{
    for (sage_entity child = sage_node_first_child(sage_sim_entity(sim, id)); child.id;
         child = sage_node_next_sibling(child)) {
        if (!sg_details_of(view, child.id) || sg_bit_set_has(&view->stale, sg_id_slot(child.id))) continue;
        disturb(view, sg_id_slot(child.id));
        if (view->records.items[sg_id_slot(child.id)].flags & SG_HAS_CHILDREN)
            disturb_descendants(view, sim, child.id);
    }
}

static inline void paint(sg_painter *painter, sg_view *view, size_t slot)
{
    sg_node_record *record = &view->records.items[slot];
    const size_t place = record->place - 1;
    sg_view_instance *instance = &view->instances.items[place];
    const bool moving = sg_bit_set_has(&view->moving, slot), turning = moving && record->flags & SG_TURNING;
    instance->position =
        moving ? sage_vec3_lerp(record->from, record->to.position, painter->blend) : record->to.position;
    sg_bit_set_add(&view->changed, place);
    if (record->flags & SG_BASIS_DRAWN) return;
    if (!turning) record->flags |= SG_BASIS_DRAWN;
    const sg_basis *to = sg_basis_of(&record->to);
    sg_painter_add(painter, (sg_pending_blend){turning ? &view->bases.items[slot] : to, to,
                                               &view->meshes[record->mesh - 1].span, instance});
}

// Draws the plain stale nodes, and leaves the others stale along with all that is attached to them. Each loop
// over some slots asks for the memory that the next one needs.
static void paint_stale(sg_view *view, sage_sim *sim, sg_painter *painter)
{
    sg_node_record *const records = view->records.items;
    for (size_t word = sg_bit_set_next_word(&view->stale, 0); word != SG_NO_WORD;) {
        uint32_t slots[2 * SG_WORD_BITS];
        size_t count = 0;
        for (; count < SG_WORD_BITS && word != SG_NO_WORD;
             word = sg_bit_set_next_word(&view->stale, word + 1)) {
            for (uint64_t bits = view->stale.words[word]; bits; count++) {
                slots[count] = (uint32_t)sg_take_bit(word, &bits);
                __builtin_prefetch(&records[slots[count]].to);
                __builtin_prefetch(&records[slots[count]].place);
            }
        }
        for (size_t i = 0; i < count; i++)
            if (records[slots[i]].flags & SG_PLAIN)
                __builtin_prefetch(&view->instances.items[records[slots[i]].place - 1].position);
        for (size_t i = 0; i < count; i++) {
            sg_node_record *record = &records[slots[i]];
            if (record->flags & SG_PLAIN) {
                paint(painter, view, slots[i]);
                painter->painted++;
                sg_bit_set_remove(&view->stale, slots[i]);
            } else if (record->flags & SG_HAS_CHILDREN) {
                disturb_descendants(view, sim, view->details.items[slots[i]].id);
            }
        }
    }
}

// Marks the nodes whose drawing changes although nothing wrote them.
static void disturb_unwritten(sg_view *view, const sg_view_request *request)
{
    if (request->blend != view->blend) sg_bit_set_add_all(&view->stale, &view->moving);
    sg_view_disturb(view, view->held);
    sg_view_disturb(view, view->held_shown);
    if (request->unseen != view->unseen) {
        sg_view_disturb(view, request->unseen);
        sg_view_disturb(view, view->unseen);
    }
    view->blend = request->blend;
    view->held_shown = view->held;
    view->unseen = request->unseen;
}

bool sg_view_show_nodes(sg_view *view, const sg_view_request *request)
{
    disturb_unwritten(view, request);
    sg_painter painter;
    painter.blend = request->blend;
    painter.painted = painter.pending_count = 0;
    const bool looked = sg_view_look(view, request, (sg_look_options){.painter = &painter});
    if (looked) paint_stale(view, request->sim, &painter);
    sg_painter_flush(&painter);
    view->shown.moved_count = painter.painted;
    if (!looked) return false;
    SG_EACH_BIT (slot, &view->stale)
        if (!show(view, request, slot)) return false;
    sg_bit_set_clear(&view->stale);
    return true;
}
