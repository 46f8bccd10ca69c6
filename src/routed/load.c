/*-------------------------------------------------------------------------
 *
 * load.c
 *	  Loading a table whose rows another extension stores.
 *
 * This turns a reader into the source of an INSERT (see insert.c).  We parse
 * the rows, give them their defaults and apply WHERE.  Constraints, triggers
 * and generated columns are the INSERT's business.
 *
 * Under on_conflict update, one INSERT can set only one list of columns, and
 * can change a row only once.  So the input is cut into stretches, each with
 * an INSERT of its own, wherever a line sets other columns or repeats a key.
 * To count the rows of each file, it is cut between files too.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "commands/progress.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/tuplestore.h"
#include "utils/varlena.h"

#include "load/conflict/supply.h"
#include "routed/clause.h"
#include "routed/insert.h"
#include "routed/load.h"
#include "routed/repeats.h"
#include "util/catch.h"

typedef struct RoutedLoad
{
	const ScLoadRequest *request;
	ScLoadResult *result;
	ExprContext *econtext;
	ExprState *where;
	uint64 passed;	 /* rows that have been fed to an INSERT */
	uint64 excluded; /* by WHERE, and by the INSERTs that have ended */

	/* The reader, and its row in hand */
	bool has_batch;
	bool has_ended;
	TupleTableSlot *slot;
	const Bitmapset *sets; /* the columns that the row would update */
	bool is_pending;	   /* is it waiting to begin a stretch? */

	/* This names a line only while the row in hand is the reader's. */
	ErrorContextCallback errors;

	/* For on_conflict; only "update" has more than a key. */
	ScConflictKey *key;
	ScSupply *supply;
	ScUpdateCondition *condition;
	ScRepeats *repeats;

	/* What the rows of the present stretch have in common */
	Bitmapset *stretch_sets;
	int stretch_source;

	/* A stretch's rows, if they have to be read before its INSERT begins */
	Tuplestorestate *spool;
	TupleTableSlot *spool_slot;
} RoutedLoad;

static void
no_error_context(void *arg)
{
}

static void
report_progress(const RoutedLoad *load)
{
	const int columns[] = {PROGRESS_COPY_TUPLES_PROCESSED,
						   PROGRESS_COPY_TUPLES_EXCLUDED};
	const int64 values[] = {(int64) (load->result->inserted +
									 load->result->updated + load->passed),
							(int64) load->excluded};

	pgstat_progress_update_multi_param(lengthof(columns), columns, values);
}

/* Make the reader's row the one in hand, unless it is not to be loaded. */
static bool
take_row(RoutedLoad *load, ScRowOrigin origin)
{
	Bitmapset *omitted;

	if (!sc_reader_values(load->request->reader, load->econtext,
						  load->slot->tts_values, load->slot->tts_isnull))
		return false;
	ExecStoreVirtualTuple(load->slot);

	if (!ExecQual(load->where, load->econtext))
	{
		load->excluded++;
		report_progress(load);
		return false;
	}
	if (load->supply == NULL)
		return true;

	if (!sc_supply_check_line(load->supply, origin, &omitted))
		return false;
	load->sets = omitted == NULL
					 ? load->supply->setting
					 : bms_difference(load->supply->setting, omitted);
	return true;
}

static bool
next_batch(RoutedLoad *load)
{
	load->has_batch = sc_reader_next_batch(load->request->reader);
	if (!load->has_batch)
		sc_reader_tell_of_bad_rows(load->request->reader);
	else if (load->supply != NULL && sc_supply_is_outdated(load->supply))
		sc_supply_follow(load->supply);
	return load->has_batch;
}

/* Read on to the next row that is to be loaded.  Returns false at the end. */
static bool
read_row(RoutedLoad *load)
{
	ScReader *reader = load->request->reader;
	MemoryContext old = MemoryContextSwitchTo(
		load->econtext->ecxt_per_tuple_memory);
	bool found = false;

	load->errors.callback = sc_reader_error_context;
	while (!found && !load->has_ended)
	{
		const ScReadRow *row;

		/* A trigger or the condition may have run since the last row. */
		sc_reader_check_settings(reader);
		ExecClearTuple(load->slot);
		ResetExprContext(load->econtext);

		row = load->has_batch ? sc_reader_next_row(reader) : NULL;
		if (row != NULL)
			found = take_row(load, row->origin);
		else
			load->has_ended = !next_batch(load);
	}
	if (!found)
		load->errors.callback = no_error_context;
	MemoryContextSwitchTo(old);
	return found;
}

/* Must the row in hand begin another stretch? */
static bool
ends_stretch(RoutedLoad *load)
{
	if (load->result->by_source != NULL &&
		sc_reader_source_number(load->request->reader) != load->stretch_source)
		return true;
	return load->supply != NULL &&
		   (!bms_equal(load->sets, load->stretch_sets) ||
			!sc_repeats_admit(load->repeats, load->slot));
}

/* An ScFeedSource: the next row of the stretch, from the reader. */
static TupleTableSlot *
next_of_stretch(void *arg)
{
	RoutedLoad *load = arg;

	if (!load->is_pending && !read_row(load))
		return NULL;

	load->errors.callback = sc_reader_error_context;
	load->is_pending = ends_stretch(load);
	if (load->is_pending)
	{
		Assert(load->passed > 0);
		load->errors.callback = no_error_context;
		return NULL;
	}
	load->passed++;
	report_progress(load);
	return load->slot;
}

/* An ScFeedSource: the same from the spool. */
static TupleTableSlot *
next_of_spool(void *arg)
{
	RoutedLoad *load = arg;

	if (!tuplestore_gettupleslot(load->spool, true, false, load->spool_slot))
		return NULL;
	return load->spool_slot;
}

