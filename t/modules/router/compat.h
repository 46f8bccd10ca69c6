/*-------------------------------------------------------------------------
 *
 * compat.h
 *	  The differences between versions that the stand-in router meets.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ROUTER_COMPAT_H
#define ROUTER_COMPAT_H

#include "parser/parse_relation.h"

#if PG_VERSION_NUM >= 190000
#define PLANNER_PARAMETERS                                                    \
	Query *query, const char *text, int options, ParamListInfo params,        \
		ExplainState *explain
#define PLANNER_ARGUMENTS query, text, options, params, explain
#else
#define PLANNER_PARAMETERS                                                    \
	Query *query, const char *text, int options, ParamListInfo params
#define PLANNER_ARGUMENTS query, text, options, params
#endif

/* Make an entry of the query's range table stand for another table. */
static inline void
set_relation(Query *query, RangeTblEntry *entry, Oid relid)
{
#if PG_VERSION_NUM >= 160000
	if (entry->perminfoindex != 0)
		getRTEPermissionInfo(query->rteperminfos, entry)->relid = relid;
#endif
	entry->relid = relid;
}

#endif /* ROUTER_COMPAT_H */
