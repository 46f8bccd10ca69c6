/*-------------------------------------------------------------------------
 *
 * advice.c
 *	  Finding the options under which a file that has failed would load.
 *
 * A hint that is a guess can do harm, since the option that it names may make
 * the error go away by loading wrong values.  So a sample of the input is read
 * again with each candidate, and only what then reads consistently is advised.
 *
 * The search starts from the dialect that simdcopy_sniff() would find, and
 * then cures the first bad row again and again.  It runs between the catching
 * of an error and its rethrow, and so uses no catalog and no code of the
 * user's.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/jsonapi.h"

#include "sniff/advice.h"
#include "sniff/choice.h"
#include "sniff/remedy.h"
#include "sniff/sniffer.h"

/* A file with more things wrong than this gets advice on the first ones. */
#define MOST_ROUNDS 12

#define SET_ASIDE                                                             \
	"Use the option rejects_table to set bad rows aside and load the rest."

typedef struct Case
{
	const ScOptions *options; /* the user's */
	ScTrialTable table;
	ScSample sample;
	ScShape shape;
	ScTrial as_written;

	/* The remedies so far, and how the sample fares with them */
	List *remedies;
	ScTrial trial;

	/* A remedy that does as well as one of those, but means something else */
	const ScRemedy *rival;
} Case;

static List *
choices_of(List *remedies)
{
	List *choices = NIL;

	for (int i = 0; i < list_length(remedies); i++)
	{
		const ScRemedy *remedy = list_nth(remedies, i);

		for (int k = 0; k < list_length(remedy->choices); k++)
			choices = sc_with_choice(choices, list_nth(remedy->choices, k));
	}
	return choices;
}

static List *
rewrites_of(List *remedies)
{
	List *rewrites = NIL;

	for (int i = 0; i < list_length(remedies); i++)
	{
		ScRemedy *remedy = list_nth(remedies, i);

		if (remedy->rewrite != NULL)
			rewrites = lappend(rewrites, remedy->rewrite);
	}
	return rewrites;
}

static ScOptions *
options_with(const Case *c, List *remedies)
{
	return sc_options_with(c->options, choices_of(remedies));
}

static ScTrial
try_remedies(const Case *c, List *remedies)
{
	ScOptions *options = options_with(c, remedies);

	/* The sample lacks any footer that the user has had dropped already. */
	if (options != NULL)
		options->file.footer_lines -= c->options->file.footer_lines;
	return sc_try_options(options, rewrites_of(remedies), &c->table,
						  c->sample);
}

static bool
is_better(const ScTrial *a, const ScTrial *b)
{
	if (a->failed || b->failed)
		return !a->failed;
	return a->shortfall < b->shortfall ||
		   (a->shortfall == b->shortfall && a->good_rows > b->good_rows);
}

static ScEvidence
evidence_of(const Case *c)
{
	const ScOptions *options = options_with(c, c->remedies);

	return (ScEvidence){options != NULL ? options : c->options,
						&c->table,
						&c->shape,
						&c->trial,
						c->sample.at_end,
						rewrites_of(c->remedies)};
}

static const char *
effect_of_dialect(const DefElem *choice)
{
	if (strcmp(choice->defname, "comment") == 0)
		return SC_COMMENT_EFFECT;
	if (strcmp(choice->defname, "delimiter") == 0)
		return strcmp(strVal(choice->arg), "auto") == 0
				   ? "The file starts with a \"sep=\" line."
				   : "The file seems to have another delimiter.";
	if (strcmp(choice->defname, "quote") == 0)
		return "The file seems to have quotes that are data, and stray_quotes 'literal' would still count those that start a field.";
	if (strcmp(choice->defname, "stray_quotes") == 0)
		return "The file seems to have quotes that are data.";
	return "The file seems to protect characters with backslashes.";
}

/* Start from the dialect and the header that the sample seems to have. */
static void
adopt_shape(Case *c)
{
	ScEvidence evidence;

	for (int i = 0; i < list_length(c->shape.choices); i++)
	{
		DefElem *choice = list_nth(c->shape.choices, i);
		ScRemedy *remedy = sc_make_remedy(choice, effect_of_dialect(choice));

		/* A trial cannot tell that values are misquoted. */
		remedy->is_beyond_trial = strcmp(choice->defname, "delimiter") != 0;
		remedy->drops_lines = strcmp(choice->defname, "comment") == 0;
		c->remedies = lappend(c->remedies, remedy);
	}
	evidence = evidence_of(c);
	c->remedies = list_concat(c->remedies, sc_header_remedies(&evidence));
	c->trial = try_remedies(c, c->remedies);
}

/* Curing a value may only bring out another fault in the same one. */
static bool
has_changed_fault(const ScTrial *after, const ScTrial *before)
{
	return !after->failed && !is_better(before, after) &&
		   after->lineno == before->lineno && after->value != NULL &&
		   before->value != NULL && strcmp(after->value, before->value) != 0;
}

