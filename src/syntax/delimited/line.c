/*-------------------------------------------------------------------------
 *
 * line.c
 *	  The rules for line endings and the end marker, a byte at a time.
 *
 * Core looks ahead at certain bytes, and a fault in the input is reported as
 * soon as it is looked at.  To give the same error we look just as far.
 *
 *-------------------------------------------------------------------------
 */
#include "syntax/delimited/line.h"

/* What peek() returns instead of a byte. */
#define END_OF_INPUT (-1)
#define NOT_YET_READ (-2)

typedef struct Text
{
	const char *data;
	size_t len;
	bool at_end;
} Text;

static int
peek(const Text *text, size_t at)
{
	if (at < text->len)
		return (unsigned char) text->data[at];
	return text->at_end ? END_OF_INPUT : NOT_YET_READ;
}

static ScVerdict
end_line(ScLine *line, ScVerdict verdict, size_t width, ScEnding ending)
{
	line->len = line->next;
	line->next += width;
	line->ending = ending;
	return verdict;
}

static ScVerdict
fault(ScLine *line, ScVerdict verdict, size_t width)
{
	line->next += width;
	return verdict;
}

static ScVerdict
judge_lf(const ScLineRules *rules, ScLine *line, const Text *text)
{
	if (rules->ending == SC_ENDING_CR && rules->any_last_ending)
	{
		if (peek(text, line->next + 1) == NOT_YET_READ)
			return SC_LINE_UNFINISHED;

		/* Staying before the LF lets the scan be repeated. */
		if (peek(text, line->next + 1) == END_OF_INPUT)
			return end_line(line, SC_LINE_ROW, 0, SC_ENDING_UNKNOWN);
	}
	if (rules->ending == SC_ENDING_CR ||
		(rules->ending == SC_ENDING_CRLF && !rules->mixed_endings))
		return fault(line, SC_LINE_BARE_LF, 1);
	return end_line(line, SC_LINE_ROW, 1, SC_ENDING_LF);
}

static ScVerdict
judge_cr(const ScLineRules *rules, ScLine *line, const Text *text)
{
	int after = peek(text, line->next + 1);

	if (rules->ending == SC_ENDING_CR)
		return end_line(line, SC_LINE_ROW, 1, SC_ENDING_CR);
	if (rules->ending == SC_ENDING_LF && !rules->mixed_endings)
		return fault(line, SC_LINE_BARE_CR, 1);

	if (after == NOT_YET_READ)
		return SC_LINE_UNFINISHED;
	if (after == '\n')
		return end_line(line, SC_LINE_ROW, 2, SC_ENDING_CRLF);
	if (rules->ending == SC_ENDING_UNKNOWN)
		return end_line(line, SC_LINE_ROW, 1, SC_ENDING_CR);
	return fault(line, SC_LINE_BARE_CR, 1);
}

/*
 * Judge the backslash and dot at line->next.  SC_LINE_ROW means that they are
 * data, which can only be in CSV.
 */
static ScVerdict
judge_marker(const ScLineRules *rules, ScLine *line, const Text *text)
{
	bool csv = rules->dialect.protection != SC_PROTECT_BACKSLASH;
	ScVerdict corrupt = rules->old_marker ? SC_LINE_MARKER_CORRUPT
										  : SC_LINE_MARKER_NOT_ALONE;
	char last = rules->ending == SC_ENDING_CR ? '\r' : '\n';
	size_t width = 3;
	int c = peek(text, line->next + 2);

	if (rules->ending == SC_ENDING_CRLF && c == '\n')
		return csv ? SC_LINE_ROW : fault(line, SC_LINE_MARKER_WRONG_ENDING, 2);
	if (rules->ending == SC_ENDING_CRLF && c == '\r')
		c = peek(text, line->next + width++);

	if (c == NOT_YET_READ)
		return SC_LINE_UNFINISHED;
	if (c != '\r' && c != '\n')
		return csv ? SC_LINE_ROW : fault(line, corrupt, 2);
	if (rules->ending != SC_ENDING_UNKNOWN && c != last)
		return fault(line, SC_LINE_MARKER_WRONG_ENDING, 2);
	if (line->next > 0 && !rules->old_marker)
		return fault(line, SC_LINE_MARKER_NOT_ALONE, 2);
	return end_line(line, SC_LINE_MARKER, width, SC_ENDING_UNKNOWN);
}

/* If a delimiter ends with the next byte, start a new field after it. */
static bool
pass_delimiter(const ScDialect *dialect, ScLine *line, const char *data)
{
	size_t end = line->next + 1;
	size_t width = dialect->delimiter_len;

	if (data[line->next] != dialect->delimiter[width - 1] ||
		end - line->field_start < width ||
		memcmp(data + end - width, dialect->delimiter, width) != 0)
		return false;

	line->field_start = end;
	line->delimiters++;
	return true;
}

static ScVerdict
scan_text(const ScLineRules *rules, ScLine *line, const Text *text)
{
	for (; line->next < text->len; line->next++)
	{
		char c = text->data[line->next];
		int after;

		if (c == '\n')
			return judge_lf(rules, line, text);
		if (c == '\r')
			return judge_cr(rules, line, text);
		if (c != '\\')
		{
			(void) pass_delimiter(&rules->dialect, line, text->data);
			continue;
		}

		after = peek(text, line->next + 1);
		if (after == NOT_YET_READ)
			return SC_LINE_UNFINISHED;
		if (after == '.')
			return judge_marker(rules, line, text);
		if (after == END_OF_INPUT)
			line->dangling = true;
		else
			line->next++;
	}
	return text->at_end ? end_line(line, SC_LINE_ROW, 0, SC_ENDING_UNKNOWN)
						: SC_LINE_UNFINISHED;
}

