/*-------------------------------------------------------------------------
 *
 * splitter.c
 *	  Finding the records and fields of a delimited file.
 *
 * A kernel does the work.  The plain scanner in line.c is asked only about the
 * first and last lines of the input, and about a line that the kernel finds
 * odd.
 *
 * A stray quote makes the kernel take the following lines for part of a field.
 * If bad rows are set aside, only the line on which it opened should be.  So
 * that line is made a record by hand, and the kernel starts again after it.
 * This stays linear: what is scanned twice has no quote that could open
 * another field of several lines, and after a cut the kernel goes in short
 * strides.
 *
 *-------------------------------------------------------------------------
 */
#include "syntax/delimited/splitter.h"

/* After a cut, the kernel's stride starts at this and then doubles. */
#define SHORTEST_STRIDE 64

/* If a cut leaves more text than this, the batch gives that back. */
#define LONGEST_REST ((size_t) 512 * 1024)

/* So many blanks and line breaks may follow a marker on the last line. */
#define MOST_AFTER_MARKER 64

static size_t
record_start(const ScSplit *split, uint32_t index)
{
	return index == 0 ? 0 : split->records[index - 1].next;
}

/* Go on with the plain scan of the batch's first line. */
static ScVerdict
scan_first_line(ScDelimitedSplitter *self, const ScBatch *batch, bool at_end)
{
	ScVerdict verdict;

	do
		verdict = sc_line_scan(&self->rules, &self->first_line,
							   sc_batch_structure(batch), self->settled,
							   at_end);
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

	/* In the masked text, a line ending of the user's own is an LF. */
	adopt_ending(self, batch,
				 self->mask.newline.len > 0 ? SC_ENDING_LF
											: self->rules.ending);
	batch->is_masked = sc_needs_mask(&self->mask);
	self->settled = 0;
	self->comment_end = 0;
	memset(&self->first_line, 0, sizeof(ScLine));
	memset(&self->probe, 0, sizeof(ScLine));
	self->probed = 0;
	self->stride = SC_FIELD_OFFSET;
}

/* Make a record of the line on which a scan has found a stray quote to open.
 */
static bool
cut_record(ScDelimitedSplitter *self, ScBatch *batch, uint32_t index,
		   const ScLine *line)
{
	ScSplit *split = &batch->split;
	const char *text = sc_batch_structure(batch);
	uint32_t next;
	bool crlf;

	sc_assert(line->swallowed && line->stray.line_end > 1);
	sc_split_truncate(split, index);
	if (index == 0)
		batch->dropped_fields = 0;
	if (!sc_batch_reserve_entries(batch, 1))
		return false;

	next = split->scanned + (uint32_t) line->stray.line_end;
	crlf = text[next - 1] == '\n' && text[next - 2] == '\r';
	split->fields[split->nfields] = next - 1 - crlf;
	split->records[index] =
		(ScRecord){.next_field = split->nfields + 1,
				   .next = next,
				   .counted = split->counted + line->stray.opened_after,
				   .flags = SC_RECORD_CUT | (crlf ? SC_RECORD_CRLF : 0)};
	sc_split_truncate(split, index + 1);

	self->stride = SHORTEST_STRIDE;
	batch->sealed = batch->len - next > LONGEST_REST;
	return true;
}

/* Has a stray quote hidden the end of a line, in a scan that got this far? */
static bool
has_swallowed(ScLine *line, bool at_end)
{
	if (at_end && line->quoted)
		sc_line_abandon_quote(line);
	return line->swallowed;
}

/*
 * Look at the records that the kernel has flagged since the last call, the
 * unfinished one included, and cut the first in which lines were swallowed.
 * "at_end" says that it has scanned all the input.  Returns false if memory is
 * short.
 */
