/*-------------------------------------------------------------------------
 *
 * parent.h
 *	  Finding and locking the parent's rows for many keys at once.
 *
 *	parent.c	rights, snapshot, row locks, the ordinary scan
 *	parent_partition.c		which partition of a parent would hold a key
 *	leaf.c		a shortcut through the index for sorted keys
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_FOREIGN_KEY_PARENT_H
#define SC_LOAD_FOREIGN_KEY_PARENT_H

#include "partitioning/partdefs.h"
#include "storage/itemptr.h"
#include "utils/snapshot.h"

#include "load/foreign_key/def.h"

typedef struct ScKeyLookup
{
	Datum key;	 /* the caller sets only this */
	bool locked; /* the result: was the parent's row found and locked? */

	ItemPointerData tid; /* where the index says that the row is */
	uint64 rank;		 /* what the lookups are being sorted by */
} ScKeyLookup;

/*
 * Lock the parent's row of each key FOR KEY SHARE.  The lookups are left in
 * some other order.
 *
 * With "wait", this does all that core's check does short of reporting a
 * missing row: it waits for other transactions, and may fail to serialize.
 * Without, a row that another transaction has deleted, or is in the way of
 * locking, is just left unlocked.
 *
 * Returns false if a key that is left unlocked may have a parent even so,
 * or if core's check might raise some other error.  Then core must decide.
 */
extern bool sc_lock_parents(ScForeignKey *fkey, ScKeyLookup *lookups,
							int count, bool wait);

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
 * Set each lookup's tid from an index entry that equals its key.  An invalid
 * tid proves nothing, nor does one that leads to no visible row.
 */
extern void sc_find_index_entries(ScForeignKey *fkey, Relation index,
								  Snapshot snapshot, ScKeyLookup *lookups,
								  int count);

#endif /* SC_LOAD_FOREIGN_KEY_PARENT_H */
