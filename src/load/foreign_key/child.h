/*-------------------------------------------------------------------------
 *
 * child.h
 *	  Checking the foreign keys of new rows in sets.
 *
 * The README in this folder says how, and why that is safe.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_FOREIGN_KEY_CHILD_H
#define SC_LOAD_FOREIGN_KEY_CHILD_H

#include "load/foreign_key/error.h"
#include "load/foreign_key/parent.h"
#include "load/foreign_key/set.h"
#include "load/stage/stage.h"

typedef struct ScKeyChecks ScKeyChecks;
typedef struct ScChildTable ScChildTable;

/* One foreign key, across all partitions of the child. */
typedef struct ScSharedKey
{
	ScForeignKey *fkey;
	ScKeySet *set;
	StringInfoData buffer; /* for the key of the row at hand */

	/* These are of the last round. */
	ScParentSearch *search; /* NULL once that is over */
	bool
		decided; /* is it sure that the keys it did not find have no parent? */

	/* For the DEBUG1 message */
	uint64 nlookups;
	uint64 nrounds;
	uint64 nqueued;
} ScSharedKey;

/* One foreign key of one table or partition. */
typedef struct ScChildKey
{
	ScSharedKey *shared;
	ScChildTable *table;
	const Trigger *trigger;				/* core's, which would check it */
	AttrNumber attnums[INDEX_MAX_KEYS]; /* in the constraint's order */

	/* What sc_key_is_deferred() has found, and in which round */
	bool deferred;
	uint64 deferral_round;

	/* Why an orphan cannot be rejected, as a hint; NULL if it can be. */
	const char *reprieve;
	bool reprieve_is_known;
} ScChildKey;

/* A table or partition, with those of its keys that we can check. */
struct ScChildTable
{
	ScKeyChecks *checks;
	ScTarget *target;
	TupleTableSlot *slot; /* for a row that is read back */
	int64 last_run;		  /* its latest in checks->runs, or -1 */

	/* The one through which its triggers fire, once a check is queued */
	ResultRelInfo *firing;

	int nkeys;
	ScChildKey keys[FLEXIBLE_ARRAY_MEMBER]; /* in the order of the triggers */
};

/* The check of one key of one row. */
typedef struct ScKeyCheck
{
	ScChildKey *key;
	ScPosition position; /* zero if errors already name the row */
	ItemPointerData tid; /* invalid if the row is not in its table */
} ScKeyCheck;

/* The first row with some key, which stands for all of them in a round. */
typedef struct ScWantedParent
{
	ScKeyCheck check;
	bool mixes_nulls; /* if so, no parent can do, and there is no value */

	/*
	 * An update has queued its own check.  We lock its parent only so that it
	 * gets its turn, and its key is not noted in the set.
	 */
	bool for_update;

	Datum value;
	ScParentRow found;
} ScWantedParent;

/* Rows that lie side by side on a page. */
typedef struct ScRowRun
{
	ScChildTable *table;
	ItemPointerData first;
	uint16 count : 15;
	uint16 as_replica : 1; /* session_replication_role, when they went in */
} ScRowRun;

/* The foreign keys of one load. */
struct ScKeyChecks
{
	ScLoad *load;
	List *shared; /* of ScSharedKey */
	List *tables; /* of ScChildTable */
	bool finished;

	/* For the next round, in the order in which core would lock them */
	ScWantedParent *wanted;
	int64 nwanted;
	int64 most_wanted;
	MemoryContext update_keys; /* NULL unless some of them are for updates */
	uint64 round;			   /* its number, from one */

	/* Every row so far.  The next round answers for those from "open" on. */
	ScRowRun *runs;
	int64 nruns;
	int64 first_open_run;

	/* Core may have to wait for a parent, so no later one may be locked. */
	bool stalled;

	/* The first checks in core's queue, so that an error can name the line */
	ScKeyCheck *queued;
	int64 nqueued;

	/* What else may be in that queue */
	bool has_other_triggers;
	bool has_other_checks; /* of foreign keys */
};

/* When a round is held, which decides what it does about trouble. */
typedef enum ScRoundKind
{
	SC_ROUND_TO_REJECT, /* before the rows go in, to keep orphans out */
	SC_ROUND_EARLY,		/* after they have, but before the load is over */
	SC_ROUND_LAST		/* when core would begin its own checks */
} ScRoundKind;

