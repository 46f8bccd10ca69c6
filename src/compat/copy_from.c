/*-------------------------------------------------------------------------
 *
 * copy_from.c
 *	  What COPY FROM needs of the server, in the form that each version has it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/copyfrom_internal.h"
#include "commands/progress.h"
#include "executor/execPartition.h"
#include "mb/pg_wchar.h"
#include "pgstat.h"
#include "rewrite/rewriteHandler.h"
#include "utils/rel.h"

#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#endif

#include "compat/compat.h"

/* Our routine evaluates defaults and skips bad rows, so core must not. */
static void
relieve_core(CopyFromState cstate)
{
	cstate->num_defaults = 0;
#if PG_VERSION_NUM >= 170000
	cstate->opts.on_error = COPY_ON_ERROR_STOP;
	cstate->escontext = NULL;
#endif
}

#if PG_VERSION_NUM >= 180000

uint64
sc_run_core_copy_from(CopyFromState cstate, const CopyFromRoutine *routine)
{
	const CopyFromRoutine *builtin = cstate->routine;
	uint64 rows;

	relieve_core(cstate);
	cstate->routine = routine;
	rows = CopyFrom(cstate);
	cstate->routine = builtin;
	return rows;
}

#else

/*
 * Before 18, CopyFrom() has no place for a routine.  So we make it believe
 * that the input has no columns, and that every column has a default.  Its
 * reader gets an empty line for each row of ours, and the "defaults", whose
 * evaluation is a call through a pointer, return that row's values.
 */
typedef struct Adapter
{
	CopyFromState cstate;
	const CopyFromRoutine *routine;
	ExprContext *econtext;
	Datum *values;
	bool *nulls;

	/* What the routine left in line_buf, which core's reader resets. */
	int line_len;
	char line_start[2];
} Adapter;

/* The data source callback has no argument. */
static Adapter *innermost_adapter = NULL;

static int
supply_line(void *buffer, int minread, int maxread)
{
	Adapter *adapter = innermost_adapter;
	CopyFromState cstate = adapter->cstate;
	const char *line = "\\.\n"; /* no bytes would tell of the source's end */
	MemoryContext old;
	int len;

	/* The routine resets this context after each row that it skips. */
	ResetExprContext(adapter->econtext);
	old = MemoryContextSwitchTo(adapter->econtext->ecxt_per_tuple_memory);
	if (adapter->routine->CopyFromOneRow(cstate, adapter->econtext,
										 adapter->values, adapter->nulls))
		line = "\n";
	MemoryContextSwitchTo(old);

	adapter->line_len = cstate->line_buf.len;
	memcpy(adapter->line_start, cstate->line_buf.data,
		   sizeof(adapter->line_start));
	cstate->line_buf.len = 0;

	/* Core adds our length to its count of bytes, and reports the sum. */
	len = (int) strlen(line);
	cstate->bytes_processed -= len;
	memcpy(buffer, line, len);
	return len;
}

static Datum
supply_value(ExprState *expr, ExprContext *econtext, bool *isnull)
{
	Adapter *adapter = expr->evalfunc_private;
	StringInfo line = &adapter->cstate->line_buf;
	int column = expr->steps_len;

	if (column == 0)
	{
		line->len = adapter->line_len;
		memcpy(line->data, adapter->line_start, sizeof(adapter->line_start));
	}
	*isnull = adapter->nulls[column];
	return adapter->values[column];
}

static void
attach(Adapter *adapter)
{
	CopyFromState cstate = adapter->cstate;
	int natts = RelationGetNumberOfAttributes(cstate->rel);

	adapter->econtext = CreateStandaloneExprContext();
	adapter->values = palloc0(natts * sizeof(Datum));
	adapter->nulls = palloc0(natts * sizeof(bool));

	cstate->attnumlist = NIL;
	cstate->max_fields = 0;
	cstate->opts.csv_mode = false;
	cstate->opts.header_line = COPY_HEADER_FALSE;
	cstate->eol_type = EOL_NL;
	cstate->need_transcoding = false;
	cstate->file_encoding = PG_SQL_ASCII;
	cstate->copy_src = COPY_CALLBACK;
	cstate->data_source_cb = supply_line;
	cstate->input_buf = cstate->raw_buf;

	/* 15 finds a default by its place in defmap, later versions by column. */
	cstate->num_defaults = (AttrNumber) natts;
	for (int i = 0; i < natts; i++)
	{
		ExprState *expr = makeNode(ExprState);

		expr->evalfunc = supply_value;
		expr->evalfunc_private = adapter;
		expr->steps_len = i;
		cstate->defmap[i] = i;
		cstate->defexprs[i] = expr;
	}
}

