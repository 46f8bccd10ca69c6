/*-------------------------------------------------------------------------
 *
 * position.h
 *	  The positions of records that need not be a line each.
 *
 * Whoever reorders rows goes by their positions, so no two may have the same.
 * A position is usually a line's number.  Where a line holds several records,
 * each but the first moves all later positions up by one.  We note each such
 * line, so that a position can be turned back into a line.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_POSITION_H
#define SC_READ_POSITION_H

#include "read/reader.h"

typedef struct ScLineMap
{
	struct ScSharedLine *shared; /* in rising order */
	size_t count;
	size_t room;

	/* The latest record that was placed */
	ScPosition position;
	uint64 lineno;
} ScLineMap;

/*
 * The cursor has stepped to a record of a batch that is "free_form".  Give it
 * its position, and have errors name the line on which it starts.  Returns
 * false if it only fills the space between other records.
 */
extern bool sc_place_record(ScReader *reader);

/* The number of the line that a position is on. */
extern uint64 sc_reader_line_at(const ScReader *reader, ScPosition position);

#endif /* SC_READ_POSITION_H */
