// Threads for a simulation's large batch runs.
#ifndef SAGE_THREAD_POOL_H
#define SAGE_THREAD_POOL_H

#include <sage/sim.h>

SAGE_BEGIN_DECLS

// Threads that wait for work.
typedef struct sage_thread_pool sage_thread_pool;

// Starts the threads. `threads` counts the caller's own, which does a share too. Fails with INVALID unless it
// is from 1 to SAGE_MAX_WORKERS, with MEMORY, or with IO if a thread cannot start.
SAGE_API sage_thread_pool *sage_thread_pool_create(uint32_t threads, const sage_allocator *allocator,
                                                   sage_error *error);
// Ends the threads, after the simulations that use them.
SAGE_API void sage_thread_pool_destroy(sage_thread_pool *pool);
// The pool as a sage_sim_desc or a sage_app takes it. Simulations on one thread may share a pool.
SAGE_API sage_workers sage_thread_pool_workers(sage_thread_pool *pool);

SAGE_END_DECLS

#endif
