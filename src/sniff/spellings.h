/*-------------------------------------------------------------------------
 *
 * spellings.h
 *	  The ways in which files commonly write numbers and dates.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SNIFF_SPELLINGS_H
#define SC_SNIFF_SPELLINGS_H

#include "nodes/pg_list.h"

typedef struct ScSeparatorPair
{
	const char *decimal;
	const char *thousands; /* NULL for none */
} ScSeparatorPair;

/* The plainest come first, and an entry of NULLs comes last. */
extern const ScSeparatorPair sc_number_spellings[];

/* Patterns for date_format, or else for timestamp_format, as C strings. */
extern List *sc_date_patterns(bool with_time);

#endif /* SC_SNIFF_SPELLINGS_H */