static void
fill_spool(RoutedLoad *load)
{
	TupleTableSlot *slot;

	ExecClearTuple(load->spool_slot);
	tuplestore_clear(load->spool);
	while ((slot = next_of_stretch(load)) != NULL)
		tuplestore_puttupleslot(load->spool, slot);
}

/* Run an INSERT, which begins with the pending row if there is one. */
static void
insert_stretch(RoutedLoad *load)
{
	const ScLoadRequest *request = load->request;
	ScFeedSpec feed = {
		.rel = request->rel,
		.supplied = list_copy(sc_reader_supplied_columns(request->reader)),
		.tested = load->condition != NULL ? load->condition->columns : NULL,
		.text = request->pstate->p_sourcetext,
		.source = load->spool != NULL ? next_of_spool : next_of_stretch,
		.arg = load,
	};
	ScRowCounts counts;

	load->errors.callback = no_error_context;
	if (load->is_pending)
		load->stretch_source = sc_reader_source_number(request->reader);
	if (load->supply != NULL)
	{
		load->stretch_sets = bms_copy(
			load->is_pending ? load->sets : load->supply->setting);
		sc_repeats_forget(load->repeats);
	}
	if (request->spec->on_conflict != SC_ON_CONFLICT_ERROR)
		feed.on_conflict = sc_conflict_clause(load->key, load->stretch_sets,
											  load->condition);
	if (load->spool != NULL)
		fill_spool(load);

	counts = sc_feed_insert(&feed);
	load->result->inserted += counts.inserted;
	load->result->updated += counts.updated;
	if (load->result->by_source != NULL)
	{
		ScRowCounts *file = &load->result->by_source[load->stretch_source];

		file->inserted += counts.inserted;
		file->updated += counts.updated;
	}
	load->excluded += load->passed - counts.inserted - counts.updated;
	load->passed = 0;
	report_progress(load);
}

static void
insert_stretches(RoutedLoad *load)
{
	MemoryContext memory = AllocSetContextCreate(CurrentMemoryContext,
												 "simdcopy routed INSERT",
												 ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(memory);

	/* The first row says what the first stretch is like. */
	if (load->supply != NULL || load->result->by_source != NULL)
		load->is_pending = read_row(load);
	insert_stretch(load);

	while (load->is_pending)
	{
		MemoryContextReset(memory);

		/* A later command can change what the earlier ones have written. */
		CommandCounterIncrement();
		PushCopiedSnapshot(GetActiveSnapshot());
		UpdateActiveSnapshotCommandId();
		insert_stretch(load);
		PopActiveSnapshot();
	}
	MemoryContextSwitchTo(old);
	MemoryContextDelete(memory);
}

static bool
rejects_go_to_workers(const char *name)
{
	RangeVar *table;

	if (name == NULL)
		return false;
	table = makeRangeVarFromNameList(
		textToQualifiedNameList(cstring_to_text(name)));
	return sc_table_routing(SC_OWNER_CITUS,
							RangeVarGetRelid(table, NoLock, false)) !=
		   SC_ROUTING_NONE;
}

/*
 * While Citus is sending rows to its workers, it can tell them nothing else:
 * neither to take a savepoint, nor to store a bad row.
 */
static bool
must_spool(const ScLoadRequest *request, ScRouting routing)
{
	return routing == SC_ROUTING_CITUS &&
		   (sc_reader_needs_subtransactions(request->reader) ||
			sc_catch_level_for_expr(request->where) ==
				SC_CATCH_SUBTRANSACTION ||
			rejects_go_to_workers(request->spec->rejects_table));
}

static void
prepare_conflicts(RoutedLoad *load, EState *estate)
{
	const ScLoadRequest *request = load->request;
	const ScLoadSpec *spec = request->spec;

	if (spec->on_conflict != SC_ON_CONFLICT_ERROR)
		load->key = sc_choose_conflict_key(request->rel, spec);
	if (spec->on_conflict != SC_ON_CONFLICT_UPDATE)
		return;

	if (spec->update_where != NULL)
		load->condition = sc_analyse_update_condition(spec->update_where,
													  request->rel);
	load->supply = sc_supply_create(load->key, request->reader);
	load->repeats = sc_repeats_create(load->key, estate);
}

void
sc_routed_load(const ScLoadRequest *request, ScRouting routing,
			   ScLoadResult *result)
{
	EState *estate = CreateExecutorState();
	TupleDesc desc = RelationGetDescr(request->rel);
	RoutedLoad load = {
		.request = request,
		.result = result,
		.econtext = CreateExprContext(estate),
		.where = ExecInitQual((List *) request->where, NULL),
		.slot = ExecInitExtraTupleSlot(estate, desc, &TTSOpsVirtual),
		.errors = {error_context_stack, no_error_context, request->reader},
	};

	load.slot->tts_tableOid = RelationGetRelid(request->rel);
	load.econtext->ecxt_scantuple = load.slot;
	prepare_conflicts(&load, estate);
	if (must_spool(request, routing))
	{
		load.spool = tuplestore_begin_heap(false, false, work_mem);
		load.spool_slot = ExecInitExtraTupleSlot(estate, desc,
												 &TTSOpsMinimalTuple);
	}

	error_context_stack = &load.errors;
	insert_stretches(&load);
	error_context_stack = load.errors.previous;

	ExecResetTupleTable(estate->es_tupleTable, false);
	if (load.spool != NULL)
		tuplestore_end(load.spool);
	FreeExecutorState(estate);
}
