/*-------------------------------------------------------------------------
 *
 * rejects.h
 *	  The table in which bad rows are recorded.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_REJECTS_H
#define SC_REJECTS_H

#include "utils/relcache.h"

typedef struct ScRejects ScRejects;

/* Find or create the table, and make sure that the user can write to it. */
extern ScRejects *sc_rejects_open(const char *name, Relation loaded);

/* Its qualified, quoted name. */
extern const char *sc_rejects_name(const ScRejects *rejects);

/* "column" may be NULL. */
extern void sc_rejects_add(ScRejects *rejects, uint64 lineno,
						   const char *column, const ErrorData *error,
						   const bytea *raw);

extern void sc_rejects_close(ScRejects *rejects);

#endif /* SC_REJECTS_H */
