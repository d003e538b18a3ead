// The seeded generator: PCG with 64 bits of state and 32 of output.
#include "sim/sim.h"

static uint32_t next(uint64_t *state)
{
    const uint64_t old = *state;
    *state = old * 6364136223846793005U + 1442695040888963407U;
    const uint32_t bits = (uint32_t)((old >> 18 ^ old) >> 27);
    const uint32_t turn = (uint32_t)(old >> 59);
    return bits >> turn | bits << (-turn & 31);
}

uint64_t sg_random_seed(uint64_t seed)
{
    return sage_hash_u64(sage_hash_u64(0, seed), 0);
}

uint64_t sg_sim_random_state(const sage_sim *sim)
{
    return sim->store.random;
}

// A draw works on a copy, so one that is refused still answers and changes nothing.
void sg_sim_set_random_state(sage_sim *sim, uint64_t state)
{
    if (sg_admit(sim, "drawing a random number")) return;
    sim->store.random = state;
    sg_journal *journal = sg_journal_of_change(sim);
    if (journal) journal->random(journal, state);
}

uint32_t sage_random_u32(sage_sim *sim)
{
    uint64_t state = sim->store.random;
    const uint32_t value = next(&state);
    sg_sim_set_random_state(sim, state);
    return value;
}

int32_t sage_random_int(sage_sim *sim, int32_t low, int32_t high)
{
    if (high < low) return low;
    const uint64_t span = (uint64_t)((int64_t)high - low) + 1;
    const uint64_t unbiased = ((uint64_t)1 << 32) / span * span;
    uint64_t state = sim->store.random;
    uint32_t value = next(&state);
    while (value >= unbiased) value = next(&state);
    sg_sim_set_random_state(sim, state);
    return (int32_t)(low + (int64_t)(value % span));
}

float sage_random_float(sage_sim *sim, float low, float high)
{
    const double unit = (sage_random_u32(sim) >> 8) * 0x1p-24;
    const float value = (float)(low + ((double)high - low) * unit);
    return value == high ? low : value; // rounding can reach the end that is left out
}

sage_vec2 sage_random_vec2(sage_sim *sim, sage_vec2 low, sage_vec2 high)
{
    const float x = sage_random_float(sim, low.x, high.x);
    return (sage_vec2){x, sage_random_float(sim, low.y, high.y)};
}

sage_vec3 sage_random_vec3(sage_sim *sim, sage_vec3 low, sage_vec3 high)
{
    const sage_vec2 flat = sage_random_vec2(sim, (sage_vec2){low.x, low.y}, (sage_vec2){high.x, high.y});
    return (sage_vec3){flat.x, flat.y, sage_random_float(sim, low.z, high.z)};
}

sage_vec3 sage_random_direction(sage_sim *sim)
{
    // Equal bands of height have equal area on a sphere.
    const sage_vec2 drawn = sage_random_vec2(sim, (sage_vec2){-1, 0}, (sage_vec2){1, 2 * SAGE_PI_F});
    const float radius = sqrtf(1 - drawn.x * drawn.x);
    return (sage_vec3){radius * sage_cosf(drawn.y), drawn.x, radius * sage_sinf(drawn.y)};
}