static bool
probe_records(ScDelimitedSplitter *self, ScBatch *batch, bool at_end)
{
	const ScSplit *split = &batch->split;

	for (;; self->probed++)
	{
		bool whole = self->probed < split->nrecords;
		uint32_t flags = whole ? split->records[self->probed].flags
							   : split->pending;

		if ((flags & SC_RECORD_STRAY_QUOTE) || (at_end && !whole))
		{
			size_t start = record_start(split, self->probed);
			size_t end = whole ? split->records[self->probed].next
							   : split->scanned;
			ScLine line = self->probe;

			while (SC_VERDICT_IS_ERROR(
				sc_line_scan(&self->rules, &line,
							 sc_batch_structure(batch) + start, end - start,
							 whole || at_end)))
				;
			memset(&self->probe, 0, sizeof(ScLine));
			if (has_swallowed(&line, at_end && !whole))
				return cut_record(self, batch, self->probed++, &line);
			if (!whole && !at_end)
				self->probe = line;
		}
		if (!whole)
			return true;
	}
}

static ScBatchStatus
cut_first_line(ScDelimitedSplitter *self, ScBatch *batch)
{
	const ScRecord *record;

	if (!cut_record(self, batch, 0, &self->first_line))
		return SC_BATCH_NO_MEMORY;

	record = &batch->split.records[0];
	batch->sealed = true;
	adopt_ending(self, batch,
				 (record->flags & SC_RECORD_CRLF) ? SC_ENDING_CRLF
				 : sc_batch_structure(batch)[record->next - 1] == '\n'
					 ? SC_ENDING_LF
					 : SC_ENDING_CR);
	return SC_BATCH_MORE;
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
	if (self->cuts_strays && has_swallowed(&self->first_line, at_end))
		return cut_first_line(self, batch);
	if (verdict == SC_LINE_UNFINISHED || line->next == line->len)
		return SC_BATCH_MORE;

	self->rules.dialect.terminator = sc_batch_structure(batch)[line->next - 1];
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
	const char *text = sc_batch_structure(batch);

	if (rules->ending != SC_ENDING_CR ||
		rules->dialect.protection == SC_PROTECT_BACKSLASH || self->tolerant)
		return false;
	if (rules->old_marker && self->settled == 3 &&
		memcmp(text, "\\.\r", 3) == 0)
		return false;
	return self->settled > 0 && text[self->settled - 1] == '\r';
}

/* Bring the masked text up to date.  Returns false if memory is short. */
static bool
settle_text(ScDelimitedSplitter *self, ScBatch *batch, bool at_end)
{
	if (!batch->is_masked)
		self->settled = batch->valid;
	else if (!sc_buffer_reserve(&batch->masked, batch->valid))
		return false;
	else
		self->settled = sc_mask(&self->mask,
								(ScText){batch->text.data, batch->valid},
								self->settled, at_end, batch->masked.data);
	return true;
}

/*
 * If the unfinished record is a comment, mask what there is of it.  Returns
 * false if it takes more input to tell.
 */
static bool
hide_comment(ScDelimitedSplitter *self, ScBatch *batch, bool at_end)
{
	ScSplit *split = &batch->split;
	ScText prefix = self->mask.comment;
	size_t start = record_start(split, split->nrecords);
	size_t len = sc_min(prefix.len, self->settled - start);

	if (self->comment_end == 0)
	{
		if (split->scanned > start ||
			memcmp(batch->text.data + start, prefix.data, len) != 0)
			return true;
		if (len < prefix.len)
			return at_end;
		self->comment_end = start;
		split->pending |= SC_RECORD_COMMENT;
	}

	if (sc_mask_comment(&self->mask, (ScText){batch->text.data, batch->valid},
						&self->comment_end, self->settled, batch->masked.data))
	{
		size_t end = self->comment_end;

		/* A backslash has made the mask miss a long ending, and lose step. */
		if (self->mask.newline.len > 1 && batch->text.data[end - 1] == '\\')
		{
			self->settled = end + self->mask.newline.len;
			(void) settle_text(self, batch, at_end);
		}
		self->comment_end = 0;
	}
	return true;
}

