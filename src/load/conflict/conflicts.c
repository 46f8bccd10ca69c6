/*-------------------------------------------------------------------------
 *
 * conflicts.c
 *	  The stage for on_conflict.
 *
 * The specification is INSERT ...  ON CONFLICT.  For "update" that is DO
 * UPDATE SET of the supplied columns, WHERE one of them differs, except that a
 * key may come more than once, and the last row with it wins.
 *
 * No row goes on from this stage by itself.  Whether a row is new is known
 * only once it is in the table's unique indexes, so we call the later stages
 * at the right moments, and make the entries of those indexes ourselves.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/index.h"
#include "commands/trigger.h"
#include "utils/snapmgr.h"

#include "compat/upsert.h"
#include "load/conflict/conflicts.h"

void
sc_refuse_conflicts(Relation rel)
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("COPY option \"on_conflict\" cannot be used with \"%s\"",
				   RelationGetRelationName(rel)),
			errdetail_relkind_not_supported(rel->rd_rel->relkind),
			errhint("Load a staging table, and use INSERT ... ON CONFLICT "
					"from there."));
}

/*
 * The statement has been checked for INSERT.  Updating takes UPDATE on the
 * columns that are set, and SELECT on those and the key, since the count of
 * updated rows tells whether they held the values of the input.
 */
static void
require_privileges(ScConflicts *all)
{
	/* Auditing modules hear of each check, so none is made twice. */
	if (all->authorized && bms_is_subset(all->setting, all->settable))
		return;

	sc_check_update_permissions(all->load->pstate, all->setting,
								bms_union(all->setting, all->key->columns));
	all->settable = bms_add_members(all->settable, all->setting);
	all->authorized = true;
}

/*
 * Take note of the columns that the reader's rows now supply, which can differ
 * from file to file.  The rows that are held must go by their own file's.
 */
static void
follow_supplied_columns(ScConflicts *all)
{
	List *supplied = sc_reader_supplied_columns(all->load->reader);
	MemoryContext old;

	if (all->authorized && equal(supplied, all->supplied))
		return;
	sc_window_drain(all);

	old = MemoryContextSwitchTo(all->load->estate->es_query_cxt);
	list_free(all->supplied);
	all->supplied = list_copy(supplied);
	all->setting = sc_columns_to_set(all->key, supplied);
	require_privileges(all);
	MemoryContextSwitchTo(old);
	sc_set_updated_columns(all->load->estate, all->setting);
}

/* Prepare for on_conflict update. */
static void
begin_updates(ScConflicts *all)
{
	ScLoad *load = all->load;
	Relation rel = load->root->rel;

	/* An insertion needs neither, but the server's code for updates does. */
	load->estate->es_snapshot = GetActiveSnapshot();
	load->estate->es_output_cid = load->command;

	all->key = sc_choose_conflict_key(rel, load->spec->conflict_key);
	follow_supplied_columns(all);
	CheckCmdReplicaIdentity(rel, CMD_UPDATE);
	all->transitions = MakeTransitionCaptureState(rel->trigdesc,
												  RelationGetRelid(rel),
												  CMD_UPDATE);
}

void
sc_conflicts_begin(ScLoad *load)
{
	ScConflicts *all;

	if (load->spec->on_conflict == SC_ON_CONFLICT_ERROR)
		return;

	all = MemoryContextAllocZero(load->estate->es_query_cxt,
								 sizeof(ScConflicts));
	all->load = load;
	all->row_memory = AllocSetContextCreate(load->estate->es_query_cxt,
											"simdcopy conflict",
											ALLOCSET_DEFAULT_SIZES);
	load->shared[SC_STAGE_CONFLICTS] = all;
	if (load->spec->on_conflict == SC_ON_CONFLICT_UPDATE)
		begin_updates(all);
}

void
sc_conflicts_end(ScLoad *load)
{
	const ScConflicts *all = load->shared[SC_STAGE_CONFLICTS];

	if (all == NULL)
		return;
	if (all->key != NULL)
		ExecASUpdateTriggers(load->estate, load->root->info, all->transitions);

	ereport(DEBUG1, errmsg_internal("simdcopy resolved conflicts"),
			errdetail_internal(
				"windows: " UINT64_FORMAT ", batched: " UINT64_FORMAT
				", singly: " UINT64_FORMAT ", subtransactions: " UINT64_FORMAT
				", lost_races: " UINT64_FORMAT,
				all->counts.windows, all->counts.batched, all->counts.singly,
				all->counts.subtransactions, all->counts.lost_races));
}

static void *
open_conflicts(ScTarget *target, void **shared)
{
	ScConflicts *all = *shared;
	ResultRelInfo *info = target->info;
	ScConflictTable *table;
	bool can_conflict = false;

	if (all == NULL)
		return NULL;

	for (int i = 0; i < info->ri_NumIndices; i++)
	{
		IndexInfo *index = info->ri_IndexRelationInfo[i];

		can_conflict |= sc_index_can_conflict(index);
		if (index->ii_Unique && index->ii_ExclusionOps == NULL)
			BuildSpeculativeIndexInfo(info->ri_IndexRelationDescs[i], index);
	}
	if (!can_conflict && all->key == NULL)
		return NULL;

	table = palloc0(sizeof(ScConflictTable));
	table->all = all;
	table->target = target;
	table->slot = table_slot_create(target->rel,
									&all->load->estate->es_tupleTable);
	if (all->key != NULL)
	{
		CheckCmdReplicaIdentity(target->rel, CMD_UPDATE);
		table->arbiters = sc_find_arbiters(all->key, info);
	}

	if (target->batches)
		sc_window_open(table);
	if (table->windowed == NULL)
		all->load->result->method = SC_INSERT_ROW;
	return table;
}

static void
resolve_conflicts(void *state, ScRowSet *set)
{
	ScConflictTable *table = state;

	if (table->all->key != NULL)
		follow_supplied_columns(table->all);

	if (table->windowed != NULL)
		sc_window_add(table, set);
	else
	{
		for (int i = 0; i < set->count; i++)
			(void) sc_resolve_row(table, set->rows[i]);
	}
	set->count = 0;
}

static void
settle_conflicts(void *state)
{
	sc_window_drain(((ScConflictTable *) state)->all);
}

static void
close_conflicts(void *state)
{
	sc_close_updaters(state);
}

const ScLoadStage sc_conflict_stage = {
	.open = open_conflicts,
	.process = resolve_conflicts,
	.settle = settle_conflicts,
	.close = close_conflicts,
};
