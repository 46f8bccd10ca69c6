/*-------------------------------------------------------------------------
 *
 * pool.c
 *	  Starting, waking and joining helper threads.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include <signal.h>
#include <time.h>

#include "thread/pool.h"

#define NS_PER_SECOND 1000000000L
#define LONGEST_SLEEP_NS (NS_PER_SECOND / 20)
#define HELPER_STACK_SIZE ((size_t) 1024 * 1024)

void
sc_pool_init(ScThreadPool *pool, ScPoolWork work, void *arg)
{
	pthread_condattr_t attr;

	pthread_mutex_init(&pool->lock, NULL);
	pthread_condattr_init(&attr);
	pthread_condattr_setclock(&attr, CLOCK_MONOTONIC);
	pthread_cond_init(&pool->changed, &attr);
	pthread_condattr_destroy(&attr);
	pool->work = work;
	pool->arg = arg;
	pool->stopping = false;
	pool->nhelpers = 0;
}

static void *
helper_main(void *arg)
{
	ScHelper *helper = arg;
	ScThreadPool *pool = helper->pool;
	int member = (int) (helper - pool->helpers) + 1;

	sc_pool_lock(pool);
	while (!pool->stopping)
	{
		if (pool->work(pool->arg, member))
			sc_pool_signal(pool);
		else
			pthread_cond_wait(&pool->changed, &pool->lock);
	}
	sc_pool_unlock(pool);
	return NULL;
}

void
sc_pool_start(ScThreadPool *pool, int threads)
{
	pthread_attr_t attr;
	sigset_t everything;
	sigset_t saved;

	if (pthread_attr_init(&attr) != 0)
		return;
	pthread_attr_setstacksize(&attr, HELPER_STACK_SIZE);

	/* The server's signal handlers must run on its own thread alone. */
	sigfillset(&everything);
	pthread_sigmask(SIG_SETMASK, &everything, &saved);

	while (pool->nhelpers + 1 < threads && pool->nhelpers + 1 < SC_MAX_THREADS)
	{
		ScHelper *helper = &pool->helpers[pool->nhelpers];

		helper->pool = pool;
		if (pthread_create(&helper->thread, &attr, helper_main, helper) != 0)
			break;
		pool->nhelpers++;
	}

	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	pthread_attr_destroy(&attr);
}

void
sc_pool_join(ScThreadPool *pool)
{
	if (pool->nhelpers == 0 || pool->stopping)
		return;

	sc_pool_lock(pool);
	pool->stopping = true;
	sc_pool_signal(pool);
	sc_pool_unlock(pool);

	for (int i = 0; i < pool->nhelpers; i++)
		pthread_join(pool->helpers[i].thread, NULL);
}

void
sc_pool_lock(ScThreadPool *pool)
{
	pthread_mutex_lock(&pool->lock);
}

void
sc_pool_unlock(ScThreadPool *pool)
{
	pthread_mutex_unlock(&pool->lock);
}

void
sc_pool_signal(ScThreadPool *pool)
{
	pthread_cond_broadcast(&pool->changed);
}

void
sc_pool_work_or_wait(ScThreadPool *pool)
{
	struct timespec deadline;

	if (pool->work(pool->arg, 0))
	{
		sc_pool_signal(pool);
		return;
	}

	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_nsec += LONGEST_SLEEP_NS;
	deadline.tv_sec += deadline.tv_nsec / NS_PER_SECOND;
	deadline.tv_nsec %= NS_PER_SECOND;
	pthread_cond_timedwait(&pool->changed, &pool->lock, &deadline);
}
