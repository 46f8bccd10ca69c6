/*-------------------------------------------------------------------------
 *
 * cleanup.c
 *	  Joining helper threads before the process exits.
 *
 * FATAL does not pass through PG_CATCH, yet it frees memory that helpers read.
 * PG_ENSURE_ERROR_CLEANUP() is the usual answer, but it fails when the code
 * inside registers an exit callback of its own, as a trigger that calls
 * pg_backup_start() does.  So we register one callback for good, and keep a
 * list.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "storage/ipc.h"

#include "thread/cleanup.h"

/* The newest entry comes first. */
static dlist_head registered = DLIST_STATIC_INIT(registered);

static void
run_all(int code, Datum arg)
{
	while (!dlist_is_empty(&registered))
	{
		ScCleanup *cleanup = dlist_head_element(ScCleanup, node, &registered);
		void (*function)(void *) = cleanup->function;

		sc_cleanup_cancel(cleanup);
		function(cleanup->arg);
	}
}

void
sc_cleanup_register(ScCleanup *cleanup, void (*function)(void *), void *arg)
{
	static bool installed = false;

	Assert(cleanup->function == NULL);
	if (!installed)
		before_shmem_exit(run_all, (Datum) 0);
	installed = true;

	cleanup->function = function;
	cleanup->arg = arg;
	dlist_push_head(&registered, &cleanup->node);
}

void
sc_cleanup_cancel(ScCleanup *cleanup)
{
	if (cleanup->function != NULL)
		dlist_delete(&cleanup->node);
	cleanup->function = NULL;
}
