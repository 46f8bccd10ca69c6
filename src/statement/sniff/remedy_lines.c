/*-------------------------------------------------------------------------
 *
 * remedy_lines.c
 *	  Remedies for lines that are no rows, and for rows of the wrong width.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "nodes/makefuncs.h"

#include "read/reader.h"
#include "statement/sniff/choice.h"
#include "statement/sniff/remedy.h"
#include "syntax/names.h"

/* A header is looked for this far into a file, and a footer this far back. */
#define MOST_HEADER_LINES 50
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
		const char *key = sc_loose_name(
			sc_valid_text(list_nth(line->fields, field)));

		for (int i = 0; key[0] != '\0' && i < list_length(columns); i++)
		{
			if (strcmp(key, list_nth(columns, i)) == 0)
				*(i == field ? &names.in_place : &names.elsewhere) += 1;
		}
	}
	return names;
}

/* The index of the first line in which half the fields name columns, or -1. */
static int
find_header(const ScEvidence *evidence, Names *names)
{
	const ScTrialTable *table = evidence->table;
	List *lines = evidence->shape->lines;
	List *columns = NIL;

	for (int i = 0; i < list_length(table->attnums); i++)
		columns = lappend(
			columns,
			sc_loose_name(NameStr(
				TupleDescAttr(table->desc, list_nth_int(table->attnums, i) - 1)
					->attname)));

	for (int i = 0; i < Min(list_length(lines), MOST_HEADER_LINES); i++)
	{
		const ScSampleLine *line = list_nth(lines, i);

		*names = find_names(line, columns);
		if (2 * (names->in_place + names->elsewhere) >=
			Min(Max(sc_width(line), evidence->shape->width),
				list_length(columns)))
			return i;
	}
	return -1;
}

static ScRemedy *
skip_lines(int count, bool last_is_header)
{
	if (count == 1)
		return sc_make_remedy(
			makeDefElem("header", (Node *) makeBoolean(true), -1),
			last_is_header
				? "The first line seems to be a header, and is then not loaded."
				: "The first line seems to be a title, and is then not loaded.");
	return sc_make_remedy(
		sc_choose_number("header", count),
		psprintf(
			"The first %d lines seem to be titles%s, and are then not loaded.",
			count, last_is_header ? " and a header" : ""));
}

List *
sc_header_remedies(const ScEvidence *evidence)
{
	const ScFileSpec *file = &evidence->options->file;
	const ScShape *shape = evidence->shape;
	int expected = list_length(evidence->table->attnums);
	List *remedies = NIL;
	Names names;
	int header = find_header(evidence, &names);
	bool is_named = header >= 0;

	if (!is_named && shape->titles < list_length(shape->lines) &&
		sc_looks_like_header(shape->lines, shape->titles))
		header = shape->titles;

	if (header >= file->header_lines)
		remedies = lappend(remedies, skip_lines(header + 1, true));
	else if (header < 0 && shape->titles > file->header_lines &&
			 shape->width == expected)
		remedies = lappend(remedies, skip_lines(shape->titles, false));

	if (is_named && !file->match_by_name &&
		(names.elsewhere > 0 ||
		 (names.in_place == Min(shape->width, expected) &&
		  shape->width != expected)))
	{
		ScRemedy *remedy = sc_make_remedy(
			sc_choose_string("match_by", "name"),
			names.in_place + names.elsewhere < shape->width
				? "The header has other columns than the table, and fields that match none are then dropped."
			: shape->width < expected
				? "The header lacks some columns, which then get their defaults."
				: "The header has the columns in another order.");

		if (file->header_match)
			remedy->choices =
				lappend(remedy->choices,
						makeDefElem("header", (Node *) makeBoolean(true), -1));
		remedies = lappend(remedies, remedy);
	}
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

		if (line->filled > 0 && sc_width(line) != width)
			return false;
	}
	return true;
}

static bool
has_empty_surplus(const ScEvidence *evidence, int expected)
{
	List *lines = evidence->shape->lines;

	for (int i = evidence->options->file.header_lines; i < list_length(lines);
		 i++)
	{
		const ScSampleLine *line = list_nth(lines, i);

		for (int field = expected; field < sc_width(line); field++)
		{
			if (((const char *) list_nth(line->fields, field))[0] != '\0')
				return false;
		}
	}
	return true;
}

static bool
starts_like_footer(const ScSampleLine *line)
{
	static const char *const words[] = {"total",	"grand", "sum",
										"count",	"rows",	 "source",
										"note",		"end",	 "copyright",
										"generated"};
	const char *first = "";

	for (int i = 0; first[0] == '\0' && i < sc_width(line); i++)
		first = list_nth(line->fields, i);
	first += strspn(first, " (*-0123456789");

	for (size_t i = 0; i < lengthof(words); i++)
	{
		if (pg_strncasecmp(first, words[i], strlen(words[i])) == 0)
			return true;
	}
	return false;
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
		(!*sure && sc_width(first) > 1))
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

List *
sc_row_remedies(const ScEvidence *evidence)
{
	const ScFileSpec *file = &evidence->options->file;
	const ScSampleLine *line = sc_line_at(evidence->shape,
										  evidence->trial->lineno);
	int expected = file->match_by_name ? evidence->shape->width
									   : list_length(evidence->table->attnums);
	List *remedies = NIL;
	ScRemedy *footer = NULL;
	bool is_footer;
	int count;

	if (line == NULL)
		return NIL;

	if (line->filled == 0)
		remedies = lappend(
			remedies,
			sc_make_remedy(sc_choose_flag("skip_empty_rows"),
						   "Rows of bare delimiters are then left out."));
	if (file->header_lines > 0)
		remedies = lappend(
			remedies,
			sc_make_remedy(sc_choose_flag("skip_repeated_header"),
						   "Lines that repeat the header are then left out."));
	if (line->text.len > 0 && line->text.data[0] == '#' &&
		file->comment == NULL && !sc_is_missing_word(linitial(line->fields)))
		remedies = lappend(remedies,
						   sc_make_remedy(sc_choose_string("comment", "#"),
										  SC_COMMENT_EFFECT));

	count = footer_lines(evidence, line, &is_footer);
	if (count > 0)
		footer = sc_make_remedy(
			sc_choose_number("skip_footer", file->footer_lines + count),
			count == 1
				? "The last line seems to be a footer, and is then not loaded."
				: psprintf(
					  "The last %d lines seem to be a footer, and are then not loaded.",
					  count));
	if (footer != NULL && is_footer)
		remedies = lappend(remedies, footer);

	/* If only some rows are long, a delimiter in a value has shifted them. */
	if (sc_width(line) > expected &&
		sc_all_have_width(evidence, sc_width(line)))
		remedies = lappend(
			remedies,
			sc_make_remedy(
				sc_choose_flag("ignore_extra"),
				has_empty_surplus(evidence, expected)
					? "Every line has a trailing delimiter."
					: psprintf(
						  "Every line has %d fields, and all after the first %d are then dropped.",
						  sc_width(line), expected)));

	/* If all rows are short, nothing says which of the columns they lack. */
	if (sc_width(line) < expected && !is_footer &&
		line->bad_quote_lineno == 0 && evidence->trial->good_rows > 0)
		remedies = lappend(
			remedies,
			sc_make_remedy(sc_choose_flag("null_padding"),
						   "The last columns of short rows are then NULL."));

	if (footer != NULL && !is_footer)
		remedies = lappend(remedies, footer);
	return remedies;
}
