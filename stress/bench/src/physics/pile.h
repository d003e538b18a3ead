// The scene of the physics rows: stacks of boxes under a ball, dropped on a floor, that never sleep.
#ifndef BENCH_PILE_H
#define BENCH_PILE_H

#include "harness/bench.h"

#include <sage/bytes.h>

SAGE_BEGIN_DECLS

enum { PILE_STACK_HEIGHT = 5, PILE_ROW_LENGTH = 40, PILE_ROLLBACK_STEPS = 8 };

// Its top is at y = 0.
#define PILE_FLOOR_WIDTH 4000.0F

typedef struct pile_config {
    int lead_steps; // before the timing, and before the snapshot that a rollback returns to
} pile_config;

static inline bool pile_is_ball(size_t index)
{
    return index % PILE_STACK_HEIGHT == PILE_STACK_HEIGHT - 1;
}

static inline sage_vec3 pile_position(size_t index)
{
    const size_t storey = index % PILE_STACK_HEIGHT, stack = index / PILE_STACK_HEIGHT,
                 row = stack / PILE_ROW_LENGTH;
    return sage_vec3_make((float)(stack % PILE_ROW_LENGTH) * 2 + 0.03125F * (float)storey,
                          0.5F + 1.125F * (float)storey, (float)row * 2);
}

static inline uint32_t pile_max_contacts(size_t n)
{
    return (uint32_t)(2 * n + 2000);
}

static inline uint64_t pile_fold(uint64_t hash, sage_vec3 position)
{
    const sage_vec3 unsigned_zeros = sage_vec3_add(position, sage_vec3_make(0, 0, 0));
    return sage_hash_bytes(hash, &unsigned_zeros, sizeof unsigned_zeros);
}

// The same scene on Jolt directly.
void *pile_jolt_create(const bench_row *row, const bench_variant *variant, size_t n);
void pile_jolt_step(void *subject);
void pile_jolt_rollback(void *subject);
uint64_t pile_jolt_checksum(void *subject);
void pile_jolt_destroy(void *subject);

SAGE_END_DECLS

#endif
