/*-------------------------------------------------------------------------
 *
 * child.h
 *	  Checking the foreign keys of new rows in sets.
 *
 * Core queues a trigger for each row and foreign key, and fires them at the
 * end of the statement or transaction.  We lock the parent of each distinct
 * key while the load runs, and then need not queue anything for its rows.
 *
 * The opposite does not hold.  A parent that is missing now may be there
 * when core would have looked, or the row may be gone by then.  So a row
 * whose parent we cannot lock at once is merely "doubtful", and gets its
 * place in core's queue after all.
 *
 *	child.c		which rows are doubtful
 *	queue.c		queueing their checks, and making them
 *	set.c		the keys that are known to be locked
 *	parent.c	looking up the others
 *	triggers.c				applying all this to each set of new rows
 *	foreign_keys.c			rejecting orphans, under rejects_table
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_FOREIGN_KEY_CHILD_H
#define SC_LOAD_FOREIGN_KEY_CHILD_H

#include "nodes/execnodes.h"

#include "load/foreign_key/error.h"
#include "load/foreign_key/set.h"

/* Adds the place of a row in the input to an error, with errcontext(). */
typedef void (*ScNameRow)(void *arg, uint64 position);

/* The foreign keys of one load. */
typedef struct ScKeyChecks
{
	EState *estate;
	ScNameRow name_row;
	void *name_row_arg;
	int nest_level; /* of the subtransaction in which the load began */
	List *shared;	/* of ScSharedKey */
} ScKeyChecks;

/* A row that is in its table. */
typedef struct ScLoadedRow
{
	ItemPointerData tid;
	uint64 position;
} ScLoadedRow;

/* One foreign key, across all partitions of the child. */
typedef struct ScSharedKey
{
	ScKeyChecks *checks;
	ScForeignKey *fkey;
	ScKeySet *set;
	StringInfoData buffer; /* for the key of the row at hand */
	uint64 nqueued;

	/* Rows whose keys are noted in the set, and await a round of lookups. */
	struct WaitingRow *waiting;
	int nwaiting;
	int capacity;
	int next_round_at; /* this many waiting rows */
	int most_waiting;
	uint64 rounds_before; /* the set's count when the first began to wait */
} ScSharedKey;

/* One foreign key of one table or partition. */
typedef struct ScChildKey
{
	ScSharedKey *shared;
	ResultRelInfo *info;
	int trigger; /* its place among the table's triggers */
	AttrNumber attnums[INDEX_MAX_KEYS]; /* in the constraint's order */

	/* The first rows in core's queue, so that an error can name the line. */
	ScLoadedRow *queued;
	int nqueued;
	int capacity;
	int nfired;
	List *overdue; /* rows that had no parent when their trigger fired */

	/* Why an orphan cannot be rejected, as a hint; NULL if it can be. */
	const char *reprieve;
	bool reprieve_is_known;
} ScChildKey;

static inline Trigger *
sc_key_trigger(const ScChildKey *key)
{
	return &key->info->ri_TrigDesc->triggers[key->trigger];
}

/* ---- child.c ---- */

extern ScKeyChecks *sc_begin_key_checks(EState *estate, ScNameRow name_row,
										void *name_row_arg);

/* A list of ScChildKey, for those of a table's keys that we can check. */
extern List *sc_open_child_keys(ScKeyChecks *checks, ResultRelInfo *info);

/*
 * Lock the parents of rows now, without waiting for anyone.  The rows need
 * not be in the table.  Returns false if any is doubtful; until the key is
 * next used, sc_row_is_doubtful() tells which.
 */
extern bool sc_lock_parents_of(ScChildKey *key, HeapTuple *rows, int count);
extern bool sc_row_is_doubtful(ScChildKey *key, HeapTuple row);

/*
 * Take full charge of the checks of rows that are in the table.  Their
 * parents are locked, or their checks queued, by sc_finish_key_checks() at
 * the latest.  That is more efficient, since more keys are sorted together.
 */
extern bool sc_can_postpone_key_checks(const ScKeyChecks *checks);
extern void sc_postpone_key_checks(ScChildKey *key, HeapTuple *rows,
								   const uint64 *positions, int count);
extern bool sc_key_checks_are_due(const ScChildKey *key);
extern void sc_check_waiting_rows(ScSharedKey *shared);

/*
 * Check one row just as core's trigger would now, but raise no violation.
 * Without "wait", a parent that cannot be locked at once counts as missing.
 */
extern ScKeyVerdict sc_check_row(ScChildKey *key, HeapTuple row, bool wait);
extern void sc_describe_orphan(ScChildKey *key, HeapTuple row,
							   ScKeyViolation *violation);

/*
 * There are no more rows: deal with those that wait, and log at DEBUG1 what
 * was done for each key.  Further calls do nothing.
 */
extern void sc_finish_key_checks(ScKeyChecks *checks);

/* ---- queue.c ---- */

/* Have the key's trigger name the line, if it fires within the statement. */
extern void sc_intercept_key_trigger(ScChildKey *key);

/* Queue the key's trigger, and no other, for a row. */
extern void sc_queue_key_check(ScChildKey *key, const ScLoadedRow *row);

/* Tell us that the caller queues it, along with the row's other triggers. */
extern void sc_expect_key_check(ScChildKey *key, const ScLoadedRow *row);

/* Would the trigger be put off until the end of the transaction? */
extern bool sc_key_is_deferred(ScChildKey *key);

#endif /* SC_LOAD_FOREIGN_KEY_CHILD_H */
