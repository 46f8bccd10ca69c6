/*-------------------------------------------------------------------------
 *
 * inspect.c
 *	  Finding the delimiter at the start of a file, for "delimiter 'auto'".
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "syntax/delimited/parser.h"

/*
 * The sample as the scanners are to see it.  Until the delimiter is known,
 * neither is which line breaks are quoted, so any line may be a comment.
 */
static ScText
without_comments(const ScMaskRules *rules, ScText text, bool at_end)
{
	ScText prefix = rules->comment;
	char *masked;
	size_t len;
	size_t kept = 0;
	bool at_start = true;

	if (!sc_needs_mask(rules))
		return text;

	masked = palloc(text.len);
	len = sc_mask(rules, text, 0, at_end, masked);
	for (size_t i = 0; i < len; i++)
	{
		if (at_start && prefix.len > 0 && len - i >= prefix.len &&
			memcmp(text.data + i, prefix.data, prefix.len) == 0)
		{
			(void) sc_mask_comment(rules, text, &i, len, masked);
			if (rules->newline.len > 0)
				i += rules->newline.len - 1;
			else if (i + 1 < len && memcmp(text.data + i, "\r\n", 2) == 0)
				i++;
			continue;
		}
		at_start = masked[i] == '\n' || masked[i] == '\r';
		masked[kept++] = masked[i];
	}
	return (ScText){masked, kept};
}

ScDetection
sc_find_delimiter(const ScFileSpec *spec, ScText start, bool at_end,
				  int columns, size_t *skip, char *delimiter)
{
	ScMaskRules mask = sc_mask_rules(spec);
	size_t sep_line = sc_detect_sep_line(start.data, start.len, delimiter);
	bool any_width = columns == 0 || spec->match_by_name ||
					 spec->null_padding || spec->ignore_extra;
	int titles = Max(spec->header_lines - 1, 0);
	ScDetection detection;
	char other;

	/* What looks like a whole line may yet be followed by its LF. */
	if (sep_line > 0 && sep_line == start.len && !at_end)
		return SC_DETECT_MORE;
	if (sep_line > 0)
	{
		*skip = sep_line;
		return SC_DETECT_FOUND;
	}

	start = without_comments(&mask, start, at_end);
	detection = sc_detect_delimiter(&spec->dialect, start.data, start.len,
									at_end, titles, any_width ? 0 : columns,
									delimiter);

	/* Then the error will be about the columns, as it should. */
	if (detection == SC_DETECT_UNSURE && !any_width &&
		sc_detect_delimiter(&spec->dialect, start.data, start.len, at_end,
							titles, 0, &other) == SC_DETECT_FOUND)
	{
		*delimiter = other;
		return SC_DETECT_FOUND;
	}
	return detection;
}

bool
sc_delimited_inspect(ScParser *parser, ScText start, bool at_end, size_t *skip)
{
	ScDelimited *self = sc_delimited(parser);
	ScDetection detection = SC_DETECT_FOUND;
	char delimiter = ',';

	if (start.len > 0)
		detection = sc_find_delimiter(parser->spec, start, at_end,
									  list_length(parser->attnums), skip,
									  &delimiter);
	if (detection == SC_DETECT_MORE)
		return false;

	if (detection == SC_DETECT_UNSURE)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("could not tell the delimiter from the first lines"),
			errdetail(
				"None of comma, semicolon, tab and pipe is the only one to fit."),
			errhint("Name it in the option DELIMITER."));

	sc_delimited_set_delimiter(self, delimiter);
	return true;
}