/* Add the remedy that does most for the first bad row, if there is one. */
static bool
improve(Case *c)
{
	ScEvidence evidence = evidence_of(c);
	List *candidates = list_concat(sc_row_remedies(&evidence),
								   sc_value_remedies(&evidence));
	ScRemedy *best = NULL;
	const ScRemedy *rival = NULL;
	ScTrial best_trial = c->trial;

	for (int i = 0; i < list_length(candidates); i++)
	{
		ScRemedy *remedy = list_nth(candidates, i);
		ScTrial trial = try_remedies(c,
									 lappend(list_copy(c->remedies), remedy));

		if (is_better(&trial, &best_trial) ||
			(best == NULL && has_changed_fault(&trial, &c->trial)))
		{
			best = remedy;
			best_trial = trial;
			rival = NULL;
		}
		else if (best != NULL && rival == NULL && best->rival_group != NULL &&
				 remedy->rival_group == best->rival_group &&
				 !is_better(&best_trial, &trial))
			rival = remedy;
	}
	if (best == NULL)
		return false;

	c->remedies = lappend(c->remedies, best);
	c->trial = best_trial;
	if (rival != NULL)
		c->rival = rival;
	return true;
}

/* Is a remedy's only option given again by a later one? */
static bool
is_superseded(List *remedies, int index)
{
	const ScRemedy *remedy = list_nth(remedies, index);
	const DefElem *choice = linitial(remedy->choices);

	return list_length(remedy->choices) == 1 &&
		   sc_find_choice(choices_of(list_copy_tail(remedies, index + 1)),
						  choice->defname) != NULL;
}

/*
 * Drop each remedy without which the sample fares just as well, and each that
 * leaves out a row which would load.
 */
static void
drop_needless(Case *c)
{
	for (int i = list_length(c->remedies) - 1; i >= 0; i--)
	{
		const ScRemedy *remedy = list_nth(c->remedies, i);
		List *others = list_delete_nth_cell(list_copy(c->remedies), i);
		ScTrial trial;

		if (is_superseded(c->remedies, i))
			continue;

		trial = try_remedies(c, others);
		if ((!remedy->is_beyond_trial && !is_better(&c->trial, &trial)) ||
			(remedy->drops_lines && trial.good_rows > c->trial.good_rows))
		{
			c->remedies = others;
			c->trial = trial;
		}
	}
}

static const ScSampleLine *
first_misquoted_line(const ScShape *shape)
{
	for (int i = shape->titles; i < list_length(shape->lines); i++)
	{
		const ScSampleLine *line = list_nth(shape->lines, i);

		if (line->bad_quote_lineno > 0 && line->span > 1)
			return line;
	}
	return NULL;
}

/*
 * The remedies must cure the fault that was met, and spoil no other row.  Some
 * rows may be left that were bad before, as long as most are good.
 */
static bool
remedies_work(const Case *c)
{
	const ScTrial *trial = &c->trial;

	if (c->remedies == NIL || trial->failed ||
		first_misquoted_line(&c->shape) != NULL)
		return false;
	if (trial->bad_lines == NULL)
		return true;
	return !bms_is_member(c->as_written.lineno, trial->bad_lines) &&
		   (c->as_written.failed || c->as_written.good_rows == 0 ||
			bms_is_subset(trial->bad_lines, c->as_written.bad_lines)) &&
		   bms_num_members(trial->bad_lines) <= trial->good_rows;
}

static const char *
word_remedies(const Case *c)
{
	List *choices = choices_of(c->remedies);
	StringInfoData hint;

	initStringInfo(&hint);
	appendStringInfo(&hint, "Use the %s %s.",
					 list_length(choices) == 1 ? "option" : "options",
					 sc_show_choices(choices));
	for (int i = 0; i < list_length(c->remedies); i++)
	{
		const char *effect =
			((const ScRemedy *) list_nth(c->remedies, i))->effect;

		if (effect != NULL && strstr(hint.data, effect) == NULL)
			appendStringInfo(&hint, " %s", effect);
	}

	if (c->rival != NULL)
		appendStringInfo(
			&hint,
			" The first lines also fit %s, which gives other values, so check which is meant.",
			sc_show_choices(c->rival->choices));
	if (c->trial.bad_lines != NULL)
		appendStringInfoString(
			&hint,
			" Other rows have faults of their own, which the option rejects_table can set aside.");
	return hint.data;
}

