/*-------------------------------------------------------------------------
 *
 * sample.c
 *	  The lines and fields of a piece of input, under some options.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "io/source.h"
#include "sniff/sample.h"
#include "syntax/delimited/delimited.h"
#include "syntax/delimited/parser.h"

/* No more than this many lines, and fields of a line, are looked at. */
#define MOST_LINES 5000
#define MOST_FIELDS 4000

ScSample
sc_whole_lines(ScText text, bool at_end, const char *newline)
{
	const char *ends = newline != NULL ? newline + strlen(newline) - 1
									   : "\r\n";
	size_t len = text.len;

	while (!at_end && len > 0 &&
		   (text.data[len - 1] == '\0' ||
			strchr(ends, text.data[len - 1]) == NULL))
		len--;

	/* Part of one long line is better than nothing. */
	return (ScSample){.text = {text.data, len > 0 ? len : text.len},
					  .at_end = at_end};
}

/* Is the field either bare, or quoted just as a writer would quote it? */
static bool
is_well_quoted(const ScDialect *dialect, ScText raw)
{
	char quote = dialect->protection == SC_PROTECT_NOTHING ? '"'
														   : dialect->quote;
	bool starts;

	raw = sc_trim(raw, false);
	starts = raw.len > 0 && raw.data[0] == quote;
	if (dialect->protection == SC_PROTECT_BACKSLASH)
		return true;
	if (dialect->protection == SC_PROTECT_NOTHING)
		return !(starts && raw.len > 1 && raw.data[raw.len - 1] == quote);
	if (!starts)
		return dialect->protection == SC_PROTECT_LEADING_QUOTES ||
			   memchr(raw.data, quote, raw.len) == NULL;

	for (size_t i = 1; i < raw.len; i++)
	{
		if (raw.data[i] == dialect->escape && i + 1 < raw.len &&
			(raw.data[i + 1] == quote || raw.data[i + 1] == dialect->escape))
			i++;
		else if (raw.data[i] == quote)
			return i + 1 == raw.len;
	}
	return false;
}

static int
count_breaks(const ScBatch *batch, size_t from, size_t to)
{
	char terminator = batch->ending == SC_ENDING_CR ? '\r' : '\n';
	int count = 0;

	for (size_t i = from; i < to; i++)
		count += sc_batch_structure(batch)[i] == terminator;
	return count;
}

static ScSampleLine *
describe(const ScDelimited *self, const ScBatch *batch, uint32 index,
		 int lineno)
{
	ScRecordView record = sc_batch_record(batch, index);
	ScRecordView masked = record;
	ScSampleLine *line = palloc0(sizeof(ScSampleLine));
	size_t len = record.end - record.start;
	char *scratch = palloc(len + SC_PADDING);

	masked.text = sc_batch_structure(batch);
	line->text = (ScText){memcpy(palloc(len), record.text + record.start, len),
						  len};
	line->lineno = lineno;
	line->span = 1 + count_breaks(batch, record.start, record.end);
	line->spacing = sc_record_spacing(self, &record);

	for (uint32 i = 0; i < Min(record.nfields, MOST_FIELDS); i++)
	{
		ScText raw = sc_field_raw(&self->dialect, &masked, i);
		ScText value = sc_field_raw(&self->dialect, &record, i);

		if (line->bad_quote_lineno == 0 &&
			!is_well_quoted(&self->dialect, raw))
		{
			line->bad_quote_lineno = lineno +
									 count_breaks(batch, record.start,
												  raw.data - masked.text);
			line->is_open = i + 1 == record.nfields &&
							raw.data[0] == self->dialect.quote;
		}

		(void) sc_field_decode(&self->rules, NULL, record.fields[i], &value,
							   scratch);
		line->fields = lappend(line->fields, pnstrdup(value.data, value.len));
		line->filled += sc_trim(value, false).len > 0;
	}
	pfree(scratch);
	return line;
}

