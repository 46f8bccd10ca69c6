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
#include "utils/builtins.h"

#include "read/reader.h"
#include "sniff/advice.h"
#include "sniff/choice.h"
#include "sniff/dialect.h"
#include "sniff/guess.h"
#include "sniff/sniff.h"
#include "sniff/sniffer.h"
#include "sniff/totals.h"
#include "syntax/jsonl/walk.h"
#include "syntax/names.h"

bool
sc_is_system_name(const char *name)
{
	return SystemAttributeByName(name) != NULL;
}

static bool
is_same_line(const ScSampleLine *a, const ScSampleLine *b)
{
	return a->text.len == b->text.len &&
		   memcmp(a->text.data, b->text.data, a->text.len) == 0;
}

/* How many lines precede the rows, if more headers follow the one that ends so
 * many. */
static int
with_stacked_headers(List *lines, int header_lines)
{
	int count = header_lines;

	while (count < Min(list_length(lines), SC_MOST_TITLES) &&
		   !is_same_line(list_nth(lines, count),
						 list_nth(lines, header_lines - 1)) &&
		   sc_is_sure_header(lines, count))
		count++;
	return count;
}

/* Judge how many lines precede the rows, and whether the last is a header. */
static int
judge_start(const ScOptions *options, const ScShape *shape, bool *has_header)
{
	ScHeading heading = options->file.match_by_name
							? SC_SURE_HEADER
							: sc_judge_header(shape->lines, shape->titles);
	int lines = shape->titles + (heading != SC_NO_HEADER);
	int stacked = heading != SC_NO_HEADER
					  ? with_stacked_headers(shape->lines, lines)
					  : lines;

	if (sc_titles_are_in_doubt(shape->lines, shape->titles))
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg(
				"cannot tell whether the lines before the table are titles or rows"),
			errhint(
				"Use the option HEADER %d to leave them out. If they are another table, split the file.",
				lines));
	if (stacked > lines)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg(
				"cannot tell whether line %d is a row or more of the header",
				((ScSampleLine *) list_nth(shape->lines, lines))->lineno),
			errdetail(
				"It has words above numbers or dates, as a line of units would."),
			errhint(
				"Use the option HEADER %d to leave it out, with a column list to name the columns; or HEADER %d to load it.",
				stacked, lines));
	if (heading == SC_DOUBTFUL_HEADER)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("cannot tell whether line %d is a header or a row",
				   ((ScSampleLine *) list_nth(shape->lines, shape->titles))
					   ->lineno),
			shape->titles == 0
				? errhint("Use the option HEADER true or HEADER false.")
				: errhint(
					  "Use the option HEADER %d for a header, or HEADER %d and a column list for a row.",
					  lines, shape->titles));

	*has_header = heading != SC_NO_HEADER;
	return lines;
}

/* Decide how many lines precede the rows.  Returns the header, or NULL. */
static const ScSampleLine *
choose_header(const ScOptions *options, const ScShape *shape,
			  ScSniffResult *result)
{
	int lines = options->file.header_lines;
	bool has_header = lines > 0;
	const ScSampleLine *header;

	if (!sc_option_given(options, "header"))
	{
		lines = judge_start(options, shape, &has_header);
		if (lines > 0)
			result->choices = lappend(result->choices,
									  sc_choose_header(lines));
		result->titles = shape->titles;
	}
	if (!has_header || lines > list_length(shape->lines))
		return NULL;

	header = list_nth(shape->lines, lines - 1);
	if (with_stacked_headers(shape->lines, lines) > lines)
		result->next_header = with_stacked_headers(shape->lines, lines);

	/* Among numbers, the header over again can only be where files were
	 * joined. */
	for (int i = lines; i < list_length(shape->lines); i++)
	{
		if (!is_same_line(list_nth(shape->lines, i), header))
			continue;
		if (!sc_option_given(options, "skip_repeated_header") &&
			sc_is_sure_header(shape->lines, lines - 1))
			result->choices = lappend(result->choices,
									  sc_choose_flag("skip_repeated_header"));
		break;
	}
	return header;
}

