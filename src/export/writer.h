/*-------------------------------------------------------------------------
 *
 * writer.h
 *	  The state of an export, and how rows are given to it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_EXPORT_WRITER_H
#define SC_EXPORT_WRITER_H

#include "executor/tuptable.h"

#include "export/export.h"
#include "export/queue.h"
#include "thread/cleanup.h"
#include "toast/fetch.h"
#include "value/spelling/output.h"

/*
 * This is what a CopyToRoutine is called with.  Core's struct of this name is
 * private to it, and never meets ours.
 */
typedef struct CopyToStateData
{
	const ScExportSpec *spec;
	ScQueueConfig config;
	ScSink sink;
	ScQueue queue;
	ScQueueServer server;

	FmgrInfo *output_functions; /* by field */
	ScSpelledOutput **spelled;	/* by field; NULL if no option covers it */
	ScPrintPlan plan;
	const char **values; /* by column, for a row that comes in a slot */
	bool has_first_line;

	TupleDesc desc;		 /* of the table or query */
	TupleDesc rows_desc; /* of the rows that are coming, and their fields */
	List *rows_attnums;

	/* The file that is being written, and the counts when it was begun */
	int file_number;
	uint64 rows_before_file;
	uint64 bytes_before_file;

	SimdcopyRun run;
	StringInfoData sent; /* by the routine, and not yet in the queue */

	ScToastReader toast;
	ScPrintBuffer fetched; /* the value that was fetched last */

	MemoryContext context;
	MemoryContext plan_context;	 /* reset when the columns change */
	MemoryContext file_context;	 /* for CopyToStart and CopyToEnd */
	MemoryContext value_context; /* reset after each value or sent row */
	ScCleanup cleanup;
} ScWriter;

/* ---- writer.c ---- */

/* Every writer must be passed to sc_writer_free(), also after an error. */
extern ScWriter *sc_writer_create(const ScExportSpec *spec,
								  const ScQueueConfig *config);

/* Open the output for rows of this kind.  "relid" is shown as progress. */
extern void sc_writer_open(ScWriter *writer, TupleDesc desc, Oid relid);

/*
 * From here on rows have this descriptor, and the fields are these columns.
 * Both must last as long as such rows come.  This is only for a syntax.
 */
extern void sc_writer_expect_rows(ScWriter *writer, TupleDesc desc,
								  List *attnums);

extern void sc_writer_put_slot(ScWriter *writer, TupleTableSlot *slot);

/* Add tuples as sc_queue_put_tuples() does, if the first of these says so. */
extern bool sc_writer_takes_tuples(const ScWriter *writer);
extern void sc_writer_put_tuples(ScWriter *writer, const char *page,
								 size_t size, const uint32 *offsets,
								 size_t count);

/* A row or a message has been added to the queue's printer. */
extern void sc_writer_advance(ScWriter *writer);

/* Write what is left, and then close the file or wait for the program. */
extern void sc_writer_end_data(ScWriter *writer);
extern void sc_writer_close(ScWriter *writer);

/* Call this while catching an error.  Earlier rows go out, as in core. */
extern void sc_writer_abort(ScWriter *writer);

extern void sc_writer_free(ScWriter *writer);

/* ---- rows.c: these three are the work of a format's CopyToRoutine ---- */

extern void sc_writer_print_header(ScWriter *writer, TupleDesc desc);
extern void sc_writer_print_slot(ScWriter *writer, TupleTableSlot *slot);
extern void sc_writer_print_lone_bom(ScWriter *writer);

/* ---- sent.c: calls of SimdcopyApi ---- */

extern SimdcopyRun *sc_writer_run(ScWriter *writer);
extern FmgrInfo *sc_writer_out_function(ScWriter *writer, int field);
extern void sc_writer_send_data(ScWriter *writer, const void *data,
								size_t len);
extern void sc_writer_flush(ScWriter *writer);

/* ---- plan.c ---- */

/* Fill in the part of the plan that does not depend on the columns. */
extern void sc_writer_start_plan(ScWriter *writer);

/*
 * Plan for rows of this descriptor, whose fields are these columns.
 * "force_quote" is by field, or NULL for none.
 */
extern void sc_writer_plan_columns(ScWriter *writer, TupleDesc desc,
								   List *attnums, const bool *force_quote);

/* Call this after user code has run, since it may have changed a setting. */
extern void sc_writer_check_settings(ScWriter *writer);

/* ---- server_calls.c ---- */

/* These find their writer by being its member "server". */
extern const ScQueueServer sc_writer_server_calls;

#endif /* SC_EXPORT_WRITER_H */
