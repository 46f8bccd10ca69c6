/*-------------------------------------------------------------------------
 *
 * admission.c
 *	  May simdcopy run this statement?
 *
 * We take core's steps in core's order, but where core would raise an error of
 * its own making we only notice that it would, and let it.  So no check is
 * weakened, and no message can drift from the server's.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/pg_authid.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "parser/parse_expr.h"
#include "parser/parse_relation.h"
#include "tcop/tcopprot.h"
#include "utils/acl.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "compat/input.h"
#include "load/conflict/condition.h"
#include "routed/rules.h"
#include "statement/copy.h"
#include "statement/handover.h"

#define LACKS_PRIVILEGE "the role lacks a privilege on the table"

static AclMode
needed_privilege(const ScCopy *copy)
{
	return copy->stmt->is_from ? ACL_INSERT : ACL_SELECT;
}

static bool
has_file_role(const CopyStmt *stmt)
{
	Oid role = stmt->is_program ? ROLE_PG_EXECUTE_SERVER_PROGRAM
			   : stmt->is_from	? ROLE_PG_READ_SERVER_FILES
								: ROLE_PG_WRITE_SERVER_FILES;

	return stmt->filename == NULL || has_privs_of_role(GetUserId(), role);
}

/* With no columns named, a privilege on any one column is enough. */
static bool
has_privileges(const ScCopy *copy, AclMode mode, List *attnums)
{
	Oid relid = RelationGetRelid(copy->rel);
	Oid user = GetUserId();

	if (pg_class_aclcheck(relid, user, mode) == ACLCHECK_OK)
		return true;
	if (attnums == NIL)
		return pg_attribute_aclcheck_all(relid, user, mode, ACLMASK_ANY) ==
			   ACLCHECK_OK;

	for (int i = 0; i < list_length(attnums); i++)
	{
		AttrNumber attnum = (AttrNumber) list_nth_int(attnums, i);

		if (pg_attribute_aclcheck(relid, attnum, user, mode) != ACLCHECK_OK)
			return false;
	}
	return true;
}

void
sc_copy_require_columns(ScCopy *copy, List *attnums)
{
	Bitmapset *columns = bms_copy(copy->allowed);
	MemoryContext old;

	for (int i = 0; i < list_length(attnums); i++)
		columns = bms_add_member(columns,
								 list_nth_int(attnums, i) -
									 FirstLowInvalidHeapAttributeNumber);

	/* Auditing modules hear of each check, so none is made twice. */
	if (copy->checked && bms_equal(columns, copy->allowed))
	{
		bms_free(columns);
		return;
	}

	/* The range table keeps the set, and a reader's context may not last. */
	old = MemoryContextSwitchTo(GetMemoryChunkContext(copy));
	columns = bms_copy(columns);
	MemoryContextSwitchTo(old);

	sc_check_permissions(copy->pstate, needed_privilege(copy), columns);
	copy->checked = true;
	copy->allowed = columns;
}

/* The columns that an expression reads; the whole row stands for them all. */
static List *
columns_used(Node *expr, TupleDesc desc)
{
	const int whole_row = -FirstLowInvalidHeapAttributeNumber;
	Bitmapset *used = NULL;
	List *attnums = NIL;

	pull_varattnos(expr, 1, &used);
	for (int attnum = 1 - whole_row; attnum <= desc->natts; attnum++)
	{
		if (attnum > 0 && bms_is_member(whole_row, used)
				? !TupleDescAttr(desc, attnum - 1)->attisdropped
				: attnum != 0 && bms_is_member(whole_row + attnum, used))
			attnums = lappend_int(attnums, attnum);
	}
	return attnums;
}

/* Is there one that has no value yet when WHERE is applied? */
static bool
has_generated_or_system_column(List *attnums, TupleDesc desc)
{
	for (int i = 0; i < list_length(attnums); i++)
	{
		int attnum = list_nth_int(attnums, i);

		if (attnum < 0 || TupleDescAttr(desc, attnum - 1)->attgenerated)
			return true;
	}
	return false;
}

