#include "physics/pages.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>

// Only a sole holder writes to it.
typedef struct sg_page {
    sage_allocator allocator;
    atomic_size_t holders;
    struct sg_page *next; // among spare ones
    alignas(max_align_t) uint8_t bytes[];
} page;

static size_t bytes_in(const sg_pages *pages, size_t size, size_t index)
{
    const size_t left = size - index * pages->page_size;
    return left < pages->page_size ? left : pages->page_size;
}

// Lets go of a page, which `heir` gets if nobody else holds it.
static void drop(page **held, sg_pages *heir)
{
    page *dropped = *held;
    *held = NULL;
    if (!dropped || atomic_fetch_sub(&dropped->holders, 1) != 1) return;
    dropped->next = heir->spare;
    heir->spare = dropped;
    heir->spare_count++;
}

static void hold(page **holder, page *held, sg_pages *heir)
{
    if (*holder == held) return;
    atomic_fetch_add(&held->holders, 1);
    drop(holder, heir);
    *holder = held;
}

static void truncate_list(sg_pages *pages, size_t count, sg_pages *heir)
{
    while (pages->list.count > count) drop(&pages->list.items[--pages->list.count], heir);
}

// NULL if out of memory.
static page *take_page(sg_pages *pages)
{
    page *taken = pages->spare;
    if (taken) {
        pages->spare = taken->next;
        pages->spare_count--;
    } else if ((taken = sage_reallocate(&pages->allocator, NULL, 1, sizeof *taken + pages->page_size))) {
        taken->allocator = pages->allocator;
        atomic_init(&taken->holders, 0);
    }
    return taken;
}

static void trim_spares(sg_pages *pages, size_t most)
{
    while (pages->spare_count > most) {
        page *spare = take_page(pages);
        const sage_allocator allocator = spare->allocator;
        sage_free(&allocator, spare);
    }
}

static bool store_page(sg_pages *pages, sg_page_tracker *tracker, size_t index, const uint8_t *bytes,
                       size_t size)
{
    sg_pages *latest = tracker ? &tracker->latest : NULL;
    page *none = NULL, **own = &pages->list.items[index],
         **other = latest ? &latest->list.items[index] : &none;
    if (*other && bytes_in(latest, latest->size, index) >= size &&
        (sg_page_is_unchanged(tracker, index) || !memcmp((*other)->bytes, bytes, size))) {
        pages->own_count += *own == *other && atomic_load(&(*own)->holders) == 2;
        hold(own, *other, pages);
        return true;
    }
    drop(own, pages);
    drop(other, pages);
    page *fresh = take_page(pages);
    if (!fresh) return false;
    memcpy(fresh->bytes, bytes, size);
    hold(own, fresh, pages);
    if (latest) hold(other, fresh, pages);
    pages->own_count++;
    return true;
}

// New places hold no page.
static bool resize_list(sg_pages *pages, size_t count, sg_pages *heir)
{
    truncate_list(pages, count, heir);
    if (!SG_RESERVE_ZEROED(&pages->allocator, pages->list, count)) return false;
    pages->list.count = count;
    return true;
}

bool sg_pages_store(sg_pages *pages, sg_page_tracker *tracker, const void *bytes, size_t size)
{
    sg_pages *latest = tracker ? &tracker->latest : NULL;
    const size_t count = (size + pages->page_size - 1) / pages->page_size;
    bool stored = resize_list(pages, count, pages) &&
                  (!latest || (resize_list(latest, count, pages) &&
                               SG_RESERVE_ZEROED(&latest->allocator, tracker->unchanged, count)));
    pages->own_count = 0;
    for (size_t i = 0; stored && i < count; i++)
        stored = store_page(pages, tracker, i, (const uint8_t *)bytes + i * pages->page_size,
                            bytes_in(pages, size, i));
    if (!stored) truncate_list(pages, 0, pages);
    if (!stored && latest) truncate_list(latest, 0, pages);
    // It also inherits pages that short-lived snapshots made, which would pile up.
    trim_spares(pages, count);
    pages->size = stored ? size : 0;
    if (!latest) return stored;
    latest->size = pages->size;
    tracker->unchanged.count = latest->list.count;
    if (latest->list.count) memset(tracker->unchanged.items, true, latest->list.count);
    return stored;
}

const void *sg_pages_at(const sg_pages *pages, size_t offset)
{
    return pages->list.items[offset / pages->page_size]->bytes + offset % pages->page_size;
}

size_t sg_page_length(const sg_pages *pages, size_t index)
{
    return bytes_in(pages, pages->size, index);
}

size_t sg_pages_memory(const sg_pages *pages)
{
    return (pages->own_count + pages->spare_count) * (sizeof(page) + pages->page_size) +
           pages->list.capacity * sizeof(page *);
}

void sg_pages_free(sg_pages *pages)
{
    truncate_list(pages, 0, pages);
    trim_spares(pages, 0);
    SG_FREE(&pages->allocator, pages->list);
}

void sg_tracker_compare(sg_page_tracker *tracker, size_t size, const sg_pages *wanted)
{
    // Those who share a last page may use different lengths of it.
    const size_t whole = (size < wanted->size ? size : wanted->size) / tracker->latest.page_size;
    if (tracker->unchanged.count > whole) tracker->unchanged.count = whole;
    for (size_t i = 0; i < tracker->unchanged.count; i++)
        if (tracker->latest.list.items[i] != wanted->list.items[i]) tracker->unchanged.items[i] = false;
}

bool sg_tracker_check(const sg_page_tracker *tracker, const void *bytes, size_t size)
{
    const sg_pages *latest = &tracker->latest;
    for (size_t i = 0; i * latest->page_size < size; i++) {
        if (!sg_page_is_unchanged(tracker, i)) continue;
        const size_t length = bytes_in(latest, size, i);
        if (length > sg_page_length(latest, i) ||
            memcmp(latest->list.items[i]->bytes, (const uint8_t *)bytes + i * latest->page_size, length) != 0)
            return false;
    }
    return true;
}

void sg_tracker_free(sg_page_tracker *tracker)
{
    SG_FREE(&tracker->latest.allocator, tracker->unchanged);
    sg_pages_free(&tracker->latest);
}
