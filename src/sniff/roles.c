/*-------------------------------------------------------------------------
 *
 * roles.c
 *	  Telling titles, headers, remarks and footers from rows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "sniff/roles.h"
#include "sniff/wording.h"

#define DIGITS "0123456789"

/* Among columns of text, a longer field is a value and not a name. */
#define LONGEST_NAME 200

/* A word is compared with this many of those below it. */
#define COMPARED_VALUES 50

static const char *
field_at(const ScSampleLine *line, int column)
{
	return column >= 0 && column < sc_width(line)
			   ? list_nth(line->fields, column)
			   : "";
}

/* Is it a number, a date, a time or a truth value, in any spelling? */
static bool
looks_like_data(const char *value)
{
	value += strspn(value, " ");
	if (pg_strcasecmp(value, "true") == 0 ||
		pg_strcasecmp(value, "false") == 0)
		return true;
	return strpbrk(value, DIGITS) != NULL &&
		   strspn(value, DIGITS "+-.,:/%$ TZ") == strlen(value);
}

/* Is it a year, a month or a day? */
static bool
looks_like_period(const char *value)
{
	size_t digits = strspn(value, DIGITS);

	if (value[digits] == '\0')
		return digits == 4 &&
			   (strncmp(value, "19", 2) == 0 || strncmp(value, "20", 2) == 0);
	return digits > 0 && value[strspn(value, DIGITS "-/")] == '\0';
}

/* Do nearly all the values of a column, below some line, pass a test? */
static bool
is_usual_below(List *lines, int index, int column, bool (*test)(const char *))
{
	int passed = 0;
	int failed = 0;

	for (int i = index + 1; i < list_length(lines); i++)
	{
		const char *value = field_at(list_nth(lines, i), column);

		if (test(value))
			passed++;
		else if (value[0] != '\0' && !sc_is_missing_word(value))
			failed++;
	}
	return passed > 2 * failed;
}

/* Does a value stand again further down its column, in a different line? */
static bool
recurs(List *lines, int index, int column)
{
	const ScSampleLine *first = list_nth(lines, index);

	for (int i = index + 1; i < list_length(lines); i++)
	{
		const ScSampleLine *line = list_nth(lines, i);

		if (strcmp(field_at(line, column), field_at(first, column)) == 0 &&
			!(line->text.len == first->text.len &&
			  memcmp(line->text.data, first->text.data, line->text.len) == 0))
			return true;
	}
	return false;
}

/* A pivot table has years or days side by side, above other numbers. */
static bool
is_period_heading(List *lines, int index, int column)
{
	const ScSampleLine *line = list_nth(lines, index);

	return looks_like_period(field_at(line, column)) &&
		   (looks_like_period(field_at(line, column - 1)) ||
			looks_like_period(field_at(line, column + 1))) &&
		   is_usual_below(lines, index, column, looks_like_data) &&
		   !is_usual_below(lines, index, column, looks_like_period);
}

/* The values of a column in the first lines below one, but for missing ones.
 */
static List *
values_below(List *lines, int index, int column)
{
	List *values = NIL;

	for (int i = index + 1;
		 i < list_length(lines) && list_length(values) < COMPARED_VALUES; i++)
	{
		const char *value = field_at(list_nth(lines, i), column);

		if (value[0] != '\0' && !sc_is_missing_word(value))
			values = lappend(values, unconstify(char *, value));
	}
	return values;
}

/* One word among numbers may be just a bad value in the first row. */
ScHeading
sc_judge_header(List *lines, int index)
{
	const ScSampleLine *line = list_nth(lines, index);
	int headings = 0; /* words above numbers */
	int data = 0;
	int names = 0;	/* words unlike the words below them */
	int values = 0; /* and those like them */
	bool has_row_sign = line->filled == 0;

	for (int i = 0; i < sc_width(line); i++)
	{
		const char *value = field_at(line, i);

		if (value[0] == '\0')
			continue;
		if (looks_like_data(value) && !is_period_heading(lines, index, i))
			data++;
		else if (is_usual_below(lines, index, i, looks_like_data))
		{
			has_row_sign |= sc_is_missing_word(value);
			headings += !sc_is_missing_word(value);
		}
		else if (strlen(value) > LONGEST_NAME || recurs(lines, index, i))
			has_row_sign = true;
		else
		{
			ScWording wording =
				sc_judge_wording(value, values_below(lines, index, i));

			names += wording == SC_WORDED_AS_NAME;
			values += wording == SC_WORDED_AS_VALUE;
		}
	}

	if (headings > data)
		return headings + names > data + values ? SC_SURE_HEADER
												: SC_DOUBTFUL_HEADER;
	if (data > 0 || has_row_sign || values > 0)
		return headings + names > data + values + has_row_sign
				   ? SC_DOUBTFUL_HEADER
				   : SC_NO_HEADER;
	return names > 0 ? SC_LIKELY_HEADER : SC_DOUBTFUL_HEADER;
}

static bool
is_mostly_filled(const ScSampleLine *line, int width)
{
	return sc_width(line) == width && 2 * line->filled > width &&
		   !sc_is_remark(line);
}

