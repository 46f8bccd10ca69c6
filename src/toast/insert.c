/*-------------------------------------------------------------------------
 *
 * insert.c
 *	  Insert tuples that need TOAST, without the server's toaster.
 *
 * plan.c makes the decisions, and chunks.c stores what moves out of line.  The
 * order of events is the server's: the chunks of all rows come first, and then
 * one multi-insert of the rows.  Logical decoding relies on it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/heaptoast.h"
#include "access/toast_compression.h"
#include "access/toast_internals.h"
#include "catalog/catalog.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/value.h"
#include "storage/ipc.h"
#include "utils/rel.h"

#include "toast/chunks.h"
#include "toast/insert.h"
#include "pure.h"

/* This is the state of one call of sc_toast_insert(). */
typedef struct Toasting
{
	Relation rel;
	const ScToastRules *rules;
	CommandId command;
	int options;
	ScToastCounts *counts;
	ScToastTable *table;	   /* opened for the first value that moves */
	const ScCompressed *ahead; /* of the current row */

	/* Each of these has an element for each column. */
	ScToastValue *decided;
	Datum *values;
	bool *nulls;
} Toasting;

/* A server without lz4 must get to raise its error if a column asks for it. */
static bool
is_supported(char method)
{
#ifdef USE_LZ4
	if (method == TOAST_LZ4_COMPRESSION)
		return true;
#endif
	return method == TOAST_PGLZ_COMPRESSION ||
		   !CompressionMethodIsValid(method);
}

ScToastRules *
sc_toast_rules(Relation rel)
{
	TupleDesc desc = RelationGetDescr(rel);
	ScToastRules *rules = palloc(offsetof(ScToastRules, columns) +
								 desc->natts * sizeof(ScToastColumn));
	bool toastable = false;

	/*
	 * Inserting into a system catalog reads the tuples' columns, to invalidate
	 * caches, so insert_toasted() must not hide those.
	 */
	if (IsCatalogRelation(rel))
		return NULL;

	/* A partitioned table has no storage, so we guess at its partitions'. */
	if (rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
	{
		rules->target = TOAST_TUPLE_TARGET;
		rules->has_toast_table = true;
	}
	else
	{
		rules->target = RelationGetToastTupleTarget(rel, TOAST_TUPLE_TARGET);
		rules->has_toast_table = OidIsValid(rel->rd_rel->reltoastrelid);
	}
	rules->default_method = (char) default_toast_compression;
	rules->ncolumns = desc->natts;

	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute att = TupleDescAttr(desc, i);

		if (!is_supported(att->attcompression))
			return NULL;
		rules->columns[i] = (ScToastColumn){att->attlen, att->attbyval,
											att->attalign, att->attstorage,
											att->attcompression};
		toastable |= att->attlen == -1 && att->attstorage != TYPSTORAGE_PLAIN;
	}
	return toastable ? rules : NULL;
}

/*
 * This ScToastCompressor takes a result from ahead of time if there is one.
 * Values are recognized by their bytes, since the tuple may have been formed
 * anew, with defaults or in a partition's order.
 */
static const char *
recall_or_compress(void *arg, const char *value, char method)
{
	Toasting *toasting = arg;
	size_t size = VARSIZE_ANY(value);
	char *dest;

	for (const ScCompressed *c = toasting->ahead; c != NULL; c = c->next)
	{
		if (c->method == method && VARSIZE_ANY(c->original) == size &&
			(c->original == value || memcmp(c->original, value, size) == 0))
		{
			toasting->counts->ahead++;
			return c->result;
		}
	}

	CHECK_FOR_INTERRUPTS();
	toasting->counts->late++;
	dest = palloc_extended(sc_toast_room(value, method), MCXT_ALLOC_HUGE);
	if (sc_toast_compress(value, method, dest))
		return dest;
	pfree(dest);
	return NULL;
}

/* Form a tuple by the decisions, and store the values that move out of it. */
static HeapTuple
form_toasted(Toasting *toasting)
{
	for (int i = 0; i < toasting->rules->ncolumns; i++)
	{
		const ScToastColumn *column = &toasting->rules->columns[i];
		const ScToastValue *value = &toasting->decided[i];

		toasting->nulls[i] = value->data == NULL;
		if (value->moves)
		{
			if (toasting->table == NULL)
				toasting->table = sc_toast_table_open(toasting->rel,
													  toasting->command,
													  toasting->options);
			toasting->values[i] = sc_toast_table_add(toasting->table,
													 value->data);
		}
		else if (value->data != NULL)
			toasting->values[i] = fetch_att(value->data, column->by_value,
											column->len);
	}
	return heap_form_tuple(RelationGetDescr(toasting->rel), toasting->values,
						   toasting->nulls);
}

/*
 * Every value takes at least a byte, so any tuple can be read as that many
 * booleans.
 */
