/*-------------------------------------------------------------------------
 *
 * insert_query.h
 *	  The differences between versions in the trees of an INSERT.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COMPAT_INSERT_QUERY_H
#define SC_COMPAT_INSERT_QUERY_H

#include "parser/parse_relation.h"
#include "parser/parsetree.h"

static inline void
sc_set_returning(InsertStmt *insert, List *targets)
{
#if PG_VERSION_NUM >= 180000
	insert->returningClause = makeNode(ReturningClause);
	insert->returningClause->exprs = targets;
#else
	insert->returningList = targets;
#endif
}

/* Set the columns on which an INSERT needs its privilege. */
static inline void
sc_set_inserted_columns(Query *insert, Bitmapset *columns)
{
	RangeTblEntry *target = rt_fetch(insert->resultRelation, insert->rtable);

#if PG_VERSION_NUM >= 160000
	getRTEPermissionInfo(insert->rteperminfos, target)->insertedCols = columns;
#else
	target->insertedCols = columns;
#endif
}

#endif /* SC_COMPAT_INSERT_QUERY_H */
