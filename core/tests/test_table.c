// The hash table from keys to indices.
#include "suite.h"

#include <sage/bytes.h>
#include <sage/internal/table.h>

enum { KEYS = 42 }; // the most that 64 cells are reserved for, so that runs are long and wrap around

TEST(a_reserved_table_follows_a_plain_array_and_never_allocates)
{
    test_heap heap = {0};
    const sage_allocator allocator = test_heap_allocator(&heap);
    sg_table table = {0};
    assert_true(sg_table_reserve(&table, &allocator, KEYS));
    struct {
        uint64_t key;
        size_t index;
        bool present;
    } model[KEYS] = {0};
    for (size_t round = 0; round < 20000; round++) {
        const uint64_t random = sage_hash_u64(1, round);
        const size_t at = (size_t)(random % KEYS);
        if (model[at].present && random >> 62 == 0) {
            sg_table_remove(&table, model[at].key);
            model[at].present = false;
        } else {
            if (!model[at].present) model[at].key = at ? random : 0;
            sg_table_put_reserved(&table, model[at].key, round);
            model[at].index = round;
            model[at].present = true;
        }
        size_t count = 0, index = 0;
        for (size_t i = 0; i < KEYS; i++) {
            if (i && !model[i].key) continue;
            assert_int_equal(sg_table_get(&table, model[i].key, &index), model[i].present);
            if (model[i].present) assert_int_equal(index, model[i].index);
            count += model[i].present;
        }
        assert_int_equal(table.count, count);
    }
    assert_int_equal(heap.requests, 1);
    sg_table_free(&table, &allocator);
    assert_int_equal(heap.blocks, 0);
}

TEST(growing_keeps_every_key_even_when_memory_runs_out)
{
    test_heap heap = {0};
    const sage_allocator allocator = test_heap_allocator(&heap);
    sg_table table = {0};
    size_t count = 0, index = 0;
    assert_false(sg_table_get(&table, 0, &index));
    test_heap_fail_in(&heap, 8);
    while (sg_table_put(&table, &allocator, count << 12, count)) count++;
    assert_int_equal(table.count, count);
    assert_true(count >= 512);
    for (size_t i = 0; i < count; i++) assert_true(sg_table_get(&table, i << 12, &index) && index == i);
    assert_false(sg_table_get(&table, count << 12, &index));
    sg_table_free(&table, &allocator);
}

int main(void)
{
    return suite_run();
}
