/*-------------------------------------------------------------------------
 *
 * guess.c
 *	  Finding the type that fits every value of a column.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/memutils.h"

#include "sniff/choice.h"
#include "sniff/guess.h"
#include "sniff/lossless.h"
#include "sniff/roles.h"
#include "sniff/spellings.h"

/* No longer value is anything but text. */
#define LONGEST_VALUE 200

#define DIGITS "0123456789"

/* A type in one spelling. */
typedef struct TypeCandidate
{
	Oid type;
	const char *name;
	ScSpelling spelling;
	ScValueType parser;

	/* The options that its spelling needs, all of one family */
	List *choices;
} TypeCandidate;

struct ScGuesser
{
	List *candidates;	 /* in order of preference */
	bool has_semicolons; /* is that the delimiter? */
	bool has_footers;	 /* can the format's last line be no row? */
	char *scratch;
	size_t scratch_size;
};

struct ScGuess
{
	List *fitting; /* the candidates that all values so far fit */
	uint64 values; /* how many of those there were */
	uint64 fitted; /* and how many before the one that no candidate fits */
	bool has_empty;
	bool has_footers;
	List *missing; /* words such as NA, which count as no value here */

	/* The evidence on how its numbers are spelled */
	bool has_semicolons;
	bool has_point;
	bool has_comma;
	bool has_amount; /* a number with either that is no list like 101,102 */
};

static void
add_candidate(ScGuesser *guesser, Oid type, const char *name,
			  ScSpelling spelling, List *choices)
{
	FormData_pg_attribute attr = {.atttypid = type,
								  .atttypmod = -1,
								  .attstorage = TYPSTORAGE_MAIN};
	TypeCandidate *candidate = palloc0(sizeof(TypeCandidate));

	*candidate = (TypeCandidate){type, name, spelling, {0}, choices};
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

		if (number->thousands != NULL &&
			IS_HIGHBIT_SET(number->thousands[0]) &&
			GetDatabaseEncoding() != PG_UTF8)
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
	bool is_typed = options->format->self_describing;

	given.forgiving = false;
	guesser->has_footers = !is_typed;
	guesser->has_semicolons = options->file.dialect.delimiter[0] == ';';

	/* In JSON, a string of digits has been made a string on purpose. */
	if (!is_typed)
		add_candidate(guesser, BOOLOID, "boolean", given, NIL);
	if (given.decimal_separator != NULL || given.thousands_separator != NULL)
		add_numbers(guesser, given, NIL);
	else if (!is_typed)
		add_number_spellings(guesser);

	add_candidate(guesser, UUIDOID, "uuid", given, NIL);
	add_candidate(guesser, TIMEOID, "time", given, NIL);
	add_candidate(guesser, DATEOID, "date", given, NIL);
	add_candidate(guesser, TIMESTAMPOID, "timestamp", given, NIL);
	add_candidate(guesser, TIMESTAMPTZOID, "timestamptz", given, NIL);
	if (given.date_format == NULL)
		add_date_patterns(guesser, false);
	if (given.timestamp_format == NULL)
		add_date_patterns(guesser, true);

	guesser->scratch = palloc(guesser->scratch_size);
	return guesser;
}

ScGuess *
sc_guess_create(const ScGuesser *guesser)
{
	ScGuess *guess = palloc0(sizeof(ScGuess));

	guess->fitting = list_copy(guesser->candidates);
	guess->has_semicolons = guesser->has_semicolons;
	guess->has_footers = guesser->has_footers;
	return guess;
}

/* The load will use the same parser, so what passes here cannot fail there. */
static bool
fits(const ScGuesser *guesser, const TypeCandidate *candidate, ScText value)
{
	return value.len <= LONGEST_VALUE &&
		   sc_is_lossless(candidate->type, &candidate->spelling, value) &&
		   candidate->parser.parse(&candidate->parser, value.data, value.len,
								   guesser->scratch) != NULL;
}

bool
sc_guess_has_empty(const ScGuess *guess)
{
	return guess->has_empty;
}

