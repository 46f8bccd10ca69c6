/*-------------------------------------------------------------------------
 *
 * stage.h
 *	  The stages of a load, and the state that they share.
 *
 * The loop in load.c takes each row through WHERE, routing, BEFORE triggers
 * and constraints.  The rows that are left wait until the reader's batch is
 * used up, and then go through the stages in a set for each table.
 *
 * Before a stage raises an error about a row, it calls sc_reader_point_at()
 * with the row's position.  If sc_reader_can_reject(), it may instead take the
 * row out of the set and pass it to sc_reject_row().
 *
 * The executor builds some things at first use, in the current memory context,
 * which in a stage is soon reset.  A stage has those built when it is opened.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_STAGE_STAGE_H
#define SC_LOAD_STAGE_STAGE_H

#include "access/heapam.h"
#include "commands/trigger.h"
#include "executor/execPartition.h"

#include "compat/insert.h"
#include "load/stage/spec.h"
#include "read/reader.h"
#include "util/catch.h"

/* No more rows than this wait for the stages at once. */
#define SC_FLUSH_ROWS 1000

typedef struct ScLoad ScLoad;
typedef struct ScTarget ScTarget;

/* A row that has passed its checks, in the row type of its target. */
typedef struct ScLoadRow
{
	/*
	 * This is a slot only so that an array of rows can go to
	 * heap_multi_insert().  It has no descriptor, and must never be cleared.
	 */
	HeapTupleTableSlot carrier;

	ScRowOrigin origin;

	/*
	 * Under on_conflict a row can outlive its batch, and then only the
	 * position of its origin is good.  If it can be rejected, this is a copy
	 * of its line.
	 */
	const bytea *kept_line;

	List *recheck; /* deferrable indexes that may be violated */

	/* These belong to stages.c. */
	ScTarget *target;
	struct ScLoadRow *next;
} ScLoadRow;

/* A row's tuple, which lasts until the stages are done with its set. */
static inline HeapTuple
sc_row_tuple(ScLoadRow *row)
{
	return &row->carrier.tupdata;
}

/*
 * Rows of one target and of one batch of the reader, in the order of the
 * input.  A stage takes a row out by closing the gap.
 */
typedef struct ScRowSet
{
	ScLoadRow **rows;
	int count;
} ScRowSet;

typedef struct ScLoadStage
{
	/*
	 * Prepare for a table or partition, before its first set.  Return the
	 * state for the other callbacks, or NULL if there is nothing to do there.
	 * *shared is the stage's own for the whole load, and starts as NULL.  The
	 * current memory context lasts for the load.
	 */
	void *(*open)(ScTarget *target, void **shared);

	/*
	 * Work on a set, which is not empty.  The current memory context is reset
	 * once all the stages have had it.  The work may be put off until
	 * settle(), but then the tuples will be gone, and so will the chance to
	 * reject a row.  Positions remain good.
	 */
	void (*process)(void *state, ScRowSet *set);

	/*
	 * Do all work that was put off.  This is called before any trigger runs
	 * and at the end, and may be NULL.
	 */
	void (*settle)(void *state);

	/* The load has succeeded: release pins and the like.  This may be NULL. */
	void (*close)(void *state);

	/*
	 * The load has failed: release what an abort would not, such as threads.
	 * This gets *shared, if that is set, must raise no error, and may be NULL.
	 */
	void (*abort)(void *shared);
} ScLoadStage;

/* The stages, in the order in which a set passes them. */
typedef enum ScStageId
{
	SC_STAGE_CONFLICTS,
	SC_STAGE_FOREIGN_KEYS,
	SC_STAGE_HEAP, /* from here on, each tuple has its t_self */
	SC_STAGE_INDEXES,
	SC_STAGE_TRIGGERS,
	SC_NUM_STAGES
} ScStageId;

extern const ScLoadStage sc_conflict_stage;
extern const ScLoadStage sc_foreign_key_stage;
extern const ScLoadStage sc_heap_stage;
extern const ScLoadStage sc_index_stage;
extern const ScLoadStage sc_trigger_stage;

/* A table or partition that receives rows. */
struct ScTarget
{
	ScLoad *load;
	ResultRelInfo *info;
	Relation rel;
	TupleConversionMap *map; /* from the root's row type, or NULL */

	/* If not, each set is one row, and is settled at once. */
	bool batches;

	/* Must its rows wait no longer than they would in core's buffer? */
	bool keeps_cores_pace;

	/* What happens to a row before the stages */
	bool has_before_trigger;
	struct ScWatch *watch; /* over those, if the target takes batches */
	bool checks_partition;
	bool checks_tuples; /* is there more to check than NOT NULL? */
	bool checks_nulls;
	ScCatchLevel catch_level; /* for those checks */

	/* These belong to stages.c. */
	TupleTableSlot *slot; /* NULL until the stages are open */
	void *stages[SC_NUM_STAGES];
	bool is_waiting;  /* has it any rows that wait? */
	ScLoadRow *first; /* their chain, during a flush of several targets */
	bool unsettled;
};

