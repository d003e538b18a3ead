// A node keeps its places in the view's arrays for as long as it shows the same mesh.
#include "view/records.h"

bool sg_places_reserve(sg_view *view, size_t count, const sage_allocator *allocator)
{
    return count < UINT32_MAX && SG_RESERVE(allocator, view->items, count) &&
           SG_RESERVE(allocator, view->instances, count) &&
           sg_bit_set_reserve(&view->changed, allocator, view->items.capacity);
}

bool sg_places_take(sg_view *view, sg_node_record *record, size_t count, const sage_allocator *allocator)
{
    if (!SG_RESERVE_ZEROED(allocator, view->free_places, count + 1)) return false;
    uint32_t *first_free = &view->free_places.items[count];
    if (*first_free) {
        record->place = *first_free;
        *first_free = view->items.items[record->place - 1].mesh;
    } else {
        if (!sg_places_reserve(view, view->items.count + count, allocator)) return false;
        record->place = (uint32_t)view->items.count + 1;
        memset(view->instances.items + view->items.count, 0, count * sizeof *view->instances.items);
        view->items.count += count;
    }
    view->shown.node_count += count;
    return true;
}

size_t sg_places_of(const sg_view *view, const sg_node_record *record)
{
    return record->place ? view->meshes[record->mesh - 1].count : 0;
}

void sg_places_release(sg_view *view, sg_node_record *record)
{
    const size_t count = sg_places_of(view, record);
    if (!count) return;
    const size_t first = record->place - 1;
    for (size_t place = first; place < first + count; place++) {
        view->items.items[place] = (sg_view_item){0};
        view->instances.items[place] = (sg_view_instance){.style = SG_STYLE_SPECIAL};
        sg_bit_set_add(&view->changed, place);
    }
    // An empty item's `mesh` links it to the next free run.
    view->items.items[first].mesh = view->free_places.items[count];
    view->free_places.items[count] = record->place;
    view->shown.node_count -= count;
    record->place = 0;
    record->flags &= SG_HAS_CHILDREN | SG_TURNING;
}

sg_view_item *sg_view_items_of(const sg_view *view, sage_id id, size_t *count)
{
    const sg_node_record *record = sg_details_of(view, id) ? &view->records.items[sg_id_slot(id)] : NULL;
    *count = record ? sg_places_of(view, record) : 0;
    return *count ? view->items.items + record->place - 1 : NULL;
}
