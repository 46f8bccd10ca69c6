/*-------------------------------------------------------------------------
 *
 * insert.h
 *	  Feeding rows to an INSERT statement as they are read.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_ROUTED_INSERT_H
#define SC_ROUTED_INSERT_H

#include "executor/tuptable.h"
#include "nodes/parsenodes.h"
#include "utils/relcache.h"

#include "load/stage/spec.h"

/*
 * Return the next row in a slot of the table's own row type, or NULL at the
 * end, after which there is no further call.  The row must stay valid until
 * the next call, and so must any memory that it points into.
 */
typedef TupleTableSlot *(*ScFeedSource)(void *arg);

typedef struct ScFeedSpec
{
	Relation rel;	/* locked; it has no rules on INSERT */
	List *supplied; /* the columns that need the INSERT privilege */
	OnConflictClause *on_conflict; /* raw, or NULL */
	const Bitmapset *tested;	   /* the columns that update_where reads */
	const char *text; /* of the statement, for logs and statistics */
	ScFeedSource source;
	void *arg;
} ScFeedSpec;

extern void sc_feed_init(void);

/* The columns that an INSERT can give values for, as attribute numbers. */
extern List *sc_feed_columns(Relation rel);

/* Insert all the rows with one statement. */
extern ScRowCounts sc_feed_insert(const ScFeedSpec *spec);

#endif /* SC_ROUTED_INSERT_H */
