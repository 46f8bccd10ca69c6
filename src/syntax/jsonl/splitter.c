/*-------------------------------------------------------------------------
 *
 * splitter.c
 *	  Finding the records of JSON input, whichever way it is laid out.
 *
 * A record has one field, which is a line, an element of a top-level array, or
 * a top-level value that spans lines or shares one.
 *
 * The first value is followed by its brackets.  If it turns out to be a line,
 * or to be damaged, we go on by line feeds alone.  That is faster, and since
 * JSON has no raw line feed in a string, a damaged line never swallows the
 * next.  Only two things make us follow brackets again: objects that touch
 * within a line, and a line that opens an object whose keys come on the next.
 *
 * In an array, or an object that is meant to span lines, lines say nothing of
 * where records start.  If brackets and quotes fail to pair there, going on
 * could take a nested object for a row.  So that ends the load.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "syntax/jsonl/splitter.h"
#include "value/base/vector.h"

/* Looking ahead is repeated as text arrives, so it gives up after this much.
 */
#define LONGEST_PEEK 4096

/* What a look ahead finds instead of a byte. */
#define NOT_YET (-1)
#define END_OF_INPUT (-2)

/* What comes of one step of splitting. */
typedef enum Progress
{
	GO_ON,
	HALT, /* for more text, or at a fault */
	NO_MEMORY
} Progress;

/* What one call of split() works on. */
typedef struct Work
{
	ScJsonlSplitter *self;
	ScBatch *batch;
	const char *text;
	bool at_end;
} Work;

static inline size_t
records_end(const ScBatch *batch)
{
	const ScSplit *split = &batch->split;

	return split->nrecords == 0 ? 0 : split->records[split->nrecords - 1].next;
}

/* Add a record, with this many line feeds between its start and "next". */
static inline bool
add_record(ScBatch *batch, size_t end, size_t next, uint32_t feeds)
{
	ScSplit *split = &batch->split;
	uint32_t count = split->nrecords;
	uint32_t counted = count == 0 ? 0 : split->records[count - 1].counted;

	if (count % SC_PADDING == 0 &&
		!sc_batch_reserve_entries(batch, SC_PADDING))
		return false;
	split->fields[count] = (ScField) end;
	split->records[count] = (ScRecord){.next_field = count + 1,
									   .next = (uint32_t) next,
									   .counted = counted + feeds - 1};
	split->nfields = split->nrecords = count + 1;
	return true;
}

/* A CR before the line feed belongs to the ending; any other is white space.
 */
static inline bool
add_line(ScBatch *batch, size_t start, size_t end, size_t next)
{
	if (end > start && batch->text.data[end - 1] == '\r')
		end--;
	return add_record(batch, end, next, 1);
}

/* Make a record of the value that has been followed to its end. */
static inline Progress
add_value(const Work *work, ScJsonPlace after)
{
	ScJsonlSplitter *self = work->self;

	self->free_form = work->batch->free_form = true;
	self->in_value = false;
	self->place = after;
	return add_record(work->batch, self->value.at, self->value.at,
					  self->value.feeds)
			   ? GO_ON
			   : NO_MEMORY;
}

/* Give text that is no record to the last one's ending, or to an empty one. */
static inline bool
add_filling(const Work *work, size_t next, uint32_t feeds)
{
	ScSplit *split = &work->batch->split;

	work->self->free_form = work->batch->free_form = true;
	if (split->nrecords == 0)
		return next == 0 || add_record(work->batch, 0, next, feeds);
	split->records[split->nrecords - 1].next = (uint32_t) next;
	split->records[split->nrecords - 1].counted += feeds;
	return true;
}

static Progress
stop_at_fault(const Work *work, ScJsonFault fault, size_t at)
{
	work->self->fault = fault;
	work->self->fault_at = at;
	work->batch->sealed = true;
	return HALT;
}

/* The value has not been followed to its end, for this reason. */
static Progress
stop_in_value(const Work *work, ScExtentStatus status, ScJsonFault if_cut)
{
	return stop_at_fault(work,
						 status == SC_EXTENT_OPEN ? if_cut
						 : status == SC_EXTENT_OPEN_STRING
							 ? SC_FAULT_OPEN_STRING
							 : SC_FAULT_MISPLACED_BRACKET,
						 work->self->value.at);
}