/* The types that share a spelling, and so must agree on it. */
typedef enum SpellingFamily
{
	NUMBERS,
	DATES,
	TIMESTAMPS,
	UNSPELLED
} SpellingFamily;

static SpellingFamily
family_of(const TypeCandidate *candidate)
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

/* Note the marks in a value.  Returns true if any spelling reads it alike. */
static bool
weigh_number(ScGuess *guess, const char *value)
{
	const char *digits = value + (value[0] == '-');
	size_t first_group = strspn(digits, DIGITS);
	bool has_point;
	bool has_comma;

	if (digits[first_group] == '\0')
		return first_group > 0 && first_group <= 9 && digits[0] != '0';

	has_point = strchr(digits, '.') != NULL;
	has_comma = strchr(digits, ',') != NULL;
	guess->has_point |= has_point;
	guess->has_comma |= has_comma;
	if (has_point || has_comma)
		guess->has_amount |= first_group != 3 || (has_point && has_comma);
	return false;
}

void
sc_guess_add(const ScGuesser *guesser, ScGuess *guess, ScText value)
{
	char text[LONGEST_VALUE + 1];
	bool is_small_integer;

	guess->has_empty |= value.len == 0;
	if (value.len == 0)
		return;
	if (guess->fitting == NIL)
	{
		guess->values++;
		return;
	}

	memcpy(text, value.data, Min(value.len, LONGEST_VALUE));
	text[Min(value.len, LONGEST_VALUE)] = '\0';
	is_small_integer = weigh_number(guess, text);
	if (!is_small_integer && sc_is_missing_word(text))
	{
		if (!list_member(guess->missing, &(String){T_String, text}))
		{
			MemoryContext old = MemoryContextSwitchTo(
				GetMemoryChunkContext(guess));

			guess->missing = lappend(guess->missing,
									 makeString(pstrdup(text)));
			MemoryContextSwitchTo(old);
		}
		return;
	}

	for (int i = list_length(guess->fitting) - 1; i >= 0; i--)
	{
		const TypeCandidate *candidate = list_nth(guess->fitting, i);

		if (!(is_small_integer && family_of(candidate) == NUMBERS) &&
			!fits(guesser, candidate, value))
			guess->fitting = list_delete_nth_cell(guess->fitting, i);
	}
	guess->values++;
	guess->fitted += guess->fitting != NIL;
}

/* The preferred candidate of a family that fits in this spelling, or NULL. */
static const TypeCandidate *
fitting_with(const ScGuess *guess, SpellingFamily family, const List *choices)
{
	for (int i = 0; guess->values > 0 && i < list_length(guess->fitting); i++)
	{
		const TypeCandidate *candidate = list_nth(guess->fitting, i);

		if (family_of(candidate) == family &&
			equal(candidate->choices, choices))
			return candidate;
	}
	return NULL;
}

/* Do a column's dates fit this pattern and another too? */
static bool
is_doubtful_date(const ScGuess *guess, const TypeCandidate *candidate)
{
	for (int i = 0;
		 candidate->choices != NIL && i < list_length(guess->fitting); i++)
	{
		const TypeCandidate *other = list_nth(guess->fitting, i);

		if (other != candidate && other->type == candidate->type &&
			other->choices != NIL)
			return true;
	}
	return false;
}

/* Telephone numbers and postcodes are grouped by spaces too. */
static bool
is_grouped_by_spaces(const TypeCandidate *candidate)
{
	const char *thousands = candidate->spelling.thousands_separator;

	return candidate->choices != NIL && thousands != NULL &&
		   strchr(",.'", thousands[0]) == NULL;
}

