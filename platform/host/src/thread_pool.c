#include <sage/thread_pool.h>

#include <pthread.h>
#include <string.h>

struct sage_thread_pool {
    pthread_mutex_t lock; // over the members down to `closing`
    pthread_cond_t posted, finished;
    sage_job *job;
    void *data;
    uint32_t count, next, unfinished;
    bool closing;

    uint32_t started;
    pthread_t threads[SAGE_MAX_WORKERS];
    sage_allocator allocator;
};

// Called with the lock held. The caller's thread takes shares too, so it never waits for a slow waker.
static void take_shares(sage_thread_pool *pool)
{
    while (pool->next < pool->count) {
        const uint32_t index = pool->next++;
        pthread_mutex_unlock(&pool->lock);
        pool->job(pool->data, index);
        pthread_mutex_lock(&pool->lock);
        if (!--pool->unfinished) pthread_cond_signal(&pool->finished);
    }
}

static void *work(void *user)
{
    sage_thread_pool *pool = user;
    pthread_mutex_lock(&pool->lock);
    for (take_shares(pool); !pool->closing; take_shares(pool)) pthread_cond_wait(&pool->posted, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void run(void *user, sage_job *job, void *data, uint32_t count)
{
    sage_thread_pool *pool = user;
    pthread_mutex_lock(&pool->lock);
    pool->job = job;
    pool->data = data;
    pool->count = pool->unfinished = count;
    pool->next = 0;
    pthread_cond_broadcast(&pool->posted);
    take_shares(pool);
    while (pool->unfinished) pthread_cond_wait(&pool->finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

sage_thread_pool *sage_thread_pool_create(uint32_t threads, const sage_allocator *allocator,
                                          sage_error *error)
{
    if (threads < 1 || threads > SAGE_MAX_WORKERS) {
        sage_error_set(error, SAGE_ERROR_INVALID, "a pool has from 1 to %d threads, not %u", SAGE_MAX_WORKERS,
                       threads);
        return NULL;
    }
    sage_thread_pool *pool = sage_allocate(allocator, 1, sizeof *pool);
    if (!pool) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a thread pool");
        return NULL;
    }
    if (allocator) pool->allocator = *allocator;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->posted, NULL);
    pthread_cond_init(&pool->finished, NULL);
    for (; pool->started + 1 < threads; pool->started++) {
        const int failure = pthread_create(&pool->threads[pool->started], NULL, work, pool);
        if (!failure) continue;
        sage_error_set(error, SAGE_ERROR_IO, "cannot start a thread: %s", strerror(failure));
        sage_thread_pool_destroy(pool);
        return NULL;
    }
    return pool;
}

void sage_thread_pool_destroy(sage_thread_pool *pool)
{
    if (!pool) return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->posted);
    pthread_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->started; i++) pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->finished);
    pthread_cond_destroy(&pool->posted);
    pthread_mutex_destroy(&pool->lock);
    const sage_allocator allocator = pool->allocator;
    sage_free(&allocator, pool);
}

sage_workers sage_thread_pool_workers(sage_thread_pool *pool)
{
    return (sage_workers){run, pool, pool->started + 1};
}
