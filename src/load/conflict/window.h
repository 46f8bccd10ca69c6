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
#include "load/index/set.h"

/* Fewer rows than this repay neither a search nor a subtransaction's ID. */
#define SC_FEWEST_FOR_BATCH 64

/* What is to become of a held row. */
typedef enum ScFate
{
	SC_FATE_NEW,	 /* none of its keys is known: insert it in a batch */
	SC_FATE_MATCHED, /* the row at "tid" has its key */
	SC_FATE_SINGLY,	 /* leave it to sc_resolve_row() */
	SC_FATE_DROPPED, /* another row with its key takes its place */
	SC_FATE_DONE,
	SC_FATE_REJECTED
} ScFate;

/* The address of one of these is the "position" of its index entries. */
typedef struct ScHeldRow
{
	struct ScHeldRow *next; /* of the same table */
	ScWindowTable *table;

	/* The dropped row that wins after all if this one is rejected, or NULL */
	struct ScHeldRow *runner_up;

	ScPosition position;
	const bytea *line;	 /* NULL unless the load can reject rows */
	uint32 len;			 /* of the tuple, which follows this struct */
	ItemPointerData tid; /* of its match, or once it is stored, its own */
	uint8 fate;			 /* an ScFate */
} ScHeldRow;

/* The sorted entries of the held rows for one unique index. */
typedef struct ScWindowKey
{
	ScBatchedIndex *index;
	ScSortItem *entries;
	size_t count;
} ScWindowKey;

struct ScWindowTable
{
	ScConflictTable *conflicts;
	ScIndexSet *indexes; /* the unique ones */
	int nkeys;
	ScWindowKey *keys; /* an arbiter of on_conflict update comes first */

	/* If not, the window serves only to drop the rows that later ones beat. */
	bool batches;

	ScHeldRow *first;
	ScHeldRow *last;
	size_t count;
};

struct ScWindow
{
	ScConflicts *all;
	MemoryContext memory; /* for the rows */
	Size bytes;			  /* that they take, and will take to be sorted */
	ScBatchPool pool;	  /* for their entries */
	List *tables;		  /* those that have rows */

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

/* window.c: put a held row into the carrier with this number. */
extern ScLoadRow *sc_window_carry(ScWindow *window, int number,
								  ScHeldRow *held);

/*
 * window.c: make errors name a held row.  The argument "arg" is
 * unused.
 */
extern void sc_window_point_at(void *arg, uint64 position);

/*
 * batch.c: insert the rows whose fate is SC_FATE_NEW, in the tables
 * that take batches.  Returns false if they have to go singly after all.
 * Either way, an orphan among them may have been rejected, and its fate then
 * says so.
 */
extern bool sc_insert_new_rows(ScWindow *window);

#endif /* SC_LOAD_CONFLICT_WINDOW_H */