/*
 * Move *at to the next byte that is not white space, or to a line feed if
 * "within_line", and return that byte.  It may be an invalid character.
 */
static inline int
peek(const Work *work, size_t *at, bool within_line)
{
	const size_t limit = *at + LONGEST_PEEK;

	for (; *at < work->batch->len; ++*at)
	{
		char c = work->text[*at];

		if (!sc_json_is_space(c) || (c == '\n' && within_line) || *at == limit)
			return (uint8_t) c;
	}
	return work->at_end ? END_OF_INPUT : NOT_YET;
}

static inline int
peek_at(const Work *work, size_t at, bool within_line)
{
	return peek(work, &at, within_line);
}

static inline void
begin_value(ScJsonlSplitter *self, size_t start)
{
	self->in_value = true;
	self->is_spread = false;
	self->value = (ScJsonExtent){.start = start, .at = start};
}

/* ---- Lines ---- */

/* Does a line that starts with this go on with the object of the last? */
static inline bool
continues_object(int first)
{
	return first == '"' || first == '}';
}

/*
 * Does a brace in this part of the line at "start" follow a closing one?  In
 * one JSON value that can happen only within a string.
 */
static inline bool
has_seam(const char *text, size_t start, size_t from, size_t to)
{
	const char *brace;

	/* Most lines have no brace but their first, which is quickly seen. */
	from = sc_max(from, start + 1);
	brace = from < to ? memchr(text + from, '{', to - from) : NULL;
	if (brace == NULL)
		return false;

	for (size_t at = brace - text; at < to; at += sizeof(ScBytes))
	{
		ScBytes before = sc_bytes_load(text + at - 1);
		uint32_t suspects = sc_bytes_mask(
			(ScBytes) ((sc_bytes_load(text + at) == '{') &
					   ((before == '}') | (before <= ' '))));

		for (; suspects != 0; suspects &= suspects - 1)
		{
			size_t offset = at + __builtin_ctz(suspects);

			if (offset < to && sc_json_last_mark(text, start, offset) == '}')
				return true;
		}
	}
	return false;
}

static Progress
split_lines(const Work *work)
{
	ScJsonlSplitter *self = work->self;
	ScBatch *batch = work->batch;
	const char *text = work->text;
	size_t start = records_end(batch);
	size_t from = sc_max(start, batch->split.scanned);

	for (;; from = start)
	{
		const char *feed = memchr(text + from, '\n', batch->valid - from);
		size_t end = feed != NULL ? (size_t) (feed - text) : batch->valid;
		char last;

		if (!self->is_one_line &&
			sc_unlikely(has_seam(text, start, from, end)))
		{
			self->place = SC_IN_SHARED_LINE;
			return GO_ON;
		}
		batch->split.scanned = (uint32_t) end;
		if (feed == NULL)
			return HALT;

		last = sc_json_last_mark(text, start, end);
		if (sc_unlikely(last == '{' || last == ',') && !self->is_one_line &&
			peek_at(work, start, true) == '{')
		{
			int next = peek_at(work, end, false);

			if (next == NOT_YET)
				return HALT;
			if (continues_object(next))
			{
				self->place = SC_AT_TOP;
				return GO_ON;
			}
		}

		if (!add_line(batch, start, end, end + 1))
			return NO_MEMORY;
		self->is_one_line = false;
		start = end + 1;
	}
}

/* What is left of the current line is a record, good or bad. */
static Progress
fall_back_to_lines(const Work *work)
{
	ScJsonlSplitter *self = work->self;

	work->batch->split.scanned = 0;
	self->place = SC_IN_LINES;
	self->is_one_line = true;
	self->in_value = false;
	return GO_ON;
}

/* ---- Arrays ---- */

static Progress
open_array(const Work *work, size_t bracket)
{
	work->self->in_value = false;
	work->self->place = SC_AT_ARRAY_START;
	return add_filling(work, bracket + 1, 0) ? GO_ON : NO_MEMORY;
}

