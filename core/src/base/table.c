#include <sage/internal/table.h>

#include <assert.h>

enum { FIRST_CAPACITY = 16 };

typedef struct sg_table_cell {
    uint64_t key;
    size_t place; // the index plus one; zero in an empty cell
} cell;

static size_t home(const sg_table *table, uint64_t key)
{
    return (size_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> 32) & (table->capacity - 1);
}

// Where the key is, or where it would go.
static size_t probe(const sg_table *table, uint64_t key)
{
    size_t at = home(table, key);
    while (table->cells[at].place && table->cells[at].key != key) at = (at + 1) & (table->capacity - 1);
    return at;
}

static bool resize(sg_table *table, const sage_allocator *allocator, size_t capacity)
{
    const sg_table grown = {sage_allocate(allocator, capacity, sizeof(cell)), table->count, capacity};
    if (!grown.cells) return false;
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->cells[i].place) grown.cells[probe(&grown, table->cells[i].key)] = table->cells[i];
    }
    sage_free(allocator, table->cells);
    *table = grown;
    return true;
}

bool sg_table_put(sg_table *table, const sage_allocator *allocator, uint64_t key, size_t index)
{
    if (table->count * 2 >= table->capacity &&
        !resize(table, allocator, table->capacity ? table->capacity * 2 : FIRST_CAPACITY))
        return false;
    sg_table_put_reserved(table, key, index);
    return true;
}

bool sg_table_reserve(sg_table *table, const sage_allocator *allocator, size_t count)
{
    if (count > SIZE_MAX / 4) return false;
    // Reserved room is seldom all used, so it may be two thirds full.
    size_t capacity = FIRST_CAPACITY;
    while (capacity <= count + count / 2) capacity *= 2;
    return capacity <= table->capacity || resize(table, allocator, capacity);
}

void sg_table_put_reserved(sg_table *table, uint64_t key, size_t index)
{
    assert(table->count + 1 < table->capacity);
    cell *found = &table->cells[probe(table, key)];
    if (!found->place) table->count++;
    *found = (cell){key, index + 1};
}

bool sg_table_get(const sg_table *table, uint64_t key, size_t *index)
{
    const size_t place = table->count ? table->cells[probe(table, key)].place : 0;
    *index = place - 1;
    return place != 0;
}

void sg_table_remove(sg_table *table, uint64_t key)
{
    // Later cells of the run move back into the hole, so that no tombstones build up.
    const size_t mask = table->capacity - 1;
    size_t hole = probe(table, key);
    assert(table->cells[hole].place);
    for (size_t at = (hole + 1) & mask; table->cells[at].place; at = (at + 1) & mask) {
        if (((at - home(table, table->cells[at].key)) & mask) < ((at - hole) & mask)) continue;
        table->cells[hole] = table->cells[at];
        hole = at;
    }
    table->cells[hole].place = 0;
    table->count--;
}

void sg_table_clear(sg_table *table)
{
    for (size_t i = 0; i < table->capacity; i++) table->cells[i].place = 0;
    table->count = 0;
}

void sg_table_free(sg_table *table, const sage_allocator *allocator)
{
    sage_free(allocator, table->cells);
    *table = (sg_table){0};
}
