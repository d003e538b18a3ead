#include "util/containers.h"

#include <stdalign.h>
#include <string.h>

enum { FIRST_CAPACITY = 16, STASH_BLOCK_SIZE = 16384 };

bool sg_list_reserve(sg_list *list, const sage_allocator *allocator, size_t total, size_t size)
{
    if (total <= list->capacity) return true;
    size_t capacity = list->capacity ? list->capacity * 2 : FIRST_CAPACITY;
    if (capacity < total) capacity = total;
    char *items = sage_reallocate(allocator, list->items, capacity, size);
    if (!items) return false;
    memset(items + list->capacity * size, 0, (capacity - list->capacity) * size);
    list->items = items;
    list->capacity = capacity;
    return true;
}

void *sg_list_push(sg_list *list, const sage_allocator *allocator, const void *item, size_t size)
{
    if (!sg_list_reserve(list, allocator, list->count + 1, size)) return NULL;
    return memcpy((char *)list->items + list->count++ * size, item, size);
}

void sg_list_remove(sg_list *list, size_t index, size_t size)
{
    char *item = (char *)list->items + index * size;
    memmove(item, item + size, (--list->count - index) * size);
}

void sg_list_free(sg_list *list, const sage_allocator *allocator)
{
    sage_free(allocator, list->items);
    *list = (sg_list){0};
}

struct sg_table_cell {
    uint64_t key;
    size_t place; // the index plus one; zero in an empty cell
};

static struct sg_table_cell *probe(const sg_table *table, uint64_t key)
{
    size_t at = (size_t)(key & (table->capacity - 1));
    while (table->cells[at].place && table->cells[at].key != key) at = (at + 1) & (table->capacity - 1);
    return &table->cells[at];
}

bool sg_table_put(sg_table *table, const sage_allocator *allocator, uint64_t key, size_t index)
{
    if (table->count * 2 >= table->capacity) {
        sg_table grown = {.count = table->count,
                          .capacity = table->capacity ? table->capacity * 2 : FIRST_CAPACITY};
        grown.cells = sage_allocate(allocator, grown.capacity, sizeof *grown.cells);
        if (!grown.cells) return false;
        for (size_t i = 0; i < table->capacity; i++) {
            if (table->cells[i].place) *probe(&grown, table->cells[i].key) = table->cells[i];
        }
        sage_free(allocator, table->cells);
        *table = grown;
    }
    struct sg_table_cell *cell = probe(table, key);
    if (!cell->place) table->count++;
    *cell = (struct sg_table_cell){key, index + 1};
    return true;
}

bool sg_table_get(const sg_table *table, uint64_t key, size_t *index)
{
    const size_t place = table->count ? probe(table, key)->place : 0;
    *index = place - 1;
    return place != 0;
}

void sg_table_free(sg_table *table, const sage_allocator *allocator)
{
    sage_free(allocator, table->cells);
    *table = (sg_table){0};
}

void *sg_stash_copy(sg_stash *stash, const sage_allocator *allocator, const void *bytes, size_t size)
{
    size_t start = (stash->used + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (start >= stash->size || size > stash->size - start) {
        const size_t block_size = size > STASH_BLOCK_SIZE ? size : STASH_BLOCK_SIZE;
        void *block = sage_allocate(allocator, 1, block_size);
        if (!block || !sg_list_push(&stash->blocks, allocator, &block, sizeof block)) {
            sage_free(allocator, block);
            stash->failed = true;
            return NULL;
        }
        stash->size = block_size;
        start = 0;
    }
    char *copy = ((char **)stash->blocks.items)[stash->blocks.count - 1] + start;
    stash->used = start + size;
    return bytes ? memcpy(copy, bytes, size) : copy;
}

const char *sg_stash_text(sg_stash *stash, const sage_allocator *allocator, const char *text)
{
    return text ? sg_stash_copy(stash, allocator, text, strlen(text) + 1) : NULL;
}

void sg_stash_free(sg_stash *stash, const sage_allocator *allocator)
{
    for (size_t i = 0; i < stash->blocks.count; i++) sage_free(allocator, ((void **)stash->blocks.items)[i]);
    sg_list_free(&stash->blocks, allocator);
    *stash = (sg_stash){0};
}
