/*-------------------------------------------------------------------------
 *
 * range_reference.c
 *	  Checks of the fast paths for ranges, against the C library.
 *
 *-------------------------------------------------------------------------
 */
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "compound_reference.h"
#include "value/base/settings.h"
#include "value/range.h"

static const ScValueSettings settings;

/* Find a bound's number, and return where the bound ends. */
static const char *
find_bound(const char *text, const char **number)
{
	size_t len = strcspn(text, ",)]");

	*number = len > 0 ? text + (*text == '"') : NULL;
	return text + len;
}

static ScValueType
range_type(ScRangeType *range, ScParse *parser, ScPrint *printer,
		   uint32_t slack)
{
	range->bound = (ScValueType){.parse = parser,
								 .print = printer,
								 .settings = &settings,
								 .typmod = -1,
								 .slack = slack,
								 .packable = true};
	return (ScValueType){.parse = sc_parse_range,
						 .print = sc_print_range,
						 .state = range,
						 .slack = sc_range_slack(range)};
}

/* The range must print as the integers that it holds. */
static bool
check_integers(const char *text)
{
	ScRangeType range = {.bound_size = 8, .discrete = true};
	ScValueType type = range_type(&range, sc_parse_int8, sc_print_int8,
								  SC_FIXED_SLACK);
	static Bytes stored;
	char lower_text[24] = "(";
	char upper_text[24] = "";
	char expected[64];
	const char *lower;
	const char *upper;
	const char *end;
	__int128 first = 0;
	__int128 after = 0;

	if (!parse(type, 8, true, text, &stored))
		return false;
	require_round_trip(&type, 8, true, &stored);
	if (strcasecmp(text, "empty") == 0)
		return true;

	end = find_bound(find_bound(text + 1, &lower) + 1, &upper);
	assert(strlen(end) == 1 && *end != ',');
	assert(!lower || !upper ||
		   strtoll(lower, NULL, 10) <= strtoll(upper, NULL, 10));
	if (lower != NULL)
	{
		first = (__int128) strtoll(lower, NULL, 10) + (*text == '(');
		snprintf(lower_text, sizeof(lower_text), "[%" PRId64, (int64_t) first);
	}
	if (upper != NULL)
	{
		after = (__int128) strtoll(upper, NULL, 10) + (*end == ']');
		snprintf(upper_text, sizeof(upper_text), "%" PRId64, (int64_t) after);
	}
	if (lower != NULL && upper != NULL && first >= after)
		strcpy(expected, "empty");
	else
	{
		assert(first <= INT64_MAX && after <= INT64_MAX);
		snprintf(expected, sizeof(expected), "%s,%s)", lower_text, upper_text);
	}
	assert(strcmp(print(&type, &stored), expected) == 0);
	return true;
}

/* Rounding to long doubles can make two bounds equal, but cannot swap them. */
static bool
check_numerics(const char *text)
{
	ScRangeType range = {0};
	ScValueType type = range_type(&range, sc_parse_numeric, sc_print_numeric,
								  SC_NUMERIC_SLACK);
	static Bytes stored;
	const char *lower;
	const char *upper;

	if (!parse(type, 4, true, text, &stored))
		return false;
	if (strcasecmp(text, "empty") == 0)
		return true;

	find_bound(find_bound(text + 1, &lower) + 1, &upper);
	if (lower != NULL && upper != NULL)
		assert(stored.data[stored.len - 1] == SC_RANGE_EMPTY
				   ? strtold(lower, NULL) == strtold(upper, NULL)
				   : strtold(lower, NULL) <= strtold(upper, NULL));

	/* The printer declines very many zeroes, and the parser long bounds. */
	if (strpbrk(text, "eE") == NULL && strlen(text) < 40)
		require_round_trip(&type, 4, true, &stored);
	return true;
}

bool
check_range(const char *text)
{
	bool as_integers = check_integers(text);

	return check_numerics(text) || as_integers;
}
