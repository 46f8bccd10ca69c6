/*-------------------------------------------------------------------------
 *
 * sniff.c
 *	  Working out a table, and the options to load it with, from its input.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/heap.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"

#include "read/reader.h"
#include "statement/sniff/choice.h"
#include "statement/sniff/dialect.h"
#include "statement/sniff/guess.h"
#include "statement/sniff/sniff.h"
#include "syntax/jsonl/walk.h"

bool
sc_is_system_name(const char *name)
{
	return SystemAttributeByName(name) != NULL;
}

static bool
is_taken(List *names, const char *name)
{
	for (int i = 0; i < list_length(names); i++)
	{
		if (strcmp(list_nth(names, i), name) == 0)
			return true;
	}
	return sc_is_system_name(name);
}

/* A header's name, changed only as far as it takes to be a column's. */
static char *
column_name(List *earlier, const char *field)
{
	char *wanted = sc_valid_text(field + strspn(field, " \t"));
	int len = (int) strlen(wanted);
	char *name;

	while (len > 0 && strchr(" \t", wanted[len - 1]) != NULL)
		len--;
	if (len == 0)
	{
		wanted = psprintf("column%d", list_length(earlier) + 1);
		len = (int) strlen(wanted);
	}

	name = pnstrdup(wanted, pg_mbcliplen(wanted, len, NAMEDATALEN - 1));
	for (int n = 2; is_taken(earlier, name); n++)
	{
		char *suffix = psprintf("_%d", n);

		name = psprintf("%.*s%s",
						pg_mbcliplen(wanted, len,
									 NAMEDATALEN - 1 - (int) strlen(suffix)),
						wanted, suffix);
	}
	return name;
}

/* Decide how many lines precede the rows.  Returns the header, or NULL. */
static const ScSampleLine *
choose_header(const ScOptions *options, const ScShape *shape, List **choices)
{
	int lines = options->file.header_lines;
	bool has_header = lines > 0;

	if (!sc_option_given(options, "header"))
	{
		has_header = options->file.match_by_name ||
					 sc_looks_like_header(shape->lines, shape->titles);
		lines = shape->titles + has_header;
		if (lines == 1)
			*choices = lappend(*choices,
							   makeDefElem("header",
										   (Node *) makeBoolean(true), -1));
		else if (lines > 1)
			*choices = lappend(*choices, sc_choose_number("header", lines));
	}

	if (!has_header || lines > list_length(shape->lines))
		return NULL;
	return list_nth(shape->lines, lines - 1);
}

static List *
choose_names(const ScSniffRequest *request, const ScShape *shape,
			 const ScSampleLine *header)
{
	int width = shape->width;
	List *names = NIL;

	if (request->column_names != NIL)
		return request->column_names;

	if (header != NULL)
		width = request->options->file.ignore_extra
					? sc_width(header)
					: Max(width, sc_width(header));
	if (width > MaxHeapAttributeNumber)
		ereport(
			ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
			errmsg(
				"the input has more fields than the %d columns that a table can have",
				MaxHeapAttributeNumber),
			errhint("Check the delimiter and the line endings."));

	for (int i = 0; i < width; i++)
		names = lappend(names,
						column_name(names,
									header != NULL && i < sc_width(header)
										? list_nth(header->fields, i)
										: ""));
	return names;
}

static bool
is_spaced(const ScShape *shape, int first_row)
{
	bool spaced = false;

	for (int i = first_row; i < list_length(shape->lines); i++)
	{
		const ScSampleLine *line = list_nth(shape->lines, i);

		if (sc_width(line) > 1 && !line->spaced)
			return false;
		spaced |= line->spaced;
	}
	return spaced;
}

/* Are the columns called just what the header calls them? */
static bool
are_named_by(List *names, const ScSampleLine *header)
{
	if (header == NULL || sc_width(header) != list_length(names))
		return false;
	for (int i = 0; i < list_length(names); i++)
	{
		if (strcmp(list_nth(names, i), list_nth(header->fields, i)) != 0)
			return false;
	}
	return true;
}

typedef struct Guessing
{
	ScGuesser *guesser;
	List *guesses;
} Guessing;

