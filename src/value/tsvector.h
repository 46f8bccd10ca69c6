/*-------------------------------------------------------------------------
 *
 * tsvector.h
 *	  Fast paths for tsvector.
 *
 * After its varlena header, a tsvector is stored as:
 *
 *	| the number of lexemes, in 32 bits | an entry for each | data |
 *
 * The lexemes are distinct, and sorted by their bytes.  In the data each is
 * followed, if it has positions, by a zero up to an even offset, their number,
 * and the positions in rising order, in 16 bits each.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_TSVECTOR_H
#define SC_VALUE_TSVECTOR_H

#include "value/base/families.h"

/* These are the server's limits. */
#define SC_LEXEME_MAX 2046	   /* bytes in a lexeme */
#define SC_LEXEMES_MAX 0xFFFFF /* bytes of data */
#define SC_POSITION_MAX 0x3FFF /* the greatest position, and their mask */
#define SC_POSITIONS_MAX 256   /* of one lexeme */

/* The two bits above a position give its weight, from D up to A. */
#define SC_WEIGHT_SHIFT 14

typedef uint32_t ScLexemeEntry;

static inline ScLexemeEntry
sc_lexeme_entry(size_t offset, size_t len, bool has_positions)
{
	return (ScLexemeEntry) (offset << 12 | len << 1 | has_positions);
}

static inline size_t
sc_lexeme_offset(ScLexemeEntry entry)
{
	return entry >> 12;
}

static inline size_t
sc_lexeme_len(ScLexemeEntry entry)
{
	return entry >> 1 & 0x7FF;
}

/* Return the offset of the number of positions, or zero if there are none. */
static inline size_t
sc_lexeme_positions(ScLexemeEntry entry)
{
	size_t end = sc_lexeme_offset(entry) + sc_lexeme_len(entry);

	return entry & 1 ? end + end % 2 : 0;
}

extern ScParseGrowing sc_parse_tsvector;
extern ScPrintGrowing sc_print_tsvector;

#endif /* SC_VALUE_TSVECTOR_H */
