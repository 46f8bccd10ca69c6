/*-------------------------------------------------------------------------
 *
 * compat.h
 *	  Every difference between the major versions of PostgreSQL.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COMPAT_COMPAT_H
#define SC_COMPAT_COMPAT_H

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 200000
#error "simdcopy supports PostgreSQL 15 to 19; set PG_CONFIG to one of them"
#endif

#include "commands/copy.h"
#include "executor/executor.h"

#include "format_compat.h"

/* ---- The statement ---- */

#define SC_CORE_HAS_DEFAULT (PG_VERSION_NUM >= 160000)
/* With LOG_VERBOSITY, and a star for FORCE_NULL and FORCE_NOT_NULL */
#define SC_CORE_HAS_ON_ERROR (PG_VERSION_NUM >= 170000)
/* With LOG_VERBOSITY silent */
#define SC_CORE_HAS_REJECT_LIMIT (PG_VERSION_NUM >= 180000)
#define SC_CORE_HAS_SET_NULL (PG_VERSION_NUM >= 190000)
#define SC_CORE_HAS_HEADER_COUNT (PG_VERSION_NUM >= 190000)
#define SC_CORE_EXPORTS_PARTITIONS (PG_VERSION_NUM >= 190000)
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

static inline void
sc_check_plan_permissions(const PlannedStmt *plan)
{
#if PG_VERSION_NUM >= 160000
	ExecCheckPermissions(plan->rtable, plan->permInfos, true);
#else
	ExecCheckRTPerms(plan->rtable, true);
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

#endif /* SC_COMPAT_COMPAT_H */