static void
check_width(int width)
{
	if (width > MaxHeapAttributeNumber)
		ereport(
			ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
			errmsg(
				"the input has more fields than the %d columns that a table can have",
				MaxHeapAttributeNumber),
			errhint("Check the delimiter and the line endings."));
}

static List *
choose_names(const ScSniffRequest *request, const ScShape *shape,
			 const ScSampleLine *header)
{
	int width = shape->width;
	List *names = NIL;

	if (request->column_names != NIL)
		return request->column_names;

	/* If rows have more values, nothing says which of them are named. */
	if (header != NULL &&
		(sc_width(header) > width || request->options->file.ignore_extra ||
		 !sc_are_empty_from(shape->lines, shape->titles, sc_width(header))))
		width = sc_width(header);
	check_width(width);

	for (int i = 0; i < width; i++)
		names = lappend(names,
						sc_valid_text(header != NULL && i < sc_width(header)
										  ? list_nth(header->fields, i)
										  : ""));
	return sc_column_names_for(names);
}

static bool
is_spaced(const ScShape *shape, int first_row)
{
	ScSpacing spacing = SC_SPACING_UNKNOWN;

	for (int i = first_row; i < list_length(shape->lines); i++)
	{
		const ScSampleLine *line = list_nth(shape->lines, i);

		spacing = Max(spacing, line->spacing);
	}
	return spacing == SC_SPACED;
}

/* Spreadsheets save the empty rows in and below a table as bare delimiters. */
static bool
has_bare_rows(const ScShape *shape, int first_row)
{
	for (int i = first_row; i < list_length(shape->lines); i++)
	{
		const ScSampleLine *line = list_nth(shape->lines, i);

		if (sc_width(line) > 1 &&
			line->text.len == (size_t) sc_width(line) - 1)
			return true;
	}
	return false;
}

typedef struct Guessing
{
	ScGuesser *guesser;
	List *guesses;
	ScTotals *totals;
} Guessing;

static void
guess_from_row(void *arg, const ScText *values)
{
	Guessing *guessing = arg;

	sc_totals_add(guessing->totals, values);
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
	Guessing guessing = {.guesser = sc_guesser_create(options),
						 .totals = sc_totals_create(
							 list_length(result->names))};
	bool can_force = options->file.dialect.protection !=
						 SC_PROTECT_BACKSLASH &&
					 options->file.null_string[0] == '\0' &&
					 !sc_option_given(options, "force_null") &&
					 !sc_option_given(options, "force_not_null");
	List *forced = NIL;

	for (int i = 0; i < list_length(result->names); i++)
		guessing.guesses = lappend(guessing.guesses,
								   sc_guess_create(guessing.guesser));
	sc_sniff_scan(request, options, result->names, TEXTOID, guess_from_row,
				  &guessing);
	result->has_footer = sc_totals_found(guessing.totals);
	if (result->has_footer && !sc_option_given(options, "skip_footer"))
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("cannot tell whether the last row is data or a total"),
			errhint(
				"Use the option skip_footer 1 to leave it out, a higher number if notes follow it, or skip_footer 0 to load it."));

	result->guesses = guessing.guesses;
	result->types = sc_guess_types(guessing.guesser, guessing.guesses,
								   &result->choices);

	for (int i = 0; i < list_length(result->names); i++)
	{
		const ScGuess *guess = list_nth(guessing.guesses, i);
		bool is_text = strcmp(list_nth(result->types, i), "text") == 0;

		if (is_text || !sc_guess_has_empty(guess))
			continue;

		/* Programs that quote every field write a missing number as "". */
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

static ScSniffResult
sniff_delimited(const ScSniffRequest *request)
{
	const ScOptions *options = request->options;
	ScSample head = sc_sniff_head(options, request->sources);
	ScSniffResult result = {0};
	const ScSampleLine *header;
	ScShape shape;

	if (!sc_option_given(options, "delimiter") &&
		sc_jsonl_sniffer.recognizes(options->read.kernel, head.text))
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg(
				"the input is JSON, which format %s cannot split into columns",
				options->format->name),
			errhint("Use FORMAT simd_jsonl."));

	shape = sc_sniff_shape(options, head, list_length(request->column_names),
						   false);
	if (shape.lines == NIL)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("cannot make a table from input that has no lines"),
				errhint("Create the table yourself, if it is to be empty."));

	if (request->column_names == NIL && !options->file.ignore_extra)
		check_width(shape.width);

	result.choices = list_copy(shape.choices);
	header = choose_header(options, &shape, &result);
	result.names = choose_names(request, &shape, header);
	if (!sc_option_given(options, "trim") &&
		is_spaced(&shape, shape.titles + (header != NULL)))
		result.choices = lappend(result.choices, sc_choose_flag("trim"));
	if (!sc_option_given(options, "skip_empty_rows") &&
		has_bare_rows(&shape, shape.titles + (header != NULL)))
		result.choices = lappend(result.choices,
								 sc_choose_flag("skip_empty_rows"));

	if (list_length(request->sources) > 1)
		sc_sniff_other_files(request, options_with(options, result.choices),
							 header, &result);

	choose_types(request, options_with(options, result.choices), &result);
	(void) options_with(options, result.choices);
	return result;
}

