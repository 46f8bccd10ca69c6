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

/* A scan of one line.  Zero it to start. */
typedef struct ScLine
{
	size_t next;	  /* bytes read; at the end, where the next line starts */
	size_t len;		  /* of the line without its ending */
	ScEnding ending;  /* SC_ENDING_UNKNOWN after a marker or at the end */
	uint32_t counted; /* quoted line breaks that advance the line number */
	uint32_t delimiters; /* how many have been passed */
	bool dangling;		 /* does input end in a backslash, which is dropped? */

	bool quoted;		   /* inside quotes now? */
	uint32_t opened_after; /* "counted" when that quote opened */
	bool swallowed;		   /* did a quote in mid-field hide a line break? */
	uint32_t stray_after;  /* "counted" when the first such quote opened */

	bool escaped; /* is the next byte protected by the CSV escape? */
	bool stray;	  /* did the latest quote open in mid-field? */
	bool after_quote;
	bool seen_blank; /* in this field, before anything else */
	bool seen_data;	 /* in this field */
	size_t field_start;
} ScLine;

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

#endif /* SC_SYNTAX_DELIMITED_LINE_H */
