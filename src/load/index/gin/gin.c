/*-------------------------------------------------------------------------
 *
 * gin.c
 *	  Gathering the keys of many rows for a GIN index.
 *
 * The server gathers keys in a red-black tree, and sorts those of each row
 * before that.  A hash table on their bytes needs no call of the operator
 * class beyond the one that extracts them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_am.h"
#include "common/hashfn.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "load/index/gin/batch.h"
#include "load/index/gin/gin.h"
#include "load/index/kind/sort.h"

/* A key up to this size is certain to fit in an index tuple. */
#define SAFE_KEY_SIZE (GinMaxItemSize - 64)

typedef struct KeySlot
{
	ScGinKey *key;
	uint32 hash;
	char status;
} KeySlot;

/* While the table is this small it is kept sparse, for shorter searches. */
#define SPARSE_TABLE_SLOTS 16384

/* This is set aside for a key: for the table to double, or for the flush. */
#define KEY_RESERVE (3 * sizeof(KeySlot))

static inline uint32
hash_key(const ScGinKey *key)
{
	uint32 hash =
		key->size > 0
			? hash_bytes((const unsigned char *) DatumGetPointer(key->value),
						 (int) key->size)
			: murmurhash32(murmurhash32((uint32) (key->value >> 32)) ^
						   (uint32) key->value);

	return hash + key->column;
}

static inline bool
keys_identical(const ScGinKey *a, const ScGinKey *b)
{
	if (a->size != b->size || a->column != b->column ||
		a->category != b->category)
		return false;
	if (a->size == 0)
		return a->value == b->value;
	return memcmp(DatumGetPointer(a->value), DatumGetPointer(b->value),
				  a->size) == 0;
}

#define SH_PREFIX key_table
#define SH_ELEMENT_TYPE KeySlot
#define SH_KEY_TYPE ScGinKey *
#define SH_KEY key
#define SH_HASH_KEY(table, key) hash_key(key)
#define SH_EQUAL(table, a, b) keys_identical(a, b)
#define SH_STORE_HASH
#define SH_GET_HASH(table, slot) ((slot)->hash)
#define SH_SCOPE static inline pg_attribute_unused()
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static ScIndexBatch *
open_gin(const ScIndexBatch *base)
{
	ScGinBatch *batch;

	if (base->index->rd_rel->relam != GIN_AM_OID)
		return NULL;
	batch = palloc(sizeof(ScGinBatch));
	*batch = (ScGinBatch){.base = *base, .state = palloc(sizeof(GinState))};
	initGinState(batch->state, base->index);
	return &batch->base;
}

static void
begin_gathering(ScGinBatch *batch)
{
	ScGinGathered *gathered = &batch->gathered;
	ScBatchPool *pool = batch->base.pool;

	/* Blocks start small, for there may be thousands of partitions. */
	gathered->memory = GenerationContextCreate(pool->context,
											   "simdcopy GIN entries", 0,
											   ALLOCSET_SMALL_INITSIZE,
											   (Size) 64 * 1024);
	gathered->row_memory = AllocSetContextCreate(gathered->memory,
												 "simdcopy GIN row",
												 ALLOCSET_DEFAULT_SIZES);
	gathered->table = key_table_create(gathered->memory, 16, NULL);
}

/* About the size of the index tuple that holds a key. */
static inline Size
tuple_size(const ScGinKey *key)
{
	return sizeof(IndexTupleData) + MAXALIGN(Max(key->size, 1));
}

static pg_noinline ScGinKey *
enter_key(ScGinBatch *batch, const ScGinKey *sought, uint32 hash)
{
	ScGinGathered *gathered = &batch->gathered;
	key_table_hash *table = gathered->table;
	ScGinKey *key;
	bool found;

	/* If the key is too long, the error has to come while its row is here. */
	if (sought->size > SAFE_KEY_SIZE)
		(void) GinFormTuple(batch->state, sought->column, sought->value,
							sought->category, NULL, 0, 0, true);

	key = MemoryContextAlloc(gathered->memory,
							 MAXALIGN(sizeof(ScGinKey)) + sought->size);
	*key = *sought;
	if (key->size > 0)
		key->value = PointerGetDatum(
			memcpy((char *) key + MAXALIGN(sizeof(ScGinKey)),
				   DatumGetPointer(sought->value), key->size));

	if (table->size < SPARSE_TABLE_SLOTS && table->members > table->size / 4)
		key_table_grow(table, table->size * 2);
	(void) key_table_insert_hash(table, key, hash, &found);
	Assert(!found);

	key->older = gathered->newest_key;
	gathered->newest_key = key;
	gathered->nkeys++;
	gathered->key_bytes += tuple_size(key);
	return key;
}

/* Add a key to the newest row, unless it has that already. */
static inline void
add_key(ScGinBatch *batch, ScGinKey *sought, ScGinKey **keys, uint32 *nkeys)
{
	ScGinGathered *gathered = &batch->gathered;
	uint32 hash = hash_key(sought);
	KeySlot *slot = key_table_lookup_hash(gathered->table, sought, hash);
	ScGinKey *key = slot != NULL ? slot->key : enter_key(batch, sought, hash);

	if (key->last_row == gathered->nrows)
		return;
	key->last_row = gathered->nrows;
	key->count++;
	keys[(*nkeys)++] = key;
	gathered->entry_bytes += tuple_size(key);
}

