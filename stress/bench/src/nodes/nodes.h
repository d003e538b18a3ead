// The world of the node rows, and its work as every variant does it.
#ifndef BENCH_NODES_H
#define BENCH_NODES_H

#include "harness/bench.h"

#include <sage/bytes.h>
#include <sage/node.h>

SAGE_BEGIN_DECLS

enum { NODES_ROLLBACK_STEPS = 8, NODES_IDLE_SHARE = 100 };
#define NODES_STEP_SECONDS (1.0F / 60)

typedef enum nodes_work { NODES_MOVE, NODES_ROLL_BACK, NODES_HASH } nodes_work;

static inline sage_vec3 nodes_start(size_t index)
{
    const size_t row = index / 1000;
    return sage_vec3_make((float)(index % 1000), 0, (float)row);
}

static inline sage_vec3 nodes_velocity(size_t index)
{
    return sage_vec3_make((float)(index % 7) - 3, 0.5F, (float)(index % 5) - 2);
}

static inline sage_vec3 nodes_moved(sage_vec3 position, sage_vec3 velocity)
{
    return sage_vec3_add(position, sage_vec3_scale(velocity, NODES_STEP_SECONDS));
}

// Which node is the nth to move in a tick of the idle world.
static inline size_t nodes_pick(uint64_t tick, size_t nth, size_t count)
{
    uint64_t bits = (tick << 32 | nth) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return (size_t)((bits >> 32) * count >> 32);
}

static inline size_t nodes_moving(size_t count)
{
    return (count + NODES_IDLE_SHARE - 1) / NODES_IDLE_SHARE;
}

static inline uint64_t nodes_fold(uint64_t checksum, sage_vec3 position)
{
    return sage_hash_bytes(checksum, &position, sizeof position);
}

// The peer. A row's `config` points to its nodes_work. A variant with any `config` uses a group.
void *nodes_entt_create(const bench_row *row, const bench_variant *variant, size_t n);
void nodes_entt_step(void *subject);
void nodes_entt_run(void *subject);
uint64_t nodes_entt_checksum(void *subject);
void nodes_entt_destroy(void *subject);

SAGE_END_DECLS

#endif
