/*-------------------------------------------------------------------------
 *
 * spellings.h
 *	  The ways in which files commonly write numbers and dates.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_STATEMENT_SNIFF_SPELLINGS_H
#define SC_STATEMENT_SNIFF_SPELLINGS_H

#include "nodes/pg_list.h"

typedef struct ScNumberSpelling
{
	const char *decimal;
	const char *thousands; /* NULL for none */
} ScNumberSpelling;

/* The plainest come first, and an entry of NULLs comes last. */
extern const ScNumberSpelling sc_number_spellings[];

/* Patterns for date_format, or else for timestamp_format, as C strings. */
extern List *sc_date_patterns(bool with_time);

#endif /* SC_STATEMENT_SNIFF_SPELLINGS_H */
