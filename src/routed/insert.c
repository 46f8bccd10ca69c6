/*-------------------------------------------------------------------------
 *
 * insert.c
 *	  Feeding rows to an INSERT statement as they are read.
 *
 * Citus and TimescaleDB export none of their routing, but both route the rows
 * of an INSERT ... SELECT, inside the user's transaction.  So we run
 *
 *		INSERT INTO t (a, b) OVERRIDING SYSTEM VALUE
 *		SELECT * FROM json_to_recordset(NULL) AS simdcopy_input (a int, b text)
 *
 * and give the planner a custom scan in place of the function.  The function
 * is never called.  It only lends the query a row type, in a form that
 * survives when another planner copies and rearranges the query.  A function
 * of our own would have to be in every database's catalog, and the executor
 * would collect all of its rows before returning the first.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "parser/parser.h"
#include "tcop/tcopprot.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "compat/compat.h"
#include "compat/insert_query.h"
#include "load/conflict/key.h"
#include "routed/insert.h"
#include "pure.h"

#define INPUT_NAME "simdcopy_input"

typedef struct Feed
{
	const ScFeedSpec *spec;
	List *columns;	/* the attribute number of each column of the scan */
	bool planning;	/* is the planner working on our statement? */
	bool exhausted; /* has the scan reached the end of the rows? */
} Feed;

typedef struct FeedScanState
{
	CustomScanState scan;
	Feed *feed;
} FeedScanState;

typedef struct RowCounter
{
	DestReceiver dest;
	ScRowCounts counts;
} RowCounter;

/* A trigger may run another COPY, so feeds can nest. */
static Feed *innermost = NULL;
static set_rel_pathlist_hook_type next_pathlist_hook;

/* ---- The scan ---- */

static TupleTableSlot *
fetch_row(ScanState *state)
{
	Feed *feed = ((FeedScanState *) state)->feed;
	TupleTableSlot *slot = ExecClearTuple(state->ss_ScanTupleSlot);
	TupleTableSlot *row;

	if (feed->exhausted)
		return slot;
	row = feed->spec->source(feed->spec->arg);
	if (row == NULL)
	{
		feed->exhausted = true;
		return slot;
	}

	slot_getallattrs(row);
	for (int i = 0; i < list_length(feed->columns); i++)
	{
		int index = list_nth_int(feed->columns, i) - 1;

		slot->tts_values[i] = row->tts_values[index];
		slot->tts_isnull[i] = row->tts_isnull[index];
	}
	return ExecStoreVirtualTuple(slot);
}

static bool
recheck_row(ScanState *state, TupleTableSlot *slot)
{
	return true;
}

static TupleTableSlot *
exec_scan(CustomScanState *state)
{
	return ExecScan(&state->ss, fetch_row, recheck_row);
}

/* The rows' source is opened and closed by our caller. */
static void
begin_scan(CustomScanState *state, EState *estate, int eflags)
{
}

static void
end_scan(CustomScanState *state)
{
}

static void
rescan(CustomScanState *state)
{
	elog(ERROR, "the input of COPY cannot be read twice");
}

static Node *
create_scan_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {
		.CustomName = INPUT_NAME,
		.BeginCustomScan = begin_scan,
		.ExecCustomScan = exec_scan,
		.EndCustomScan = end_scan,
		.ReScanCustomScan = rescan,
	};
	FeedScanState *state = palloc0(sizeof(FeedScanState));

	Assert(innermost != NULL);
	NodeSetTag(state, T_CustomScanState);
	state->scan.methods = &methods;
	state->feed = innermost;
	return (Node *) state;
}

/* ---- Getting the scan into the plan ---- */

static const CustomScanMethods scan_methods = {
	.CustomName = INPUT_NAME,
	.CreateCustomScanState = create_scan_state,
};

static Plan *
plan_scan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist,
		  List *clauses, List *subplans)
{
	TupleDesc desc = RelationGetDescr(innermost->spec->rel);
	CustomScan *plan = makeNode(CustomScan);

	Assert(clauses == NIL);
	plan->methods = &scan_methods;
	plan->flags = path->flags;
	plan->scan.plan.targetlist = tlist;

	/* There is no relation to scan, so the plan must describe its own rows. */
	for (int i = 0; i < list_length(innermost->columns); i++)
	{
		Form_pg_attribute attr =
			TupleDescAttr(desc, list_nth_int(innermost->columns, i) - 1);
		AttrNumber position = (AttrNumber) (i + 1);
		Var *var = makeVar((int) rel->relid, position, attr->atttypid,
						   attr->atttypmod, attr->attcollation, 0);

		plan->custom_scan_tlist =
			lappend(plan->custom_scan_tlist,
					makeTargetEntry((Expr *) var, position, NULL, false));
	}
	return &plan->scan.plan;
}