/* The latest quoted part has turned out to be out of place. */
static void
note_stray(ScLine *line)
{
	if (line->swallowed || (line->has_stray && line->part.line_end == 0))
		return;
	line->has_stray = true;
	line->swallowed = line->part.line_end > 0;
	line->stray = line->part;
}

void
sc_line_abandon_quote(ScLine *line)
{
	sc_assert(line->quoted);
	note_stray(line);
}

/* Would the next byte be the last of a line, if it were not in quotes? */
static bool
is_line_end(const ScLineRules *rules, const ScLine *line, const Text *text)
{
	char c = text->data[line->next];

	if (rules->ending == SC_ENDING_UNKNOWN && c == '\r')
		return peek(text, line->next + 1) != '\n';
	return c == (rules->ending == SC_ENDING_CR ? '\r' : '\n');
}

static void
read_quoted(const ScLineRules *rules, ScLine *line, const Text *text)
{
	char c = text->data[line->next];
	const ScDialect *dialect = &rules->dialect;
	bool escaped = line->escaped;

	line->escaped = !escaped && c == dialect->escape && c != dialect->quote;
	if (c == dialect->quote && !escaped)
	{
		line->quoted = false;
		line->after_quote = true;
		line->closed_at = line->next + 1;
	}

	if (line->part.line_end == 0 && is_line_end(rules, line, text))
	{
		line->part.line_end = line->next + 1;
		if (!line->part.leads)
			note_stray(line);
	}
	if (c == sc_counted_byte(rules->ending))
		line->counted++;
}

static bool
quote_counts(const ScDialect *dialect, const ScLine *line)
{
	if (dialect->protection != SC_PROTECT_LEADING_QUOTES)
		return dialect->protection == SC_PROTECT_QUOTES;
	if (line->after_quote)
		return dialect->escape == dialect->quote;
	return !line->seen_data && (dialect->trim || !line->seen_blank);
}

/*
 * Only blanks may come between a closing quote and "end".  A zero byte stands
 * for one that has been masked, as in a long line ending.
 */
static void
check_after_quote(ScLine *line, const char *data, size_t end)
{
	for (size_t i = line->closed_at; line->closed_at > 0 && i < end; i++)
	{
		if (data[i] != ' ' && data[i] != '\t' && data[i] != '\0')
		{
			note_stray(line);
			break;
		}
	}
	line->closed_at = 0;
}

static void
open_quote(ScLine *line, const char *data)
{
	/* The second of two doubled quotes opens nothing new. */
	if (!line->after_quote)
	{
		check_after_quote(line, data, line->next + 1);
		line->part = (ScQuotedPart){.leads = !line->seen_data,
									.opened_after = line->counted};
		if (!line->part.leads)
			note_stray(line);
	}
	line->closed_at = 0;
	line->quoted = true;
	line->seen_data = true;
}

static void
read_unquoted(const ScDialect *dialect, ScLine *line, const char *data)
{
	char c = data[line->next];

	if (c == dialect->quote && quote_counts(dialect, line))
		open_quote(line, data);
	else if (pass_delimiter(dialect, line, data))
	{
		check_after_quote(line, data,
						  line->field_start - dialect->delimiter_len);
		line->seen_blank = false;
		line->seen_data = false;
	}
	else if (c == ' ' || c == '\t')
		line->seen_blank = true;
	else
		line->seen_data = true;
	line->after_quote = false;
}

static ScVerdict
scan_csv(const ScLineRules *rules, ScLine *line, const Text *text)
{
	if (rules->old_marker && line->next == 0 && peek(text, 0) == '\\')
	{
		ScVerdict verdict = SC_LINE_ROW;

		if (peek(text, 1) == NOT_YET_READ)
			verdict = SC_LINE_UNFINISHED;
		else if (peek(text, 1) == '.')
			verdict = judge_marker(rules, line, text);
		if (verdict != SC_LINE_ROW)
			return verdict;
	}

	for (; line->next < text->len; line->next++)
	{
		char c = text->data[line->next];

		if (c == '\r' && peek(text, line->next + 1) == NOT_YET_READ)
			return SC_LINE_UNFINISHED;

		if (line->quoted)
			read_quoted(rules, line, text);
		else if (c != '\n' && c != '\r')
			read_unquoted(&rules->dialect, line, text->data);
		else
		{
			check_after_quote(line, text->data, line->next);
			return c == '\n' ? judge_lf(rules, line, text)
							 : judge_cr(rules, line, text);
		}
	}
	if (text->at_end)
		check_after_quote(line, text->data, line->next);
	return text->at_end ? end_line(line, SC_LINE_ROW, 0, SC_ENDING_UNKNOWN)
						: SC_LINE_UNFINISHED;
}

ScVerdict
sc_line_scan(const ScLineRules *rules, ScLine *line, const char *data,
			 size_t len, bool at_end)
{
	Text text = {data, len, at_end};

	if (rules->dialect.protection == SC_PROTECT_BACKSLASH)
		return scan_text(rules, line, &text);
	return scan_csv(rules, line, &text);
}
