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

static bool store_page(sg_pages *pages, sg_pages *latest, size_t index, const uint8_t *bytes, size_t size)
{
    page *none = NULL, **own = &pages->list.items[index],
         **other = latest ? &latest->list.items[index] : &none;
    if (*other && bytes_in(latest, latest->size, index) >= size && !memcmp((*other)->bytes, bytes, size)) {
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

bool sg_pages_store(sg_pages *pages, sg_pages *latest, const void *bytes, size_t size)
{
    const size_t count = (size + pages->page_size - 1) / pages->page_size;
    bool stored = resize_list(pages, count, pages) && (!latest || resize_list(latest, count, pages));
    pages->own_count = 0;
    for (size_t i = 0; stored && i < count; i++)
        stored = store_page(pages, latest, i, (const uint8_t *)bytes + i * pages->page_size,
                            bytes_in(pages, size, i));
    if (!stored) truncate_list(pages, 0, pages);
    if (!stored && latest) truncate_list(latest, 0, pages);
    // It also inherits pages that short-lived snapshots made, which would pile up.
    trim_spares(pages, count);
    pages->size = stored ? size : 0;
    if (latest) latest->size = pages->size;
    return stored;
}

const void *sg_pages_at(const sg_pages *pages, size_t offset)
{
    return pages->list.items[offset / pages->page_size]->bytes + offset % pages->page_size;
}

void sg_pages_copy(const sg_pages *pages, void *bytes)
{
    for (size_t i = 0; i < pages->list.count; i++)
        memcpy((uint8_t *)bytes + i * pages->page_size, pages->list.items[i]->bytes,
               bytes_in(pages, pages->size, i));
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
