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
 * Call the function if the process exits before sc_cleanup_cancel().  It must
 * raise no error.  Another exit callback may have aborted the transaction by
 * then, so the entry, and all that helpers read, must live in a context
 * directly under TopMemoryContext.
 */
extern void sc_cleanup_register(ScCleanup *cleanup, void (*function)(void *),
								void *arg);

/* This does nothing to a zeroed or already cancelled entry. */
extern void sc_cleanup_cancel(ScCleanup *cleanup);

#endif /* SC_THREAD_CLEANUP_H */