uint64
sc_run_core_copy_from(CopyFromState cstate, const CopyFromRoutine *routine)
{
	Adapter adapter = {.cstate = cstate, .routine = routine};
	Adapter *outer = innermost_adapter;
	uint64 rows;

	relieve_core(cstate);
	attach(&adapter);

	PG_TRY();
	{
		innermost_adapter = &adapter;
		rows = CopyFrom(cstate);
	}
	PG_FINALLY();
	{
		innermost_adapter = outer;
	}
	PG_END_TRY();

	FreeExprContext(adapter.econtext, true);
	return rows;
}

#endif /* PG_VERSION_NUM >= 180000 */

bool
sc_input_softly(FmgrInfo *function, char *text, Oid ioparam, int32 typmod,
				Datum *result)
{
#if PG_VERSION_NUM >= 160000
	ErrorSaveContext errors = {.type = T_ErrorSaveContext};

	return InputFunctionCallSafe(function, text, ioparam, typmod,
								 (Node *) &errors, result);
#else
	*result = InputFunctionCall(function, text, ioparam, typmod);
	return true;
#endif
}

void
sc_progress_skipped(uint64 rows)
{
#if PG_VERSION_NUM >= 170000
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_SKIPPED, (int64) rows);
#endif
}

void
sc_init_result_relation(EState *estate, ResultRelInfo *target,
						CopyFromState cstate)
{
#if PG_VERSION_NUM >= 180000
	ExecInitRangeTable(estate, cstate->range_table, cstate->rteperminfos,
					   bms_make_singleton(1));
#elif PG_VERSION_NUM >= 160000
	ExecInitRangeTable(estate, cstate->range_table, cstate->rteperminfos);
#else
	ExecInitRangeTable(estate, cstate->range_table);
#endif
	ExecInitResultRelation(estate, target, 1);
}

TupleConversionMap *
sc_root_to_partition_map(ResultRelInfo *partition, EState *estate)
{
#if PG_VERSION_NUM >= 160000
	return ExecGetRootToChildMap(partition, estate);
#else
	return partition->ri_RootToPartitionMap;
#endif
}

List *
sc_insert_index_tuples(ResultRelInfo *target, TupleTableSlot *slot,
					   EState *estate, bool *conflict)
{
	if (target->ri_NumIndices == 0)
		return NIL;
#if PG_VERSION_NUM >= 190000
	return ExecInsertIndexTuples(target, estate,
								 conflict != NULL ? EIIT_NO_DUPE_ERROR : 0,
								 slot, NIL, conflict);
#elif PG_VERSION_NUM >= 160000
	return ExecInsertIndexTuples(target, slot, estate, false, conflict != NULL,
								 conflict, NIL, false);
#else
	return ExecInsertIndexTuples(target, slot, estate, false, conflict != NULL,
								 conflict, NIL);
#endif
}

bool
sc_find_conflict(ResultRelInfo *target, TupleTableSlot *slot, EState *estate,
				 List *indexes, ItemPointer tid)
{
#if PG_VERSION_NUM >= 180000
	ItemPointerData none;

	ItemPointerSetInvalid(&none);
	return !ExecCheckIndexConstraints(target, slot, estate, tid, &none,
									  indexes);
#else
	return !ExecCheckIndexConstraints(target, slot, estate, tid, indexes);
#endif
}

Node *
sc_expand_virtual_columns(Node *expr, Relation rel)
{
#if PG_VERSION_NUM >= 180000
	return expand_generated_columns_in_expr(expr, rel, 1);
#else
	return expr;
#endif
}

SubTransactionId
sc_newest_storage(Relation rel)
{
#if PG_VERSION_NUM >= 160000
	return rel->rd_newRelfilelocatorSubid;
#else
	return rel->rd_newRelfilenodeSubid;
#endif
}

bool
sc_storage_is_new(Relation rel)
{
#if PG_VERSION_NUM >= 160000
	SubTransactionId first = rel->rd_firstRelfilelocatorSubid;
#else
	SubTransactionId first = rel->rd_firstRelfilenodeSubid;
#endif

	return RELKIND_HAS_STORAGE(rel->rd_rel->relkind) &&
		   (rel->rd_createSubid != InvalidSubTransactionId ||
			first != InvalidSubTransactionId);
}