/* Could a column's numbers mean anything else than in this spelling? */
static bool
is_doubtful_number(const ScGuess *guess, const TypeCandidate *candidate)
{
	const char *decimal = sc_decimal_separator(&candidate->spelling);
	const char *thousands = candidate->spelling.thousands_separator;

	if (is_grouped_by_spaces(candidate))
		return true;
	if (!guess->has_point && !guess->has_comma)
		return false;
	if (candidate->choices != NIL && thousands != NULL && !guess->has_amount &&
		thousands[0] == (guess->has_point ? '.' : ','))
		return true;

	/*
	 * A point alone is a decimal point, except in files with semicolons. Those
	 * mostly come from where 1.200 is twelve hundred.
	 */
	if (decimal[0] == '.' && !guess->has_comma && !guess->has_semicolons)
		return false;

	for (int i = 0; i < list_length(guess->fitting); i++)
	{
		const TypeCandidate *other = list_nth(guess->fitting, i);

		if (family_of(other) == NUMBERS &&
			strcmp(sc_decimal_separator(&other->spelling), decimal) != 0)
			return true;
	}
	return false;
}

static const TypeCandidate *
usable_with(const ScGuess *guess, SpellingFamily family, const List *choices)
{
	const TypeCandidate *candidate = fitting_with(guess, family, choices);

	if (candidate == NULL || guess->missing != NIL ||
		(family == NUMBERS ? is_doubtful_number(guess, candidate)
						   : is_doubtful_date(guess, candidate)))
		return NULL;
	return candidate;
}

static int
count_usable(List *guesses, SpellingFamily family, const List *choices)
{
	int count = 0;

	for (int i = 0; i < list_length(guesses); i++)
		count += usable_with(list_nth(guesses, i), family, choices) != NULL;
	return count;
}

/* The plainest of the spellings in which most columns are beyond doubt. */
static List *
best_spelling(const ScGuesser *guesser, List *guesses, SpellingFamily family)
{
	List *best = NIL;
	int most = count_usable(guesses, family, NIL);

	for (int i = 0; i < list_length(guesser->candidates); i++)
	{
		const TypeCandidate *candidate = list_nth(guesser->candidates, i);
		int count;

		if (family_of(candidate) != family)
			continue;
		count = count_usable(guesses, family, candidate->choices);
		if (count > most)
		{
			best = candidate->choices;
			most = count;
		}
	}
	return best;
}

List *
sc_guess_types(const ScGuesser *guesser, List *guesses, List **choices)
{
	List *spellings[UNSPELLED + 1] = {NIL};
	List *names = NIL;

	for (int family = NUMBERS; family < UNSPELLED; family++)
	{
		spellings[family] = best_spelling(guesser, guesses,
										  (SpellingFamily) family);
		*choices = list_concat(*choices, spellings[family]);
	}

	for (int i = 0; i < list_length(guesses); i++)
	{
		const TypeCandidate *found = NULL;

		for (int family = NUMBERS; found == NULL && family <= UNSPELLED;
			 family++)
			found = usable_with(list_nth(guesses, i), (SpellingFamily) family,
								spellings[family]);
		names = lappend(names, pstrdup(found != NULL ? found->name : "text"));
	}
	return names;
}

void
sc_guess_explain(const ScGuess *guess, const char *name)
{
	const TypeCandidate *first;

	if (guess->has_footers && guess->fitting == NIL && guess->fitted > 1 &&
		guess->fitted == guess->values - 1)
		ereport(
			NOTICE,
			errmsg("column \"%s\" is text only because of its last value",
				   name),
			errhint(
				"If that is in no row of the table, use the option skip_footer."));
	if (guess->fitting == NIL || guess->values == 0)
		return;

	first = linitial(guess->fitting);
	if (guess->missing != NIL)
		ereport(
			NOTICE,
			errmsg("column \"%s\" is text, because it has the value \"%s\"",
				   name, strVal(linitial(guess->missing))),
			errhint("If that stands for NULL, use the option %s.",
					sc_show_choices(list_make1(
						sc_choose_list("null_values", guess->missing)))));
	else if (is_grouped_by_spaces(first))
		ereport(
			NOTICE,
			errmsg(
				"column \"%s\" is text, because its digits are grouped by spaces",
				name),
			errhint("If they are numbers, use %s.",
					sc_show_choices(first->choices)));
	else
		ereport(
			NOTICE,
			errmsg(
				"column \"%s\" is text, because the spelling of its numbers or dates is in doubt",
				name),
			errhint(
				"Use the option decimal_separator, thousands_separator, date_format or timestamp_format to say what is meant."));
}