/*
 * Make room for one more in an array that starts as NULL and has "count"
 * elements.  Its capacity is always the next power of two.
 */
static inline void *
sc_make_room(const ScKeyChecks *checks, void *array, int64 count, Size size)
{
	if (array == NULL)
		return MemoryContextAlloc(checks->load->estate->es_query_cxt, size);
	if (count > 0 && (count & (count - 1)) == 0)
		return repalloc_huge(array, 2 * count * size);
	return array;
}

/* ---- child.c ---- */

extern ScKeyChecks *sc_begin_key_checks(ScLoad *load);

/* Returns NULL if the table has no key that we can check. */
extern ScChildTable *sc_open_child_table(ScKeyChecks *checks,
										 ScTarget *target);

/* Would core queue the key's check for a row that went in now? */
extern bool sc_key_is_enabled(const ScChildKey *key);

/* Have the next round seek the parents of these rows. */
extern void sc_want_parents(ScChildTable *table, const ScRowSet *set,
							bool stored);

/* Likewise for one key of the row that errors already name. */
extern void sc_want_parent(ScChildKey *key, HeapTuple tuple);

/* Likewise for a key that an update has changed. */
extern void sc_want_parent_for_update(ScChildKey *key, HeapTuple tuple,
									  ScPosition position);

/* Wait for the parent of a doubtful row, and remember if it is locked. */
extern ScKeyVerdict sc_lock_parent_of(ScChildKey *key, HeapTuple tuple);

/* Does the row need a parent that is not known to be locked? */
extern bool sc_row_is_doubtful(ScChildKey *key, HeapTuple tuple);

extern void sc_describe_orphan(ScChildKey *key, HeapTuple tuple,
							   ScKeyViolation *violation);

/* ---- runs.c ---- */

/* Remember where rows lie, in case their checks must be queued after all. */
extern void sc_record_rows(ScChildTable *table, const ScRowSet *set);

/*
 * Read back the recorded rows from one run on, and visit each that is
 * doubtful: for all of its keys, or only for one.
 */
typedef void (*ScVisitRow)(ScChildKey *key, HeapTuple tuple);

extern void sc_visit_doubtful_rows(ScKeyChecks *checks, int64 first_run,
								   const ScSharedKey *only, ScVisitRow visit);

/* Read a row back into table->slot.  The caller clears that. */
extern HeapTuple sc_fetch_loaded_row(ScChildTable *table, ItemPointer tid);

/* Core skips the check of a row that has since been updated or deleted. */
extern bool sc_fetched_row_is_live(const ScChildTable *table);

/* ---- round.c ---- */

/* Is memory short, so that a round cannot wait until the end? */
extern bool sc_round_is_due(const ScKeyChecks *checks);

/*
 * Lock the parents that are wanted, and queue the checks of the recorded rows
 * that are still doubtful.  Returns whether every parent was locked.
 */
extern bool sc_hold_round(ScKeyChecks *checks, ScRoundKind kind);

/* Hold the last round, and log what was done.  Further calls do nothing. */
extern void sc_finish_key_checks(ScKeyChecks *checks);

/* ---- queue.c ---- */

/* Queue the key's trigger, and no other, for the row in its table's slot. */
extern void sc_queue_key_check(ScChildKey *key, HeapTuple tuple);

/* This check is about to be queued, by the caller or for its run. */
extern void sc_expect_key_check(const ScKeyCheck *check);

/* Within an error of core's key check: add the line, and perhaps a hint. */
extern void sc_explain_key_check(const ScKeyChecks *checks);

/* ---- detach.c ---- */

/* After the last round: queue a deferred key's checks, if need be. */
extern void sc_guard_deferred_key(ScKeyChecks *checks, ScSharedKey *shared);

/* After the triggers: refuse a row whose parent is being detached. */
extern void sc_check_for_detach(ScKeyChecks *checks);

/* ---- deferral.c ---- */

/* Would the key's trigger be put off until the end of the transaction? */
extern bool sc_key_is_deferred(ScChildKey *key);

/* ---- reprieve.c ---- */

/* Is it sure that nothing will give the key's orphans a parent in time? */
extern bool sc_may_reject_orphans(ScChildKey *key);

/* Is the key's parent the table being loaded, or does it share its rows? */
extern bool sc_loads_parent(const ScLoad *load, Oid parent);

#endif /* SC_LOAD_FOREIGN_KEY_CHILD_H */
