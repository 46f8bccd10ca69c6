/*-------------------------------------------------------------------------
 *
 * copy_from.c
 *	  Running core's CopyFrom() on rows that we read.
 *
 * This is the only file that touches core's private COPY state.  It is needed
 * for the tables that our own loop leaves to core's, such as views and
 * foreign tables.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/copyfrom_internal.h"
#include "commands/defrem.h"
#include "commands/progress.h"
#include "mb/pg_wchar.h"
#include "pgstat.h"
#include "utils/rel.h"

#include "compat/copy_from.h"
#include "pure.h"

/* This is more than an error message shows of a line. */
#define SHOWN_BYTES 128

static int
refuse_to_read(void *buffer, int minread, int maxread)
{
	elog(ERROR, "built-in COPY tried to read simdcopy's input");
	return 0;
}

CopyFromState
sc_core_begin_copy_from(ParseState *pstate, Relation rel, Node *where,
						List *column_names, List *options)
{
	List *as_text = NIL;

	/* In binary, core would read the header, and have no buffer for a line. */
	for (int i = 0; i < list_length(options); i++)
	{
		DefElem *option = list_nth(options, i);

		if (strcmp(option->defname, "format") != 0 ||
			strcmp(defGetString(option), "binary") != 0)
			as_text = lappend(as_text, option);
	}
	return BeginCopyFrom(pstate, rel, where, NULL, false, refuse_to_read,
						 column_names, as_text);
}

void
sc_core_set_context(CopyFromState cstate, const char *name, uint64 lineno,
					const char *line, size_t len)
{
	StringInfo shown = &cstate->line_buf;
	size_t shown_len = Min(len, SHOWN_BYTES);

	cstate->cur_relname = name;
	cstate->cur_lineno = lineno;
	cstate->line_buf_valid = line != NULL;
	if (line == NULL)
		return;

	Assert(shown->maxlen > SHOWN_BYTES);
	memcpy(shown->data, line, shown_len);
	shown->data[shown_len] = '\0';
	shown->len = (int) len;
}

/* Our routine evaluates defaults and skips bad rows, so core must not. */
static void
relieve_core(CopyFromState cstate, bool one_at_a_time)
{
	cstate->volatile_defexprs = one_at_a_time;
	cstate->num_defaults = 0;
#if PG_VERSION_NUM >= 170000
	cstate->opts.on_error = COPY_ON_ERROR_STOP;
	cstate->escontext = NULL;
#endif
}

#if PG_VERSION_NUM >= 180000

uint64
sc_core_copy_from(CopyFromState cstate, const CopyFromRoutine *routine,
				  bool one_at_a_time)
{
	const CopyFromRoutine *builtin = cstate->routine;
	uint64 rows;

	relieve_core(cstate, one_at_a_time);
	cstate->routine = routine;
	rows = CopyFrom(cstate);
	cstate->routine = builtin;
	return rows;
}

#else

/*
 * Before 18, CopyFrom() has no place for a routine.  So we make it believe
 * that the input has no columns, and that every column has a default.  Its
 * reader gets an empty line for each row of ours, and the "defaults", whose
 * evaluation is a call through a pointer, return that row's values.
 *
 * The ExprStates for those are made up here, which is no supported use of
 * them.  The supported way is to encode each row in the binary format for core
 * to decode, and that would take back nearly all that our parser has gained.
 * The layout of the struct is fixed in the three versions concerned.
 */
typedef struct Adapter
{
	CopyFromState cstate;
	const CopyFromRoutine *routine;
	ExprContext *econtext;
	Datum *values;
	bool *nulls;

	/* What the routine left in line_buf, which core's reader resets. */
	int line_len;
	char line_start[2];
} Adapter;

/* The data source callback has no argument. */
static Adapter *innermost_adapter = NULL;

static int
supply_line(void *buffer, int minread, int maxread)
{
	Adapter *adapter = innermost_adapter;
	CopyFromState cstate = adapter->cstate;
	const char *line = "\\.\n"; /* no bytes would tell of the source's end */
	MemoryContext old;
	int len;

	old = MemoryContextSwitchTo(adapter->econtext->ecxt_per_tuple_memory);
	if (adapter->routine->CopyFromOneRow(cstate, adapter->econtext,
										 adapter->values, adapter->nulls))
		line = "\n";
	MemoryContextSwitchTo(old);

	adapter->line_len = cstate->line_buf.len;
	memcpy(adapter->line_start, cstate->line_buf.data,
		   sizeof(adapter->line_start));
	cstate->line_buf.len = 0;

	/* Core adds our length to its count of bytes, and reports the sum. */
	len = (int) strlen(line);
	cstate->bytes_processed =
		MyBEEntry->st_progress_param[PROGRESS_COPY_BYTES_PROCESSED] - len;
	memcpy(buffer, line, len);
	return len;
}

static Datum
supply_value(ExprState *expr, ExprContext *econtext, bool *isnull)
{
	Adapter *adapter = expr->evalfunc_private;
	StringInfo line = &adapter->cstate->line_buf;
	int column = expr->steps_len;

	if (column == 0)
	{
		line->len = adapter->line_len;
		memcpy(line->data, adapter->line_start, sizeof(adapter->line_start));
	}
	*isnull = adapter->nulls[column];
	return adapter->values[column];
}

static void
attach(Adapter *adapter)
{
	CopyFromState cstate = adapter->cstate;
	int natts = RelationGetNumberOfAttributes(cstate->rel);

	adapter->econtext = CreateStandaloneExprContext();
	adapter->values = palloc0(natts * sizeof(Datum));
	adapter->nulls = palloc0(natts * sizeof(bool));

	cstate->attnumlist = NIL;
	cstate->max_fields = 0;
	cstate->opts.csv_mode = false;
	cstate->opts.header_line = COPY_HEADER_FALSE;
	cstate->eol_type = EOL_NL;
	cstate->need_transcoding = false;
	cstate->file_encoding = PG_SQL_ASCII;
	cstate->copy_src = COPY_CALLBACK;
	cstate->data_source_cb = supply_line;
	cstate->input_buf = cstate->raw_buf;

	/* 15 finds a default by its place in defmap, later versions by column. */
	cstate->num_defaults = (AttrNumber) natts;
	for (int i = 0; i < natts; i++)
	{
		ExprState *expr = makeNode(ExprState);

		expr->evalfunc = supply_value;
		expr->evalfunc_private = adapter;
		expr->steps_len = i;
		cstate->defmap[i] = i;
		cstate->defexprs[i] = expr;
	}
}

uint64
sc_core_copy_from(CopyFromState cstate, const CopyFromRoutine *routine,
				  bool one_at_a_time)
{
	Adapter adapter = {.cstate = cstate, .routine = routine};
	Adapter *outer = innermost_adapter;
	uint64 rows;

	relieve_core(cstate, one_at_a_time);
	attach(&adapter);

	PG_TRY();
	{
		innermost_adapter = &adapter;
		rows = CopyFrom(cstate);
	}
	PG_FINALLY();
	{
		innermost_adapter = outer;
	}
	PG_END_TRY();

	FreeExprContext(adapter.econtext, true);
	return rows;
}

#endif /* PG_VERSION_NUM >= 180000 */
