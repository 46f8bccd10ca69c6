/*-------------------------------------------------------------------------
 *
 * insert.h
 *	  Our own insert loop for COPY FROM.
 *
 *	method.c	which loop a statement gets
 *	insert.c	what happens to each row
 *	buffer.c	rows waiting for table_multi_insert()
 *	conflict.c	on_conflict nothing
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_INSERT_H
#define SC_INSERT_H

#include "access/heapam.h"
#include "executor/execPartition.h"

#include "read/reader.h"

typedef enum ScInsertMethod
{
	SC_INSERT_CORE,	 /* core's CopyFrom() */
	SC_INSERT_BATCH, /* ours, many rows at a time */
	SC_INSERT_ROW	 /* ours, one at a time, for options that core lacks */
} ScInsertMethod;

/* Core's limits, so that pages, WAL and errors come out as with core. */
#define SC_FLUSH_ROWS 1000
#define SC_FLUSH_BYTES 65535

/* Room for the copied tuples of a usual flush, kept from one to the next. */
#define SC_COPIES_SIZE ((Size) 256 * 1024)

/* A table or partition that receives rows. */
typedef struct ScTarget
{
	ResultRelInfo *info;
	TupleConversionMap *map; /* from the root's row type, or NULL */
	bool batches;			 /* may its rows be buffered? */
	bool has_before_trigger;
	bool resolves_conflicts;
	bool checks_tuples; /* is there more to check than NOT NULL? */
	bool checks_nulls;
	ScGuardKind guard;

	BulkInsertState bistate; /* while it is in ScInserter.buffered */
	TupleTableSlot *slot;	 /* for index entries and triggers */
	int first;				 /* its chain of pending rows, or -1 */
	int last;
} ScTarget;

typedef struct ScPending
{
	uint64 lineno;
	int next;	   /* the target's next row, or -1 */
	bool borrowed; /* is its tuple still in the reader's memory? */
} ScPending;

typedef struct ScInserter
{
	ScReader *reader;
	ScInsertMethod method;
	EState *estate;
	ModifyTableState *mtstate;
	PartitionTupleRouting *routing; /* NULL unless partitioned */
	TransitionCaptureState *transitions;
	ExprState *where;
	CommandId command;
	int table_options;

	ScTarget *root;
	TupleTableSlot *tuple_slot;	 /* for a row that is a complete tuple */
	TupleTableSlot *values_slot; /* for any other */
	ScTarget *last_single;		 /* where single_bistate was last used */
	BulkInsertState single_bistate;
	uint64 inserted;
	uint64 excluded;

	/* buffer.c */
	List *buffered; /* targets, in the order in which they are flushed */
	MemoryContext copies;
	int npending;
	size_t pending_bytes;
	int ncarriers;
	HeapTupleTableSlot *carriers[SC_FLUSH_ROWS];
	ScPending pending[SC_FLUSH_ROWS];
} ScInserter;

/* method.c */
extern ScInsertMethod sc_choose_insert_method(const ScReader *reader);
extern bool sc_table_takes_batches(Relation rel);

/* insert.c: returns the number of rows inserted. */
extern uint64 sc_insert_rows(ScReader *reader, ScInsertMethod method);

/* buffer.c: a borrowed tuple is the reader's; any other is in "copies". */
extern void sc_buffer_row(ScInserter *inserter, ScTarget *target,
						  const HeapTupleData *tuple, bool borrowed);
extern void sc_flush_rows(ScInserter *inserter, ScTarget *current);
extern void sc_copy_borrowed_rows(void *arg);
extern void sc_close_buffers(ScInserter *inserter);

/* conflict.c */
extern void sc_refuse_conflicts(Relation rel);
extern void sc_prepare_for_conflicts(ScTarget *target);

/* Returns false, having inserted nothing, if the row has a conflict. */
extern bool sc_insert_unless_conflict(ScInserter *inserter, ScTarget *target,
									  TupleTableSlot *slot, List **recheck);

#endif /* SC_INSERT_H */
