/*-------------------------------------------------------------------------
 *
 * compat.h
 *	  Every difference between the major versions of PostgreSQL.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COMPAT_H
#define SC_COMPAT_H

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 200000
#error "simdcopy supports PostgreSQL 15 to 19; set PG_CONFIG to one of them"
#endif

#include "commands/copy.h"
#include "executor/executor.h"

/* ---- The format API ---- */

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

/* ---- The statement ---- */

#define SC_CORE_HAS_DEFAULT (PG_VERSION_NUM >= 160000)
/* With LOG_VERBOSITY, and a star for FORCE_NULL and FORCE_NOT_NULL */
#define SC_CORE_HAS_ON_ERROR (PG_VERSION_NUM >= 170000)
/* With LOG_VERBOSITY silent */
#define SC_CORE_HAS_REJECT_LIMIT (PG_VERSION_NUM >= 180000)
#define SC_CORE_EXPORTS_MATVIEWS (PG_VERSION_NUM >= 180000)

/* Require a privilege on columns of the statement's one table. */
static inline void
sc_check_permissions(ParseState *pstate, AclMode mode, Bitmapset *columns)
{
#if PG_VERSION_NUM >= 160000
	RTEPermissionInfo *entry = linitial(pstate->p_rteperminfos);
#else
	RangeTblEntry *entry = linitial(pstate->p_rtable);
#endif

	/* Analysing a WHERE condition has noted the columns that it reads. */
	entry->requiredPerms = mode | (entry->selectedCols ? ACL_SELECT : 0);
	if (mode == ACL_INSERT)
		entry->insertedCols = columns;
	else
		entry->selectedCols = columns;

#if PG_VERSION_NUM >= 160000
	ExecCheckPermissions(pstate->p_rtable, pstate->p_rteperminfos, true);
#else
	ExecCheckRTPerms(pstate->p_rtable, true);
#endif
}

/* ---- Functions that gained an argument in 19 ---- */

#if PG_VERSION_NUM >= 190000
#define sc_make_slot(desc, ops) MakeTupleTableSlot(desc, ops, 0)
#define sc_table_beginscan(rel, snapshot)                                     \
	table_beginscan(rel, snapshot, 0, NULL, 0)
#define sc_plan_query(query, text, options)                                   \
	pg_plan_query(query, text, options, NULL, NULL)
#define sc_domain_has_constraints(type) DomainHasConstraints(type, NULL)
#define ScJumbleState const JumbleState
#else
#define sc_make_slot(desc, ops) MakeTupleTableSlot(desc, ops)
#define sc_table_beginscan(rel, snapshot)                                     \
	table_beginscan(rel, snapshot, 0, NULL)
#define sc_plan_query(query, text, options)                                   \
	pg_plan_query(query, text, options, NULL)
#define sc_domain_has_constraints(type) DomainHasConstraints(type)
#define ScJumbleState JumbleState
#endif

/* ---- Loading the module ---- */

#define SC_HAVE_LOGIN_TRIGGERS (PG_VERSION_NUM >= 170000)

/* ---- The client protocol ---- */

/* Does the server's receive buffer hold anything?  Needs libpq/libpq.h. */
#if PG_VERSION_NUM >= 170000
#define sc_client_bytes_buffered() (pq_buffer_remaining_data() > 0)
#else
#define sc_client_bytes_buffered() pq_buffer_has_data()
#endif

/* ---- COPY TO ---- */

#if PG_VERSION_NUM >= 160000
#define sc_core_begin_query_export(pstate, query)                             \
	BeginCopyTo(pstate, NULL, query, InvalidOid, NULL, false, NULL, NIL, NIL)
#define sc_count_tuples_returned(rel, n)                                      \
	((rel)->pgstat_info->counts.tuples_returned += (n))
#define sc_attrmap_by_name(in, out) build_attrmap_by_name(in, out, false)
#else
#define sc_core_begin_query_export(pstate, query)                             \
	BeginCopyTo(pstate, NULL, query, InvalidOid, NULL, false, NIL, NIL)
#define sc_count_tuples_returned(rel, n)                                      \
	((rel)->pgstat_info->t_counts.t_tuples_returned += (n))
#define sc_attrmap_by_name(in, out) build_attrmap_by_name(in, out)
#endif

#if PG_VERSION_NUM >= 170000
#define SC_CORE_EXPORTS_MERGE true
#else
#define SC_CORE_EXPORTS_MERGE false
#endif

#if PG_VERSION_NUM >= 180000
#define sc_executor_run(desc) ExecutorRun(desc, ForwardScanDirection, 0)
#else
#define sc_executor_run(desc) ExecutorRun(desc, ForwardScanDirection, 0, true)
#endif

/* ---- COPY FROM ---- */

/* Before 18, \. also ends CSV data, and may have data before it in text. */
#define SC_OLD_END_MARKER (PG_VERSION_NUM < 180000)

/* Does a row that ON_ERROR skips still use up its defaults? */
#define SC_SKIPPED_ROW_TAKES_DEFAULTS (PG_VERSION_NUM / 10000 != 17)

#define SC_HAVE_SOFT_ERRORS (PG_VERSION_NUM >= 160000)

/* compat_from.c */

/* Run core's CopyFrom() on the rows that a routine reads. */
extern uint64 sc_run_core_copy_from(CopyFromState cstate,
									const CopyFromRoutine *routine);

/* Call an input function; false if it raised a soft error.  16 and later. */
extern bool sc_input_softly(FmgrInfo *function, char *text, Oid ioparam,
							int32 typmod, Datum *result);

extern void sc_progress_skipped(uint64 rows);

/* Set up an executor state for inserting into the statement's table. */
extern void sc_init_result_relation(EState *estate, ResultRelInfo *target,
									CopyFromState cstate);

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

#endif /* SC_COMPAT_H */