static void
visit_batches(ScChunker *chunker, ScBatch *batch, int lineno,
			  ScRecordVisitor visit, void *arg)
{
	while (batch->status == SC_BATCH_MORE)
	{
		CHECK_FOR_INTERRUPTS();
		if (sc_chunker_fill(chunker, batch) != SC_PROGRESS_DONE)
			continue;

		for (uint32 i = 0; i < batch->split.nrecords; i++)
		{
			ScRecordView record = sc_batch_record(batch, i);

			sc_batch_rows(batch)[i] = (ScRow){.line_len = record.end -
														  record.start};
			if (!visit(arg, &(ScLineRef){batch, i, (uint64) lineno}))
				return;
			lineno += 1 + count_breaks(batch, record.start, record.end);
		}
	}
}

void
sc_visit_records(ScDelimited *parser, ScText text, int lineno,
				 ScRecordVisitor visit, void *arg)
{
	ScChunker *chunker = palloc0(sizeof(ScChunker));
	ScBatch *batch = palloc0(sizeof(ScBatch));

	chunker->stream = sc_delimited_syntax.filter(
		&parser->base, &sc_memory_source(text.data, text.len)->stream);
	chunker->splitter = parser->base.splitter;
	chunker->kernel = parser->base.kernel;
	chunker->chunk_size = text.len + 1;
	chunker->max_line_size = text.len;
	chunker->validate_utf8 = GetDatabaseEncoding() == PG_UTF8;
	chunker->tolerant = true;

	PG_TRY();
	{
		visit_batches(chunker, batch, lineno, visit, arg);
	}
	PG_FINALLY();
	{
		sc_batch_free(batch);
		sc_chunker_free(chunker);
	}
	PG_END_TRY();
}

typedef struct Collection
{
	ScDelimited *parser;
	List *lines;
} Collection;

static bool
collect_line(void *arg, const ScLineRef *line)
{
	Collection *found = arg;

	if (!(sc_line_record(line).flags & SC_RECORD_COMMENT))
		found->lines = lappend(found->lines,
							   describe(found->parser, line->batch,
										line->index,
										(int) line->first_lineno));
	return list_length(found->lines) < MOST_LINES;
}

/*
 * A sample may have been cut off inside quotes.  But a line that takes up much
 * of it has more likely been begun by a stray quote.
 */
static List *
without_cut_line(List *lines, ScSample sample)
{
	const ScSampleLine *last = llast(lines);

	if (last->bad_quote_lineno > 0 &&
		(last->text.len < sample.text.len / 8 ||
		 (last->is_open && sample.trusts_quotes)))
		return list_delete_last(lines);
	return lines;
}

List *
sc_split_sample(const ScOptions *options, ScSample sample)
{
	ScFileSpec spec = options->file;
	ScParser base = {.spec = &spec,
					 .kernel = options->read.kernel,
					 .tolerant = true};
	ScText text = sample.text;
	Collection found = {0};
	size_t sep_line = 0;

	/* Only a line that names it can make a sniffer choose 'auto'. */
	if (spec.detect_delimiter)
	{
		spec.dialect.delimiter[0] = ',';
		spec.dialect.delimiter_len = 1;
		sep_line = sc_detect_sep_line(text.data, text.len,
									  spec.dialect.delimiter);
	}
	spec.footer_lines = 0;

	/* To be judged, the lines that a stray quote joins must stay joined. */
	spec.quotes_anywhere = true;
	found.parser = sc_delimited_create(&base, NULL);
	sc_visit_records(found.parser,
					 (ScText){text.data + sep_line, text.len - sep_line},
					 sep_line > 0 ? 2 : 1, collect_line, &found);

	return sample.at_end || list_length(found.lines) < 2
			   ? found.lines
			   : without_cut_line(found.lines, sample);
}

bool
sc_are_empty_from(List *lines, int first_line, int first_field)
{
	for (int i = first_line; i < list_length(lines); i++)
	{
		const ScSampleLine *line = list_nth(lines, i);

		for (int field = first_field; field < sc_width(line); field++)
		{
			if (((const char *) list_nth(line->fields, field))[0] != '\0')
				return false;
		}
	}
	return true;
}
