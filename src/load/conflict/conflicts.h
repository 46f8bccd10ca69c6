/*-------------------------------------------------------------------------
 *
 * conflicts.h
 *	  What the files of the stage for on_conflict share.
 *
 * The README beside this file lists them, and argues why they are safe.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_CONFLICT_CONFLICTS_H
#define SC_LOAD_CONFLICT_CONFLICTS_H

#include "utils/memutils.h"

#include "load/conflict/condition.h"
#include "load/conflict/supply.h"
#include "load/stage/stage.h"

typedef struct ScWindow ScWindow;
typedef struct ScWindowTable ScWindowTable;

/* What has been done, for the DEBUG1 message. */
typedef struct ScConflictCounts
{
	uint64 windows;
	uint64 scattered;	/* those that took their keys in the index's order */
	uint64 batched;		/* new rows that were stored ahead of their turn */
	uint64 speculative; /* those that were stored in it, with no search */
	uint64 singly;		/* rows that had an index search to themselves */
	uint64 lost_races;	/* rows that were stored ahead, and deleted again */
} ScConflictCounts;

/* The stage's state for the whole load. */
typedef struct ScConflicts
{
	ScLoad *load;
	ScConflictKey *key;		  /* NULL if any constraint makes a conflict */
	ScWindow *window;		  /* NULL until a table uses it */
	MemoryContext row_memory; /* for the work on one row or set */
	ScConflictCounts counts;

	/* The rest are for on_conflict update, without which "supply" is NULL. */
	ScSupply *supply;
	ScUpdateCondition *condition; /* NULL without update_where */
	bool authorized;			  /* have privileges been checked at all? */
	Bitmapset *settable;		  /* the columns for which they have */
	ResultRelInfo *statement;	  /* for the statement's UPDATE triggers */
	TransitionCaptureState *transitions;
} ScConflicts;

/* The stage's state for a table or partition. */
typedef struct ScConflictTable
{
	ScConflicts *all;
	ScTarget *target;
	TupleTableSlot *slot;	 /* of the table's own kind */
	List *arbiters;			 /* the OIDs of the key's indexes, if any */
	ScWindowTable *windowed; /* NULL if its rows are resolved as they come */

	/* These belong to update.c. */
	List *updaters;
	ScUpdateTest *test; /* NULL without update_where */
} ScConflictTable;

/* A row of the input, and what has come of it. */
typedef struct ScProposal
{
	ScLoadRow *row;
	const Bitmapset *omitted; /* the columns that an update leaves alone */

	/* The row that now has its key, unless it is rejected or ignored */
	ItemPointerData tid;
} ScProposal;

typedef enum ScResolution
{
	SC_RESOLVED, /* the row was inserted, updated or left alone */
	SC_REFUSED,	 /* it has gone to the rejects table */
	SC_OUTDATED	 /* what was known of its key has proved wrong */
} ScResolution;

static inline bool
sc_conflicts_update(const ScConflicts *all)
{
	return all->supply != NULL;
}

static inline bool
sc_index_can_conflict(const IndexInfo *index)
{
	return index->ii_Unique || index->ii_ExclusionOps != NULL;
}

/* Does a duplicate in this unique or exclusion index make a conflict? */
static inline bool
sc_is_arbiter(const ScConflictTable *table, Relation index)
{
	return table->all->key == NULL ||
		   list_member_oid(table->arbiters, RelationGetRelid(index));
}

/* Is a duplicate under on_conflict nothing to go into the rejects table? */
static inline bool
sc_records_conflicts(const ScConflicts *all)
{
	return !sc_conflicts_update(all) && all->load->spec->record_conflicts &&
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
extern ScResolution sc_resolve_row(ScConflictTable *table,
								   ScProposal *proposal);

/*
 * The next two are for tables whose only constraints are immediate unique
 * indexes.  They make the entries of those, and leave the later stages to the
 * caller.
 *
 * This inserts a row whose keys were not found a while ago.
 */
extern ScResolution sc_insert_if_new(ScConflictTable *table,
									 ScProposal *proposal);

/* This takes the key for a row that is in the heap, unless another has it. */
extern bool sc_claim_key(ScConflictTable *table, ScLoadRow *row);

/* Note that the row at "tid" was read, or fail if our snapshot misses it. */
extern void sc_require_visible(ScConflictTable *table, ItemPointer tid);

/*
 * Under rejects_table, reject a row that would violate a unique or exclusion
 * constraint other than the key, and return true.  If it is to replace a row,
 * "old" is that one, and otherwise NULL.
 */
extern bool sc_reject_if_duplicate(ScConflictTable *table,
								   const ScLoadRow *row, TupleTableSlot *slot,
								   ItemPointer old);

/* ---- update.c ---- */

/*
 * Apply a row to the one at proposal->tid, which was live and had the same
 * key.  Unless that is "fresh" news, any sign of another writer gives
 * SC_OUTDATED at once, since a new search might then find something else.
 */
extern ScResolution sc_update_row(ScConflictTable *table, ScProposal *proposal,
								  bool fresh);

/* Go on as a later command, which can change the rows written so far. */
extern void sc_advance_command(ScLoad *load);

extern void sc_close_updaters(ScConflictTable *table);

/* ---- window.c ---- */

/* Prepare to hold the table's rows back, and set "windowed". */
extern void sc_window_open(ScConflictTable *conflicts);

/* Resolve the held rows if they are enough, and all come before this one. */
extern void sc_window_make_room(ScConflicts *all, ScPosition position);

/* Keep a copy of a row. */
extern void sc_window_add(ScConflictTable *conflicts,
						  const ScProposal *proposal);

/* ---- drain.c ---- */

/* Resolve the rows that are held, those of all tables.  There may be none. */
extern void sc_window_drain(ScConflicts *all);

#endif /* SC_LOAD_CONFLICT_CONFLICTS_H */
