/*-------------------------------------------------------------------------
 *
 * dialect.c
 *	  Finding out how a delimited file is laid out, from a sample of it.
 *
 * The delimiter is that of "delimiter 'auto'".  What is weighed here is the
 * way of quoting, comments, and whether there is a delimiter at all.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "sniff/choice.h"
#include "sniff/dialect.h"
#include "syntax/delimited/detect.h"

/* A score is multiplied by this to make it lose a tie. */
#define ALMOST 0.9999

typedef struct Search
{
	const ScOptions *options;
	ScSample sample;
	int expected;
	bool overrule;

	List *best;
	double best_score;
} Search;

/* The commonest number of fields.  One counts only where there is no other. */
static int
usual_width(List *lines)
{
	int widest = 1;
	int usual = 1;
	int *counts;

	for (int i = 0; i < list_length(lines); i++)
		widest = Max(widest, sc_width(list_nth(lines, i)));
	counts = palloc0((widest + 1) * sizeof(int));

	/* Titles come first, so a tie goes to the width that comes later. */
	for (int i = 0; i < list_length(lines); i++)
	{
		int width = sc_width(list_nth(lines, i));

		if (width > 1 && ++counts[width] >= counts[usual])
			usual = width;
	}
	return usual;
}

static ScShape
make_shape(const ScOptions *options, List *choices, ScSample sample)
{
	ScShape shape = {.choices = choices,
					 .lines = sc_split_sample(options, sample)};

	shape.width = usual_width(shape.lines);
	shape.titles = sc_count_titles(shape.lines, shape.width);
	return shape;
}

static size_t
count_byte(const ScSampleLine *line, char byte)
{
	size_t count = 0;

	for (size_t i = 0; i < line->text.len; i++)
		count += line->text.data[i] == byte;
	return count;
}

/* Would another delimiter make a header of the last title? */
static bool
mistakes_header_for_title(const ScShape *shape)
{
	const ScSampleLine *title;
	int below = list_length(shape->lines) - shape->titles;

	if (shape->titles == 0)
		return false;

	title = list_nth(shape->lines, shape->titles - 1);
	for (const char *other = SC_DELIMITER_CANDIDATES; *other; other++)
	{
		size_t count = count_byte(title, *other);
		int alike = 0;

		for (int i = shape->titles; i < list_length(shape->lines); i++)
			alike += count_byte(list_nth(shape->lines, i), *other) == count;
		if (count > 0 && 2 * alike > below)
			return true;
	}
	return false;
}

/*
 * The share of the lines that are regular.  A title counts for half an
 * irregular one, or else a file's one line with a comma would make it CSV.
 */
static double
score_shape(const ScShape *shape, int expected)
{
	double regular = 0;
	double total = 0;
	double score;

	for (int i = 0; i < list_length(shape->lines); i++)
	{
		const ScSampleLine *line = list_nth(shape->lines, i);

		if (sc_is_blank_line(line))
			continue;
		total += i < shape->titles ? 0.5 * line->span : line->span;
		if (i >= shape->titles && line->bad_quote_lineno == 0 &&
			sc_width(line) == shape->width)
			regular += line->span;
	}
	score = total > 0 ? regular / total : 0;
	if (mistakes_header_for_title(shape))
		score /= 2;

	/* Any delimiter that the file lacks makes it perfectly regular. */
	if (shape->width == expected)
		return 2 * score;
	if (shape->width == 1)
		return 0.3 * score;
	return score;
}

static bool
has_bad_quotes(const ScShape *shape)
{
	for (int i = 0; i < list_length(shape->lines); i++)
	{
		if (((ScSampleLine *) list_nth(shape->lines, i))->bad_quote_lineno > 0)
			return true;
	}
	return false;
}

typedef struct Verdict
{
	double score;	 /* negative if the choices cannot hold */
	bool quotes_fit; /* do they leave no quote out of place? */
} Verdict;

/*
 * Keep these choices if, with their score weighted, they do better than all
 * that came before.
 */
static Verdict
consider(Search *search, List *choices, double weight)
{
	Verdict verdict = {-1, false};
	MemoryContext work;
	MemoryContext old;
	const ScOptions *options;

	for (int i = 0; !search->overrule && i < list_length(choices); i++)
	{
		if (sc_option_given(search->options,
							list_nth_node(DefElem, choices, i)->defname))
			return verdict;
	}

	work = AllocSetContextCreate(CurrentMemoryContext, "simdcopy dialect",
								 ALLOCSET_DEFAULT_SIZES);
	old = MemoryContextSwitchTo(work);
	options = sc_options_with(search->options, choices);
	if (options != NULL)
	{
		ScShape shape = make_shape(options, choices, search->sample);

		verdict.score = weight * score_shape(&shape, search->expected);
		verdict.quotes_fit = !has_bad_quotes(&shape);
	}
	MemoryContextSwitchTo(old);
	MemoryContextDelete(work);

	if (verdict.score > search->best_score)
	{
		search->best = choices;
		search->best_score = verdict.score;
	}
	return verdict;
}