/* No options would do.  Say what is wrong, in terms of the user's dialect. */
static const char *
explain(Case *c, const ScAdviceRequest *request)
{
	int expected = (int) request->parser->layout->nfields;
	const ScSampleLine *line;
	ScEvidence evidence;

	c->remedies = NIL;
	evidence = evidence_of(c);
	if (!c->options->file.detect_delimiter)
		c->shape.lines = sc_split_sample(c->options, c->sample);
	line = sc_line_at(&c->shape, c->as_written.lineno);
	if (line == NULL && c->as_written.lineno > 0 && c->shape.lines != NIL)
		line = llast(c->shape.lines);
	if (line == NULL)
		return NULL;

	/* The error for a stray quote has a hint of its own. */
	if (line->bad_quote_lineno > 0 && request->error->hint != NULL)
		return NULL;
	if (line->bad_quote_lineno > 0 &&
		request->error->sqlerrcode == ERRCODE_BAD_COPY_FILE_FORMAT)
		return psprintf(
			"The quote opened on line " UINT64_FORMAT
			" seems not to be closed. Close it, or double it inside quotes if it is data.",
			request->first_lineno + line->bad_quote_lineno - line->lineno);

	if (sc_width(line) < expected &&
		sc_all_have_width(&evidence, sc_width(line)))
		return psprintf(
			"Every line has only %d of the %d fields. List the columns that the file has after the table's name.",
			sc_width(line), expected);
	if (sc_width(line) > expected)
		return "A value may hold a delimiter that is not protected, and cutting the line short would then shift its values. " SET_ASIDE;
	if (request->error->hint != NULL)
		return NULL;
	if (c->as_written.good_rows == 0 &&
		bms_num_members(c->as_written.bad_lines) > 1)
		return "None of the first rows can be read. Check that the fields are in the order of the columns, or use the option transform to convert them.";
	return SET_ASIDE;
}

static ScTrialTable
trial_table(const ScAdviceRequest *request, const ScBaseType *types)
{
	return (ScTrialTable){request->parser, types, request->attnum,
						  request->value};
}

const char *
sc_advise_on_delimited(const ScOptions *options,
					   const ScAdviceRequest *request)
{
	Case c = {.options = options};
	const ScFileSpec *file = &c.options->file;

	c.table = trial_table(request,
						  ((const ScDelimited *) request->parser)->types);
	c.sample = sc_whole_lines(request->sample, request->at_end, file->newline);
	c.as_written = try_remedies(&c, NIL);

	/* The fault is in a type or a transform that a trial does not run. */
	if (sc_trial_is_clean(&c.as_written))
		return request->error->hint == NULL ? SET_ASIDE : NULL;

	c.shape = sc_sniff_shape(c.options, c.sample,
							 file->match_by_name
								 ? 0
								 : list_length(request->parser->attnums),
							 true);
	adopt_shape(&c);
	for (int round = 0;
		 round < MOST_ROUNDS && !c.trial.failed && c.trial.bad_lines != NULL;
		 round++)
	{
		if (!improve(&c))
			break;
	}
	drop_needless(&c);

	return remedies_work(&c) ? word_remedies(&c) : explain(&c, request);
}

const char *
sc_advise_on_value(const ScOptions *options, const ScAdviceRequest *request)
{
	TupleDesc desc = request->parser->desc;
	int attnum = request->attnum;
	Case c = {.options = options};
	ScBaseType *types;
	ScEvidence evidence;
	List *candidates;

	/* No option respells a number that is typed as one, and this may be. */
	if (attnum == 0 ||
		IsValidJsonNumber(request->value, (int) strlen(request->value)))
		return NULL;

	types = palloc0(desc->natts * sizeof(ScBaseType));
	types[attnum - 1] =
		(ScBaseType){TupleDescAttr(desc, attnum - 1)->atttypid,
					 TupleDescAttr(desc, attnum - 1)->atttypmod,
					 request->type_category};
	c.table = trial_table(request, types);
	c.trial = (ScTrial){.attnum = attnum, .value = pstrdup(request->value)};
	evidence = evidence_of(&c);
	candidates = sc_value_remedies(&evidence);

	for (int i = 0; i < list_length(candidates) && c.rival == NULL; i++)
	{
		ScRemedy *remedy = list_nth(candidates, i);

		if (!sc_try_value(sc_options_with(options, remedy->choices), &c.table,
						  attnum, request->value))
			continue;
		if (c.remedies == NIL)
			c.remedies = list_make1(remedy);
		else if (remedy->rival_group != NULL)
			c.rival = remedy;
	}
	return c.remedies != NIL ? word_remedies(&c) : NULL;
}

static const char *
advise(const void *arg, const ScAdviceRequest *request)
{
	const ScOptions *options = arg;
	const ScSniffer *sniffer = sc_sniffer_of(options->format);
	int sqlerrcode = request->error->sqlerrcode;

	/* No option that could be tried makes a bad character good. */
	if (sniffer == NULL || sniffer->advise == NULL || request->in_bytes ||
		sqlerrcode == ERRCODE_CHARACTER_NOT_IN_REPERTOIRE ||
		sqlerrcode == ERRCODE_UNTRANSLATABLE_CHARACTER)
		return NULL;
	return sniffer->advise(options, request);
}

void
sc_offer_advice(ScOptions *options)
{
	options->read.advise = advise;
	options->read.advice_arg = options;
}
