/*-------------------------------------------------------------------------
 *
 * spec.h
 *	  What a file looks like, as the user has described it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_SPEC_H
#define SC_SYNTAX_SPEC_H

#include "nodes/pg_list.h"

#include "io/compress/codec.h"
#include "kernel/kernel.h"
#include "value/bind.h"

/* Some of a row's columns, named or all. */
typedef struct ScColumnNames
{
	bool all;
	List *names; /* of String nodes */
} ScColumnNames;

typedef struct ScFileSpec
{
	/* The bytes */
	ScCompression compression;
	bool binary;		  /* if so, they have no encoding and are not shown */
	int encoding;		  /* -1 for the client's */
	bool replace_invalid; /* are bad characters replaced, not refused? */

	/* Must everything be exactly as in built-in COPY, with no forgiveness? */
	bool strict;

	/* The lines and fields of a delimited file */
	ScDialect dialect;
	bool detect_delimiter; /* if so, the dialect has none yet */
	int header_lines;	   /* how many lines precede the rows */
	bool header_match;	   /* must the last of them name the columns? */
	bool match_by_name;	   /* does it decide which field is which column? */
	bool require_columns;  /* if so, must it name every one? */
	bool any_headers;	   /* if not, may the headers of files differ? */
	bool skip_repeated_header;
	bool keep_repeated_header; /* has the user said not to skip it? */
	bool quotes_anywhere;	   /* has the user said that stray ones count? */
	int footer_lines;		   /* how many lines follow the rows */
	const char *comment; /* what a line to be skipped starts with, or NULL */
	const char *newline; /* what ends a line, or NULL for LF, CRLF or CR */
	bool backslash_escapes;
	bool null_padding;
	bool ignore_extra;
	bool skip_empty_rows;

	/* The values */
	const char *null_string;
	List *null_values;			/* more of those, as String nodes */
	const char *default_string; /* NULL if no field stands for a default */
	ScColumnNames force_null;
	ScColumnNames force_not_null;
	ScSpelling spelling;

	/* In JSON lines, the column that takes each whole line, or NULL */
	const char *document_column;
} ScFileSpec;

/* Has the user said how numbers or dates are spelled? */
static inline bool
sc_spelling_is_given(const ScSpelling *spelling)
{
	return spelling->decimal_separator != NULL ||
		   spelling->thousands_separator != NULL ||
		   spelling->date_format != NULL || spelling->timestamp_format != NULL;
}

#endif /* SC_SYNTAX_SPEC_H */
