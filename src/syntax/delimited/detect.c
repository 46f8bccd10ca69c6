/*-------------------------------------------------------------------------
 *
 * detect.c
 *	  Finding a file's delimiter, for "delimiter 'auto'" and for sniffing.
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
#include "syntax/delimited/line.h"

/* The limits of a sample, except that it has one record of any length. */
#define SAMPLE_RECORDS 100
#define SAMPLE_BYTES 65536

typedef struct Reader
{
	ScLineRules rules;
	const char *next;
	const char *end;
} Reader;

typedef struct Record
{
	size_t fields;
	bool blank;		/* nothing but spaces */
	bool complete;	/* has a line ending */
	bool is_marker; /* of the end of the data */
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

/* Read the next record with the plain scanner, whatever its line ending. */
static Record
read_record(Reader *reader)
{
	const char *text = reader->next;
	size_t len = (size_t) (reader->end - text);
	ScLine line = {0};
	ScVerdict verdict;
	Record record;

	/* A faulty end marker is the reader's to complain of, not ours. */
	do
		verdict = sc_line_scan(&reader->rules, &line, text, len, true);
	while (SC_VERDICT_IS_ERROR(verdict));

	record.fields = line.delimiters + 1;
	record.complete = line.next > line.len;
	record.is_marker = verdict == SC_LINE_MARKER ||
					   (line.len == 2 && memcmp(text, "\\.", 2) == 0);
	record.blank = true;
	for (size_t i = 0; record.blank && i < line.len; i++)
		record.blank = text[i] == ' ';

	reader->next += line.next;
	return record;
}

static void
skip_titles(Reader *reader, int lines)
{
	for (int i = 0; i < lines && reader->next < reader->end; i++)
	{
		const char *title = reader->next;

		/* In the text format, a marker ends the data here as anywhere. */
		if (read_record(reader).is_marker &&
			reader->rules.dialect.protection == SC_PROTECT_BACKSLASH)
		{
			reader->next = title;
			break;
		}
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
		Record record;

		/* The first record alone may have used up the sample. */
		if (limited && reader->next - first >= SAMPLE_BYTES)
			return true;
		if (limited)
			reader->end = first + SAMPLE_BYTES;
		record = read_record(reader);
		if (!record.complete && (limited || !at_end))
			return limited;
		if (record.is_marker)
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
	const char *candidates = SC_DELIMITER_CANDIDATES;
	Fit best = FIT_ABSENT;
	Fit second = FIT_ABSENT;
	char choice = candidates[0];
	bool empty = true;
	int most = 0;

	for (size_t i = 0; candidates[i] != '\0'; i++)
	{
		Reader reader = {{.dialect = *dialect}, data, data + len};
		Sample sample;
		Fit fit;
		int fitting;

		reader.rules.dialect.delimiter[0] = candidates[i];
		reader.rules.dialect.delimiter_len = 1;
		skip_titles(&reader, skip_lines);
		if (!read_sample(&reader, at_end, &sample))
			return SC_DETECT_MORE;
		empty &= sample.nrecords == 0;
		fit = can_delimit(dialect, candidates[i]) ? judge(&sample, columns)
												  : FIT_ABSENT;
		second = (Fit) sc_max(second, sc_min(best, fit));

		/*
		 * A tie goes to one that splits the first record like most others, as
		 * that may be a header.  Then a comma loses, since it is the likeliest
		 * to be there by chance.
		 */
		fitting = count_fitting(&sample, 0);
		if (fitting > 0 && sample.fields[0] > 1 &&
			count_records(&sample, sample.fields[0]) == fitting)
			fitting += SAMPLE_RECORDS;
		if (fit > best || (fit == best && fit > FIT_ABSENT && fitting >= most))
		{
			best = fit;
			most = fitting;
			choice = candidates[i];
		}
	}

	*delimiter = choice;

	/* With no records, or with one column, the choice makes no difference. */
	if (best == FIT_ABSENT
			? (empty || columns <= 1) && can_delimit(dialect, choice)
			: stands_out(best, second))
		return SC_DETECT_FOUND;
	return SC_DETECT_UNSURE;
}
