/*-------------------------------------------------------------------------
 *
 * delimited.h
 *	  The syntax of text and CSV files.
 *
 * The two formats differ only in their ScDialect.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_DELIMITED_DELIMITED_H
#define SC_SYNTAX_DELIMITED_DELIMITED_H

#include "syntax/syntax.h"

extern const ScSyntax sc_delimited_syntax;

/*
 * Raise an error unless a file with this dialect, and the spec's strings for
 * NULL and DEFAULT, can be read without doubt.  A delimiter that is yet to be
 * detected has the length zero, and is checked when it has been.
 */
extern void sc_delimited_check(const ScFileSpec *file,
							   const ScDialect *dialect);

#endif /* SC_SYNTAX_DELIMITED_DELIMITED_H */
