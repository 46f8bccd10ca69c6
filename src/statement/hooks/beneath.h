/*-------------------------------------------------------------------------
 *
 * beneath.h
 *	  Regaining control of a COPY beneath all other utility hooks.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_STATEMENT_HOOKS_BENEATH_H
#define SC_STATEMENT_HOOKS_BENEATH_H

#include "tcop/utility.h"

#include "routed/neighbour.h"

/* A call of the next utility hook, or of standard_ProcessUtility(). */
typedef struct ScUtilityCall
{
	ProcessUtility_hook_type next;
	PlannedStmt *pstmt;
	const char *query_string;
	ProcessUtilityContext context;
	ParamListInfo params;
	QueryEnvironment *query_env;
	DestReceiver *dest;
	QueryCompletion *qc;
} ScUtilityCall;

static inline void
sc_call_next(const ScUtilityCall *call, PlannedStmt *pstmt, bool read_only)
{
	call->next(pstmt, call->query_string, read_only, call->context,
			   call->params, call->query_env, call->dest, call->qc);
}

/*
 * Called at most once, when every hook has let the statement pass unchanged.
 * "below" is who would run it next: core, or Citus, which has not seen it yet.
 *
 * The callback either runs the COPY, fills in the QueryCompletion and returns
 * NULL, or returns a statement of its own making for the server to run.
 */
typedef CopyStmt *(*ScArrival)(ScCodeOwner below, void *arg);

extern void sc_beneath_init(void);

/*
 * Pass stmt down the hook chain in place of the call's own statement.  If
 * "arrive" is not called, then someone else has dealt with stmt.
 */
extern void sc_descend(const ScUtilityCall *call, const CopyStmt *stmt,
					   ScArrival arrive, void *arg);

#endif /* SC_STATEMENT_HOOKS_BENEATH_H */
