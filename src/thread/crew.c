/*-------------------------------------------------------------------------
 *
 * crew.c
 *	  Starting, waking and joining helper threads.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include <signal.h>
#include <time.h>

#include "thread/crew.h"

#define NS_PER_SECOND 1000000000L
#define LONGEST_SLEEP_NS (NS_PER_SECOND / 20)
#define HELPER_STACK_SIZE ((size_t) 1024 * 1024)

void
sc_crew_init(ScCrew *crew, ScCrewWork work, void *arg)
{
	pthread_condattr_t attr;

	pthread_mutex_init(&crew->lock, NULL);
	pthread_condattr_init(&attr);
	pthread_condattr_setclock(&attr, CLOCK_MONOTONIC);
	pthread_cond_init(&crew->changed, &attr);
	pthread_condattr_destroy(&attr);
	crew->work = work;
	crew->arg = arg;
	crew->dismissed = false;
	crew->nhelpers = 0;
}

static void *
helper_main(void *arg)
{
	ScHelper *helper = arg;
	ScCrew *crew = helper->crew;
	int member = (int) (helper - crew->helpers) + 1;

	sc_crew_lock(crew);
	while (!crew->dismissed)
	{
		if (crew->work(crew->arg, member))
			sc_crew_signal(crew);
		else
			pthread_cond_wait(&crew->changed, &crew->lock);
	}
	sc_crew_unlock(crew);
	return NULL;
}

void
sc_crew_hire(ScCrew *crew, int threads)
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

	while (crew->nhelpers + 1 < threads && crew->nhelpers + 1 < SC_MAX_THREADS)
	{
		ScHelper *helper = &crew->helpers[crew->nhelpers];

		helper->crew = crew;
		if (pthread_create(&helper->thread, &attr, helper_main, helper) != 0)
			break;
		crew->nhelpers++;
	}

	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	pthread_attr_destroy(&attr);
}

void
sc_crew_dismiss(ScCrew *crew)
{
	if (crew->nhelpers == 0 || crew->dismissed)
		return;

	sc_crew_lock(crew);
	crew->dismissed = true;
	sc_crew_signal(crew);
	sc_crew_unlock(crew);

	for (int i = 0; i < crew->nhelpers; i++)
		pthread_join(crew->helpers[i].thread, NULL);
}

void
sc_crew_lock(ScCrew *crew)
{
	pthread_mutex_lock(&crew->lock);
}

void
sc_crew_unlock(ScCrew *crew)
{
	pthread_mutex_unlock(&crew->lock);
}

void
sc_crew_signal(ScCrew *crew)
{
	pthread_cond_broadcast(&crew->changed);
}

void
sc_crew_assist(ScCrew *crew)
{
	struct timespec deadline;

	if (crew->work(crew->arg, 0))
	{
		sc_crew_signal(crew);
		return;
	}

	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_nsec += LONGEST_SLEEP_NS;
	deadline.tv_sec += deadline.tv_nsec / NS_PER_SECOND;
	deadline.tv_nsec %= NS_PER_SECOND;
	pthread_cond_timedwait(&crew->changed, &crew->lock, &deadline);
}
