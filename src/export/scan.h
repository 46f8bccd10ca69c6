/*-------------------------------------------------------------------------
 *
 * scan.h
 *	  The rows of COPY table TO.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_EXPORT_SCAN_H
#define SC_EXPORT_SCAN_H

#include "utils/relcache.h"

#include "export/writer.h"

/*
 * The OIDs of the tables that hold the relation's rows: itself, or its leaf
 * partitions, which this locks.  Raises an error if one is foreign.
 */
extern List *sc_scan_find_tables(Relation rel);

/* Give their rows to a writer that was opened with rel's descriptor. */
extern void sc_scan_tables(ScWriter *writer, Relation rel, List *tables);

#endif /* SC_EXPORT_SCAN_H */
