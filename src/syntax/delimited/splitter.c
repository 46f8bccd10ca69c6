/*-------------------------------------------------------------------------
 *
 * splitter.c
 *	  Finding the records and fields of a delimited file.
 *
 * A kernel does the work.  The plain scanner in line.c is asked only about the
 * first and last lines of the input, and about a line that the kernel finds
 *odd.
 *
 *-------------------------------------------------------------------------
 */
#include "syntax/delimited/splitter.h"

/* Go on with the plain scan of the batch's first line. */
static ScVerdict
scan_first_line(ScDelimitedSplitter *self, const ScBatch *batch, bool at_end)
{
	ScVerdict verdict;

	do
		verdict = sc_line_scan(&self->rules, &self->first_line,
							   batch->text.data, batch->valid, at_end);
	while (SC_VERDICT_IS_ERROR(verdict) && self->tolerant);
	return verdict;
}

static void
adopt_ending(ScDelimitedSplitter *self, ScBatch *batch, ScEnding ending)
{
	batch->ending = ending;
	self->rules.ending = ending;
	self->rules.dialect.terminator = ending == SC_ENDING_CR ? '\r' : '\n';
	self->rules.dialect.counted = sc_counted_byte(ending);
}

static void
start(ScSplitter *splitter, ScBatch *batch)
{
	ScDelimitedSplitter *self = (ScDelimitedSplitter *) splitter;

	adopt_ending(self, batch, self->rules.ending);
	memset(&self->first_line, 0, sizeof(ScLine));
}

/*
 * The first line sets the style of line ending, and the kernel has to be told
 * that style.  So until it is known, a batch is a single line.
 */
static ScBatchStatus
split_first_line(ScDelimitedSplitter *self, ScBatch *batch, bool at_end)
{
	const ScLine *line = &self->first_line;
	ScVerdict verdict = scan_first_line(self, batch, at_end);

	if (SC_VERDICT_IS_ERROR(verdict))
		return SC_BATCH_BAD_LINE;
	if (verdict == SC_LINE_UNFINISHED || line->next == line->len)
		return SC_BATCH_MORE;

	self->rules.dialect.terminator = batch->text.data[line->next - 1];
	if (!sc_batch_split(batch, self->kernel, &self->rules.dialect, line->next))
		return SC_BATCH_NO_MEMORY;

	batch->sealed = true;
	adopt_ending(self, batch, line->ending);
	return SC_BATCH_MORE;
}

/*
 * In CSV, core does not take a row that ends in CR until it has seen the next
 * byte.  If that byte is bad, the error belongs to this row, so we wait too.
 */
static bool
awaits_next_byte(const ScDelimitedSplitter *self, const ScBatch *batch)
{
	const ScLineRules *rules = &self->rules;
	const char *text = batch->text.data;

	if (rules->ending != SC_ENDING_CR ||
		rules->dialect.protection == SC_PROTECT_BACKSLASH || self->tolerant)
		return false;
	if (rules->old_marker && batch->valid == 3 &&
		memcmp(text, "\\.\r", 3) == 0)
		return false;
	return batch->valid > 0 && text[batch->valid - 1] == '\r';
}

static ScBatchStatus
split(ScSplitter *splitter, ScBatch *batch, bool at_end)
{
	ScDelimitedSplitter *self = (ScDelimitedSplitter *) splitter;
	size_t limit = batch->valid;

	if (batch->ending == SC_ENDING_UNKNOWN)
		return split_first_line(self, batch, at_end);

	if (!at_end && awaits_next_byte(self, batch))
		limit--;
	if (!sc_batch_split(batch, self->kernel, &self->rules.dialect, limit))
		return SC_BATCH_NO_MEMORY;

	/* Don't read on and on for the end of a line that is already wrong. */
	if (batch->split.nrecords == 0 && (batch->split.pending & SC_RECORD_ODD) &&
		SC_VERDICT_IS_ERROR(scan_first_line(self, batch, at_end)))
		return SC_BATCH_BAD_LINE;
	return SC_BATCH_MORE;
}

static ScBatchStatus
finish(ScSplitter *splitter, ScBatch *batch)
{
	ScDelimitedSplitter *self = (ScDelimitedSplitter *) splitter;
	const ScDialect *dialect = &self->rules.dialect;
	const ScLine *line = &self->first_line;
	ScSplit *found = &batch->split;
	uint32_t end = (uint32_t) batch->len;
	ScField last;

	sc_assert(found->nrecords == 0 && batch->valid == batch->len);
	if (SC_VERDICT_IS_ERROR(scan_first_line(self, batch, true)))
		return SC_BATCH_BAD_LINE;
	if (!sc_batch_split(batch, self->kernel, dialect, end) ||
		!sc_batch_reserve_entries(batch, 1))
		return SC_BATCH_NO_MEMORY;

	/* The kernel flags a field only at its end, so assume the worst. */
	last = line->dangling ? end - 1 : end;
	if (dialect->protection != SC_PROTECT_NOTHING)
		last |= SC_FIELD_ENCODED | SC_FIELD_INTRICATE;
	found->fields[found->nfields++] = last;
	found->records[found->nrecords++] =
		(ScRecord){.next_field = found->nfields,
				   .next = end,
				   .counted = line->counted,
				   .flags = found->pending | SC_RECORD_ODD};
	return SC_BATCH_END;
}

void
sc_delimited_splitter_init(ScDelimitedSplitter *splitter,
						   const ScKernel *kernel, const ScLineRules *rules,
						   bool tolerant)
{
	*splitter = (ScDelimitedSplitter){.base = {start, split, finish},
									  .kernel = kernel,
									  .rules = *rules,
									  .tolerant = tolerant};
}
