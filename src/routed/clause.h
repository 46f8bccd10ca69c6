/*-------------------------------------------------------------------------
 *
 * clause.h
 *	  The ON CONFLICT clause that the options of a load stand for.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_ROUTED_CLAUSE_H
#define SC_ROUTED_CLAUSE_H

#include "load/conflict/condition.h"
#include "load/conflict/key.h"

/*
 * Make the raw clause that sets these columns where one of them differs, or
 * does nothing if there are none.  The key and the condition may be NULL.
 */
extern OnConflictClause *
sc_conflict_clause(const ScConflictKey *key, const Bitmapset *setting,
				   const ScUpdateCondition *condition);

#endif /* SC_ROUTED_CLAUSE_H */