/* Returns why core may refuse the condition after analysing it, or NULL. */
static const char *
analyse_where(ScCopy *copy, ParseNamespaceItem *table)
{
	ParseState *pstate = copy->pstate;
	TupleDesc desc = RelationGetDescr(copy->rel);
	Node *expr;
	List *used;

	sc_check_upsert_where(pstate, &copy->options->load,
						  copy->stmt->whereClause);
	addNSItemToQuery(pstate, table, false, true, true);
	expr = transformExpr(pstate, copy->stmt->whereClause,
						 EXPR_KIND_COPY_WHERE);
	expr = coerce_to_boolean(pstate, expr, "WHERE");
	assign_expr_collations(pstate, expr);

	used = columns_used(expr, desc);
	if (has_generated_or_system_column(used, desc))
		return "the WHERE condition uses a generated or system column";
	if (used != NIL && !has_privileges(copy, ACL_SELECT, used))
		return LACKS_PRIVILEGE;

	expr = eval_const_expressions(NULL, expr);
	copy->where = (Node *) make_ands_implicit(
		canonicalize_qual((Expr *) expr, false));

	/* An operator that has taken the place of a NOT has no function yet. */
	fix_opfuncids(copy->where);
	return NULL;
}

static bool
can_export(const ScCopy *copy)
{
	switch (copy->rel->rd_rel->relkind)
	{
		case RELKIND_RELATION:
			return true;
		case RELKIND_MATVIEW:
			return SC_CORE_EXPORTS_MATVIEWS && RelationIsPopulated(copy->rel);
		case RELKIND_PARTITIONED_TABLE:
			return SC_CORE_EXPORTS_PARTITIONS || !copy->options->file.strict;
		default:
			return false;
	}
}

static bool
row_security_applies(const ScCopy *copy)
{
	return check_enable_rls(RelationGetRelid(copy->rel), InvalidOid, false) ==
		   RLS_ENABLED;
}

/*
 * Is it the input that says which columns are written?  Then they cannot be
 * checked yet.  Nothing is lost by putting it off, or could be by a mistake
 * here, because a reader has its columns checked before it builds any row.
 */
static bool
columns_come_from_header(const ScCopy *copy)
{
	return copy->options->file.match_by_name;
}

/*
 * Open the table and prepare for it.  Returns why core would refuse the
 * statement, or NULL.
 */
static const char *
find_refusal(ScCopy *copy)
{
	const CopyStmt *stmt = copy->stmt;
	LOCKMODE lock = stmt->is_from ? RowExclusiveLock : AccessShareLock;
	ParseNamespaceItem *table;
	const char *refusal;

	if (stmt->is_from && (IsInParallelMode() || RecoveryInProgress()))
		return "the server cannot write now";
	if (!has_file_role(stmt))
		return "the role may not use the server's files or programs";
	if (stmt->relation == NULL)
		return NULL;

	if (copy->options->create_table)
		sc_create_table(copy);
	copy->rel = table_openrv(stmt->relation, lock);
	copy->routing = sc_copy_routing(copy->below, RelationGetRelid(copy->rel),
									stmt->is_from, copy->options->file.strict);
	table = addRangeTableEntryForRelation(copy->pstate, copy->rel, lock, NULL,
										  false, false);
	refusal = stmt->whereClause != NULL ? analyse_where(copy, table) : NULL;
	if (refusal != NULL)
		return refusal;

	copy->attnums = CopyGetAttnums(RelationGetDescr(copy->rel), copy->rel,
								   stmt->attlist);
	if (!has_privileges(copy, needed_privilege(copy),
						columns_come_from_header(copy) ? NIL : copy->attnums))
		return LACKS_PRIVILEGE;

	if (!stmt->is_from)
		return row_security_applies(copy) || can_export(copy)
				   ? NULL
				   : "this kind of relation cannot be exported";
	if (row_security_applies(copy))
		return "row-level security applies";
	if (XactReadOnly && !copy->rel->rd_islocaltemp)
		return "the transaction is read-only";
	return NULL;
}