static bool
starts_like_json(const ScKernel *kernel, ScText head)
{
	return sc_starts_like_json(kernel, head.data);
}

const ScSniffer sc_delimited_sniffer = {.sniff = sniff_delimited,
										.advise = sc_advise_on_delimited};

const ScSniffer sc_jsonl_sniffer = {.sniff = sc_sniff_jsonl,
									.recognizes = starts_like_json,
									.advise = sc_advise_on_value};

const ScSniffer *
sc_sniffer_of(const ScFormat *format)
{
	if (format->has_dialect)
		return &sc_delimited_sniffer;
	return format->self_describing ? &sc_jsonl_sniffer : NULL;
}

ScSniffResult
sc_sniff(const ScSniffRequest *request)
{
	const ScFormat *format = request->options->format;
	const ScSniffer *sniffer = sc_sniffer_of(format);

	if (sniffer == NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot make a table from input in format %s",
					   format->name),
				errhint("Create the table yourself."));
	return sniffer->sniff(request);
}

bool
sc_sniff_is_jsonl(const ScSniffRequest *request)
{
	return sc_jsonl_sniffer.recognizes(
		request->options->read.kernel,
		sc_sniff_head(request->options, request->sources).text);
}

void
sc_report_doubts(const ScSniffResult *result)
{
	if (result->titles > 0)
		ereport(
			NOTICE,
			errmsg_plural(
				"%d line at the start is taken for a title, and is not loaded",
				"%d lines at the start are taken for titles, and are not loaded",
				result->titles, result->titles),
			errhint(
				"Use the option HEADER to say how many lines precede the rows."));
	for (int i = 0; i < list_length(result->guesses); i++)
	{
		if (strcmp(list_nth(result->types, i), "text") == 0)
			sc_guess_explain(list_nth(result->guesses, i),
							 list_nth(result->names, i));
	}

	/* The user has said how many lines to skip, but may have said too few. */
	if (result->next_header > 0)
		ereport(
			NOTICE,
			errmsg(
				"the line after the header looks like a header too, but is read as a row"),
			errhint(
				"Use the option HEADER %d to take the names from it, and a column list for other names.",
				result->next_header));
	if (result->has_footer)
		ereport(NOTICE,
				errmsg(
					"the last line looks like a footer, but is read as a row"),
				errhint("Use the option skip_footer to leave it out."));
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
