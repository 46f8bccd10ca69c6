/*-------------------------------------------------------------------------
 *
 * export.h
 *	  Writing a table or a query to a file, a program or the client.
 *
 * The caller has checked privileges and resolved the options.  Rows then take
 * one of two ways, depending on whether they can be had as heap pages:
 *
 *	  scan.c ------- heap pages -------+
 *		 |								|
 *		 +-- slots --+					v
 *					 +--> the routine --> writer.c --> queue.c --> io/sink.c
 *	  query.c -------+
 *
 * The queue has the rows printed by an ScPrintSyntax and compressed, on helper
 * threads if it may.  server_calls.c does for it what is not pure.  A
 * format without such a syntax gets every row in a slot, and sends the bytes
 * through sent.c.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_EXPORT_EXPORT_H
#define SC_EXPORT_EXPORT_H

#include "executor/execdesc.h"
#include "utils/relcache.h"

#include "compat/compat.h"
#include "format_api.h"
#include "io/compress/codec.h"
#include "io/sink.h"
#include "simdcopy.h"
#include "syntax/print.h"
#include "value/bind.h"

/* All that an export needs to know.  It must last until the export ends. */
typedef struct ScExportSpec
{
	/* Where to write */
	ScSinkKind sink;
	const char *target; /* the file's name or the command */
	bool in_place;	  /* is a file written as core does, not whole or never? */
	uint64 file_size; /* unless 0, the target is the pattern of a series */
	ScCompression compression; /* never auto */
	int compression_level;

	/* What to write */
	List *attnums;			 /* for each field, the column that it shows */
	const bool *force_quote; /* by field */
	bool header;
	bool bom;
	bool protect_start; /* keep the first value from looking like a mark? */

	/* How to write it */
	const SimdcopyFormat *format;
	List *format_options;
	const ScPrintSyntax *syntax; /* NULL if the routine makes all the bytes */
	ScPrintOptions print;
	ScSpelling spelling;
	int threads; /* the most to use, the backend's own included */

	/* Its counters are filled in, also after an error. */
	ScReport *report;
} ScExportSpec;

/* Export the rows of these tables, from sc_scan_find_tables(rel). */
extern void sc_export_table(const ScExportSpec *spec, Relation rel,
							List *tables);

/* Run a query from sc_query_begin() to its end, and export its rows. */
extern void sc_export_query(const ScExportSpec *spec, QueryDesc *query);

#endif /* SC_EXPORT_EXPORT_H */
