/*-------------------------------------------------------------------------
 *
 * plan.c
 *	  Decide which values of a tuple are compressed, and which move out of it.
 *
 * This uses the server's declarations but none of its code, and runs on helper
 * threads.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <lz4.h>

#include "access/detoast.h"
#include "access/heaptoast.h"
#include "access/toast_internals.h"
#include "catalog/pg_type.h"

#include "toast/pglz_encode.h"
#include "toast/plan.h"

/* This is the state of the decisions about one tuple. */
typedef struct Toaster
{
	const ScToastRules *rules;
	ScToastValue *values;
	ScToastCompressor compress;
	void *arg;
	size_t data_size; /* of the tuple, were it formed now */
	bool changed;
} Toaster;

/* Find the values of a tuple, as heap_deform_tuple() would. */
static void
locate_values(const ScToastRules *rules, const HeapTupleHeaderData *tuple,
			  ScToastValue *values)
{
	const char *data = (const char *) tuple + tuple->t_hoff;
	bool has_nulls = (tuple->t_infomask & HEAP_HASNULL) != 0;
	size_t offset = 0;

	Assert(HeapTupleHeaderGetNatts(tuple) == rules->ncolumns);
	Assert(!(tuple->t_infomask & HEAP_HASEXTERNAL));

	for (int i = 0; i < rules->ncolumns; i++)
	{
		const ScToastColumn *column = &rules->columns[i];

		values[i] = (ScToastValue){0};
		if (has_nulls && att_isnull(i, tuple->t_bits))
			continue;
		offset = att_align_pointer(offset, column->align, column->len,
								   data + offset);
		values[i].data = data + offset;
		values[i].size = att_addlength_pointer(0, column->len, data + offset);
		offset += values[i].size;
	}
}

/* Work out the size of the tuple's data, as heap_compute_data_size() would. */
static void
measure(Toaster *toaster)
{
	size_t size = 0;

	for (int i = 0; i < toaster->rules->ncolumns; i++)
	{
		const ScToastColumn *column = &toaster->rules->columns[i];
		const ScToastValue *value = &toaster->values[i];

		if (value->data == NULL)
			continue;
		if (value->moves)
			size += TOAST_POINTER_SIZE;
		else if (column->len == -1 && VARATT_IS_SHORT(value->data))
			size += value->size;
		else
			size = att_align_nominal(size, column->align) + value->size;
	}
	toaster->data_size = size;
}

/*
 * Return the column of the largest value that is still in the tuple, or -1.
 * Columns with storage MAIN are looked at apart from the others.  The first of
 * equals wins, and a value no larger than a TOAST pointer is never worth it.
 */
static int
find_largest(const Toaster *toaster, bool main_storage, bool to_compress)
{
	size_t largest_size = MAXALIGN(TOAST_POINTER_SIZE);
	int largest = -1;

	for (int i = 0; i < toaster->rules->ncolumns; i++)
	{
		const ScToastColumn *column = &toaster->rules->columns[i];
		const ScToastValue *value = &toaster->values[i];

		if (value->size <= largest_size || value->moves || column->len != -1 ||
			column->storage == TYPSTORAGE_PLAIN ||
			(column->storage == TYPSTORAGE_MAIN) != main_storage)
			continue;
		if (to_compress && (value->tried || VARATT_IS_COMPRESSED(value->data)))
			continue;
		largest = i;
		largest_size = value->size;
	}
	return largest;
}

static void
try_to_compress(Toaster *toaster, int index)
{
	const ScToastColumn *column = &toaster->rules->columns[index];
	ScToastValue *value = &toaster->values[index];
	const char *compressed;

	value->tried = true;
	if (column->storage == TYPSTORAGE_EXTERNAL)
		return;
	compressed = toaster->compress(toaster->arg, value->data,
								   CompressionMethodIsValid(column->method)
									   ? column->method
									   : toaster->rules->default_method);
	if (compressed == NULL)
		return;
	value->data = compressed;
	value->size = VARSIZE(compressed);
	toaster->changed = true;
	measure(toaster);
}

static void
move_out(Toaster *toaster, int index)
{
	Assert(toaster->rules->has_toast_table);
	toaster->values[index].moves = true;
	toaster->changed = true;
	measure(toaster);
}

/*
 * Compress values, the largest first, until the data fits in "room".  A value
 * that exceeds the room all by itself will have to go anyway.  Unless its
 * storage is MAIN it goes at once, which may spare the smaller ones.
 */