static bool
writes_client_only_encoding(const ScOptions *options)
{
	int encoding = options->file.encoding >= 0 ? options->file.encoding
											   : pg_get_client_encoding();

	return !options->is_from && PG_ENCODING_IS_CLIENT_ONLY(encoding);
}

/* Why the statement is left to Citus or TimescaleDB, or NULL. */
static const char *
find_routing_obstacle(const ScCopy *copy)
{
	const ScOptions *options = copy->options;

	if (copy->routing == SC_ROUTING_NONE)
		return NULL;
	return sc_routing_obstacle(&(
		ScRoutedCopy){.routing = copy->routing,
					  .stmt = copy->stmt,
					  .rel = copy->rel,
					  .attnums = copy->attnums,
					  .load = &options->load,
					  .accelerated = options->accelerated,
					  .needs_simdcopy = sc_handover_loss(copy) != NULL,
					  .wants_our_reader =
						  !options->file.strict &&
						  (options->has_own || sc_handover_has_pattern(copy) ||
						   sc_names_compressed_file(copy->stmt))});
}

/* Turn an admitted export of a routed table into that of a query. */
static void
export_as_query(ScCopy *copy)
{
	copy->query = sc_routing_query(copy->routing, copy->rel, copy->attnums);
	copy->query->stmt_location = copy->location;
	copy->query->stmt_len = copy->len;
	table_close(copy->rel, NoLock);
	copy->rel = NULL;
}

/* Why only core can run a statement that it would accept, or NULL. */
static const char *
find_obstacle(const ScCopy *copy)
{
	const char *routed = find_routing_obstacle(copy);
	const char *dialect = sc_options_need_core(copy->options);

	if (routed != NULL)
		return routed;
	if (copy->rel != NULL && copy->stmt->is_from &&
		RelationGetNumberOfAttributes(copy->rel) == 0)
		return "the table has no columns";
	if (copy->stmt->filename == NULL && copy->supplied == NULL &&
		whereToSendOutput != DestRemote)
		return "there is no client connection";
	if (dialect != NULL)
		return dialect;

	/* Only a dialect's text is escaped after it has been converted. */
	if (copy->format->has_dialect &&
		writes_client_only_encoding(copy->options))
		return "the output encoding has ASCII bytes inside characters";
	if (sc_option_given(copy->options, "convert_selectively"))
		return "the option convert_selectively is used";
	return NULL;
}

/* Without a column list, sc_copy_consider() has made one of that column. */
static void
check_document_column(const ScCopy *copy)
{
	const char *column = copy->options->file.document_column;
	List *names = copy->stmt->attlist;

	if (column != NULL && (list_length(names) != 1 ||
						   strcmp(strVal(linitial(names)), column) != 0))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg(
				"COPY document_column cannot be used with a list of other columns"),
			errhint(
				"Leave out the column list. On input, the other columns take their defaults."));
}

bool
sc_copy_admit(ScCopy *copy)
{
	ScReport *report = &copy->report;

	report->reason = find_refusal(copy);
	if (report->reason == NULL)
		report->reason = sc_routing_refusal(copy->routing, copy->stmt);

	copy->core_refuses = report->reason != NULL;
	if (!copy->core_refuses)
		report->reason = find_obstacle(copy);
	if (report->reason != NULL && !copy->core_refuses)
		sc_routing_check_handover(copy->routing, copy->stmt, report->reason);
	if (report->reason != NULL)
		return false;

	check_document_column(copy);
	if (copy->rel != NULL && !columns_come_from_header(copy))
		sc_copy_require_columns(copy, copy->attnums);
	if (copy->routing != SC_ROUTING_NONE && !copy->stmt->is_from)
		export_as_query(copy);
	return true;
}
