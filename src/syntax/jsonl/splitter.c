/*-------------------------------------------------------------------------
 *
 * splitter.c
 *	  Finding the lines of a JSON lines file.
 *
 * JSON cannot have a raw line feed in a string, so every LF ends a line, and a
 * damaged line never swallows the next.  A CR before it belongs to the ending;
 * any other is white space.  Each line becomes a record of one field.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "syntax/jsonl/reading.h"

/* Add the line that ends at "end", where "next" is the start of another. */
static bool
add_line(ScBatch *batch, size_t end, size_t next)
{
	ScSplit *split = &batch->split;
	size_t start = split->nrecords == 0
					   ? 0
					   : split->records[split->nrecords - 1].next;

	if (!sc_batch_reserve_entries(batch, 1))
		return false;
	if (end > start && batch->text.data[end - 1] == '\r')
		end--;
	split->fields[split->nfields++] = (ScField) end;
	split->records[split->nrecords++] =
		(ScRecord){.next_field = split->nfields, .next = (uint32_t) next};
	return true;
}

static void
start(ScSplitter *splitter, ScBatch *batch)
{
	batch->ending = SC_ENDING_LF;
}

static ScBatchStatus
split(ScSplitter *splitter, ScBatch *batch, bool at_end)
{
	const char *text = batch->text.data;
	size_t next = batch->split.scanned;
	const char *feed;

	while ((feed = memchr(text + next, '\n', batch->valid - next)) != NULL)
	{
		next = feed - text + 1;
		if (!add_line(batch, next - 1, next))
			return SC_BATCH_NO_MEMORY;
	}
	batch->split.scanned = (uint32_t) batch->valid;
	return SC_BATCH_MORE;
}

static ScBatchStatus
finish(ScSplitter *splitter, ScBatch *batch)
{
	return add_line(batch, batch->len, batch->len) ? SC_BATCH_END
												   : SC_BATCH_NO_MEMORY;
}

const ScSplitter sc_jsonl_splitter = {
	.start = start,
	.split = split,
	.finish = finish,
};