static void
guess_from_row(void *arg, const ScText *values)
{
	Guessing *guessing = arg;

	for (int i = 0; i < list_length(guessing->guesses); i++)
	{
		if (values[i].data != NULL)
			sc_guess_add(guessing->guesser, list_nth(guessing->guesses, i),
						 values[i]);
	}
}

static void
choose_types(const ScSniffRequest *request, const ScOptions *options,
			 ScSniffResult *result)
{
	Guessing guessing = {sc_guesser_create(options), NIL};
	bool can_force = options->format->flag == SC_FOR_CSV &&
					 options->file.null_string[0] == '\0' &&
					 !sc_option_given(options, "force_null") &&
					 !sc_option_given(options, "force_not_null");
	List *forced = NIL;

	for (int i = 0; i < list_length(result->names); i++)
		guessing.guesses = lappend(guessing.guesses,
								   sc_guess_create(guessing.guesser));
	sc_sniff_scan(request, options, result->names, TEXTOID, guess_from_row,
				  &guessing);
	result->types = sc_guess_types(guessing.guesser, guessing.guesses,
								   &result->choices);

	/* Programs that quote every field write a missing number as "". */
	for (int i = 0; i < list_length(result->names); i++)
	{
		if (!sc_guess_has_empty(list_nth(guessing.guesses, i)) ||
			strcmp(list_nth(result->types, i), "text") == 0)
			continue;
		if (can_force)
			forced = lappend(forced, makeString(list_nth(result->names, i)));
		else
			lfirst(list_nth_cell(result->types, i)) = "text";
	}
	if (forced != NIL)
		result->choices = lappend(result->choices,
								  sc_choose_list("force_null", forced));
}

static const ScOptions *
options_with(const ScOptions *options, List *choices)
{
	const ScOptions *result = sc_options_with(options, choices);

	if (result == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg(
				"the options that the input needs cannot be used with those that were given"),
			errdetail("It seems to need %s.", sc_show_choices(choices)),
			errhint("Give fewer options, or name the delimiter too."));
	return result;
}

ScSniffResult
sc_sniff(const ScSniffRequest *request)
{
	const ScOptions *options = request->options;
	ScSniffResult result = {0};
	const ScSampleLine *header;
	ScShape shape;
	ScText head;
	bool at_end;

	if (options->format->flag == SC_FOR_JSONL)
		return sc_sniff_jsonl(request);

	head = sc_sniff_head(request, &at_end);
	shape = sc_sniff_shape(options,
						   sc_whole_lines(head, at_end, options->file.newline),
						   list_length(request->column_names), false);
	if (shape.lines == NIL)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("cannot make a table from input that has no lines"),
				errhint("Create the table yourself, if it is to be empty."));

	result.choices = list_copy(shape.choices);
	header = choose_header(options, &shape, &result.choices);
	result.names = choose_names(request, &shape, header);
	if (!sc_option_given(options, "trim") &&
		is_spaced(&shape, shape.titles + (header != NULL)))
		result.choices = lappend(result.choices, sc_choose_flag("trim"));

	/* The other files may have their columns in another order. */
	if (list_length(request->sources) > 1 &&
		are_named_by(result.names, header) &&
		!sc_option_given(options, "match_by") && !options->file.header_match)
		result.choices = lappend(result.choices,
								 sc_choose_string("match_by", "name"));

	choose_types(request, options_with(options, result.choices), &result);
	(void) options_with(options, result.choices);
	return result;
}

bool
sc_sniff_is_jsonl(const ScSniffRequest *request)
{
	bool at_end;
	ScText head = sc_sniff_head(request, &at_end);
	const char *start = head.data + strspn(head.data, " \t\r\n");

	return sc_looks_like_jsonl(request->options->read.kernel, start,
							   strcspn(start, "\n"));
}

/* Names are quoted, and types are our own words, so no text becomes SQL. */
char *
sc_create_statement(const ScSniffResult *result, const char *table)
{
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfo(&sql, "CREATE TABLE %s (", table);
	for (int i = 0; i < list_length(result->names); i++)
		appendStringInfo(&sql, "%s%s %s", i > 0 ? ", " : "",
						 quote_identifier(list_nth(result->names, i)),
						 (const char *) list_nth(result->types, i));
	appendStringInfoChar(&sql, ')');
	return sql.data;
}
