/*-------------------------------------------------------------------------
 *
 * cleanup.h
 *	  Joining helper threads before the process exits.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_THREAD_CLEANUP_H
#define SC_THREAD_CLEANUP_H

#include "lib/ilist.h"

typedef struct ScCleanup
{
	void (*function)(void *arg); /* NULL unless it is registered */
	void *arg;
	dlist_node node;
} ScCleanup;

/*
 * Call the function if the process exits before sc_cleanup_cancel().  That
 * happens before the transaction is aborted, so all memory is still there.
 * The function must raise no error.
 */
extern void sc_cleanup_register(ScCleanup *cleanup, void (*function)(void *),
								void *arg);

/* This does nothing to a zeroed or already cancelled entry. */
extern void sc_cleanup_cancel(ScCleanup *cleanup);

#endif /* SC_THREAD_CLEANUP_H */
