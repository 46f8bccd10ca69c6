/*-------------------------------------------------------------------------
 *
 * parent.h
 *	  Finding the parent's rows for many keys at once, and locking them.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_FOREIGN_KEY_PARENT_H
#define SC_LOAD_FOREIGN_KEY_PARENT_H

#include "partitioning/partdefs.h"
#include "storage/itemptr.h"
#include "utils/snapshot.h"

#include "load/foreign_key/def.h"

/* A search of one parent, under one snapshot */
typedef struct ScParentSearch ScParentSearch;

/* Where a search has seen a parent's row */
typedef struct ScParentRow
{
	struct ScParentTable *table; /* NULL if it has seen none */
	ItemPointerData tid;
} ScParentRow;

typedef struct ScKeyLookup
{
	/* The caller sets these two. */
	Datum key;
	ScParentRow *found; /* for the result */

	uint64 rank; /* what the lookups are being sorted by */
} ScKeyLookup;

typedef enum ScKeyVerdict
{
	SC_KEY_LOCKED,	 /* it has a parent, which is now locked */
	SC_KEY_MISSING,	 /* it has none */
	SC_KEY_UNDECIDED /* only core's check can tell */
} ScKeyVerdict;

/*
 * Find the parent's row of each key, locking none.  The lookups are left in
 * some other order.  The results are good until the search is ended.
 *
 * *decided is false if a key for which nothing was found may have a parent
 * even so, or if core's check might raise some other error.
 */
extern ScParentSearch *sc_find_parents(ScForeignKey *fkey,
									   ScKeyLookup *lookups, int count,
									   bool *decided);
extern void sc_end_parent_search(ScParentSearch *search);

/*
 * Lock a row that was found FOR KEY SHARE.  Returns false if another
 * transaction is in the way, or has taken the row away.
 */
extern bool sc_lock_parent_at_once(const ScParentRow *row);

/*
 * Do all that core's check would do now for one key, short of reporting a
 * missing row.  This waits for other transactions, and may fail to serialize.
 */
extern ScKeyVerdict sc_wait_for_parent(ScForeignKey *fkey, Datum key);

/* The rank that sc_route_keys() gives a key which no partition accepts. */
#define SC_NO_PARTITION PG_UINT64_MAX

/*
 * Set each lookup's rank to the number of its partition of a partitioned
 * table.  Returns false if the table is partitioned in a way that does not
 * agree with the key's operators.
 */
extern bool sc_route_keys(ScForeignKey *fkey, Relation table, Relation index,
						  PartitionDesc partitions, ScKeyLookup *lookups,
						  int count);

/*
 * Set each result's tid from an index entry that equals its key.  An invalid
 * tid proves nothing, nor does one that leads to no visible row.
 */
extern void sc_find_index_entries(ScForeignKey *fkey, Relation index,
								  Snapshot snapshot, ScKeyLookup *lookups,
								  int count);

#endif /* SC_LOAD_FOREIGN_KEY_PARENT_H */