/* The rows that wait for the stages.  This belongs to stages.c. */
typedef struct ScWaitingRows
{
	ScLoadRow *rows; /* room for SC_FLUSH_ROWS */
	int count;
	int prepared;		  /* how many of the array's carriers are set up */
	uint32 longest;		  /* of their tuples */
	List *targets;		  /* those that have any */
	MemoryContext memory; /* for tuples that are not the reader's */
	size_t bytes;		  /* of those tuples */
	size_t paced_bytes;	  /* of all tuples of targets that keep core's pace */
} ScWaitingRows;

struct ScLoad
{
	const ScLoadSpec *spec;
	ScReader *reader;
	ScLoadResult *result;
	ScBatching batching; /* may any target take more than a row at a time? */

	ParseState *pstate;
	Node *where; /* an AND list, or NULL */
	EState *estate;
	ModifyTableState *mtstate;
	TransitionCaptureState *transitions;
	SubTransactionId subtransaction; /* all stages run in this one */
	CommandId command;
	int table_options;
	ScTarget *root;

	/* Does updating a row of any target so far run a trigger or condition? */
	bool updates_run_code;

	/* These belong to stages.c. */
	ScWaitingRows waiting;
	int source; /* the one whose rows are being counted */
	uint64 excluded;
	List *opened;	 /* the targets whose stages are open */
	List *unsettled; /* those that have had a set since they were settled */
	void *shared[SC_NUM_STAGES];
};

/* ---- For the stages (stages.c) ---- */

/* The target's slot, holding the row, until the next call for that target. */
extern TupleTableSlot *sc_row_slot(ScTarget *target, ScLoadRow *row);

/*
 * Set up a row that does not come from the loop, all but its tuple and origin.
 */
extern void sc_prepare_row(ScLoadRow *row);

/* Set a row aside, as having caused this error.  There must be a sink. */
extern void sc_reject_row(ScLoad *load, const ScLoadRow *row,
						  const ErrorData *error);

/* Count rows that have been written, and report the progress. */
extern void sc_count_rows(ScLoad *load, int inserted, int updated);

/* Likewise for rows that are left out though nothing is wrong with them. */
extern void sc_count_excluded(ScLoad *load, uint64 rows);

/* Pass a set through the stages from "first" to "last". */
extern void sc_run_stages(ScTarget *target, ScRowSet *set, ScStageId first,
						  ScStageId last);

/* Have one stage do the work that it has put off, for every target. */
extern void sc_settle_stage(ScLoad *load, ScStageId id);

/* ---- For the loop (stages.c) ---- */

extern void sc_stages_begin(ScLoad *load);

/* The reader has a new batch, which may be the first of another source. */
extern void sc_stages_begin_batch(ScLoad *load);

/* Pass the waiting rows through the stages. */
extern void sc_stages_flush(ScLoad *load);

/* Do that, and then all the work that the stages have put off. */
extern void sc_stages_settle(ScLoad *load);

/* For sc_stages_add() alone: see to what few rows need. */
extern void sc_stages_follow_up(ScLoadRow *row);

/*
 * Let a row wait for the stages, which run if it is the last that may.  Its
 * tuple is the reader's, or else in load->waiting.memory.
 *
 * The origin is copied a member at a time, as the reader has just stored it.
 * A wider load would have to wait for those stores to reach the cache.
 */
static inline void
sc_stages_add(ScTarget *target, const HeapTupleData *tuple,
			  const ScRowOrigin *origin)
{
	ScWaitingRows *waiting = &target->load->waiting;
	ScLoadRow *row = &waiting->rows[waiting->count++];

	Assert(waiting->count <= SC_FLUSH_ROWS);
	sc_row_tuple(row)->t_len = tuple->t_len;
	sc_row_tuple(row)->t_data = tuple->t_data;
	row->origin.position = origin->position;
	row->origin.record = origin->record;
	row->recheck = NIL;
	row->target = target;
	waiting->longest = Max(waiting->longest, tuple->t_len);

	if (unlikely(waiting->count > waiting->prepared ||
				 waiting->count == SC_FLUSH_ROWS || !target->is_waiting ||
				 target->keeps_cores_pace))
		sc_stages_follow_up(row);
}

extern void sc_stages_close(ScLoad *load);
extern void sc_stages_abort(ScLoad *load);

/* ---- Elsewhere ---- */

/* target.c: the target for a result relation, which is made at first use. */
extern ScTarget *sc_target_for(ScLoad *load, ResultRelInfo *info);

/* method.c: as far as a table's kind and BEFORE ROW triggers decide it */
extern ScBatching sc_table_batching(Relation rel);

/* conflicts.c: raise the error for a table that on_conflict cannot serve. */
extern void sc_refuse_conflicts(Relation rel);

/*
 * conflicts.c: before any trigger fires, find the key of on_conflict update
 * and check its privileges.  Then fire its BEFORE STATEMENT triggers, and at
 * the end queue those for AFTER.
 */
extern void sc_conflicts_begin(ScLoad *load);
extern void sc_conflicts_announce(ScLoad *load);
extern void sc_conflicts_end(ScLoad *load);

#endif /* SC_LOAD_STAGE_STAGE_H */
