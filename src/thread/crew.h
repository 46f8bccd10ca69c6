/*-------------------------------------------------------------------------
 *
 * crew.h
 *	  Helper threads that share one lock with the backend.
 *
 * The owner describes its work as one function, which finds a task and does
 * it.  Helpers call that function for as long as it finds something, and the
 * backend calls it too when it would otherwise wait.  So a crew without
 * helpers is simply the single-threaded case.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_CREW_H
#define SC_CREW_H

#include "pure.h"

#include <pthread.h>

#define SC_MAX_THREADS 64

typedef struct ScCrew ScCrew;

/*
 * Called with the lock held, which it gives up while it works.  "member" is 0
 * for the backend and counts helpers from 1.  Returns false if there was
 * nothing to do, in which case it has held the lock throughout.
 */
typedef bool (*ScCrewWork)(void *arg, int member);

typedef struct ScHelper
{
	ScCrew *crew;
	pthread_t thread;
} ScHelper;

struct ScCrew
{
	pthread_mutex_t lock;
	pthread_cond_t changed;
	ScCrewWork work;
	void *arg;
	bool dismissed;
	int nhelpers;
	ScHelper helpers[SC_MAX_THREADS - 1];
};

extern void sc_crew_init(ScCrew *crew, ScCrewWork work, void *arg);

/* Start helpers up to "threads" members, or as many as the system allows. */
extern void sc_crew_hire(ScCrew *crew, int threads);

/* Join the helpers.  Call without the lock; it may be repeated. */
extern void sc_crew_dismiss(ScCrew *crew);

extern void sc_crew_lock(ScCrew *crew);
extern void sc_crew_unlock(ScCrew *crew);

/* Tell the others that there may be work or a result.  Hold the lock. */
extern void sc_crew_signal(ScCrew *crew);

/*
 * For the backend, with the lock held: do one task, or else sleep until
 * something changes, but never so long that an interrupt would be kept
 * waiting.
 */
extern void sc_crew_assist(ScCrew *crew);

#endif /* SC_CREW_H */
