/*-------------------------------------------------------------------------
 *
 * splitter.c
 *	  Finding the rows of binary input.
 *
 * This is the one place that checks the input's counts and lengths.  The tuple
 * builder trusts those of a record.
 *
 *-------------------------------------------------------------------------
 */
#include "syntax/binary/rows.h"
#include "syntax/binary/wire.h"

/* What row_end() returns in place of an offset */
#define UNFINISHED 0
#define MALFORMED 1

/* Where does the row at "start" end, in a text of "len" bytes? */
static inline size_t
row_end(const ScBinarySplitter *splitter, const char *text, size_t start,
		size_t len)
{
	size_t at = start + SC_WIRE_COUNT_SIZE;
	int left = splitter->nfields;

	if (at > len)
		return UNFINISHED;
	if (sc_wire_count(text + start) != left)
		return MALFORMED;

	for (; left > 0 && at + SC_WIRE_LENGTH_SIZE <= len; left--)
	{
		int32_t length = sc_wire_length(text + at);

		at += SC_WIRE_LENGTH_SIZE;
		if (length >= 0)
			at += (size_t) length;
		else if (sc_unlikely(length != SC_WIRE_NONE))
			return MALFORMED;
	}

	/* A length that promises too much is not waited for. */
	if (sc_unlikely(at - start > splitter->longest_row))
		return MALFORMED;
	return left > 0 || at > len ? UNFINISHED : at;
}

static void
start(ScSplitter *splitter, ScBatch *batch)
{
	batch->ending = SC_ENDING_UNKNOWN;
}

/* An unfinished row is walked again, which costs only a step per field. */
static ScBatchStatus
split(ScSplitter *base, ScBatch *batch, bool at_end)
{
	const ScBinarySplitter splitter = *(ScBinarySplitter *) base;
	const size_t shortest = SC_WIRE_COUNT_SIZE +
							(size_t) splitter.nfields * SC_WIRE_LENGTH_SIZE;
	const char *text = batch->text.data;
	const size_t len = batch->valid;
	ScSplit *split = &batch->split;
	uint32_t count = split->nrecords;
	size_t next = split->scanned;
	size_t end;

	while ((end = row_end(&splitter, text, next, len)) > MALFORMED)
	{
		/* Only the first row can be long, so the rest are counted after it. */
		if (count == split->nrecords &&
			!sc_batch_reserve_entries(batch, 1 + (len - end) / shortest))
			return SC_BATCH_NO_MEMORY;

		split->fields[count] = (ScField) end;
		split->records[count] = (ScRecord){.next_field = count + 1,
										   .next = (uint32_t) end};
		count++;
		next = end;
	}
	split->nfields = split->nrecords = count;
	split->scanned = (uint32_t) next;
	return end == MALFORMED && count == 0 ? SC_BATCH_BAD_LINE : SC_BATCH_MORE;
}

static ScBatchStatus
finish(ScSplitter *splitter, ScBatch *batch)
{
	return SC_BATCH_BAD_LINE;
}

ScBinarySplitter
sc_binary_splitter(int nfields, size_t longest_row)
{
	return (ScBinarySplitter){
		.base = {.start = start, .split = split, .finish = finish},
		.nfields = nfields,
		.longest_row = sc_min(longest_row, SC_FIELD_OFFSET),
	};
}
