/*-------------------------------------------------------------------------
 *
 * insert.h
 *	  How the insertion of rows differs between versions.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COMPAT_INSERT_H
#define SC_COMPAT_INSERT_H

#include "access/tupconvert.h"
#include "executor/executor.h"
#include "parser/parse_node.h"

#include "compat/compat.h"

/* Show how many rows have been skipped, where the progress view can. */
extern void sc_progress_skipped(uint64 rows);

/* Set up an executor state for inserting into the statement's one table. */
extern void sc_init_result_relation(EState *estate, ResultRelInfo *target,
									ParseState *pstate);

/* Is the CHECK constraint one that the server evaluates? */
extern bool sc_check_is_enforced(const ConstrCheck *check);

extern TupleConversionMap *sc_root_to_partition_map(ResultRelInfo *partition,
													EState *estate);

/* With a "conflict" to set, a duplicate key is no error. */
extern List *sc_insert_index_tuples(ResultRelInfo *target,
									TupleTableSlot *slot, EState *estate,
									bool *conflict);

/* Is there a row that conflicts in one of the indexes (NIL: in any)? */
extern bool sc_find_conflict(ResultRelInfo *target, TupleTableSlot *slot,
							 EState *estate, List *indexes, ItemPointer tid);

/* Put its expression in place of each virtual generated column. */
extern Node *sc_expand_virtual_columns(Node *expr, Relation rel);

/* The subtransaction that last gave the table new storage, if any. */
extern SubTransactionId sc_newest_storage(Relation rel);
extern bool sc_storage_is_new(Relation rel);

#endif /* SC_COMPAT_INSERT_H */
