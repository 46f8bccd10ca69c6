/*-------------------------------------------------------------------------
 *
 * routed.h
 *	  Which statements on a table of Citus or TimescaleDB are ours to run.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_STATEMENT_ROUTED_H
#define SC_STATEMENT_ROUTED_H

#include "read/reader.h"
#include "statement/copy.h"

/* These two return NULL for a table that is not routed. */

/* Why the table's extension would refuse what core allows, or NULL. */
extern const char *sc_routed_refusal(const ScCopy *copy);

/* Why the statement is to be left to the table's extension, or NULL. */
extern const char *sc_routed_obstacle(const ScCopy *copy);

/* Must the started reader be read to its end before the INSERT begins? */
extern bool sc_routed_must_spool(const ScCopy *copy, const ScReader *reader);

/* Turn an admitted export of a routed table into that of a query. */
extern void sc_routed_make_query(ScCopy *copy);

#endif /* SC_STATEMENT_ROUTED_H */
