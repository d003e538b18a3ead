#include "world/world.h"

#include <sage/core.h>

void integrate_widely(Motion *motions, size_t count, float dt)
{
    SAGE_ADD_SCALED(motions, count, Motion, position, velocity, dt);
}

void regenerate_widely(Health *healths, size_t count, float dt)
{
    SAGE_ADD_SCALED_WITHIN(healths, count, Health, hp, regeneration, dt, -INFINITY, FULL_HEALTH);
}

uint64_t scramble(uint64_t number)
{
    // SplitMix64.
    uint64_t bits = (number + 1) * 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

static uint64_t draw(uint64_t *counter, uint64_t bound)
{
    return scramble((*counter)++) % bound;
}

Recruit recruit(const Scenario *scenario, size_t index, size_t n)
{
    uint64_t counter = (uint64_t)index << 8;
    Recruit made = {0};
    made.class_index = (unsigned)draw(&counter, scenario->classes);
    made.ordinary = scenario->ordinary_every && draw(&counter, scenario->ordinary_every) == 0;
    made.tagged =
        scenario->tagged && index % TAGGED_EVERY == draw(&(uint64_t){index / TAGGED_EVERY}, TAGGED_EVERY);
    made.target = (index + 1 + draw(&counter, n - 1)) % n;
    for (int axis = 0; axis < 3; axis++) {
        made.motion.position[axis] = (float)draw(&counter, 2000) / 10 - 100;
        made.motion.velocity[axis] = (float)draw(&counter, 2000) / 100 - 10;
    }
    // Slow enough that most entities are still healing when the checksum is taken.
    made.health = (Health){(float)draw(&counter, 90) + 1, (float)(draw(&counter, 100) + 1) / 1000};
    return made;
}

const Script *script_of_class(unsigned class_index)
{
    static const Script scripts[] = {
        {integrate, regenerate}, {integrate, regenerate}, {integrate, regenerate}, {integrate, regenerate}};
    return &scripts[class_index % SAGE_COUNT(scripts)];
}
