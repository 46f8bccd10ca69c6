/*-------------------------------------------------------------------------
 *
 * guard.c
 *	  Catching an error that is a row's fault, and going on.
 *
 * In general only aborting a subtransaction cleans up after an error.  But
 * int4in() or a CHECK of built-in operators leaves nothing behind but memory
 * and what a resource owner tracks, and there a subtransaction would cost
 * several times as much as the whole row.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "access/xact.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "pgstat.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/partcache.h"
#include "utils/rel.h"
#include "utils/resowner.h"
#include "utils/syscache.h"

#include "compat/compat.h"
#include "load/guard.h"

/* Holds the last error caught. */
static MemoryContext caught_context = NULL;

static bool
is_builtin(Oid oid)
{
	return oid < FirstGenbkiObjectId;
}

ScGuardKind
sc_guard_for_type(Oid type)
{
	Oid element = get_element_type(type);

	if (OidIsValid(element))
		return sc_guard_for_type(element);
	if (is_builtin(type) || type_is_enum(type))
		return SC_GUARD_LIGHT;
	return SC_GUARD_SUBTRANSACTION;
}

static bool
function_needs_cleanup(Oid function, void *context)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	Form_pg_proc proc;
	bool self_contained;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	proc = (Form_pg_proc) GETSTRUCT(tuple);
	self_contained = is_builtin(function) &&
					 proc->prolang == INTERNALlanguageId &&
					 proc->provolatile == PROVOLATILE_IMMUTABLE;
	ReleaseSysCache(tuple);
	return !self_contained;
}

static bool
needs_cleanup(Node *node, void *context)
{
	return node != NULL &&
		   (IsA(node, CoerceToDomain) ||
			check_functions_in_node(node, function_needs_cleanup, NULL) ||
			expression_tree_walker(node, needs_cleanup, NULL));
}

ScGuardKind
sc_guard_for_table(Relation rel)
{
	TupleDesc desc = RelationGetDescr(rel);
	const TupleConstr *constraints = desc->constr;
	List *exprs = RelationGetPartitionQual(rel);
	Expr *planned;

	for (int i = 0; constraints != NULL && i < constraints->num_check; i++)
		exprs = lappend(exprs, stringToNode(constraints->check[i].ccbin));
	for (int i = 0; constraints != NULL && i < constraints->num_defval; i++)
	{
		const AttrDefault *value = &constraints->defval[i];

		if (TupleDescAttr(desc, value->adnum - 1)->attgenerated)
			exprs = lappend(exprs, stringToNode(value->adbin));
	}

	/*
	 * The executor plans these at the first row, and an error in folding a
	 * constant would leave it with half of them.  That is no row's fault, so
	 * meet it here, where nothing catches it.
	 */
	planned = expression_planner(
		(Expr *) sc_expand_virtual_columns((Node *) exprs, rel));
	return needs_cleanup((Node *) planned, NULL) ? SC_GUARD_SUBTRANSACTION
												 : SC_GUARD_LIGHT;
}

static bool
is_about_data(int sqlerrcode)
{
	switch (ERRCODE_TO_CATEGORY(sqlerrcode))
	{
		case ERRCODE_DATA_EXCEPTION:
		case ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION:
		case ERRCODE_PROGRAM_LIMIT_EXCEEDED:
			return true;
		default:
			/* Some input functions, tsquery's and regclass's, use these. */
			return sqlerrcode == ERRCODE_SYNTAX_ERROR ||
				   sqlerrcode == ERRCODE_INVALID_NAME ||
				   sqlerrcode == ERRCODE_UNDEFINED_OBJECT ||
				   sqlerrcode == ERRCODE_UNDEFINED_TABLE ||
				   sqlerrcode == ERRCODE_RAISE_EXCEPTION;
	}
}

/* Did routing itself find no partition, with no other code under way? */
static bool
is_missing_partition(const ErrorData *error)
{
	return error->sqlerrcode == ERRCODE_CHECK_VIOLATION &&
		   error->funcname != NULL &&
		   (strcmp(error->funcname, "ExecFindPartition") == 0 ||
			strcmp(error->funcname, "ExecPartitionCheckEmitError") == 0);
}

static ErrorData *
take_error(void)
{
	ErrorData *error;

	if (caught_context == NULL)
		caught_context = AllocSetContextCreate(TopMemoryContext,
											   "simdcopy caught error",
											   ALLOCSET_DEFAULT_SIZES);
	MemoryContextReset(caught_context);
	MemoryContextSwitchTo(caught_context);
	error = CopyErrorData();
	FlushErrorState();
	return error;
}

static void
enter(ScGuardKind kind)
{
	if (kind == SC_GUARD_SUBTRANSACTION)
		BeginInternalSubTransaction(NULL);
	else if (kind == SC_GUARD_LIGHT)
		CurrentResourceOwner = ResourceOwnerCreate(CurrentResourceOwner,
												   "simdcopy guard");
}

/* Aborting a subtransaction ends the progress report, which must go on. */
static void
roll_back(void)
{
	ProgressCommandType command = MyBEEntry->st_progress_command;
	Oid relid = MyBEEntry->st_progress_command_target;
	int indexes[PGSTAT_NUM_PROGRESS_PARAM];
	int64 values[PGSTAT_NUM_PROGRESS_PARAM];

	for (int i = 0; i < PGSTAT_NUM_PROGRESS_PARAM; i++)
	{
		indexes[i] = i;
		values[i] = MyBEEntry->st_progress_param[i];
	}

	RollbackAndReleaseCurrentSubTransaction();
	pgstat_progress_start_command(command, relid);
	pgstat_progress_update_multi_param(PGSTAT_NUM_PROGRESS_PARAM, indexes,
									   values);
}

static void
leave(ScGuardKind kind, ResourceOwner inner, ResourceOwner outer, bool success)
{
	if (kind == SC_GUARD_SUBTRANSACTION && success)
		ReleaseCurrentSubTransaction();
	else if (kind == SC_GUARD_SUBTRANSACTION)
		roll_back();
	else if (kind == SC_GUARD_LIGHT)
	{
		ResourceOwnerRelease(inner, RESOURCE_RELEASE_BEFORE_LOCKS, success,
							 false);
		ResourceOwnerRelease(inner, RESOURCE_RELEASE_LOCKS, success, false);
		ResourceOwnerRelease(inner, RESOURCE_RELEASE_AFTER_LOCKS, success,
							 false);
		CurrentResourceOwner = outer;
		ResourceOwnerDelete(inner);
	}
	CurrentResourceOwner = outer;
}

ErrorData *
sc_guard(ScGuardKind kind, ScGuarded function, void *arg)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner outer = CurrentResourceOwner;
	ResourceOwner inner;
	ErrorData *volatile error = NULL;
	bool forgiven;

	enter(kind);
	inner = CurrentResourceOwner;
	MemoryContextSwitchTo(context);

	PG_TRY();
	{
		function(arg);
	}
	PG_CATCH();
	{
		error = take_error();
	}
	PG_END_TRY();

	forgiven = error == NULL ||
			   (kind == SC_GUARD_ROUTING ? is_missing_partition(error)
										 : is_about_data(error->sqlerrcode));

	/* After any other error, only a real abort may clean up. */
	if (forgiven || kind == SC_GUARD_SUBTRANSACTION)
		leave(kind, inner, outer, error == NULL);
	MemoryContextSwitchTo(context);
	if (!forgiven)
		ReThrowError(error);
	return error;
}