/* What the operator class has made of one column's value. */
typedef struct Extracted
{
	Datum *values;
	bool *nulls; /* NULL if there are none */
	int32 count;
} Extracted;

static Extracted
extract_keys(GinState *state, int column, Datum value)
{
	Extracted keys = {0};

	keys.values = (Datum *) DatumGetPointer(FunctionCall3Coll(
		&state->extractValueFn[column], state->supportCollation[column], value,
		PointerGetDatum(&keys.count), PointerGetDatum(&keys.nulls)));
	if (keys.values == NULL || keys.count < 0)
		keys.count = 0;
	return keys;
}

static void
add_column(ScGinBatch *batch, int column, const Extracted *extracted,
		   bool isnull, ScGinKey **keys, uint32 *nkeys)
{
	Form_pg_attribute type = TupleDescAttr(batch->state->origTupdesc, column);
	const ScGinKey placeholder = {.column = (OffsetNumber) (column + 1)};
	ScGinKey key = placeholder;

	/* A scan of the whole index must find a row that has no keys, too. */
	if (extracted->count == 0)
	{
		key.category = isnull ? GIN_CAT_NULL_ITEM : GIN_CAT_EMPTY_ITEM;
		add_key(batch, &key, keys, nkeys);
	}

	for (int i = 0; i < extracted->count; i++)
	{
		key = placeholder;
		if (extracted->nulls != NULL && extracted->nulls[i])
			key.category = GIN_CAT_NULL_KEY;
		else
		{
			key.category = GIN_CAT_NORM_KEY;
			key.value = extracted->values[i];
			if (type->attlen == -1)
			{
				if (VARATT_IS_EXTERNAL(DatumGetPointer(key.value)))
					key.value = PointerGetDatum(PG_DETOAST_DATUM(key.value));
				key.size = VARSIZE_ANY(DatumGetPointer(key.value));
			}
			else if (!type->attbyval)
				key.size = (uint32) datumGetSize(key.value, false,
												 type->attlen);
		}
		add_key(batch, &key, keys, nkeys);
	}
}

static void
keep_row(ScGinBatch *batch, ScGinKey **keys, uint32 nkeys, ItemPointer tid,
		 uint64 position)
{
	ScGinGathered *gathered = &batch->gathered;
	ScGinRow *row = MemoryContextAlloc(gathered->memory,
									   offsetof(ScGinRow, keys) +
										   nkeys * sizeof(ScGinKey *));
	Size size;

	row->next = NULL;
	row->position = position;
	row->tid = *tid;
	row->nkeys = nkeys;
	memcpy(row->keys, keys, nkeys * sizeof(ScGinKey *));
	if (gathered->first == NULL)
		gathered->first = row;
	else
		gathered->last->next = row;
	gathered->last = row;

	batch->base.count += nkeys;
	size = MemoryContextMemAllocated(gathered->memory, false) +
		   ALLOCSET_DEFAULT_INITSIZE + gathered->nkeys * KEY_RESERVE +
		   gathered->nrows * SC_SORT_ROOM;
	if (size > batch->base.size)
		sc_batch_charge(&batch->base, size - batch->base.size);
}

static void
add_gin_entries(ScIndexBatch *base, Datum *values, bool *nulls,
				ItemPointer tid, uint64 position)
{
	ScGinBatch *batch = (ScGinBatch *) base;
	int ncolumns = batch->state->origTupdesc->natts;
	Extracted columns[INDEX_MAX_KEYS];
	Size most = 0;
	ScGinKey **keys;
	uint32 nkeys = 0;
	MemoryContext old;

	if (batch->gathered.memory == NULL)
		begin_gathering(batch);
	old = MemoryContextSwitchTo(batch->gathered.row_memory);

	for (int i = 0; i < ncolumns; i++)
	{
		columns[i] = nulls[i] ? (Extracted){0}
							  : extract_keys(batch->state, i, values[i]);
		most += Max(columns[i].count, 1);
	}

	keys = palloc(most * sizeof(ScGinKey *));
	batch->gathered.nrows++;
	for (int i = 0; i < ncolumns; i++)
		add_column(batch, i, &columns[i], nulls[i], keys, &nkeys);
	keep_row(batch, keys, nkeys, tid, position);

	MemoryContextSwitchTo(old);
	MemoryContextReset(batch->gathered.row_memory);
}

static void
discard_gin_entries(ScIndexBatch *base)
{
	ScGinBatch *batch = (ScGinBatch *) base;

	if (batch->gathered.memory != NULL)
		MemoryContextDelete(batch->gathered.memory);
	batch->gathered = (ScGinGathered){0};
}

static char *
describe_gin(const ScIndexBatch *base)
{
	const ScGinBatch *batch = (const ScGinBatch *) base;

	return psprintf("keys: " UINT64_FORMAT ", merged: " UINT64_FORMAT
					", pending: " UINT64_FORMAT,
					batch->keys, batch->merged, batch->pending);
}

const ScIndexKind sc_gin_kind = {
	.flush_room = sizeof(ItemPointerData),
	.open = open_gin,
	.add = add_gin_entries,
	.flush = sc_gin_flush,
	.discard = discard_gin_entries,
	.describe = describe_gin,
};
