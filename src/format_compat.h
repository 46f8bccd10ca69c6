/*-------------------------------------------------------------------------
 *
 * format_compat.h
 *	  CopyFromRoutine and CopyToRoutine, also where the server lacks them.
 *
 * This is installed for the sake of format_api.h, which documents the
 * callbacks.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SIMDCOPY_FORMAT_COMPAT_H
#define SIMDCOPY_FORMAT_COMPAT_H

#include "commands/copy.h"

#if PG_VERSION_NUM >= 180000
#include "commands/copyapi.h"
#else
typedef struct CopyFromRoutine
{
	void (*CopyFromInFunc)(CopyFromState cstate, Oid atttypid, FmgrInfo *finfo,
						   Oid *typioparam);
	void (*CopyFromStart)(CopyFromState cstate, TupleDesc tupDesc);
	bool (*CopyFromOneRow)(CopyFromState cstate, ExprContext *econtext,
						   Datum *values, bool *nulls);
	void (*CopyFromEnd)(CopyFromState cstate);
} CopyFromRoutine;

typedef struct CopyToRoutine
{
	void (*CopyToOutFunc)(CopyToState cstate, Oid atttypid, FmgrInfo *finfo);
	void (*CopyToStart)(CopyToState cstate, TupleDesc tupDesc);
	void (*CopyToOneRow)(CopyToState cstate, TupleTableSlot *slot);
	void (*CopyToEnd)(CopyToState cstate);
} CopyToRoutine;
#endif

#endif /* SIMDCOPY_FORMAT_COMPAT_H */
