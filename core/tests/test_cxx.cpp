// A game declared and run from C++, with the plain structs that stand behind the macros.
#include <sage/core.h>
#include <sage/extension.h>

#include "testing.h"

static void count(sage_entity /*self*/, void *state)
{
    ++*static_cast<int32_t *>(state);
}

static void a_game_written_in_cxx_links_and_steps(void ** /*unused*/)
{
    const sage_field fields[] = {{"steps", &sage_type_of_int32_t, 0, sizeof(int32_t), 0}, {}};
    const sage_type state = {"Counter", SAGE_KIND_STRUCT, sizeof(int32_t), fields, nullptr};
    sage_behavior counter{};
    counter.name = "counter";
    counter.state = &state;
    counter.update = count;
    const sage_behavior *const behaviors[] = {&counter, &sage_named, nullptr};
    sage_class clock{};
    clock.name = "Clock";
    clock.behaviors = behaviors;
    const sage_class *const classes[] = {&clock, nullptr};
    sage_game game{};
    game.name = "clocks";
    game.classes = classes;
    sage_sim_desc desc{};
    desc.game = &game;

    sage_sim *sim = sage_sim_create(&desc, nullptr);
    assert_non_null(sim);
    const sage_entity entity = sage_sim_spawn(sim, "Clock", nullptr, nullptr);
    assert_ok(sage_sim_step(sim));
    assert_int_equal(*static_cast<const int32_t *>(sage_entity_get(entity, &counter)), 1);
    sage_sim_destroy(sim);
}

int main()
{
    const CMUnitTest tests[] = {cmocka_unit_test(a_game_written_in_cxx_links_and_steps)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
