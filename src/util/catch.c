/*-------------------------------------------------------------------------
 *
 * catch.c
 *	  Catching an error that is a row's fault, and going on.
 *
 * In general, only aborting a subtransaction cleans up after an error.  But a
 * built-in input function, or a CHECK of built-in immutable operators on types
 * with built-in comparisons, leaves nothing behind but memory and what a
 * resource owner tracks.  It takes no LWLock that it could still hold when it
 * refuses a value, and changes no setting and no table.  There a
 * subtransaction would cost several times as much as the whole row, so we do
 * without.  No other file does.
 *
 * We write no row in such a subtransaction.  Only a user's function can, and
 * its work is then undone with the bad row, as under an EXCEPTION clause.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "access/transam.h"
#include "access/xact.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/nodeFuncs.h"
#include "pgstat.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/partcache.h"
#include "utils/rel.h"
#include "utils/resowner.h"
#include "utils/syscache.h"

#include "util/calls.h"
#include "util/catch.h"

/* No more than this is kept of each text of an error. */
#define LONGEST_MESSAGE 1000

/* This holds the last error caught. */
static MemoryContext caught_context = NULL;

static bool
is_builtin(Oid oid)
{
	return oid < FirstGenbkiObjectId;
}

ScCatchLevel
sc_catch_level_for_type(Oid type)
{
	Oid element = get_element_type(type);

	if (OidIsValid(element))
		return sc_catch_level_for_type(element);
	if (is_builtin(type) || type_is_enum(type))
		return SC_CATCH_RESOURCES;
	return SC_CATCH_SUBTRANSACTION;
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
comparison_needs_cleanup(Oid function, void *context)
{
	return !is_builtin(function);
}

/* The columns of an anonymous row may be of any type. */
static bool
operand_needs_cleanup(Oid type, void *context)
{
	return type == RECORDOID ||
		   sc_search_type_comparisons(type, comparison_needs_cleanup, NULL) ||
		   sc_search_type_parts(type, operand_needs_cleanup, NULL);
}

/*
 * Does the node compare its operands with functions that it does not name?
 * A function that takes any type has to look them up.
 */
static bool
is_polymorphic(Oid function, void *context)
{
	Oid *types;
	int count;

	(void) get_func_signature(function, &types, &count);
	for (int i = 0; i < count; i++)
	{
		if (get_typtype(types[i]) == TYPTYPE_PSEUDO)
			return true;
	}
	return false;
}

static bool
has_risky_type(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (!OidIsValid(sc_type_of_node(node)))
		return expression_tree_walker(node, has_risky_type, NULL);
	return operand_needs_cleanup(sc_type_of_node(node), NULL);
}

static bool
has_risky_operand(Node *node)
{
	return (IsA(node, MinMaxExpr) || IsA(node, RowCompareExpr) ||
			check_functions_in_node(node, is_polymorphic, NULL)) &&
		   expression_tree_walker(node, has_risky_type, NULL);
}

/* This one hashes by the operator classes of the table that it is given. */
static bool
hashes_for_risky_table(Node *node)
{
	const FuncExpr *call = (FuncExpr *) node;
	const Const *table;

	if (!IsA(node, FuncExpr) || call->funcid != F_SATISFIES_HASH_PARTITION)
		return false;
	table = linitial(call->args);
	return !IsA(table, Const) ||
		   sc_partitions_by_user_code(DatumGetObjectId(table->constvalue));
}

static bool
needs_cleanup(Node *node, void *context)
{
	return node != NULL &&
		   (IsA(node, CoerceToDomain) ||
			check_functions_in_node(node, function_needs_cleanup, NULL) ||
			has_risky_operand(node) || hashes_for_risky_table(node) ||
			expression_tree_walker(node, needs_cleanup, NULL));
}

/* We trust an extension's comparison in C to hold nothing but memory. */
static bool
is_interpreted(Oid function, void *context)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	Oid language;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	language = ((Form_pg_proc) GETSTRUCT(tuple))->prolang;
	ReleaseSysCache(tuple);
	return language != INTERNALlanguageId && language != ClanguageId;
}

static bool
compares_by_interpreter(Oid type, void *context)
{
	return sc_search_type_comparisons(type, is_interpreted, NULL) ||
		   sc_search_type_parts(type, compares_by_interpreter, NULL);
}

bool
sc_partitions_by_user_code(Oid relid)
{
	Relation rel;
	bool found = false;

	if (get_rel_relkind(relid) != RELKIND_PARTITIONED_TABLE ||
		(rel = try_relation_open(relid, AccessShareLock)) == NULL)
		return false;

	for (int i = 0; !found && i < RelationGetPartitionKey(rel)->partnatts; i++)
	{
		PartitionKey key = RelationGetPartitionKey(rel);

		found = is_interpreted(key->partsupfunc[i].fn_oid, NULL) ||
				sc_search_type_parts(key->parttypid[i],
									 compares_by_interpreter, NULL);
	}
	relation_close(rel, AccessShareLock);
	return found;
}

