/*-------------------------------------------------------------------------
 *
 * detect.c
 *	  Finding a file's delimiter, for "delimiter 'auto'".
 *
 * Each candidate splits a sample of the file's first records in its own way,
 * since quoting can depend on where fields start.  A candidate fits if most of
 * those records then have the expected number of fields.  If several fit, one
 * may still stand out by splitting every record well while the others do not.
 *
 * The sample ends at a place that only the data decides, so the answer is the
 * same however the input arrives.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "syntax/delimited/detect.h"

/* The limits of a sample, except that it has one record of any length. */
#define SAMPLE_RECORDS 100
#define SAMPLE_BYTES 65536

static const char candidates[] = {',', ';', '\t', '|'};

typedef struct Reader
{
	const ScDialect *dialect;
	char delimiter;
	const char *next;
	const char *end;
} Reader;

typedef struct Record
{
	size_t fields;
	bool blank;	   /* nothing but spaces */
	bool complete; /* has a line ending */
} Record;

/* The field counts of a sample's records that are not blank. */
typedef struct Sample
{
	int nrecords;
	size_t fields[SAMPLE_RECORDS];
} Sample;

/* How well a candidate splits its sample; higher is better. */
typedef enum Fit
{
	FIT_ABSENT, /* it splits no record */
	FIT_POOR,
	FIT_WEAK, /* enough only if all other candidates are absent */
	FIT_MOST, /* more than half of the records have the right fields */
	FIT_EVERY
} Fit;

size_t
sc_detect_sep_line(const char *data, size_t len, char *delimiter)
{
	size_t quotes = len > 0 && data[0] == '"';
	size_t end = strlen("sep=X") + 2 * quotes;
	char found;

	if (len < end || (quotes && data[end - 1] != '"') ||
		(memcmp(data + quotes, "sep=", 4) != 0 &&
		 memcmp(data + quotes, "SEP=", 4) != 0))
		return 0;
	found = data[quotes + 4];
	if (found == '\0' || found == '\r' || found == '\n' ||
		(len > end && data[end] != '\r' && data[end] != '\n'))
		return 0;
	*delimiter = found;
	if (len > end + 1 && data[end] == '\r' && data[end + 1] == '\n')
		return end + 2;
	return end + (len > end);
}

/* Move past the quote that closes a quoted part, or to the end of the data. */
static void
skip_quoted(Reader *reader)
{
	const ScDialect *dialect = reader->dialect;

	while (reader->next < reader->end)
	{
		char c = *reader->next++;

		if (c == dialect->escape && reader->next < reader->end &&
			(*reader->next == dialect->quote ||
			 *reader->next == dialect->escape))
			reader->next++;
		else if (c == dialect->quote)
			return;
	}
}

/* Move past what "c", just read, protects. */
static void
skip_protected(Reader *reader, char c, bool leading)
{
	const ScDialect *dialect = reader->dialect;

	if (dialect->protection == SC_PROTECT_BACKSLASH)
		reader->next += c == '\\' && reader->next < reader->end;
	else if (c == dialect->quote &&
			 (dialect->protection == SC_PROTECT_QUOTES ||
			  (dialect->protection == SC_PROTECT_LEADING_QUOTES && leading)))
		skip_quoted(reader);
}

/* Read up to the next unprotected CR or LF, and past it. */
static Record
read_record(Reader *reader)
{
	Record record = {.fields = 1, .blank = true};
	bool leading = true;

	while (reader->next < reader->end)
	{
		char c = *reader->next++;

		if (c == '\r' || c == '\n')
		{
			record.complete = true;
			break;
		}
		record.blank &= c == ' ';
		if (c == reader->delimiter)
		{
			record.fields++;
			leading = true;
			continue;
		}
		skip_protected(reader, c, leading);
		leading &= reader->dialect->trim && (c == ' ' || c == '\t');
	}
	return record;
}

/*
 * Is the record just read the end-of-data marker, after which none may come?
 */
static bool
is_end_marker(const Reader *reader, const char *start, Record record)
{
	return reader->next - start - record.complete == 2 &&
		   memcmp(start, "\\.", 2) == 0;
}

