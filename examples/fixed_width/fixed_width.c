/*-------------------------------------------------------------------------
 *
 * fixed_width.c
 *	  A COPY format for files in which each column has a fixed width.
 *
 *	COPY towns FROM '/data/towns.gz' (FORMAT fixed_width, widths '5,20,9')
 *
 * Widths are in characters.  Spaces around a value are padding, and a field of
 * nothing else is NULL.  With HEADER, the first line has the columns' names.
 *
 * Everything but the lines themselves is simdcopy's work.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "commands/defrem.h"
#include "executor/tuptable.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "extension/simdcopy/format_api.h"

PG_MODULE_MAGIC;

#define WIDEST_FIELD 100000

/* What the options say.  This is the format's state in both directions. */
typedef struct Layout
{
	List *widths; /* of integers, by field */
	int line_width;
	bool header;
} Layout;

static const SimdcopyApi *api;

static void
parse_widths(Layout *layout, DefElem *option)
{
	List *words;

	if (!SplitGUCList(pstrdup(defGetString(option)), ',', &words) ||
		list_length(words) > MaxTupleAttributeNumber)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("widths must be a list with a number for each column"));

	for (int i = 0; i < list_length(words); i++)
	{
		int width = pg_strtoint32(list_nth(words, i));

		if (width < 1 || width > WIDEST_FIELD)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("a width must be from 1 to %d", WIDEST_FIELD));
		layout->widths = lappend_int(layout->widths, width);
		layout->line_width += width;
	}
}

/* The list has only the options that the format has declared. */
static Layout *
parse_options(List *options)
{
	Layout *layout = palloc0(sizeof(Layout));

	for (int i = 0; i < list_length(options); i++)
	{
		DefElem *option = list_nth(options, i);

		if (strcmp(option->defname, "header") == 0)
			layout->header = defGetBoolean(option);
		else
			parse_widths(layout, option);
	}
	if (layout->widths == NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("format fixed_width requires the option widths"),
				errhint("Give one for each column, as in widths '5,20,9'."));
	return layout;
}

static void
check_options(List *options, bool is_from)
{
	(void) parse_options(options);
}

static const Layout *
start_run(SimdcopyRun *run)
{
	Layout *layout = parse_options(run->options);

	if (list_length(layout->widths) != list_length(run->attnums))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("there are %d widths for %d columns",
					   list_length(layout->widths),
					   list_length(run->attnums)));
	run->state = layout;
	return layout;
}

/* ---- Reading ---- */

static void
from_in_func(CopyFromState cstate, Oid atttypid, FmgrInfo *finfo,
			 Oid *typioparam)
{
	Oid function;

	getTypeInputInfo(atttypid, &function, typioparam);
	fmgr_info(function, finfo);
}

static void
from_start(CopyFromState cstate, TupleDesc tupDesc)
{
	int len;

	if (start_run(api->from_run(cstate))->header)
		(void) api->get_line(cstate, &len);
}

static void
read_field(CopyFromState cstate, int field, const char *text, int len,
		   Datum *values, bool *nulls)
{
	while (len > 0 && text[len - 1] == ' ')
		len--;
	for (; len > 0 && text[0] == ' '; len--)
		text++;
	api->convert_field(cstate, field, len > 0 ? text : NULL, len, values,
					   nulls);
}

static bool
from_one_row(CopyFromState cstate, ExprContext *econtext, Datum *values,
			 bool *nulls)
{
	const Layout *layout = api->from_run(cstate)->state;
	int len;
	const char *line = api->get_line(cstate, &len);
	int width;

	if (line == NULL)
		return false;

	width = pg_mbstrlen_with_len(line, len);
	if (width != layout->line_width)
	{
		api->bad_row(cstate, ERRCODE_BAD_COPY_FILE_FORMAT,
					 psprintf("line has %d characters, expected %d", width,
							  layout->line_width));
		return true;
	}

	for (int field = 0; field < list_length(layout->widths); field++)
	{
		int size = pg_mbcharcliplen(line, len,
									list_nth_int(layout->widths, field));

		read_field(cstate, field, line, size, values, nulls);
		line += size;
		len -= size;
	}
	return true;
}

static void
from_end(CopyFromState cstate)
{
}

/* ---- Writing ---- */

static void
to_out_func(CopyToState cstate, Oid atttypid, FmgrInfo *finfo)
{
	Oid function;
	bool is_varlena;

	getTypeOutputInfo(atttypid, &function, &is_varlena);
	fmgr_info(function, finfo);
}

static void
send_padded(CopyToState cstate, const char *text, int len, int width)
{
	api->send_data(cstate, text, len);
	for (int i = pg_mbstrlen_with_len(text, len); i < width; i++)
		api->send_data(cstate, " ", 1);
}

static void
to_start(CopyToState cstate, TupleDesc tupDesc)
{
	SimdcopyRun *run = api->to_run(cstate);
	const Layout *layout = start_run(run);

	if (!layout->header)
		return;

	for (int field = 0; field < list_length(layout->widths); field++)
	{
		int column = list_nth_int(run->attnums, field) - 1;
		const char *name = NameStr(TupleDescAttr(tupDesc, column)->attname);
		int width = list_nth_int(layout->widths, field);

		send_padded(cstate, name,
					pg_mbcharcliplen(name, (int) strcspn(name, "\r\n"), width),
					width);
	}
	api->send_data(cstate, "\n", 1);
	api->flush(cstate);
}

static void
check_fit(const char *text, int width, Form_pg_attribute attr)
{
	if (pg_mbstrlen(text) > width)
		ereport(ERROR, errcode(ERRCODE_STRING_DATA_RIGHT_TRUNCATION),
				errmsg("a value of column \"%s\" is wider than %d characters",
					   NameStr(attr->attname), width));
	if (strpbrk(text, "\r\n") != NULL)
		ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
				errmsg("a value of column \"%s\" has a line break",
					   NameStr(attr->attname)));
}

static void
to_one_row(CopyToState cstate, TupleTableSlot *slot)
{
	const SimdcopyRun *run = api->to_run(cstate);
	const Layout *layout = run->state;

	for (int field = 0; field < list_length(layout->widths); field++)
	{
		int column = list_nth_int(run->attnums, field) - 1;
		int width = list_nth_int(layout->widths, field);
		const char *text = "";

		if (!slot->tts_isnull[column])
			text = OutputFunctionCall(api->out_function(cstate, field),
									  slot->tts_values[column]);
		check_fit(text, width,
				  TupleDescAttr(slot->tts_tupleDescriptor, column));
		send_padded(cstate, text, (int) strlen(text), width);
	}
	api->send_data(cstate, "\n", 1);
}

static void
to_end(CopyToState cstate)
{
}

/* ---- Registration ---- */

static const CopyFromRoutine from_routine = {
	.CopyFromInFunc = from_in_func,
	.CopyFromStart = from_start,
	.CopyFromOneRow = from_one_row,
	.CopyFromEnd = from_end,
};

static const CopyToRoutine to_routine = {
	.CopyToOutFunc = to_out_func,
	.CopyToStart = to_start,
	.CopyToOneRow = to_one_row,
	.CopyToEnd = to_end,
};

static const char *const option_names[] = {"widths", "header", NULL};

static const SimdcopyFormat format = {
	.name = "fixed_width",
	.from = &from_routine,
	.to = &to_routine,
	.separate_rows = true,
	.from_options = option_names,
	.to_options = option_names,
	.check_options = check_options,
};

PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	api = simdcopy_register_format(&format);
}
