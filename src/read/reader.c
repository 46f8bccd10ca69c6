/*-------------------------------------------------------------------------
 *
 * reader.c
 *	  A reader's life, and the loops over its batches and rows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"

#include "read/internal.h"
#include "read/routine.h"

static void
close_at_exit(void *arg)
{
	sc_cursor_close(&((ScReader *) arg)->source.cursor);
}

ScReader *
sc_reader_create(const ScReadSpec *spec, const ScReadTarget *target,
				 List *sources, ScBadRowSink *sink)
{
	MemoryContext context = AllocSetContextCreate(CurrentMemoryContext,
												  "simdcopy reader",
												  ALLOCSET_DEFAULT_SIZES);
	ScReader *reader = MemoryContextAllocZero(context, sizeof(ScReader));

	Assert(sources != NIL && target->authorize != NULL);
	reader->spec = spec;
	reader->target = target;
	reader->sources = sources;
	reader->sink = sink;
	reader->context = context;
	reader->source.context = AllocSetContextCreate(context, "simdcopy source",
												   ALLOCSET_DEFAULT_SIZES);
	reader->by_source = MemoryContextAllocZero(context,
											   list_length(sources) *
												   sizeof(ScSourceStats));
	reader->routine = sc_routine_create(reader);
	reader->errors.field = -1;
	reader->errors.outer = error_context_stack;
	reader->notices.quiet = spec->quiet;
	reader->stats.threads = 1;
	for (int i = 0; i < list_length(sources); i++)
		reader->stats.total_bytes += sc_source_spec(reader, i)->size;

	/* No abort may free this memory while helper threads are using it. */
	sc_cleanup_register(&reader->cleanup, close_at_exit, reader);
	MemoryContextSetParent(context, TopMemoryContext);
	return reader;
}

void
sc_reader_start(ScReader *reader)
{
	ErrorContextCallback errors = {error_context_stack,
								   sc_reader_error_context, reader};

	if (reader->spec->transform != NULL)
	{
		MemoryContext old = MemoryContextSwitchTo(reader->context);

		reader->assignments = sc_parse_assignments(reader->spec->transform,
												   reader->target->desc);
		MemoryContextSwitchTo(old);
	}

	sc_open_source(reader, 0);
	if (reader->spec->file->match_by_name)
	{
		error_context_stack = &errors;
		sc_read_header(reader);
		error_context_stack = errors.previous;
	}
}

bool
sc_reader_next_batch(ScReader *reader)
{
	ScOpenSource *source = &reader->source;

	if (source->ended)
		return false;

	sc_read_header(reader);
	while (!sc_find_record(reader))
	{
		if (source->number + 1 == list_length(reader->sources))
			return false;
		sc_open_source(reader, source->number + 1);
		sc_read_header(reader);
	}

	sc_settle_layout(reader);
	sc_note_form(reader);
	if (sc_cursor_has_record(&source->cursor))
		sc_cursor_build(&source->cursor);
	if (!source->surveyed && reader->spec->syntax->survey != NULL)
		source->surveyed = !reader->spec->syntax->survey(
			source->parser, &(ScLineRef){.batch = source->cursor.batch,
										 .index = source->cursor.next});
	sc_reader_check_settings(reader);
	return true;
}

ScReadRow *
sc_reader_next_row(ScReader *reader)
{
	ScOpenSource *source = &reader->source;
	ScCursor *cursor = &source->cursor;
	ScReadRow *result = &reader->row;

	while (likely(cursor->next < cursor->batch->nbuilt &&
				  !source->last_line.ends_data) ||
		   (reader->routine != NULL && sc_routine_pull(reader->routine)))
	{
		uint32 index = sc_cursor_step(cursor);
		const ScRow *row = &sc_batch_rows(cursor->batch)[index];

		CHECK_FOR_INTERRUPTS();
		reader->stats.rows++;
		result->origin.position = (uint64) source->number << SC_LINE_BITS |
								  cursor->lineno;
		result->origin.record = index;
		reader->errors.source = source->number;
		reader->errors.place.lineno = cursor->lineno;
		reader->errors.place.show_line = true;

		if (unlikely(cursor->batch->free_form) && !sc_place_record(reader))
			continue;
		if (unlikely(row->flags & SC_ROW_DOUBTFUL) &&
			!sc_examine_line(reader, false))
			continue;

		result->tuple.t_data = (HeapTupleHeader) row->tuple;
		result->tuple.t_len = row->len;
		result->complete = !(row->flags & SC_ROW_INCOMPLETE) &&
						   !reader->settings_changed;
		return result;
	}
	return NULL;
}

