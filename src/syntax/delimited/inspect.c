/*-------------------------------------------------------------------------
 *
 * inspect.c
 *	  Finding the delimiter at the start of a file, for "delimiter 'auto'".
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "syntax/delimited/detect.h"
#include "syntax/delimited/parser.h"

static ScDetection
look_for_delimiter(const ScDelimited *self, ScText start, bool at_end,
				   size_t *skip, char *delimiter)
{
	const ScFileSpec *spec = self->base.spec;
	size_t sep_line = sc_detect_sep_line(start.data, start.len, delimiter);
	bool any_width = spec->match_by_name || spec->null_padding ||
					 spec->ignore_extra;

	/* What looks like a whole line may yet be followed by its LF. */
	if (sep_line > 0 && sep_line == start.len && !at_end)
		return SC_DETECT_MORE;
	if (sep_line > 0)
	{
		*skip = sep_line;
		return SC_DETECT_FOUND;
	}

	return sc_detect_delimiter(&self->dialect, start.data, start.len, at_end,
							   Max(spec->header_lines - 1, 0),
							   any_width ? 0 : list_length(self->base.attnums),
							   delimiter);
}

bool
sc_delimited_inspect(ScParser *parser, ScText start, bool at_end, size_t *skip)
{
	ScDelimited *self = sc_delimited(parser);
	ScDetection detection = SC_DETECT_FOUND;
	char delimiter = ',';

	if (start.len > 0)
		detection = look_for_delimiter(self, start, at_end, skip, &delimiter);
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
