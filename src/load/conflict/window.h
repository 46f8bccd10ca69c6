/*-------------------------------------------------------------------------
 *
 * window.h
 *	  The rows that the stage for on_conflict holds back.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_CONFLICT_WINDOW_H
#define SC_LOAD_CONFLICT_WINDOW_H

#include "load/conflict/conflicts.h"
#include "load/index/btree/batch.h"
#include "load/index/kind/pool.h"

/* The rank of a row that a partial index leaves out, or that is a repeat. */
#define SC_NO_RANK PG_UINT32_MAX

/* What is to become of a held row, or has. */
typedef enum ScFate
{
	SC_FATE_NEW,	  /* no index has an entry for any of its keys */
	SC_FATE_VACATED,  /* there are entries, but only for dead rows */
	SC_FATE_MATCHED,  /* the row at "tid" has its key */
	SC_FATE_SINGLY,	  /* leave it to sc_resolve_row() */
	SC_FATE_DROPPED,  /* another row with its key takes its place */
	SC_FATE_STORED,	  /* it is in the heap, but has yet to take its key */
	SC_FATE_INSERTED, /* it has its keys, and waits for the later stages */
	SC_FATE_DONE
} ScFate;

/* The address of one of these is the "position" of its index entries. */
typedef struct ScHeldRow
{
	ScWindowTable *table;
	struct ScHeldRow *repeat; /* the next with its table's first key */
	struct ScHeldRow *next;	  /* in a set that is being gathered */
	const Bitmapset *omitted;
	const bytea *line; /* NULL unless the load can reject rows */
	ScPosition position;
	uint32 rank;		 /* of its entry among those of the first key */
	uint32 len;			 /* of the tuple, which follows this struct */
	ItemPointerData tid; /* of its match, or once it is stored, its own */
	uint8 fate;			 /* an ScFate */
} ScHeldRow;

/* The entries of the held rows for one arbiter. */
typedef struct ScWindowKey
{
	ScIndexBatch *batch;
	ScSortItem *entries; /* sorted, with one for each value */
	size_t count;
	size_t rises; /* how many came later in the input than the one before */
} ScWindowKey;

struct ScWindowTable
{
	ScConflictTable *conflicts;
	int nkeys;
	ScWindowKey *keys; /* the arbiters in which we look rows up */

	/* Is a row whose keys are not found fit for sc_insert_if_new()? */
	bool batches;

	/* Is keys[0] its only constraint that involves two rows? */
	bool has_one_key;

	/* Does a row keep its key through any update that we make? */
	bool keeps_keys;

	/* Would an update leave no trace once the next has replaced it? */
	bool forgets_updates;

	/* The rest are for one window. */
	size_t count;
	ScHeldRow *first; /* of the set that is being gathered */
	ScHeldRow *last;
};

struct ScWindow
{
	ScConflicts *all;
	ScBatchPool pool; /* for the entries */

	/* Could user code tell in which order rows are written? */
	bool is_observed;

	int most_rows; /* that the window takes, if memory allows */

	/* The rest are for one window. */
	MemoryContext memory;
	Size bytes;	  /* that the rows take, and will take to be sorted */
	List *tables; /* those that have rows */
	List *rows;	  /* once they are being resolved, in the input's order */
	ScPosition last_position;
	const Bitmapset *last_omitted;
	bool is_contested; /* has another session beaten us to a key? */

	/* Held rows are put into these to go through other stages. */
	int ncarriers;
	ScLoadRow *carriers[SC_FLUSH_ROWS];
};

static inline ScHeldRow *
sc_held_row_at(uint64 position)
{
	return (ScHeldRow *) (uintptr_t) position;
}

static inline ScHeldRow *
sc_held_row_of(const ScSortItem *entry)
{
	return sc_held_row_at(*sc_entry_position(entry->tuple));
}

/* An entry keeps its row's number in its TID, until it gets a real one. */
static inline uint32
sc_arrival_of(const ScSortItem *entry)
{
	return ItemPointerGetBlockNumberNoCheck(
		&((const IndexTupleData *) entry->tuple)->t_tid);
}

/* ---- window.c ---- */

/* Put a held row into the carrier with this number. */
extern ScLoadRow *sc_window_carry(ScWindow *window, int number,
								  ScHeldRow *held);

/* Make errors name a held row.  The argument "arg" is unused. */
extern void sc_window_point_at(void *arg, uint64 position);

/* Forget the rows, all of which are done. */
extern void sc_window_empty(ScWindow *window);

/* ---- survey.c ---- */

/* Put the rows in the input's order, and forecast the fate of each. */
extern void sc_window_survey(ScWindow *window);

/* ---- batch.c, whose ranges are of the rows in the input's order ---- */

/* May the table's new rows go into the heap ahead of their turn? */
extern bool sc_stores_ahead(const ScWindowTable *table);

/* Put those new rows there, unless they are rejected. */
extern void sc_store_ahead(ScWindow *window, int from, int to);

/*
 * Take the keys of a run of stored rows, which is in turn from turns[from] on.
 * That first row has its key afterwards, or has been deleted and is to be
 * resolved singly.
 */
extern void sc_claim_keys(ScWindow *window, List *turns, int from);

/* Pass the rows that have been inserted through the later stages. */
extern void sc_pass_on(ScWindow *window, int from, int to);

#endif /* SC_LOAD_CONFLICT_WINDOW_H */