/*
 * A set_rel_pathlist_hook: leave the planner only one way to read our input.
 */
static void
offer_scan(PlannerInfo *root, RelOptInfo *rel, Index rti, RangeTblEntry *rte)
{
	static const CustomPathMethods methods = {
		.CustomName = INPUT_NAME,
		.PlanCustomPath = plan_scan,
	};
	CustomPath *path;

	if (next_pathlist_hook != NULL)
		next_pathlist_hook(root, rel, rti, rte);
	if (innermost == NULL || !innermost->planning ||
		rte->rtekind != RTE_FUNCTION ||
		strcmp(rte->eref->aliasname, INPUT_NAME) != 0)
		return;

	path = makeNode(CustomPath);
	path->path.pathtype = T_CustomScan;
	path->path.parent = rel;
	path->path.pathtarget = rel->reltarget;
	path->path.rows = rel->rows;
	path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	path->methods = &methods;

	/* The input belongs to this process. */
	rel->consider_parallel = false;
	rel->partial_pathlist = NIL;
	rel->pathlist = NIL;
	add_path(rel, &path->path);
}

void
sc_feed_init(void)
{
	RegisterCustomScanMethods(&scan_methods);
	next_pathlist_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = offer_scan;
}

/* ---- The statement ---- */

List *
sc_feed_columns(Relation rel)
{
	return CopyGetAttnums(RelationGetDescr(rel), rel, NIL);
}

static A_Const *
make_null(void)
{
	A_Const *null = makeNode(A_Const);

	null->isnull = true;
	null->location = -1;
	return null;
}

static Node *
make_column(const char *row, const char *name)
{
	ColumnRef *column = makeNode(ColumnRef);

	column->fields = list_make1(makeString(pstrdup(name)));
	if (row != NULL)
		column->fields = lcons(makeString(pstrdup(row)), column->fields);
	column->location = -1;
	return (Node *) column;
}

/*
 * Make a value for RETURNING that is zero or NULL unless the row was updated.
 * A new version keeps the lock that ON CONFLICT took on the old one, but the
 * rows of a partitioned table do not show that.
 */
