/*-------------------------------------------------------------------------
 *
 * guess.c
 *	  Finding the type that fits every value of a column.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "sniff/choice.h"
#include "sniff/guess.h"
#include "sniff/lossless.h"
#include "sniff/spellings.h"

/* No longer value is anything but text. */
#define LONGEST_VALUE 200

/* A type in one spelling. */
typedef struct Candidate
{
	Oid type;
	const char *name;
	ScSpelling spelling;
	ScValueType parser;

	/* The options that its spelling needs, all of one family */
	List *choices;
} Candidate;

struct ScGuesser
{
	List *candidates;	 /* in order of preference */
	bool has_semicolons; /* is that the delimiter? */
	char *scratch;
	size_t scratch_size;
};

struct ScGuess
{
	List *fitting; /* the candidates that all values so far fit */
	bool has_value;
	bool has_empty;
};

static void
add_candidate(ScGuesser *guesser, Oid type, const char *name,
			  ScSpelling spelling, List *choices)
{
	FormData_pg_attribute attr = {.atttypid = type,
								  .atttypmod = -1,
								  .attstorage = TYPSTORAGE_MAIN};
	Candidate *candidate = palloc0(sizeof(Candidate));

	*candidate = (Candidate){type, name, spelling, {0}, choices};
	sc_value_bind_input(&candidate->parser, &attr,
						sc_value_settings(&candidate->spelling, true));
	if (candidate->parser.parse == NULL)
		return;

	guesser->scratch_size = Max(guesser->scratch_size,
								LONGEST_VALUE + candidate->parser.slack +
									SC_PADDING);
	guesser->candidates = lappend(guesser->candidates, candidate);
}

static void
add_numbers(ScGuesser *guesser, ScSpelling spelling, List *choices)
{
	add_candidate(guesser, INT4OID, "integer", spelling, choices);
	add_candidate(guesser, INT8OID, "bigint", spelling, choices);
	add_candidate(guesser, NUMERICOID, "numeric", spelling, choices);
}

static void
add_number_spellings(ScGuesser *guesser)
{
	for (const ScSeparatorPair *number = sc_number_spellings;
		 number->decimal != NULL; number++)
	{
		ScSpelling spelling = {.decimal_separator = number->decimal,
							   .thousands_separator = number->thousands};
		List *choices = NIL;

		/* Telephone numbers and postcodes are grouped by spaces too. */
		if (number->thousands != NULL &&
			strchr(",.'", number->thousands[0]) == NULL)
			continue;

		if (strcmp(number->decimal, ".") != 0)
			choices = list_make1(
				sc_choose_string("decimal_separator", number->decimal));
		if (number->thousands != NULL)
			choices = lappend(choices, sc_choose_string("thousands_separator",
														number->thousands));
		add_numbers(guesser, spelling, choices);
	}
}

static void
add_date_patterns(ScGuesser *guesser, bool with_time)
{
	List *patterns = sc_date_patterns(with_time);

	for (int i = 0; i < list_length(patterns); i++)
	{
		const char *pattern = list_nth(patterns, i);

		/* Two digits do not say which century is meant. */
		if (strstr(pattern, "YYYY") == NULL)
			continue;
		if (with_time)
			add_candidate(guesser, TIMESTAMPOID, "timestamp",
						  (ScSpelling){.timestamp_format = pattern},
						  list_make1(
							  sc_choose_string("timestamp_format", pattern)));
		else
			add_candidate(guesser, DATEOID, "date",
						  (ScSpelling){.date_format = pattern},
						  list_make1(
							  sc_choose_string("date_format", pattern)));
	}
}

ScGuesser *
sc_guesser_create(const ScOptions *options)
{
	ScGuesser *guesser = palloc0(sizeof(ScGuesser));
	ScSpelling given = options->file.spelling;
	bool is_json = options->format->flag == SC_FOR_JSONL;

	given.forgiving = false;
	guesser->has_semicolons = options->file.dialect.delimiter[0] == ';';

	/* In JSON, a string of digits has been made a string on purpose. */
	if (!is_json)
	{
		add_candidate(guesser, BOOLOID, "boolean", given, NIL);
		if (given.decimal_separator != NULL ||
			given.thousands_separator != NULL)
			add_numbers(guesser, given, NIL);
		else
			add_number_spellings(guesser);
	}

	add_candidate(guesser, UUIDOID, "uuid", given, NIL);
	add_candidate(guesser, TIMEOID, "time", given, NIL);
	add_candidate(guesser, DATEOID, "date", given, NIL);
	add_candidate(guesser, TIMESTAMPOID, "timestamp", given, NIL);
	add_candidate(guesser, TIMESTAMPTZOID, "timestamptz", given, NIL);
	if (!is_json && given.date_format == NULL)
		add_date_patterns(guesser, false);
	if (!is_json && given.timestamp_format == NULL)
		add_date_patterns(guesser, true);

	guesser->scratch = palloc(guesser->scratch_size);
	return guesser;
}

ScGuess *
sc_guess_create(const ScGuesser *guesser)
{
	ScGuess *guess = palloc0(sizeof(ScGuess));

	guess->fitting = list_copy(guesser->candidates);
	return guess;
}

/* The load will use the same parser, so what passes here cannot fail there. */
static bool
fits(const ScGuesser *guesser, const Candidate *candidate, ScText value)
{
	return value.len <= LONGEST_VALUE &&
		   sc_is_lossless(candidate->type, &candidate->spelling, value) &&
		   candidate->parser.parse(&candidate->parser, value.data, value.len,
								   guesser->scratch) != NULL;
}