ScCatchLevel
sc_catch_level_for_expr(Node *expr)
{
	return needs_cleanup(expr, NULL) ? SC_CATCH_SUBTRANSACTION
									 : SC_CATCH_RESOURCES;
}

/*
 * A function may refuse a value with any SQLSTATE that it likes, so we cannot
 * list those.  We list the errors that would strike a good row just as well.
 */
static bool
is_rows_fault(int sqlerrcode, ScCatchLevel level)
{
	switch (ERRCODE_TO_CATEGORY(sqlerrcode))
	{
		case ERRCODE_OPERATOR_INTERVENTION: /* cancel and timeouts */
		case ERRCODE_INSUFFICIENT_RESOURCES:
		case ERRCODE_SYSTEM_ERROR:
		case ERRCODE_CONNECTION_EXCEPTION:
		case ERRCODE_CONFIG_FILE_ERROR:
		case ERRCODE_TRANSACTION_ROLLBACK: /* deadlock and serialization */
		case ERRCODE_INVALID_TRANSACTION_STATE:
		case ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE: /* locks */
		case MAKE_SQLSTATE('7', '2', '0', '0', '0'):   /* snapshot too old */
			return false;

		/*
		 * The other codes of this class report corruption.  XX000 is what any
		 * error without a code has, and extensions use it for bad values.  The
		 * server uses it for what cannot happen, after which nothing less than
		 * an abort will do.
		 */
		case ERRCODE_INTERNAL_ERROR:
			return sqlerrcode == ERRCODE_INTERNAL_ERROR &&
				   level == SC_CATCH_SUBTRANSACTION;

		default:
			return sqlerrcode != ERRCODE_INSUFFICIENT_PRIVILEGE;
	}
}

static void
clip(char **text)
{
	char *whole = *text;
	int kept;

	if (whole == NULL ||
		strnlen(whole, LONGEST_MESSAGE + 1) <= LONGEST_MESSAGE)
		return;

	kept = pg_mbcliplen(whole, LONGEST_MESSAGE,
						LONGEST_MESSAGE - (int) strlen("..."));
	strlcpy(whole + kept, "...", sizeof("..."));
	*text = MemoryContextStrdup(GetMemoryChunkContext(whole), whole);
	pfree(whole);
}

void
sc_clip_error(ErrorData *error)
{
	clip(&error->message);
	clip(&error->detail);
	clip(&error->context);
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
enter(ScCatchLevel level)
{
	if (level == SC_CATCH_SUBTRANSACTION)
		BeginInternalSubTransaction(NULL);
	else if (level == SC_CATCH_RESOURCES)
		CurrentResourceOwner = ResourceOwnerCreate(CurrentResourceOwner,
												   "simdcopy step");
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
leave(ScCatchLevel level, ResourceOwner inner, ResourceOwner outer,
	  bool success)
{
	if (level == SC_CATCH_SUBTRANSACTION && success)
		ReleaseCurrentSubTransaction();
	else if (level == SC_CATCH_SUBTRANSACTION)
		roll_back();
	else if (level == SC_CATCH_RESOURCES)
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

/* Take a step, and return its error without cleaning up after it. */
static ErrorData *
attempt(ScStep step, void *arg)
{
	ErrorData *volatile error = NULL;

	PG_TRY();
	{
		step(arg);
	}
	PG_CATCH();
	{
		error = take_error();
	}
	PG_END_TRY();
	return error;
}

ErrorData *
sc_catch(ScCatchLevel level, ScStep step, void *arg)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner outer = CurrentResourceOwner;
	ResourceOwner inner;
	ErrorData *error;
	bool forgiven;

	enter(level);
	inner = CurrentResourceOwner;
	MemoryContextSwitchTo(context);
	error = attempt(step, arg);
	forgiven = error == NULL || is_rows_fault(error->sqlerrcode, level);

	/* After any other error, only a real abort may clean up. */
	if (forgiven || level == SC_CATCH_SUBTRANSACTION)
		leave(level, inner, outer, error == NULL);
	MemoryContextSwitchTo(context);
	if (!forgiven)
		ReThrowError(error);

	if (error != NULL)
		sc_clip_error(error);
	return error;
}

bool
sc_rehearse(ScStep step, void *arg)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *error;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	error = attempt(step, arg);
	roll_back();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;

	if (error != NULL && ERRCODE_TO_CATEGORY(error->sqlerrcode) ==
							 ERRCODE_OPERATOR_INTERVENTION)
		ReThrowError(error);
	return error == NULL;
}
