// The core against the reference model, on seeded random programs.
#include "ordering/script.h"
#include "suite.h"

// Which of script_classes a program spawns.
enum { ORDINARY = 0007, BATCH = 0470, BATCH_AND_ONE_ORDINARY = 0471, MIXED = 0300, EVERY_CLASS = 0777 };

static bool same_line(const script *a, const script *b, size_t index)
{
    if (index >= a->log_count || index >= b->log_count) return false;
    const script_line *x = &a->log[index], *y = &b->log[index];
    return x->a == y->a && x->b == y->b && x->c == y->c && !strcmp(x->what, y->what);
}

static void print_around(const char *who, const script *run, size_t index)
{
    print_error("%s:\n", who);
    for (size_t i = index > 4 ? index - 4 : 0; i < run->log_count && i < index + 4; i++) {
        const script_line *line = &run->log[i];
        print_error("%c %s %u %u %u\n", i == index ? '>' : ' ', line->what, line->a, line->b, line->c);
    }
}

static void compare_programs(uint32_t seeds, uint32_t calls, uint32_t population, uint32_t classes)
{
    size_t lines = 0;
    for (uint32_t seed = 0; seed < seeds; seed++) {
        script core, reference;
        script_open(&core, &script_on_core, seed, population, classes);
        script_open(&reference, &script_on_reference, seed, population, classes);
        for (uint32_t call = 0; call < calls; call++) {
            script_advance(&core);
            script_advance(&reference);
            size_t index = 0;
            while (same_line(&core, &reference, index)) index++;
            lines += index;
            if (index == core.log_count && index == reference.log_count) continue;
            print_around("core", &core, index);
            print_around("reference", &reference, index);
            fail_msg("seed %u differs in call %u", seed, call);
        }
        script_close(&core);
        script_close(&reference);
    }
    assert_true(lines > (size_t)seeds * calls * population / 4); // the programs did something
}

TEST(ordinary_classes_match_the_reference)
{
    compare_programs(40, 200, 8, ORDINARY);
}

TEST(batch_classes_match_the_reference)
{
    compare_programs(40, 200, 16, BATCH);
}

TEST(classes_with_both_kinds_of_behavior_match_the_reference)
{
    compare_programs(40, 200, 8, MIXED);
}

TEST(interleaved_classes_match_the_reference)
{
    compare_programs(120, 250, 12, EVERY_CLASS);
}

TEST(runs_of_batches_between_ordinary_entities_match_the_reference)
{
    compare_programs(8, 150, 200, BATCH_AND_ONE_ORDINARY);
}

TEST(thousands_of_entities_match_the_reference_as_storage_grows_and_compacts)
{
    compare_programs(2, 90, 3000, EVERY_CLASS);
    compare_programs(1, 90, 3000, BATCH);
}

int main(void)
{
    return suite_run();
}
