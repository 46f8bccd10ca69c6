/*-------------------------------------------------------------------------
 *
 * indexes.c
 *	  The stage that makes the index entries of new rows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "load/stage.h"

static void *
open_indexes(ScTarget *target, void **shared)
{
	return target->info->ri_NumIndices > 0 ? target : NULL;
}

static void
index_rows(void *state, ScRowSet *set)
{
	ScTarget *target = state;
	ScLoad *load = target->load;

	for (int i = 0; i < set->count; i++)
	{
		ScLoadRow *row = set->rows[i];

		sc_reader_point_at(load->reader, row->origin.position);
		row->recheck = sc_insert_index_tuples(target->info,
											  sc_row_slot(target, row),
											  load->estate, NULL);
	}
}

const ScLoadStage sc_index_stage = {
	.open = open_indexes,
	.process = index_rows,
};
