/*-------------------------------------------------------------------------
 *
 * detect.h
 *	  Finding a file's delimiter, for "delimiter 'auto'" and for sniffing.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_DELIMITED_DETECT_H
#define SC_SYNTAX_DELIMITED_DETECT_H

#include "kernel/kernel.h"

/* The delimiters that can be detected.  In a tie, the last is the likeliest.
 */
#define SC_DELIMITER_CANDIDATES ",;\t|"

typedef enum ScDetection
{
	SC_DETECT_FOUND,
	SC_DETECT_MORE, /* needs more input; never when at_end */
	SC_DETECT_UNSURE
} ScDetection;

/*
 * A first line "sep=X" (also in quotes, any line ending): returns its length
 * with the ending, or 0.  The end of the data also ends the line, so a length
 * equal to "len" is final only at the end of the input.
 */
extern size_t sc_detect_sep_line(const char *data, size_t len,
								 char *delimiter);

/*
 * Comma, semicolon, tab or pipe, from the first records after skip_lines
 * title lines; columns is the number of fields expected, or 0 if unknown.
 * The dialect's own delimiter and terminator are not looked at.  If the answer
 * is SC_DETECT_UNSURE, *delimiter is the likeliest.
 */
extern ScDetection sc_detect_delimiter(const ScDialect *dialect,
									   const char *data, size_t len,
									   bool at_end, int skip_lines,
									   int columns, char *delimiter);

#endif /* SC_SYNTAX_DELIMITED_DETECT_H */