/* Pass what precedes the next element, and begin that, or close the array. */
static inline Progress
seek_element(const Work *work)
{
	ScJsonlSplitter *self = work->self;
	const size_t valid = work->batch->valid;
	const char *text = work->text;
	size_t at = records_end(work->batch);
	uint32_t feeds = 0;

	for (; at < valid; at++)
	{
		if (text[at] == ',' && self->place == SC_AFTER_ELEMENT)
			self->place = SC_AFTER_COMMA;
		else if (sc_json_is_space(text[at]))
			feeds += text[at] == '\n';
		else
			break;
	}
	if (at < valid && text[at] == ']' && self->place != SC_AFTER_COMMA)
	{
		self->place = SC_AFTER_SPREAD;
		return add_filling(work, at + 1, feeds) ? GO_ON : NO_MEMORY;
	}
	if (!add_filling(work, at, feeds))
		return NO_MEMORY;

	if (at == valid)
		return work->at_end ? stop_at_fault(work, SC_FAULT_CUT_ARRAY, at)
							: HALT;
	if (self->place == SC_AFTER_ELEMENT)
		return stop_at_fault(work, SC_FAULT_NO_COMMA, at);
	if (text[at] == ',' || text[at] == ']')
		return stop_at_fault(work, SC_FAULT_NO_ELEMENT, at);
	begin_value(self, at);
	return GO_ON;
}

static inline Progress
follow_element(const Work *work)
{
	ScJsonExtent *value = &work->self->value;
	ScExtentStatus status;

	while ((status = sc_json_extend(value, work->text, work->batch->valid)) ==
		   SC_EXTENT_FIRST_FEED)
		sc_json_pass_feed(value);
	if (status == SC_EXTENT_CLOSED)
		return add_value(work, SC_AFTER_ELEMENT);
	if (status == SC_EXTENT_OPEN && !work->at_end)
		return HALT;
	return stop_in_value(work, status, SC_FAULT_CUT_ARRAY);
}

/* ---- Values at the top ---- */

/* Once records are not lines, white space between them is none. */
static bool
pass_space(const Work *work)
{
	size_t at = records_end(work->batch);
	uint32_t feeds = 0;

	for (; at < work->batch->valid && sc_json_is_space(work->text[at]); at++)
		feeds += work->text[at] == '\n';
	return add_filling(work, at, feeds);
}

/* Might this byte start a line of its own after a value of another form? */
static bool
may_start_line(const ScJsonlSplitter *self, int first)
{
	/* That is how psql ends the data in a script. */
	if (first == '\\')
		return true;
	return self->whole_lines && first != ',' && first != ']' && first != '}';
}

static Progress
seek_top_value(const Work *work)
{
	ScJsonlSplitter *self = work->self;
	size_t start;
	size_t at;
	int first;

	if (self->free_form && self->place != SC_IN_SHARED_LINE &&
		!pass_space(work))
		return NO_MEMORY;
	at = start = records_end(work->batch);
	first = peek(work, &at, true);
	if (first == NOT_YET)
		return HALT;
	if (first == '\n')
		return add_line(work->batch, start, at, at + 1) ? GO_ON : NO_MEMORY;

	if (first == '{' || (first == '[' && self->whole_lines))
	{
		begin_value(self, at);
		return GO_ON;
	}

	/* A line such as "[INFO] started" does not open an array. */
	if (first == '[' && self->place != SC_IN_SHARED_LINE)
	{
		int second = peek_at(work, at + 1, true);

		if (second == NOT_YET)
			return HALT;
		if (second == '{' || second == ']' || second == '\n' ||
			second == END_OF_INPUT)
			return open_array(work, at);
	}

	if (self->place == SC_AFTER_SPREAD && first != END_OF_INPUT &&
		!may_start_line(self, first))
		return stop_at_fault(work, SC_FAULT_STRAY_TEXT, at);
	return fall_back_to_lines(work);
}