static Node *
make_sign_of_update(const ScFeedSpec *spec)
{
	if (spec->on_conflict->action != ONCONFLICT_UPDATE)
		return (Node *) make_null();
	if (spec->rel->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
		return make_column(NULL, "xmax");
	return SC_RETURNS_OLD_ROWS ? make_column("old", "tableoid")
							   : (Node *) make_null();
}

/*
 * Citus counts the duplicates as inserted, so only the rows that are returned
 * tell how many were.
 */
static void
add_on_conflict(InsertStmt *insert, const ScFeedSpec *spec)
{
	ResTarget *returned = makeNode(ResTarget);

	insert->onConflictClause = spec->on_conflict;
	returned->val = make_sign_of_update(spec);
	returned->location = -1;
	sc_set_returning(insert, list_make1(returned));
}

/*
 * The statement is built as a tree rather than as text, since naming a type
 * takes a privilege on its schema that COPY does not need.
 */
static RawStmt *
make_insert(const Feed *feed)
{
	Relation rel = feed->spec->rel;
	RawStmt *raw = makeNode(RawStmt);
	InsertStmt *insert = makeNode(InsertStmt);
	SelectStmt *select = makeNode(SelectStmt);
	RangeFunction *input = makeNode(RangeFunction);

	for (int i = 0; i < list_length(feed->columns); i++)
	{
		Form_pg_attribute attr = TupleDescAttr(RelationGetDescr(rel),
											   list_nth_int(feed->columns, i) -
												   1);
		char *name = pstrdup(NameStr(attr->attname));
		ResTarget *target = makeNode(ResTarget);
		ResTarget *selected = makeNode(ResTarget);

		target->name = name;
		target->location = selected->location = -1;
		selected->val = make_column(NULL, name);

		insert->cols = lappend(insert->cols, target);
		select->targetList = lappend(select->targetList, selected);
		input->coldeflist = lappend(input->coldeflist,
									makeColumnDef(name, attr->atttypid,
												  attr->atttypmod,
												  attr->attcollation));
	}

	input->alias = makeAlias(INPUT_NAME, NIL);
	input->functions = list_make1(
		list_make2(makeFuncCall(SystemFuncName("json_to_recordset"),
								list_make1(make_null()), COERCE_EXPLICIT_CALL,
								-1),
				   NIL));
	select->fromClause = list_make1(input);

	insert->relation = makeRangeVar(get_namespace_name(
										RelationGetNamespace(rel)),
									pstrdup(RelationGetRelationName(rel)), -1);
	insert->selectStmt = (Node *) select;
	insert->override = OVERRIDING_SYSTEM_VALUE; /* as COPY does */
	if (feed->spec->on_conflict != NULL)
		add_on_conflict(insert, feed->spec);

	raw->stmt = (Node *) insert;
	return raw;
}

/* Ask for no privilege on columns that only we have put into the statement. */
static void
narrow_permissions(ScPermissions *permissions, const ScFeedSpec *spec)
{
	const AttrNumber signs[] = {MaxTransactionIdAttributeNumber,
								TableOidAttributeNumber};

	/* The others hold their defaults. */
	permissions->insertedCols = sc_column_set(spec->supplied);

	for (size_t i = 0; i < lengthof(signs); i++)
	{
		int member = signs[i] - FirstLowInvalidHeapAttributeNumber;

		if (!bms_is_member(member, spec->tested))
			permissions->selectedCols =
				bms_del_member(permissions->selectedCols, member);
	}
}

static PlannedStmt *
plan_insert(Feed *feed)
{
	const ScFeedSpec *spec = feed->spec;
	List *queries = pg_analyze_and_rewrite_fixedparams(make_insert(feed),
													   spec->text, NULL, 0,
													   NULL);
	Query *query = linitial_node(Query, queries);
	PlannedStmt *plan;

	/* Our lock does not keep the table's schema from being renamed. */
	if (list_length(queries) != 1 ||
		rt_fetch(query->resultRelation, query->rtable)->relid !=
			RelationGetRelid(spec->rel))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("table \"%s\" was changed as COPY began",
					   RelationGetRelationName(spec->rel)));

	narrow_permissions(sc_insert_permissions(query), spec);

	feed->planning = true;
	plan = sc_plan_query(query, spec->text, 0);
	feed->planning = false;
	return plan;
}

static bool
count_returned_row(TupleTableSlot *slot, DestReceiver *self)
{
	ScRowCounts *counts = &((RowCounter *) self)->counts;
	bool isnull;
	Datum sign = slot_getattr(slot, 1, &isnull);

	if (isnull || DatumGetUInt32(sign) == 0)
		counts->inserted++;
	else
		counts->updated++;
	return true;
}

static ScRowCounts
run_insert(Feed *feed)
{
	RowCounter returned = {.dest = *None_Receiver};
	QueryDesc *query;

	returned.dest.receiveSlot = count_returned_row;
	query = CreateQueryDesc(plan_insert(feed), feed->spec->text,
							GetActiveSnapshot(), InvalidSnapshot,
							&returned.dest, NULL, NULL, 0);
	ExecutorStart(query, 0);
	sc_executor_run(query);

	/* A planner that kept the function would report success with no rows. */
	if (!feed->exhausted)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("could not pass the rows of COPY to table \"%s\"",
					   RelationGetRelationName(feed->spec->rel)),
				errdetail(
					"Another extension planned the INSERT without them."),
				errhint("Use a built-in format for this table."));

	if (feed->spec->on_conflict == NULL)
		returned.counts.inserted = query->estate->es_processed;
	ExecutorFinish(query);
	ExecutorEnd(query);
	FreeQueryDesc(query);
	return returned.counts;
}

ScRowCounts
sc_feed_insert(const ScFeedSpec *spec)
{
	Feed feed = {.spec = spec, .columns = sc_feed_columns(spec->rel)};
	Feed *outer = innermost;
	ScRowCounts counts;

	Assert(feed.columns != NIL);
	innermost = &feed;
	PG_TRY();
	{
		counts = run_insert(&feed);
	}
	PG_FINALLY();
	{
		innermost = outer;
	}
	PG_END_TRY();
	return counts;
}
