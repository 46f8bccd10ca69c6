/*-------------------------------------------------------------------------
 *
 * remedy_lines.c
 *	  Remedies for lines that are no rows, and for rows of the wrong width.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "read/reader.h"
#include "sniff/choice.h"
#include "sniff/remedy.h"
#include "syntax/names.h"

/* A footer is looked for this far back. */
#define MOST_FOOTER_LINES 10

ScRemedy *
sc_make_remedy(DefElem *choice, const char *effect)
{
	ScRemedy *remedy = palloc0(sizeof(ScRemedy));

	remedy->choices = list_make1(choice);
	remedy->effect = effect;
	return remedy;
}

const ScSampleLine *
sc_line_at(const ScShape *shape, int lineno)
{
	for (int i = 0; i < list_length(shape->lines); i++)
	{
		const ScSampleLine *line = list_nth(shape->lines, i);

		if (lineno >= line->lineno && lineno < line->lineno + line->span)
			return line;
	}
	return NULL;
}

typedef struct Names
{
	int in_place;  /* fields that name their own column */
	int elsewhere; /* fields that name another */
} Names;

static Names
find_names(const ScSampleLine *line, List *columns)
{
	Names names = {0, 0};

	for (int field = 0; field < sc_width(line); field++)
	{
		const char *key = sc_name_form(sc_valid_text(
										   list_nth(line->fields, field)),
									   SC_SAME_LOOSELY);

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; key[0] != '\0' && i < list_length(columns); i++)
		{
			if (strcmp(key, list_nth(columns, i)) == 0)
				*(i == field ? &names.in_place : &names.elsewhere) += 1;
		}
	}
	return names;
}

static bool
has_rows_before(const ScEvidence *evidence, int header)
{
	for (int i = evidence->options->file.header_lines; i < header; i++)
	{
		if (sc_looks_like_row(evidence->shape->lines, i, header))
			return true;
	}
	return false;
}

/*
 * The index of the first line in which half the fields name columns, or -1. If
 * rows come before that line, it is a row too or a header from a second file.
 */
static int
find_header(const ScEvidence *evidence, Names *names)
{
	const ScParser *parser = evidence->table->like;
	List *lines = evidence->shape->lines;
	List *columns = NIL;

	for (int i = 0; i < list_length(parser->attnums); i++)
		columns =
			lappend(columns,
					sc_name_form(sc_parser_column_name(
									 parser, list_nth_int(parser->attnums, i)),
								 SC_SAME_LOOSELY));

	for (int i = 0; i < Min(list_length(lines), SC_MOST_TITLES); i++)
	{
		const ScSampleLine *line = list_nth(lines, i);

		*names = find_names(line, columns);
		if (2 * (names->in_place + names->elsewhere) >=
			Min(Max(sc_width(line), evidence->shape->width),
				list_length(columns)))
			return has_rows_before(evidence, i) ? -1 : i;
	}
	return -1;
}

static ScRemedy *
dropping_remedy(DefElem *choice, const char *effect)
{
	ScRemedy *remedy = sc_make_remedy(choice, effect);

	remedy->drops_lines = true;
	return remedy;
}

static ScRemedy *
skip_lines(int count, bool last_is_header)
{
	const char *effect;

	if (count == 1)
		effect = psprintf(
			"The first line seems to be a %s, and is then not loaded.",
			last_is_header ? "header" : "title");
	else
		effect = psprintf(
			"The first %d lines seem to be titles%s, and are then not loaded.",
			count, last_is_header ? " and a header" : "");
	return dropping_remedy(sc_choose_header(count), effect);
}

static ScRemedy *
match_by_name(const ScEvidence *evidence, Names names)
{
	int width = evidence->shape->width;
	ScRemedy *remedy =
		sc_make_remedy(sc_choose_string("match_by", "name"),
					   "The header has the columns in another order.");

	if (names.in_place + names.elsewhere < width)
		remedy->effect =
			"The header has other columns than the table, and fields that match none are then dropped.";
	else if (width < list_length(evidence->table->like->attnums))
		remedy->effect =
			"The header lacks some columns, which then get their defaults.";

	if (evidence->options->file.header_match)
		remedy->choices = lappend(remedy->choices, sc_choose_header(1));
	remedy->is_beyond_trial = true;
	return remedy;
}

List *
sc_header_remedies(const ScEvidence *evidence)
{
	const ScFileSpec *file = &evidence->options->file;
	const ScShape *shape = evidence->shape;
	int expected = list_length(evidence->table->like->attnums);
	List *remedies = NIL;
	Names names = {0, 0};
	int header = find_header(evidence, &names);
	bool is_named = header >= 0;

	if (!is_named && shape->titles < list_length(shape->lines) &&
		sc_judge_header(shape->lines, shape->titles) != SC_NO_HEADER)
		header = shape->titles;

	if (header >= file->header_lines)
	{
		ScRemedy *remedy = skip_lines(header + 1, true);

		/* Columns of text would take their own names for a row. */
		remedy->is_beyond_trial = is_named &&
								  names.in_place + names.elsewhere >= expected;
		remedy->drops_lines = !is_named &&
							  !sc_is_sure_header(shape->lines, header);
		remedies = list_make1(remedy);
	}
	else if (header < 0 && shape->titles > file->header_lines &&
			 shape->width >= expected)
		remedies = list_make1(skip_lines(shape->titles, false));

	if (is_named && !file->match_by_name &&
		(names.elsewhere > 0 ||
		 (names.in_place == Min(shape->width, expected) &&
		  shape->width != expected)))
		remedies = lappend(remedies, match_by_name(evidence, names));
	return remedies;
}