TupleDesc
sc_toast_stand_in(Relation rel)
{
	List *names = NIL;
	List *types = NIL;
	List *typmods = NIL;
	List *collations = NIL;

	for (int i = 0; i < RelationGetDescr(rel)->natts; i++)
	{
		names = lappend(names, makeString("hidden"));
		types = lappend_oid(types, BOOLOID);
		typmods = lappend_int(typmods, -1);
		collations = lappend_oid(collations, InvalidOid);
	}
	return BuildDescFromLists(names, types, typmods, collations);
}

typedef struct HiddenColumns
{
	Relation rel;
	TupleDesc desc;
} HiddenColumns;

static void
restore_columns(int code, Datum arg)
{
	HiddenColumns *hidden = (HiddenColumns *) DatumGetPointer(arg);

	hidden->rel->rd_att = hidden->desc;
}

/*
 * Insert tuples that have been through TOAST already.
 *
 * heap_multi_insert() has no option to skip its toaster.  That would take our
 * TOAST pointers for another table's, fetch the values and store them again,
 * and it would have another go at what we found not to compress.  But it is
 * the only part of the insert that looks at the table's columns, and it
 * returns a tuple untouched if none of them has a variable length.  So for
 * this one call the relation has a descriptor of that kind.
 *
 * Nothing else can see that.  The call runs no user code and, with the toaster
 * idle, opens no relation, so it does not process invalidations either.  The
 * descriptor is put back even on FATAL, before the transaction is aborted.
 */
static void
insert_toasted(Toasting *toasting, TupleDesc stand_in, TupleTableSlot **slots,
			   int count, BulkInsertState bistate)
{
	Relation rel = toasting->rel;
	HiddenColumns hidden = {rel, rel->rd_att};

	PG_ENSURE_ERROR_CLEANUP(restore_columns, PointerGetDatum(&hidden));
	{
		rel->rd_att = stand_in;
		heap_multi_insert(rel, slots, count, toasting->command,
						  toasting->options, bistate);
		Assert(rel->rd_att == stand_in);
	}
	PG_END_ENSURE_ERROR_CLEANUP(restore_columns, PointerGetDatum(&hidden));
	restore_columns(0, PointerGetDatum(&hidden));
}

static HeapTuple
tuple_of(TupleTableSlot *slot)
{
	Assert(TTS_IS_HEAPTUPLE(slot) && TTS_SHOULDFREE(slot));
	return ((HeapTupleTableSlot *) slot)->tuple;
}

/*
 * A default can yield a pointer into another table's TOAST.  That is rare, so
 * we leave such rows and their neighbours to the server.
 */
bool
sc_should_toast(TupleTableSlot **slots, int count)
{
	bool any_long = false;

	for (int i = 0; i < count; i++)
	{
		HeapTuple tuple = tuple_of(slots[i]);

		if (HeapTupleHasExternal(tuple))
			return false;
		any_long |= tuple->t_len > TOAST_TUPLE_THRESHOLD;
	}
	return any_long;
}

void
sc_toast_insert(Relation rel, ScToastRules *rules, TupleDesc stand_in,
				TupleTableSlot **slots, const ScCompressed *const *ahead,
				int count, CommandId command, int options,
				BulkInsertState bistate, ScToastCounts *counts)
{
	Toasting toasting = {.rel = rel,
						 .rules = rules,
						 .command = command,
						 .options = options,
						 .counts = counts};
	TupleTableSlot **toasted;

	Assert(rel->rd_tableam == GetHeapamTableAmRoutine());
	Assert(sc_should_toast(slots, count));

	/* A function that ran for an earlier row may have changed the setting. */
	rules->default_method = (char) default_toast_compression;

	toasting.decided = palloc(rules->ncolumns * sizeof(ScToastValue));
	toasting.values = palloc(rules->ncolumns * sizeof(Datum));
	toasting.nulls = palloc(rules->ncolumns * sizeof(bool));

	toasted = palloc(count * sizeof(TupleTableSlot *));

	for (int i = 0; i < count; i++)
	{
		HeapTuple tuple = tuple_of(slots[i]);

		toasted[i] = slots[i];
		toasting.ahead = ahead[i];
		if (tuple->t_len > TOAST_TUPLE_THRESHOLD &&
			sc_toast_decide(rules, tuple->t_data, toasting.decided,
							recall_or_compress, &toasting))
			toasted[i] = ExecStoreHeapTuple(
				form_toasted(&toasting),
				MakeSingleTupleTableSlot(RelationGetDescr(rel),
										 &TTSOpsHeapTuple),
				true);
	}
	if (toasting.table != NULL)
		sc_toast_table_close(toasting.table);

	insert_toasted(&toasting, stand_in, toasted, count, bistate);
	for (int i = 0; i < count; i++)
	{
		slots[i]->tts_tid = toasted[i]->tts_tid;
		slots[i]->tts_tableOid = toasted[i]->tts_tableOid;
		if (toasted[i] != slots[i])
			ExecDropSingleTupleTableSlot(toasted[i]);
	}
}