bool
sc_looks_like_row(List *lines, int index, int header)
{
	const ScSampleLine *line = list_nth(lines, index);

	if (!is_mostly_filled(line, sc_width(list_nth(lines, header))))
		return false;
	for (int i = 0; i < sc_width(line); i++)
	{
		const char *value = field_at(line, i);

		if (value[0] != '\0' && !looks_like_data(value) &&
			!sc_is_missing_word(value) &&
			is_usual_below(lines, header, i, looks_like_data))
			return false;
	}
	return true;
}

/*
 * A row with a field too many or too few is no title, nor is one that is
 * mostly empty.  But a title may have commas, and a spreadsheet pads it with
 * more.  So the more a line is like a row, the more it takes to set it apart
 * from the table that begins at "start": an empty line, a sure header, or
 * both.
 */
static bool
is_title(List *lines, int index, int start, bool has_sure_header)
{
	const ScSampleLine *line = list_nth(lines, index);
	int evidence = has_sure_header;

	if (line->filled == 0 || sc_is_remark(line))
		return true;
	if (looks_like_data(field_at(line, 0)) &&
		is_usual_below(lines, index, 0, looks_like_data))
		return false;

	for (int i = index + 1; i < start && evidence == has_sure_header; i++)
		evidence += ((ScSampleLine *) list_nth(lines, i))->filled == 0;
	return evidence >= (line->filled > 1) + (sc_width(line) ==
											 sc_width(list_nth(lines, start)));
}

int
sc_count_titles(List *lines, int width)
{
	int limit = Min(list_length(lines), SC_MOST_TITLES);
	int start = 0;
	int titles = 0;
	bool has_sure_header;

	while (start < limit && !is_mostly_filled(list_nth(lines, start), width))
		start++;
	if (start == limit || width == 1)
		return 0;

	has_sure_header = sc_is_sure_header(lines, start);
	while (titles < start && is_title(lines, titles, start, has_sure_header))
		titles++;
	return titles;
}

static int
count_data(const ScSampleLine *line)
{
	int count = 0;

	for (int i = 0; !sc_is_remark(line) && i < sc_width(line); i++)
		count += looks_like_data(field_at(line, i));
	return count;
}

/* A title may have a year in it, but a table has several lines alike. */
bool
sc_titles_are_in_doubt(List *lines, int titles)
{
	for (int i = 0; i < titles; i++)
	{
		const ScSampleLine *line = list_nth(lines, i);
		const ScSampleLine *before = i > 0 ? list_nth(lines, i - 1) : NULL;

		if (count_data(line) == 0)
			continue;
		if (line->filled > 1 && count_data(line) == line->filled)
			return true;
		if (before != NULL && before->filled == line->filled &&
			!sc_is_remark(before) &&
			(line->filled > 1 || count_data(before) > 0))
			return true;
	}
	return false;
}

static bool
is_one_value(const ScSampleLine *line)
{
	const char *second = field_at(line, 1);

	if (!looks_like_data(field_at(line, 0)))
		return line->spacing == SC_SPACED;
	return sc_width(line) == 2 && second[strspn(second, DIGITS)] == '\0';
}

bool
sc_looks_like_one_column(List *lines)
{
	bool is_split = false;

	if (list_length(lines) < 2 || sc_width(linitial(lines)) > 1 ||
		sc_is_blank_line(lsecond(lines)) || sc_is_remark(linitial(lines)))
		return false;

	for (int i = 1; i < list_length(lines); i++)
	{
		const ScSampleLine *line = list_nth(lines, i);

		if (sc_width(line) == 1)
			continue;
		if (!is_one_value(line) || (!is_split && sc_is_sure_header(lines, i)))
			return false;
		is_split = true;
	}
	return is_split;
}

bool
sc_is_remark(const ScSampleLine *line)
{
	ScText text = line->text;

	return text.len > 0 && text.data[0] == '#' &&
		   (sc_width(line) == 1 || text.data[1] == ' ' || text.data[1] == '#');
}

bool
sc_starts_like_footer(ScText value)
{
	static const char *const words[] = {"total",	"totals",	 "grand total",
										"sum",		"count",	 "rows",
										"source",	"note",		 "notes",
										"end",		"copyright", "generated",
										"subtotal", "totale",	 "totaal",
										"summe",	"gesamt"};
	size_t at = 0;

	/* Programs write such lines as "(12 rows)" and "*** End ***". */
	while (at < value.len && strchr(" (*-" DIGITS, value.data[at]) != NULL)
		at++;

	if (value.len >= 3 && memcmp(value.data, "```", 3) == 0)
		return true; /* the end of a block of Markdown */

	for (size_t i = 0; i < lengthof(words); i++)
	{
		size_t end = at + strlen(words[i]);

		if (end <= value.len &&
			pg_strncasecmp(value.data + at, words[i], end - at) == 0 &&
			(end == value.len || strchr(" :)*", value.data[end]) != NULL))
			return true;
	}
	return false;
}

bool
sc_is_missing_word(const char *value)
{
	static const char *const words[] = {"n/a",	"na",  "n.a.", "#n/a", "null",
										"none", "nil", "nan",  "-",	   "--",
										"?",	".",   "..",   "\\N"};

	/* MySQL has a date of zeroes, with or without a time. */
	if (strncmp(value, "0000-00-00", strlen("0000-00-00")) == 0)
		return value[strspn(value, "0-:. T")] == '\0';

	for (size_t i = 0; i < lengthof(words); i++)
	{
		if (pg_strcasecmp(value, words[i]) == 0)
			return true;
	}
	return false;
}