bool
sc_all_have_width(const ScEvidence *evidence, int width)
{
	List *lines = evidence->shape->lines;

	for (int i = evidence->options->file.header_lines; i < list_length(lines);
		 i++)
	{
		const ScSampleLine *line = list_nth(lines, i);

		/* A line of one field is more likely a remark or a footer. */
		if (line->filled > 0 && sc_width(line) != width && sc_width(line) > 1)
			return false;
	}
	return true;
}

static bool
starts_like_footer(const ScSampleLine *line)
{
	const char *first = "";

	for (int i = 0; first[0] == '\0' && i < sc_width(line); i++)
		first = list_nth(line->fields, i);
	return sc_starts_like_footer((ScText){first, strlen(first)});
}

/*
 * How many lines, from this one to the last, would be a footer; or zero.  A
 * row that is merely bad must not pass for one.
 */
static int
footer_lines(const ScEvidence *evidence, const ScSampleLine *first, bool *sure)
{
	const ScShape *shape = evidence->shape;
	const ScSampleLine *before = sc_line_at(shape, first->lineno - 1);
	int count = 0;

	*sure = starts_like_footer(first) ||
			(before != NULL && sc_is_blank_line(before) &&
			 sc_width(first) != shape->width);
	if (!evidence->at_end || evidence->trial->good_rows == 0 ||
		(!*sure && (sc_width(first) > 1 || shape->width == 1)))
		return 0;

	for (int i = list_length(shape->lines) - 1; i >= 0; i--)
	{
		const ScSampleLine *line = list_nth(shape->lines, i);

		if (line->text.len > 0)
			count += line->span;
		if (line == first)
			return count <= MOST_FOOTER_LINES ? count : 0;
		if (sc_width(line) == shape->width && line->filled > 1 &&
			!starts_like_footer(line))
			break;
	}
	return 0;
}

/* Remedies that leave out all lines of this one's kind. */
static List *
skipping_remedies(const ScEvidence *evidence, const ScSampleLine *line)
{
	const ScFileSpec *file = &evidence->options->file;
	List *remedies = NIL;

	if (line->filled == 0)
		remedies = lappend(
			remedies,
			sc_make_remedy(sc_choose_flag("skip_empty_rows"),
						   "Rows of bare delimiters are then left out."));
	if (file->header_lines > 0 && evidence->trial->good_rows > 0)
		remedies = lappend(
			remedies,
			sc_make_remedy(sc_choose_flag("skip_repeated_header"),
						   "Lines that repeat the header are then left out."));
	if (sc_is_remark(line) && file->comment == NULL &&
		!sc_is_missing_word(linitial(line->fields)) &&
		!sc_has_hash_rows(evidence->shape))
		remedies = lappend(remedies,
						   dropping_remedy(sc_choose_string("comment", "#"),
										   SC_COMMENT_EFFECT));
	return remedies;
}

/* Remedies for a row that has too many fields or too few. */
static List *
width_remedies(const ScEvidence *evidence, const ScSampleLine *line)
{
	int expected = evidence->options->file.match_by_name
					   ? evidence->shape->width
					   : list_length(evidence->table->like->attnums);

	/* If only some rows are long, a delimiter in a value has shifted them. */
	if (sc_width(line) > expected &&
		sc_all_have_width(evidence, sc_width(line)))
		return list_make1(sc_make_remedy(
			sc_choose_flag("ignore_extra"),
			psprintf(
				"Every line has %s, and all fields after the first %d are then dropped.",
				sc_are_empty_from(evidence->shape->lines,
								  evidence->options->file.header_lines,
								  expected)
					? "a trailing delimiter"
					: psprintf("%d fields", sc_width(line)),
				expected)));

	/* If all rows are short, nothing says which of the columns they lack. */
	if (sc_width(line) < expected && line->bad_quote_lineno == 0 &&
		evidence->trial->good_rows > 0)
		return list_make1(
			sc_make_remedy(sc_choose_flag("null_padding"),
						   "The last columns of short rows are then NULL."));
	return NIL;
}

static ScRemedy *
skip_footer(const ScEvidence *evidence, int count)
{
	return dropping_remedy(
		sc_choose_number("skip_footer",
						 evidence->options->file.footer_lines + count),
		count == 1
			? "The last line seems to be a footer, and is then not loaded."
			: psprintf(
				  "The last %d lines seem to be a footer, and are then not loaded.",
				  count));
}

List *
sc_row_remedies(const ScEvidence *evidence)
{
	const ScSampleLine *line = sc_line_at(evidence->shape,
										  evidence->trial->lineno);
	List *remedies;
	bool is_footer;
	int count;

	if (line == NULL)
		return NIL;

	remedies = skipping_remedies(evidence, line);
	count = footer_lines(evidence, line, &is_footer);
	if (!is_footer || sc_width(line) >= evidence->shape->width)
		remedies = list_concat(remedies, width_remedies(evidence, line));
	if (count > 0)
		remedies = lappend(remedies, skip_footer(evidence, count));
	return remedies;
}
