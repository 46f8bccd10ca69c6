/*-------------------------------------------------------------------------
 *
 * presence.h
 *	  Which columns a row's line has left out.
 *
 * A row that is inserted has the default, or NULL, in such a column.  A row
 * that updates another must tell that from a value which was given.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_PRESENCE_H
#define SC_READ_PRESENCE_H

#include "read/reader.h"

typedef enum ScPresence
{
	SC_PRESENT,		/* the line gives a value, which may be NULL */
	SC_ABSENT,		/* it has no such key, or ends before the field */
	SC_ASKS_DEFAULT /* the field is the DEFAULT marker */
} ScPresence;

/* Can a line of any source leave out a column that the source supplies? */
extern bool sc_reader_may_omit(const ScReader *reader);

/*
 * Say for each column what the line of a good row of the current batch has for
 * it.  The array lasts until the next call.  The result is NULL, and is found
 * quickly, if all of sc_reader_supplied_columns() are present.
 *
 * A column that the source does not supply is absent.  So is the target of a
 * transform that reads fields, if the line has none of those.
 */
extern const ScPresence *sc_reader_presence(ScReader *reader,
											ScRowOrigin origin);

#endif /* SC_READ_PRESENCE_H */
