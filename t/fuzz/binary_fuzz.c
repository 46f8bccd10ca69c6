/*-------------------------------------------------------------------------
 *
 * binary_fuzz.c
 *	  Binary rows and their tuples, against a plain reading of the whole input.
 *
 * However input arrives, the splitter must find exactly the well-formed rows
 * at its start, and leave all the rest for the format's routine.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "streams.h"
#include "syntax/binary/rows.h"
#include "syntax/tuple.h"

#define SETUP_BYTES 4
#define MOST_FIELDS 8

/* A field's data is NULL for a null. */
typedef struct WireRow
{
	ScText fields[MOST_FIELDS];
	const char *end;
} WireRow;

static bool
read_number(const char **at, const char *end, int size, int64 *number)
{
	if (end - *at < size)
		return false;
	*number = (*at)[0] & 0x80 ? -1 : 0;
	for (int i = 0; i < size; i++)
		*number = *number * 256 + (uint8) * (*at)++;
	return true;
}

static bool
read_row(const char *at, const char *end, uint32 nfields, WireRow *row)
{
	int64 number;

	if (!read_number(&at, end, 2, &number) || number != nfields)
		return false;
	for (uint32 i = 0; i < nfields; i++)
	{
		if (!read_number(&at, end, 4, &number) || number < -1 ||
			number > end - at)
			return false;
		row->fields[i] = (ScText){number < 0 ? NULL : at, Max(number, 0)};
		at += row->fields[i].len;
	}
	row->end = at;
	return true;
}

/* The columns are words of 2, 4 and 8 bytes and a bytea, in turn. */
static ScLayout
make_layout(ScColumn *columns, uint8 bits)
{
	int count = 1 + bits % MOST_FIELDS;
	ScLayout layout = {.columns = columns,
					   .ncolumns = count,
					   .nfields = count,
					   .in_order = bits & 0x80,
					   .max_line_size = SIZE_MAX};

	for (int i = 0; i < count; i++)
	{
		bool is_word = i % 4 < 3;

		columns[i] = (ScColumn){.field = layout.in_order ? i : count - 1 - i,
								.varwidth = !is_word,
								.null_is_plain = true,
								.type = {.swapped = is_word ? 2 << i % 4 : 0,
										 .verbatim = is_word ? -1 : INT32_MAX,
										 .slack = 8,
										 .packable = true}};
		layout.varwidth_columns += !is_word;
		layout.slack += columns[i].type.slack + SC_VARLENA_OVERHEAD;
	}
	return layout;
}

/* Check the value at or after "at", and return its end. */
static const char *
check_value(const ScColumn *column, ScText field, const char *at)
{
	if (!column->varwidth)
	{
		at += -(uintptr_t) at & (field.len - 1);
		for (size_t i = 0; i < field.len; i++)
			EXPECT(at[i] == field.data[field.len - 1 - i]);
		return at + field.len;
	}

	if (field.len > SC_SHORT_VARLENA_MAX)
		at += -(uintptr_t) at % 4;
	EXPECT(VARSIZE_ANY_EXHDR(at) == field.len);
	EXPECT(memcmp(VARDATA_ANY(at), field.data, field.len) == 0);
	return at + VARSIZE_ANY(at);
}

static void
check_tuple(const ScLayout *layout, const WireRow *row, const ScRow *built)
{
	HeapTupleHeader header = (HeapTupleHeader) built->tuple;
	const char *at = built->tuple + header->t_hoff;
	bool declined = false;

	for (int i = 0; i < layout->ncolumns; i++)
	{
		const ScColumn *column = &layout->columns[i];
		ScText field = row->fields[column->field];
		bool fits = column->varwidth || field.len == column->type.swapped;
		bool stored = !(header->t_infomask & HEAP_HASNULL) ||
					  !att_isnull(i, header->t_bits);

		EXPECT(stored == (field.data != NULL && fits));
		declined |= field.data != NULL && !fits;
		if (stored && field.data != NULL)
			at = check_value(column, field, at);
	}
	EXPECT(at == built->tuple + built->len);
	EXPECT(built->flags ==
		   (declined ? SC_ROW_INCOMPLETE | SC_ROW_DOUBTFUL : 0));
}

/* Check the batch's rows, which start at "rest", and return their end. */
static const char *
check_batch(const ScLayout *layout, ScBatch *batch, size_t budget,
			const char *rest, const char *end)
{
	for (uint32 i = 0; i < batch->split.nrecords; i++)
	{
		ScRecordView record = sc_batch_record(batch, i);
		WireRow row;

		if (i == batch->nbuilt)
			sc_binary_build(layout, batch, budget);
		if (!read_row(rest, end, layout->nfields, &row))
			abort();
		EXPECT(record.end - record.start == row.end - rest);
		check_tuple(layout, &row, &sc_batch_rows(batch)[i]);
		rest = row.end;
	}
	return rest;
}

extern int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	const char *rest = (const char *) input + SETUP_BYTES;
	const char *end = (const char *) input + size;
	ScColumn columns[MOST_FIELDS];
	ScLayout layout;
	Trickle source;
	ScBinarySplitter splitter;
	ScChunker chunker = {.binary = true, .max_line_size = size};
	ScBatch batch = {0};
	WireRow row;

	if (size < SETUP_BYTES)
		return 0;
	layout = make_layout(columns, input[0]);
	source = trickle(rest, size - SETUP_BYTES, 1 + input[1]);
	splitter = sc_binary_splitter(layout.ncolumns, size);
	chunker.stream = &source.stream;
	chunker.splitter = &splitter.base;
	chunker.chunk_size = 1 + input[2];

	while (batch.status == SC_BATCH_MORE)
	{
		if (sc_chunker_fill(&chunker, &batch) == SC_PROGRESS_DONE)
			rest = check_batch(&layout, &batch, (size_t) 16 * input[3], rest,
							   end);
	}

	EXPECT(!read_row(rest, end, layout.nfields, &row));
	EXPECT(batch.status == (rest == end ? SC_BATCH_END : SC_BATCH_BAD_LINE));
	EXPECT(batch.len + source.len == (size_t) (end - rest));
	EXPECT(memcmp(batch.text.data, rest, batch.len) == 0);

	sc_batch_free(&batch);
	sc_chunker_free(&chunker);
	return 0;
}
