/*-------------------------------------------------------------------------
 *
 * conflicts.h
 *	  What the files of the stage for on_conflict share.
 *
 * conflicts.c        the stage: which way a table's rows take
 * key.c     the key of on_conflict update, and the columns it sets
 * row.c     one row, by the protocol of INSERT ... ON CONFLICT
 * update.c  locking, comparing and updating the row that is there
 * window.c  holding many rows back
 * drain.c   telling the new ones from the rest
 * probe.c   looking up their keys
 * batch.c   inserting the new ones, all or none
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_CONFLICT_CONFLICTS_H
#define SC_LOAD_CONFLICT_CONFLICTS_H

#include "utils/memutils.h"

#include "load/conflict/key.h"
#include "load/stage/stage.h"

typedef struct ScWindow ScWindow;
typedef struct ScWindowTable ScWindowTable;

/* What has been done, for the DEBUG1 message. */
typedef struct ScConflictCounts
{
	uint64 windows;
	uint64 batched; /* new rows that were inserted in batches */
	uint64 singly;	/* rows that had an index search to themselves */
	uint64 subtransactions;
	uint64 lost_races; /* batches that were rolled back */
} ScConflictCounts;

/* The stage's state for the whole load. */
typedef struct ScConflicts
{
	ScLoad *load;
	ScWindow *window;		  /* NULL until a table uses it */
	MemoryContext row_memory; /* for the work on one row or set */
	ScConflictCounts counts;

	/* The key is NULL under on_conflict nothing, which uses none of these. */
	ScConflictKey *key;
	List *supplied;		 /* attribute numbers, for the rows now in hand */
	Bitmapset *setting;	 /* the columns that those rows set */
	bool authorized;	 /* have privileges been checked at all? */
	Bitmapset *settable; /* the columns for which they have */
	TransitionCaptureState *transitions;
} ScConflicts;

/* The stage's state for a table or partition. */
typedef struct ScConflictTable
{
	ScConflicts *all;
	ScTarget *target;
	TupleTableSlot *slot;	 /* of the table's own kind */
	ScWindowTable *windowed; /* NULL if its rows are resolved as they come */

	/* These are for on_conflict update. */
	List *arbiters; /* index OIDs */
	List *updaters; /* one for each set of columns; see update.c */
} ScConflictTable;

typedef enum ScResolution
{
	SC_RESOLVED, /* the row was inserted, updated or left alone */
	SC_REJECTED,
	SC_OUTDATED /* the row that it conflicted with has changed */
} ScResolution;

static inline bool
sc_index_can_conflict(const IndexInfo *index)
{
	return index->ii_Unique || index->ii_ExclusionOps != NULL;
}

/* Is a duplicate under on_conflict nothing to go into the rejects table? */
static inline bool
sc_records_conflicts(const ScConflicts *all)
{
	return all->key == NULL && all->load->spec->record_conflicts &&
		   sc_reader_can_reject(all->load->reader);
}

/* Free what the work on one row or set has left behind. */
static inline void
sc_forget_row(ScConflicts *all)
{
	MemoryContextReset(all->row_memory);
	ResetPerTupleExprContext(all->load->estate);
}

/* ---- row.c ---- */

/*
 * Take a row all the way: insert it and queue its triggers, or update the row
 * that has its key, or skip it.  The result is never SC_OUTDATED.
 */
extern ScResolution sc_resolve_row(ScConflictTable *table, ScLoadRow *row);

/* Raise a serialization failure if we may not act on the row at "tid". */
extern void sc_require_visible(ScConflictTable *table, ItemPointer tid);

/*
 * Under on_conflict update and rejects_table, reject a row that would violate
 * a unique or exclusion constraint other than the key, and return true.  If it
 * is to replace a row, "old" is that one, and otherwise NULL.
 */
extern bool sc_reject_if_duplicate(ScConflictTable *table,
								   const ScLoadRow *row, TupleTableSlot *slot,
								   ItemPointer old);

/* ---- update.c ---- */

/*
 * Apply a row to the one at "tid", which was live and had the same key. Unless
 * that is "fresh" news, any sign of another writer gives SC_OUTDATED at once,
 * since a new search might then find something else.
 */
extern ScResolution sc_update_row(ScConflictTable *table, ScLoadRow *row,
								  ItemPointer tid, bool fresh);

extern void sc_close_updaters(ScConflictTable *table);

/* ---- window.c ---- */

/* Set "windowed", if holding the table's rows back can gain anything. */
extern void sc_window_open(ScConflictTable *conflicts);

/* Keep copies of the rows, and resolve all that are held if memory is full. */
extern void sc_window_add(ScConflictTable *conflicts, const ScRowSet *set);

/* ---- drain.c ---- */

/* Resolve the rows that are held, those of all tables.  There may be none. */
extern void sc_window_drain(ScConflicts *all);

#endif /* SC_LOAD_CONFLICT_CONFLICTS_H */
