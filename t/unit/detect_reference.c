/*-------------------------------------------------------------------------
 *
 * detect_reference.c
 *	  A check of delimiter detection against a plain state machine.
 *
 *-------------------------------------------------------------------------
 */
#include "detect_reference.h"
#include "guard_page.h"

typedef struct Tally
{
	int records;
	int split;	 /* records with more than one field */
	int fitting; /* records with the right number */
	int counts[100];
} Tally;

/* Count the fields of the record at "start"; return where its ending is. */
static size_t
scan_record(const ScDialect *dialect, char delimiter, const char *data,
			size_t start, size_t len, int *fields)
{
	bool quoted = false;
	bool escaped = false;
	bool field_begun = false;
	size_t i;

	*fields = 1;
	for (i = start; i < len; i++)
	{
		char c = data[i];

		if (escaped)
			escaped = false;
		else if (quoted)
		{
			escaped = c == dialect->escape && i + 1 < len &&
					  (data[i + 1] == c || data[i + 1] == dialect->quote);
			quoted = escaped || c != dialect->quote;
		}
		else if (c == '\n' || c == '\r')
			break;
		else if (c == delimiter)
		{
			++*fields;
			field_begun = false;
		}
		else
		{
			escaped = dialect->protection == SC_PROTECT_BACKSLASH && c == '\\';
			quoted = c == dialect->quote &&
					 (dialect->protection == SC_PROTECT_QUOTES ||
					  (dialect->protection == SC_PROTECT_LEADING_QUOTES &&
					   !field_begun));
			field_begun |= !dialect->trim || (c != ' ' && c != '\t');
		}
	}
	return i;
}

static Tally
tally(const ScDialect *dialect, char delimiter, const char *data, size_t len,
	  int skip_lines, int columns)
{
	Tally result = {0};
	size_t first = 0;
	int fields;

	for (int i = 0; i < skip_lines && first < len; i++)
	{
		size_t end = scan_record(dialect, delimiter, data, first, len,
								 &fields);

		if (dialect->protection == SC_PROTECT_BACKSLASH && end - first == 2 &&
			memcmp(data + first, "\\.", 2) == 0)
			break;
		first = end + 1;
		first += first < len && data[first - 1] == '\r' && data[first] == '\n';
	}
	for (size_t start = first, end; start < len && result.records < 100;
		 start = end + 1)
	{
		size_t spaces = 0;

		end = scan_record(dialect, delimiter, data, start, len, &fields);
		if ((result.records > 0 && end - first >= 65536) ||
			(end - start == 2 && data[start] == '\\' &&
			 data[start + 1] == '.'))
			break;
		while (start + spaces < end && data[start + spaces] == ' ')
			spaces++;
		if (start + spaces < end)
			result.counts[result.records++] = fields;
	}
	for (int i = 0; i < result.records; i++)
	{
		int alike = 0;

		for (int j = 0; j < result.records; j++)
			alike += result.counts[j] == result.counts[i];
		result.split += result.counts[i] > 1;
		if (result.counts[i] > 1 && alike > result.fitting &&
			(columns == 0 || columns == result.counts[i]))
			result.fitting = alike;
	}
	return result;
}

/* Each test in turn: if any candidate passes it, exactly one must. */
static char
plain_detect(const ScDialect *dialect, const char *data, size_t len,
			 int skip_lines, int columns)
{
	char every[5] = "";
	char most[5] = "";
	char present[5] = "";
	bool half = false;
	bool empty = true;

	for (const char *c = ",;\t|"; *c != '\0'; c++)
	{
		Tally found = tally(dialect, *c, data, len, skip_lines, columns);

		empty &= found.records == 0;
		if (found.split == 0)
			continue;
		present[strlen(present)] = *c;
		if (found.fitting == found.records)
			every[strlen(every)] = *c;
		if (2 * found.fitting > found.records)
			most[strlen(most)] = *c;
		half = 2 * (columns == 0 ? found.split : found.fitting) >=
			   found.records;
	}
	if (every[0] != '\0')
		return every[1] == '\0' ? every[0] : 0;
	if (most[0] != '\0')
		return most[1] == '\0' ? most[0] : 0;
	if (present[0] != '\0')
		return present[1] == '\0' && half ? present[0] : 0;
	return empty || columns <= 1 ? ',' : 0;
}

/* The delimiter, 0 if unsure, or '?' for more.  The data gets no padding. */
static char
detect(const ScDialect *dialect, const char *data, size_t len, bool at_end,
	   int skip_lines, int columns)
{
	static char *end;
	char delimiter = 0;

	if (end == NULL)
		end = map_guarded();
	data = memcpy(end - len, data, len);
	if (sc_detect_sep_line(data, len, &delimiter) > len)
		abort();
	switch (sc_detect_delimiter(dialect, data, len, at_end, skip_lines,
								columns, &delimiter))
	{
		case SC_DETECT_FOUND:
			return delimiter;
		case SC_DETECT_MORE:
			return '?';
		default:
			return 0;
	}
}

char
check_detection(const ScDialect *dialect, const char *data, size_t len,
				int skip_lines, int columns, size_t prefix)
{
	char expected = plain_detect(dialect, data, len, skip_lines, columns);
	char whole = detect(dialect, data, len, true, skip_lines, columns);
	char early = detect(dialect, data, prefix, false, skip_lines, columns);

	if (whole != expected || (early != expected && early != '?'))
	{
		fprintf(stderr, "expected %d, found %d, or %d in %zu bytes of: %.*s\n",
				expected, whole, early, prefix, (int) sc_min(len, 200), data);
		abort();
	}
	return whole;
}