/* The next place after "from" at which a comment could start, or the limit. */
static size_t
next_possible_comment(const ScDelimitedSplitter *self, const ScBatch *batch,
					  size_t from, size_t limit)
{
	const char *text = batch->masked.data;
	const char *end = text + limit;
	const char *at = text + from;

	while ((at = memchr(at, self->rules.dialect.terminator,
						(size_t) (end - at))) != NULL &&
		   ++at < end)
	{
		if (batch->text.data[at - text] == self->mask.comment.data[0])
			return (size_t) (at - text);
	}
	return limit;
}

/*
 * Have the kernel split the text up to a limit.  A line break may be inside
 * quotes, so only the kernel can tell where a comment starts; but it must not
 * see the quotes in one.  So it stops wherever one could start.
 */
static bool
split_up_to(ScDelimitedSplitter *self, ScBatch *batch, size_t limit,
			bool at_end)
{
	ScSplit *split = &batch->split;
	uint32_t first = split->nrecords;

	do
	{
		size_t stop = sc_min(limit, split->scanned + self->stride);

		if (self->mask.comment.len > 0 && split->scanned < limit)
		{
			if (!hide_comment(self, batch, at_end))
				break;
			limit = sc_min(limit, self->settled);
			stop = next_possible_comment(self, batch, split->scanned,
										 sc_min(stop, limit));
		}
		if (!sc_batch_split(batch, self->kernel, &self->rules.dialect, stop))
			return false;

		self->stride = sc_min(2 * self->stride, SC_FIELD_OFFSET);
		if (self->cuts_strays &&
			!probe_records(self, batch, at_end && split->scanned >= limit))
			return false;
	} while (split->scanned < limit && !batch->sealed);

	/* Of a longer line ending, the kernel has seen only the last byte. */
	for (uint32_t i = first; self->mask.newline.len > 1 && i < split->nrecords;
		 i++)
		split->fields[split->records[i].next_field - 1] -=
			(ScField) self->mask.newline.len - 1;
	return true;
}

/*
 * Where the text so far has a last line of \. or else its length.  Until the
 * input goes on, that line may be the marker that psql sends after a script's
 * data.
 */
static size_t
find_last_marker(const ScDelimitedSplitter *self, const ScBatch *batch)
{
	const char *text = batch->text.data;
	size_t end = batch->len;

	if (!self->drops_last_marker || batch->valid < batch->len)
		return batch->len;

	while (end > 0 && batch->len - end < MOST_AFTER_MARKER &&
		   (sc_is_line_break(text[end - 1]) || text[end - 1] == ' ' ||
			text[end - 1] == '\t'))
		end--;
	if (end >= 2 && end < batch->len && sc_is_line_break(text[end]) &&
		memcmp(text + end - 2, "\\.", 2) == 0 &&
		(end == 2 || sc_is_line_break(text[end - 3])))
		return end - 2;
	return batch->len;
}

static ScBatchStatus
split(ScSplitter *splitter, ScBatch *batch, bool at_end)
{
	ScDelimitedSplitter *self = (ScDelimitedSplitter *) splitter;
	size_t before_marker = find_last_marker(self, batch);
	size_t limit;

	if (!settle_text(self, batch, at_end))
		return SC_BATCH_NO_MEMORY;
	if (before_marker == 0)
		return SC_BATCH_MORE;

	if (batch->ending == SC_ENDING_UNKNOWN)
	{
		if (self->mask.comment.len > 0 && !hide_comment(self, batch, at_end))
			return SC_BATCH_MORE;
		return split_first_line(self, batch, at_end);
	}

	limit = self->settled - (!at_end && awaits_next_byte(self, batch));
	if (!split_up_to(self, batch, sc_min(limit, before_marker), at_end))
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
	uint32_t end;
	ScField last;

	sc_assert(found->nrecords == 0 && batch->valid == batch->len);
	if (find_last_marker(self, batch) == 0)
		return SC_BATCH_END;
	if (SC_VERDICT_IS_ERROR(scan_first_line(self, batch, true)))
		return SC_BATCH_BAD_LINE;

	/* After lines that end in CR, the last may end in LF or in CRLF. */
	end = (uint32_t) line->len;
	if (end == 0)
		return SC_BATCH_END;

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
