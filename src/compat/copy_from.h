/*-------------------------------------------------------------------------
 *
 * copy_from.h
 *	  Running core's CopyFrom() on rows that we read.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COMPAT_COPY_FROM_H
#define SC_COMPAT_COPY_FROM_H

#include "compat/compat.h"

/*
 * Do what BeginCopyFrom() does, except for opening the input.  So this raises
 * core's errors about columns and encodings, and starts the progress report.
 * The result goes to EndCopyFrom().
 */
extern CopyFromState sc_core_begin_copy_from(ParseState *pstate, Relation rel,
											 Node *where, List *column_names,
											 List *options);

/*
 * Run core's CopyFrom() on the rows that a routine reads, and return how many
 * it has inserted.  The routine evaluates defaults and skips bad rows itself.
 * "one_at_a_time" forbids core to buffer rows.
 */
extern uint64 sc_core_copy_from(CopyFromState cstate,
								const CopyFromRoutine *routine,
								bool one_at_a_time);

/*
 * Tell core's error callback where the routine is in its input.  "line" may be
 * NULL.  Only its start is read, but core's loop flushes by its length.
 */
extern void sc_core_set_context(CopyFromState cstate, const char *name,
								uint64 lineno, const char *line, size_t len);

#endif /* SC_COMPAT_COPY_FROM_H */