static void
compress_until_fit(Toaster *toaster, size_t room, bool main_storage)
{
	while (toaster->data_size > room)
	{
		int index = find_largest(toaster, main_storage, true);

		if (index < 0)
			break;
		try_to_compress(toaster, index);
		if (!main_storage && toaster->values[index].size > room &&
			toaster->rules->has_toast_table)
			move_out(toaster, index);
	}
}

/* Move values out, the largest first, until the data fits in "room". */
static void
move_until_fit(Toaster *toaster, size_t room, bool main_storage)
{
	while (toaster->data_size > room && toaster->rules->has_toast_table)
	{
		int index = find_largest(toaster, main_storage, false);

		if (index < 0)
			break;
		move_out(toaster, index);
	}
}

bool
sc_toast_decide(const ScToastRules *rules, const HeapTupleHeaderData *tuple,
				ScToastValue *values, ScToastCompressor compress, void *arg)
{
	Toaster toaster = {rules, values, compress, arg, 0, false};

	/*
	 * A large null bitmap can exceed a small target.  The difference then
	 * wraps around and everything seems to fit, just as it does in the server.
	 */
	size_t room = rules->target - tuple->t_hoff;

	locate_values(rules, tuple, values);
	measure(&toaster);

	compress_until_fit(&toaster, room, false);
	move_until_fit(&toaster, room, false);
	compress_until_fit(&toaster, room, true);

	/* Values with storage MAIN leave only if the row would not fit a page. */
	move_until_fit(&toaster, TOAST_TUPLE_TARGET_MAIN - tuple->t_hoff, true);
	return toaster.changed;
}

size_t
sc_toast_room(const char *value, char method)
{
	size_t len = VARSIZE_ANY_EXHDR(value);

	if (method == TOAST_PGLZ_COMPRESSION)
		len = sc_pglz_limit(len);
	else
		len = LZ4_COMPRESSBOUND(len);
	return VARHDRSZ_COMPRESSED + len + SC_PADDING;
}

bool
sc_toast_compress(const char *value, char method, char *dest)
{
	int len = (int) VARSIZE_ANY_EXHDR(value);
	char *payload = dest + VARHDRSZ_COMPRESSED;
	ToastCompressionId id;
	size_t size;

	if (method == TOAST_PGLZ_COMPRESSION)
	{
		id = TOAST_PGLZ_COMPRESSION_ID;
		size = sc_pglz_encode(VARDATA_ANY(value), len, payload);
	}
	else
	{
		Assert(method == TOAST_LZ4_COMPRESSION);
		id = TOAST_LZ4_COMPRESSION_ID;
		size = LZ4_compress_default(VARDATA_ANY(value), payload, len,
									LZ4_COMPRESSBOUND(len));
	}

	/* The server wants three bytes saved, which alignment might cost. */
	if (size == 0 || VARHDRSZ_COMPRESSED + size + 3 > (size_t) len)
		return false;
	SET_VARSIZE_COMPRESSED(dest, VARHDRSZ_COMPRESSED + size);
	TOAST_COMPRESS_SET_SIZE_AND_COMPRESS_METHOD(dest, len, id);
	return true;
}

/* This is where sc_compress_ahead() collects its results. */
typedef struct Results
{
	const ScCompressed *list;
	char *unused;
	const char *limit;
} Results;

/*
 * This ScToastCompressor adds to Results.  What has no room is left for later.
 */
static const char *
compress_and_note(void *arg, const char *value, char method)
{
	Results *results = arg;
	ScCompressed *entry = (ScCompressed *) MAXALIGN(results->unused);
	char *dest = (char *) (entry + 1);

	if (results->limit - dest < (ptrdiff_t) sc_toast_room(value, method))
		return NULL;
	*entry = (ScCompressed){results->list, value, NULL, method};
	results->list = entry;
	results->unused = dest;
	if (sc_toast_compress(value, method, dest))
	{
		entry->result = dest;
		results->unused += VARSIZE(dest);
	}
	return entry->result;
}

const ScCompressed *
sc_compress_ahead(const ScToastRules *rules, const HeapTupleHeaderData *tuple,
				  char **unused, const char *limit)
{
	ScToastValue values[MaxHeapAttributeNumber];
	Results results = {NULL, *unused, limit};

	sc_toast_decide(rules, tuple, values, compress_and_note, &results);
	*unused = results.unused;
	return results.list;
}