bool
sc_reader_next_values(ScReader *reader, ExprContext *econtext, Datum *values,
					  bool *nulls)
{
	MemoryContext old = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	const ScOpenSource *source = &reader->source;
	bool found = false;

	while (!found)
	{
		bool has_batch = source->header_read && !source->ended &&
						 source->cursor.batch != NULL;

		ResetExprContext(econtext);
		if (has_batch && sc_reader_next_row(reader) != NULL)
			found = sc_reader_values(reader, econtext, values, nulls);
		else if (!sc_reader_next_batch(reader))
			break;
	}
	if (found)
		reader->by_source[source->number].returned++;
	else
		sc_reader_tell_of_bad_rows(reader);
	MemoryContextSwitchTo(old);
	return found;
}

void
sc_reader_check_settings(ScReader *reader)
{
	reader->settings_changed = sc_value_settings_stale(
		reader->columns->settings);
}

void
sc_reader_finish(ScReader *reader)
{
	sc_reader_tell_of_bad_rows(reader);
	sc_finish_source(reader);
}

void
sc_reader_free(ScReader *reader)
{
	sc_cursor_close(&reader->source.cursor);
	sc_cleanup_cancel(&reader->cleanup);
	MemoryContextDelete(reader->context);
}

const ScReadSpec *
sc_reader_spec(const ScReader *reader)
{
	return reader->spec;
}

const ScRow *
sc_reader_built_row(const ScReader *reader, ScRowOrigin origin)
{
	Assert(origin.record < reader->source.cursor.next);
	return &sc_batch_rows(reader->source.cursor.batch)[origin.record];
}

ScLayout *
sc_reader_layout(ScReader *reader)
{
	return &reader->columns->layout;
}

const ScReadStats *
sc_reader_stats(const ScReader *reader)
{
	return &reader->stats;
}

const ScSourceStats *
sc_reader_source_stats(const ScReader *reader)
{
	return reader->by_source;
}

int
sc_reader_source_number(const ScReader *reader)
{
	return reader->source.number;
}

List *
sc_reader_supplied_columns(const ScReader *reader)
{
	return reader->columns->supplied;
}

bool
sc_reader_is_volatile(const ScReader *reader)
{
	/* A later header may leave any column to its default. */
	return reader->columns->is_volatile ||
		   (list_length(reader->sources) > 1 &&
			reader->spec->file->match_by_name &&
			sc_has_volatile_default(reader->target));
}

List *
sc_reader_expressions(const ScReader *reader)
{
	const ScReadTarget *target = reader->target;
	const ScColumns *columns = reader->columns;
	const ScTransforms *transforms = columns->transforms;

	/* A later header may leave any column to its default. */
	bool any_default = list_length(reader->sources) > 1 &&
					   reader->spec->file->match_by_name &&
					   target->column_default != NULL;
	List *exprs = NIL;

	for (int i = 0; i < target->desc->natts; i++)
	{
		if (columns->inputs[i].default_value != NULL)
			exprs = lappend(exprs, columns->inputs[i].default_value->expr);
		else if (any_default && list_member_int(target->attnums, i + 1))
			exprs = lappend(exprs,
							expression_planner(
								target->column_default(target->arg, i + 1)));
	}
	for (int i = 0; transforms != NULL && i < transforms->count; i++)
		exprs = lappend(exprs, transforms->items[i].expr->expr);
	return exprs;
}

bool
sc_reader_needs_subtransactions(const ScReader *reader)
{
	/* A later header may name a column of any type. */
	return reader->columns->needs_subtransactions ||
		   (list_length(reader->sources) > 1 &&
			reader->spec->file->match_by_name &&
			(reader->sink != NULL ||
			 reader->spec->on_error != SC_ON_ERROR_STOP));
}

bool
sc_reader_can_reject(const ScReader *reader)
{
	return reader->sink != NULL;
}
