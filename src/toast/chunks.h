/*-------------------------------------------------------------------------
 *
 * chunks.h
 *	  Write many values to a TOAST table at once.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_TOAST_CHUNKS_H
#define SC_TOAST_CHUNKS_H

#include "utils/relcache.h"

typedef struct ScToastTable ScToastTable;

/*
 * Open the TOAST table of "rel", in the current memory context.  "options" are
 * those of table_multi_insert().  It must be closed in the same
 * subtransaction, and before any row that points into it is inserted.
 */
extern ScToastTable *sc_toast_table_open(Relation rel, CommandId command,
										 int options);
extern void sc_toast_table_close(ScToastTable *table);

/* Store a varlena, compressed or not, and return a TOAST pointer to it. */
extern Datum sc_toast_table_add(ScToastTable *table, const char *value);

#endif /* SC_TOAST_CHUNKS_H */
