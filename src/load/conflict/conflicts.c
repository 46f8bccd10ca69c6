/*-------------------------------------------------------------------------
 *
 * conflicts.c
 *	  The stage for on_conflict.
 *
 * The specification is one INSERT ... ON CONFLICT for each row, in the order
 * of the input.  For "update" that is DO UPDATE SET of the columns that the
 * row's line supplies, WHERE update_where holds and one of them differs.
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
#include "load/conflict/window.h"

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
 * columns that are set, and SELECT on those, the key and what update_where
 * reads, since the count of updated rows tells something of their values.
 */
static void
begin_source(ScConflicts *all)
{
	Bitmapset *setting = all->supply->setting;
	MemoryContext old = MemoryContextSwitchTo(all->load->estate->es_query_cxt);

	/* Auditing modules hear of each check, so none is made twice. */
	if (!all->authorized || !bms_is_subset(setting, all->settable))
	{
		Bitmapset *selected = bms_union(setting, all->key->columns);

		if (all->condition != NULL)
			selected = bms_add_members(selected, all->condition->columns);
		sc_check_conflict_permissions(all->load->pstate,
									  ACL_UPDATE | ACL_SELECT, setting,
									  selected);
		all->settable = bms_add_members(all->settable, setting);
		all->authorized = true;
	}
	MemoryContextSwitchTo(old);
	sc_set_updated_columns(all->load->estate, setting);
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

	if (load->spec->update_where != NULL)
		all->condition = sc_analyse_update_condition(load->spec->update_where,
													 rel);
	all->supply = sc_supply_create(all->key, load->reader);
	begin_source(all);
	CheckCmdReplicaIdentity(rel, CMD_UPDATE);
	all->transitions = MakeTransitionCaptureState(rel->trigdesc,
												  RelationGetRelid(rel),
												  CMD_UPDATE);

	/*
	 * On 15 a ResultRelInfo has one list of generated columns to compute.
	 * Firing UPDATE triggers leaves in it only those that an update needs.
	 */
	all->statement = sc_duplicate_result_relation(load->root->info);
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

	all->key = sc_choose_conflict_key(load->root->rel, load->spec);
	if (load->spec->on_conflict == SC_ON_CONFLICT_UPDATE)
		begin_updates(all);
	else if (all->key != NULL)
		sc_check_conflict_permissions(load->pstate, ACL_SELECT, NULL,
									  all->key->columns);
}

void
sc_conflicts_announce(ScLoad *load)
{
	const ScConflicts *all = load->shared[SC_STAGE_CONFLICTS];

	if (all != NULL && sc_conflicts_update(all))
		ExecBSUpdateTriggers(load->estate, all->statement);
}

void
sc_conflicts_end(ScLoad *load)
{
	const ScConflicts *all = load->shared[SC_STAGE_CONFLICTS];
	const ScConflictCounts *counts;

	if (all == NULL)
		return;
	if (sc_conflicts_update(all))
		ExecASUpdateTriggers(load->estate, all->statement, all->transitions);

	counts = &all->counts;
	ereport(DEBUG1, errmsg_internal("simdcopy resolved conflicts"),
			errdetail_internal(
				"windows: " UINT64_FORMAT ", scattered: " UINT64_FORMAT
				", batched: " UINT64_FORMAT ", speculative: " UINT64_FORMAT
				", singly: " UINT64_FORMAT ", lost_races: " UINT64_FORMAT,
				counts->windows, counts->scattered, counts->batched,
				counts->speculative, counts->singly, counts->lost_races));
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
		table->arbiters = sc_find_arbiters(all->key, info);
	if (sc_conflicts_update(all))
		CheckCmdReplicaIdentity(target->rel, CMD_UPDATE);
	if (all->condition != NULL)
		table->test = sc_prepare_update_test(all->condition, target->rel);

	if (target->batches)
		sc_window_open(table);
	if (table->windowed == NULL || !table->windowed->batches)
		all->load->result->method = SC_INSERT_ROW;
	return table;
}

static void
resolve_conflicts(void *state, ScRowSet *set)
{
	ScConflictTable *table = state;
	ScConflicts *all = table->all;

	/* The rows that are held must go by the columns of their own file. */
	if (sc_conflicts_update(all) && sc_supply_is_outdated(all->supply))
	{
		sc_window_drain(all);
		sc_supply_follow(all->supply);
		begin_source(all);
	}

	for (int i = 0; i < set->count; i++)
	{
		ScProposal proposal = {.row = set->rows[i]};
		Bitmapset *omitted = NULL;

		/*
		 * The sets of several partitions overlap in the input.  A window that
		 * ended inside one would take some keys before earlier ones.
		 */
		if (table->windowed != NULL &&
			(i == 0 || table->target == all->load->root))
			sc_window_make_room(all, proposal.row->origin.position);

		if (sc_conflicts_update(all) &&
			!sc_supply_check_line(all->supply, proposal.row->origin, &omitted))
			continue;

		proposal.omitted = omitted;
		if (table->windowed != NULL)
			sc_window_add(table, &proposal);
		else
			(void) sc_resolve_row(table, &proposal);
	}
	set->count = 0;
	if (all->window != NULL)
		sc_reader_hold_rows(all->load->reader, list_length(all->window->rows));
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
