/*-------------------------------------------------------------------------
 *
 * pool.h
 *	  Helper threads that share one lock with the backend.
 *
 * The owner describes its work as one function, which finds a task and does
 * it.  Helpers call that function for as long as it finds something, and the
 * backend calls it too when it would otherwise wait.  So a pool without
 * helpers is simply the single-threaded case.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_THREAD_POOL_H
#define SC_THREAD_POOL_H

#include "pure.h"

#include <pthread.h>

#define SC_MAX_THREADS 64

/*
 * With a batch in hand, one finished and one waiting for each thread, nobody
 * stands idle because another is slow for a moment.
 */
#define SC_BATCHES_PER_THREAD 3

typedef struct ScThreadPool ScThreadPool;

/*
 * Called with the lock held, which it gives up while it works.  "member" is 0
 * for the backend and counts helpers from 1.  Returns false if there was
 * nothing to do, in which case it has held the lock throughout.
 */
typedef bool (*ScPoolWork)(void *arg, int member);

typedef struct ScHelper
{
	ScThreadPool *pool;
	pthread_t thread;
} ScHelper;

struct ScThreadPool
{
	pthread_mutex_t lock;
	pthread_cond_t changed;
	ScPoolWork work;
	void *arg;
	bool stopping;
	int nhelpers;
	ScHelper helpers[SC_MAX_THREADS - 1];
};

extern void sc_pool_init(ScThreadPool *pool, ScPoolWork work, void *arg);

/* Start helpers up to "threads" members, or as many as the system allows. */
extern void sc_pool_start(ScThreadPool *pool, int threads);

/* Join the helpers.  Call without the lock; it may be repeated. */
extern void sc_pool_join(ScThreadPool *pool);

extern void sc_pool_lock(ScThreadPool *pool);
extern void sc_pool_unlock(ScThreadPool *pool);

/* Tell the others that there may be work or a result.  Hold the lock. */
extern void sc_pool_signal(ScThreadPool *pool);

/*
 * For the backend, with the lock held: do one task, or else sleep until
 * something changes, but never so long that an interrupt would be kept
 * waiting.
 */
extern void sc_pool_work_or_wait(ScThreadPool *pool);

#endif /* SC_THREAD_POOL_H */
