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

/* Can RETURNING name the old version of a row? */
#define SC_RETURNS_OLD_ROWS (PG_VERSION_NUM >= 180000)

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

/* What holds the columns on which an INSERT needs each privilege. */
#if PG_VERSION_NUM >= 160000
typedef RTEPermissionInfo ScPermissions;
#else
typedef RangeTblEntry ScPermissions;
#endif

static inline ScPermissions *
sc_insert_permissions(Query *insert)
{
	RangeTblEntry *target = rt_fetch(insert->resultRelation, insert->rtable);

#if PG_VERSION_NUM >= 160000
	return getRTEPermissionInfo(insert->rteperminfos, target);
#else
	return target;
#endif
}

#endif /* SC_COMPAT_INSERT_QUERY_H */