static bool
contains(ScText text, const char *bytes)
{
	return memmem(text.data, text.len, bytes, strlen(bytes)) != NULL;
}

/* The detector's delimiter under these choices, or NULL if they cannot hold.
 */
static const char *
detected_delimiter(const Search *search, List *choices)
{
	const ScOptions *options = sc_options_with(search->options, choices);
	char delimiter = '\0';
	size_t sep_line = 0;

	if (options == NULL)
		return NULL;
	(void) sc_find_delimiter(&options->file, search->sample.text, true,
							 search->expected, &sep_line, &delimiter);
	return sep_line > 0 ? "auto" : pnstrdup(&delimiter, 1);
}

/*
 * Try some choices with the delimiter that is detected under them.  That may
 * be a poor one, so they are tried with the delimiter as it stands too.
 */
static bool
consider_delimiter(Search *search, List *choices, double weight)
{
	const ScOptions *options = search->options;
	const char *delimiter = detected_delimiter(search, choices);
	bool is_given = sc_option_given(options, "delimiter");
	bool is_named = delimiter != NULL && strcmp(delimiter, "auto") == 0;
	Verdict kept = {-1, false};
	Verdict changed = kept;

	if (!is_named || (is_given && !search->overrule))
		kept = consider(search, choices, weight);
	if (delimiter != NULL &&
		(is_given || strcmp(delimiter, options->format->delimiter) != 0))
		changed = consider(
			search,
			sc_with_choice(choices, sc_choose_string("delimiter", delimiter)),
			is_given ? weight : weight / ALMOST);
	return changed.score > kept.score ? changed.quotes_fit : kept.quotes_fit;
}

/* Try each way of quoting for which the sample gives a reason. */
static void
consider_quoting(Search *search, List *choices)
{
	ScText text = search->sample.text;
	bool quotes_fit = consider_delimiter(search, choices, 1);
	List *others = NIL;

	if (contains(text, "\\\""))
		others = lappend(others, sc_choose_string("escape", "\\"));
	if (contains(text, "\\"))
		others = lappend(others, sc_choose_flag("backslash_escapes"));
	if (contains(text, "\"") && !quotes_fit)
	{
		others = lappend(others, sc_choose_string("stray_quotes", "literal"));
		others = lappend(others, sc_choose_string("quote", ""));
	}

	/* These must not win a tie for a delimiter that is only inside quotes. */
	for (int i = 0; i < list_length(others); i++)
		(void) consider_delimiter(search,
								  sc_with_choice(choices, list_nth(others, i)),
								  ALMOST * ALMOST);
}

bool
sc_has_hash_rows(const ScShape *shape)
{
	for (int i = 0; i < list_length(shape->lines); i++)
	{
		const ScSampleLine *line = list_nth(shape->lines, i);

		if (line->text.len > 0 && line->text.data[0] == '#' &&
			!sc_is_remark(line))
			return true;
	}
	return false;
}

/*
 * Taking "#" for a comment would also drop any row that starts with it.  So we
 * do only if a remark is in the way: among the rows, or spoiling the quotes.
 */
static bool
needs_comments(const ScShape *shape)
{
	bool in_the_way = false;

	for (int i = 0; i < list_length(shape->lines); i++)
	{
		const ScSampleLine *line = list_nth(shape->lines, i);

		if (sc_is_remark(line))
			in_the_way |= line->bad_quote_lineno > 0 ||
						  (i >= shape->titles &&
						   sc_width(line) != shape->width);
	}
	return in_the_way && !sc_has_hash_rows(shape);
}

static ScShape
best_shape(const Search *search)
{
	const ScOptions *options = sc_options_with(search->options, search->best);

	return make_shape(options != NULL ? options : search->options,
					  search->best, search->sample);
}

ScShape
sc_sniff_shape(const ScOptions *options, ScSample sample, int expected,
			   bool overrule)
{
	static const char *const delimiter[] = {"delimiter", NULL};
	Search search = {options, sample, expected, overrule, NIL, -1};
	const ScOptions *without_auto = sc_options_without(options, delimiter);
	ScShape shape;

	/* We find the delimiter anew, and 'auto' is no reason not to. */
	if (options->file.detect_delimiter && without_auto != NULL)
		search.options = without_auto;

	consider_quoting(&search, NIL);
	shape = best_shape(&search);
	if (needs_comments(&shape))
	{
		search.best_score *= 0.99;
		consider_quoting(&search,
						 list_make1(sc_choose_string("comment", "#")));
		shape = best_shape(&search);
	}

	/* Commas in the only column are data, so any other delimiter will do. */
	if (!overrule && expected <= 1 && shape.choices == NIL &&
		!sc_option_given(search.options, "delimiter") &&
		!contains(sample.text, "\t") && sc_looks_like_one_column(shape.lines))
	{
		search.best = list_make1(sc_choose_string("delimiter", "\t"));
		shape = best_shape(&search);
	}

	if (search.options != options &&
		sc_find_choice(shape.choices, "delimiter") == NULL)
		shape.choices = sc_with_choice(
			shape.choices,
			sc_choose_string("delimiter", options->format->delimiter));
	return shape;
}
