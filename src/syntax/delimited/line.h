/*-------------------------------------------------------------------------
 *
 * line.h
 *	  The rules for line endings and the end marker, a byte at a time.
 *
 * The kernels find the records.  This explains the few that they flag as odd,
 * and reads the first line, whose ending sets the style for all the others.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_DELIMITED_LINE_H
#define SC_SYNTAX_DELIMITED_LINE_H

#include "syntax/batch.h"

typedef struct ScLineRules
{
	ScDialect dialect;
	ScEnding ending;
	bool mixed_endings;	  /* may LF and CRLF take turns? */
	bool old_marker;	  /* does \. work as before PostgreSQL 18? */
	bool any_last_ending; /* may an LF end the last of the CR lines? */
} ScLineRules;

typedef enum ScVerdict
{
	SC_LINE_UNFINISHED, /* it takes more input to tell */
	SC_LINE_ROW,
	SC_LINE_MARKER, /* \. after "len" bytes of data */

	/* The rest are errors, after which the scan may be resumed. */
	SC_LINE_BARE_CR,
	SC_LINE_BARE_LF,
	SC_LINE_MARKER_CORRUPT,
	SC_LINE_MARKER_NOT_ALONE,
	SC_LINE_MARKER_WRONG_ENDING
} ScVerdict;

#define SC_VERDICT_IS_ERROR(verdict) ((verdict) > SC_LINE_MARKER)

/* What lies between two quotes, with any that are doubled or escaped. */
typedef struct ScQuotedPart
{
	bool leads;			   /* does it start its field, blanks aside? */
	uint32_t opened_after; /* ScLine.counted at its start */
	size_t line_end;	   /* just past the first line ending in it, or zero */
} ScQuotedPart;

/* A scan of one line.  Zero it to start. */
typedef struct ScLine
{
	size_t next;	  /* bytes read; at the end, where the next line starts */
	size_t len;		  /* of the line without its ending */
	ScEnding ending;  /* SC_ENDING_UNKNOWN after a marker or at the end */
	uint32_t counted; /* quoted line breaks that advance the line number */
	uint32_t delimiters; /* how many have been passed */
	bool dangling;		 /* does input end in a backslash, which is dropped? */

	bool quoted; /* inside quotes now? */

	/*
	 * A quote is stray if it opens or closes in mid-field, blanks aside.  Once
	 * one has hidden the end of a line, "stray" goes on describing that one.
	 */
	bool has_stray;
	bool swallowed; /* has one hidden the end of a line? */
	ScQuotedPart stray;
	ScQuotedPart part; /* the latest */
	size_t closed_at;  /* just past it, if that is in this field; or zero */

	bool escaped; /* is the next byte protected by the CSV escape? */
	bool after_quote;
	bool seen_blank; /* in this field, before anything else */
	bool seen_data;	 /* in this field */
	size_t field_start;
} ScLine;

static inline bool
sc_is_line_break(char c)
{
	return c == '\r' || c == '\n';
}

/* The quoted byte by which core counts lines. */
static inline char
sc_counted_byte(ScEnding ending)
{
	return ending == SC_ENDING_LF ? '\n' : '\r';
}

/*
 * Scan on through the line at the start of data[0 .. len).  "at_end" says
 * that no more input follows.
 */
extern ScVerdict sc_line_scan(const ScLineRules *rules, ScLine *line,
							  const char *data, size_t len, bool at_end);

/* The line's quote will never be closed: count it as a stray one. */
extern void sc_line_abandon_quote(ScLine *line);

#endif /* SC_SYNTAX_DELIMITED_LINE_H */