void
sc_guess_add(const ScGuesser *guesser, ScGuess *guess, ScText value)
{
	guess->has_empty |= value.len == 0;
	if (value.len == 0)
		return;

	guess->has_value = true;
	for (int i = list_length(guess->fitting) - 1; i >= 0; i--)
	{
		if (!fits(guesser, list_nth(guess->fitting, i), value))
			guess->fitting = list_delete_nth_cell(guess->fitting, i);
	}
}

bool
sc_guess_fits_a_type(const ScGuess *guess)
{
	return guess->has_value && guess->fitting != NIL;
}

bool
sc_guess_has_empty(const ScGuess *guess)
{
	return guess->has_empty;
}

/* The types that share a spelling, and so must agree on it. */
typedef enum Family
{
	NUMBERS,
	DATES,
	TIMESTAMPS,
	UNSPELLED
} Family;

static Family
family_of(const Candidate *candidate)
{
	switch (candidate->type)
	{
		case INT4OID:
		case INT8OID:
		case NUMERICOID:
			return NUMBERS;
		case DATEOID:
			return DATES;
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return TIMESTAMPS;
		default:
			return UNSPELLED;
	}
}

/* The preferred candidate of a family that fits in this spelling, or NULL. */
static const Candidate *
fitting_with(const ScGuess *guess, Family family, const List *choices)
{
	for (int i = 0; guess->has_value && i < list_length(guess->fitting); i++)
	{
		const Candidate *candidate = list_nth(guess->fitting, i);

		if (family_of(candidate) == family &&
			equal(candidate->choices, choices))
			return candidate;
	}
	return NULL;
}

/* Do a column's dates fit this pattern and another too? */
static bool
is_two_way_date(const ScGuess *guess, const Candidate *candidate)
{
	for (int i = 0;
		 family_of(candidate) != NUMBERS && candidate->choices != NIL &&
		 i < list_length(guess->fitting);
		 i++)
	{
		const Candidate *other = list_nth(guess->fitting, i);

		if (other != candidate && other->type == candidate->type &&
			other->choices != NIL)
			return true;
	}
	return false;
}

static const Candidate *
usable_with(const ScGuess *guess, Family family, const List *choices)
{
	const Candidate *candidate = fitting_with(guess, family, choices);

	return candidate != NULL && !is_two_way_date(guess, candidate) ? candidate
																   : NULL;
}

static int
count_usable(List *guesses, Family family, const List *choices)
{
	int count = 0;

	for (int i = 0; i < list_length(guesses); i++)
		count += usable_with(list_nth(guesses, i), family, choices) != NULL;
	return count;
}

/*
 * The spelling in which most columns fit.  If 1,234 is all that there is to go
 * by, a decimal comma and a thousands separator do equally well.  Then neither
 * is chosen, and such columns stay text.
 */
static List *
best_spelling(const ScGuesser *guesser, List *guesses, Family family)
{
	const Candidate *best = NULL;
	int most = count_usable(guesses, family, NIL);
	bool in_doubt = false;

	for (int i = 0; i < list_length(guesser->candidates); i++)
	{
		const Candidate *candidate = list_nth(guesser->candidates, i);
		int count;

		if (family_of(candidate) != family)
			continue;
		count = count_usable(guesses, family, candidate->choices);
		if (count > most)
		{
			best = candidate;
			most = count;
			in_doubt = false;
		}
		else if (count == most && best != NULL && family == NUMBERS)
			in_doubt |= strcmp(sc_decimal_separator(&best->spelling),
							   sc_decimal_separator(&candidate->spelling)) !=
						0;
	}
	return best == NULL || in_doubt ? NIL : best->choices;
}

/*
 * Files with semicolons mostly come from where 1.200 is twelve hundred.  So
 * the point is in doubt there, unless some number cannot be read in that way.
 */
static bool
is_point_in_doubt(const ScGuesser *guesser, List *guesses)
{
	List *european = list_make2(sc_choose_string("decimal_separator", ","),
								sc_choose_string("thousands_separator", "."));

	return guesser->has_semicolons &&
		   count_usable(guesses, NUMBERS, european) >=
			   count_usable(guesses, NUMBERS, NIL);
}

/* Would these fractions be whole numbers with the other decimal mark? */
static bool
is_two_way_number(const ScGuess *guess, const Candidate *found)
{
	for (int i = 0; found->type == NUMERICOID && found->choices == NIL &&
					i < list_length(guess->fitting);
		 i++)
	{
		if (((const Candidate *) list_nth(guess->fitting, i))->type == INT8OID)
			return true;
	}
	return false;
}

List *
sc_guess_types(const ScGuesser *guesser, List *guesses, List **choices)
{
	List *spellings[UNSPELLED + 1] = {NIL};
	bool doubts_point = is_point_in_doubt(guesser, guesses);
	List *names = NIL;

	for (int family = NUMBERS; family < UNSPELLED; family++)
	{
		spellings[family] = best_spelling(guesser, guesses, (Family) family);
		*choices = list_concat(*choices, spellings[family]);
	}

	for (int i = 0; i < list_length(guesses); i++)
	{
		const Candidate *found = NULL;

		for (int family = NUMBERS; found == NULL && family <= UNSPELLED;
			 family++)
			found = usable_with(list_nth(guesses, i), (Family) family,
								spellings[family]);
		if (found != NULL && doubts_point &&
			is_two_way_number(list_nth(guesses, i), found))
			found = NULL;
		names = lappend(names, pstrdup(found != NULL ? found->name : "text"));
	}
	return names;
}