/* The value's first line has ended without closing it. */
static Progress
meet_second_line(const Work *work)
{
	ScJsonlSplitter *self = work->self;
	ScJsonExtent *value = &self->value;
	int next;

	if (self->place == SC_IN_SHARED_LINE)
		return fall_back_to_lines(work);
	next = peek_at(work, value->at, false);
	if (next == NOT_YET)
		return HALT;

	if (work->text[value->start] == '{')
		self->is_spread = continues_object(next);
	else if (peek_at(work, value->start + 1, false) == '{' && next != '[')
		return open_array(work, value->start);
	sc_json_pass_feed(value);
	return GO_ON;
}

/* The value has been closed, and what follows on its line decides the rest. */
static Progress
end_top_value(const Work *work)
{
	ScJsonlSplitter *self = work->self;
	int next;

	if (self->value.feeds > 0)
		return add_value(work, SC_AFTER_SPREAD);
	next = peek_at(work, self->value.at, true);
	if (next == NOT_YET)
		return HALT;
	if (next != '{')
		return fall_back_to_lines(work);
	return add_value(work, self->place == SC_IN_SHARED_LINE ? SC_IN_SHARED_LINE
															: SC_AT_TOP);
}

static Progress
follow_top_value(const Work *work)
{
	ScJsonlSplitter *self = work->self;
	ScJsonExtent *value = &self->value;
	ScExtentStatus status = SC_EXTENT_CLOSED;

	if (value->depth > 0 || value->at == value->start)
		status = sc_json_extend(value, work->text, work->batch->valid);

	if (status == SC_EXTENT_CLOSED)
		return end_top_value(work);
	if (status == SC_EXTENT_FIRST_FEED)
		return meet_second_line(work);
	if (status == SC_EXTENT_OPEN && !work->at_end)
		return HALT;
	if (self->is_spread)
		return stop_in_value(work, status, SC_FAULT_CUT_OBJECT);
	return fall_back_to_lines(work);
}

/* ---- The callbacks ---- */

static void
start(ScSplitter *splitter, ScBatch *batch)
{
	ScJsonlSplitter *self = (ScJsonlSplitter *) splitter;

	batch->ending = SC_ENDING_LF;
	batch->free_form = self->free_form;
	self->is_one_line = self->in_value = false;
	self->fault = SC_FAULT_NONE;
}

static ScBatchStatus
split(ScSplitter *splitter, ScBatch *batch, bool at_end)
{
	ScJsonlSplitter *self = (ScJsonlSplitter *) splitter;
	const Work work = {self, batch, batch->text.data, at_end};
	Progress progress = batch->sealed ? HALT : GO_ON;

	while (progress == GO_ON)
	{
		if (self->place == SC_IN_LINES)
			progress = split_lines(&work);
		else if (self->place >= SC_AT_ARRAY_START)
			progress = self->in_value ? follow_element(&work)
									  : seek_element(&work);
		else
			progress = self->in_value ? follow_top_value(&work)
									  : seek_top_value(&work);
	}

	if (progress == NO_MEMORY)
		return SC_BATCH_NO_MEMORY;
	return self->fault != SC_FAULT_NONE && batch->split.nrecords == 0
			   ? SC_BATCH_BAD_LINE
			   : SC_BATCH_MORE;
}

static ScBatchStatus
finish(ScSplitter *splitter, ScBatch *batch)
{
	sc_assert(((ScJsonlSplitter *) splitter)->place == SC_IN_LINES);
	return add_line(batch, 0, batch->len, batch->len) ? SC_BATCH_END
													  : SC_BATCH_NO_MEMORY;
}

void
sc_jsonl_splitter_init(ScJsonlSplitter *self, bool whole_lines)
{
	*self = (ScJsonlSplitter){.base = {.start = start,
									   .split = split,
									   .finish = finish},
							  .whole_lines = whole_lines};
}

static ScBatchStatus
await_end(ScSplitter *splitter, ScBatch *batch, bool at_end)
{
	return SC_BATCH_MORE;
}

void
sc_jsonl_split_nothing(ScJsonlSplitter *self)
{
	self->base.split = await_end;
	self->place = SC_IN_LINES;
}
