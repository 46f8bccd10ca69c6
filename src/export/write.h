/*-------------------------------------------------------------------------
 *
 * write.h
 *	  The state of a COPY TO, and how rows are given to it.
 *
 *	  table/scan.c ---- heap pages ------> write_queue.c -> io/sink.c
 *		  |								   ^	  |
 *		  +--- slots ---+				   |	print.c
 *						+-> to_routine.c --+	  |
 *	  table/query.c ----+					write_host.c, for what is not pure
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_WRITE_H
#define SC_WRITE_H

#include "executor/tuptable.h"

#include "export/write_queue.h"
#include "io/sink.h"
#include "statement/copy.h"

/* Core's struct of this name is private to it, and never meets ours. */
typedef struct CopyToStateData
{
	/* What the statement asks for; see sc_writer_start() */
	const CopyToRoutine *routine;
	const ScOptions *options;
	ScReport *report;
	List *attnums;
	bool *force_quote; /* by field */
	int encoding;
	ScWriteConfig config;
	ScSink sink;

	FmgrInfo *output_functions; /* by field */
	const char **names;			/* likewise */
	ScValueSettings *settings;	/* NULL once they have changed */
	ScPrintPlan plan;
	const char **values; /* by column, for a row from a slot */
	bool begun;			 /* has the first line been printed? */
	ScWriteHost host;
	ScWriteQueue queue;

	MemoryContext context;
	MemoryContext plan_context;
	MemoryContext toast_context; /* the value that was fetched last */
	MemoryContext value_context; /* reset after each use */
	struct CopyToStateData *outer;
} ScWriter;

/* ---- write.c ---- */

/* Every writer must be passed to sc_writer_free(), also after an error. */
extern ScWriter *sc_writer_create(ScCopy *copy);

/* Begin the output, once the first group of members is filled in. */
extern void sc_writer_start(ScWriter *writer, TupleDesc desc);

extern void sc_writer_put_slot(ScWriter *writer, TupleTableSlot *slot);

/* As sc_queue_put_tuples(); only once writer->begun. */
extern void sc_writer_put_tuples(ScWriter *writer, const char *page,
								 size_t size, const uint32 *offsets,
								 size_t count);

/* Call while catching an error: earlier rows still go out, as in core. */
extern void sc_writer_abort(ScWriter *writer);

extern void sc_writer_free(ScWriter *writer);

/* ---- write_plan.c ---- */

extern void sc_writer_choose_style(ScWriter *writer);

/* From here on rows have this descriptor, and the fields are these columns. */
extern void sc_writer_plan_rows(ScWriter *writer, TupleDesc desc,
								List *attnums);

/* From here on a row is one text per field. */
extern void sc_writer_plan_header(ScWriter *writer);

/*
 * Give up the printers if the settings that they were bound to have changed.
 */
extern void sc_writer_check_settings(ScWriter *writer);

/* ---- write_host.c ---- */

extern const ScWriteHost sc_writer_host;

#endif /* SC_WRITE_H */