static void
skip_titles(Reader *reader, int lines)
{
	for (int i = 0; i < lines && reader->next < reader->end; i++)
	{
		if (read_record(reader).complete && reader->next < reader->end)
			reader->next += memcmp(reader->next - 1, "\r\n", 2) == 0;
	}
}

/* False if the data ends too soon. */
static bool
read_sample(Reader *reader, bool at_end, Sample *sample)
{
	const char *first = reader->next;
	bool plenty = reader->end - first >= SAMPLE_BYTES;

	sample->nrecords = 0;
	while (sample->nrecords < SAMPLE_RECORDS)
	{
		bool limited = plenty && sample->nrecords > 0;
		const char *start = reader->next;
		Record record;

		if (limited)
			reader->end = first + SAMPLE_BYTES;
		record = read_record(reader);
		if (!record.complete && (limited || !at_end))
			return limited;
		if (is_end_marker(reader, start, record))
			break;
		if (!record.blank)
			sample->fields[sample->nrecords++] = record.fields;
		if (!record.complete)
			break;
	}
	return true;
}

static int
count_records(const Sample *sample, size_t fields)
{
	int count = 0;

	for (int i = 0; i < sample->nrecords; i++)
		count += sample->fields[i] == fields;
	return count;
}

/* The records with "columns" fields, or if 0, with the commonest number. */
static int
count_fitting(const Sample *sample, int columns)
{
	int most = 0;

	if (columns > 0)
		return count_records(sample, columns);
	for (int i = 0; i < sample->nrecords; i++)
	{
		if (sample->fields[i] > 1)
			most = (int) sc_max(most,
								count_records(sample, sample->fields[i]));
	}
	return most;
}

static Fit
judge(const Sample *sample, int columns)
{
	int split = sample->nrecords - count_records(sample, 1);
	int fitting = count_fitting(sample, columns);

	if (split == 0)
		return FIT_ABSENT;
	if (columns == 1)
		return FIT_POOR;
	if (2 * fitting > sample->nrecords)
		return fitting == sample->nrecords ? FIT_EVERY : FIT_MOST;
	return 2 * (columns == 0 ? split : fitting) >= sample->nrecords ? FIT_WEAK
																	: FIT_POOR;
}

static bool
can_delimit(const ScDialect *dialect, char candidate)
{
	return dialect->protection == SC_PROTECT_BACKSLASH ||
		   dialect->protection == SC_PROTECT_NOTHING ||
		   (candidate != dialect->quote && candidate != dialect->escape);
}

static bool
stands_out(Fit best, Fit second)
{
	if (best == FIT_WEAK)
		return second == FIT_ABSENT;
	return best > FIT_WEAK && best > second;
}

ScDetection
sc_detect_delimiter(const ScDialect *dialect, const char *data, size_t len,
					bool at_end, int skip_lines, int columns, char *delimiter)
{
	Fit best = FIT_ABSENT;
	Fit second = FIT_ABSENT;
	char choice = candidates[0];
	bool empty = true;

	for (size_t i = 0; i < sizeof(candidates); i++)
	{
		Reader reader = {dialect, candidates[i], data, data + len};
		Sample sample;
		Fit fit;

		skip_titles(&reader, skip_lines);
		if (!read_sample(&reader, at_end, &sample))
			return SC_DETECT_MORE;
		empty &= sample.nrecords == 0;
		fit = can_delimit(dialect, candidates[i]) ? judge(&sample, columns)
												  : FIT_ABSENT;
		second = (Fit) sc_max(second, sc_min(best, fit));
		if (fit > best)
		{
			best = fit;
			choice = candidates[i];
		}
	}

	/* With no records, or with one column, the choice makes no difference. */
	if (best == FIT_ABSENT
			? (empty || columns <= 1) && can_delimit(dialect, choice)
			: stands_out(best, second))
	{
		*delimiter = choice;
		return SC_DETECT_FOUND;
	}
	return SC_DETECT_UNSURE;
}
