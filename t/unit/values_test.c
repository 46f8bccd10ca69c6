/*-------------------------------------------------------------------------
 *
 * values_test.c
 *	  The value fast paths take the usual spellings, and get them right.
 *
 * Every generated text must be answered.  It is then spoilt, after which it
 * may be declined but still not answered wrongly.  An argument sets the number
 * of rounds.
 *
 *-------------------------------------------------------------------------
 */
#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "value_random.h"
#include "value_reference.h"

static char text[VALUE_MAX_LEN];

static char *
put_random(char *dest, const char *alphabet, int count)
{
	while (count-- > 0)
		*dest++ = alphabet[random_below((int) strlen(alphabet))];
	*dest = '\0';
	return dest;
}

/* Runs of 0, 9 and 5 make the carries, ties and empty groups. */
static char *
put_digits(char *dest, int count)
{
	static const char *const alphabets[] = {"0123456789", "0123456789",
											"00000001", "99999995", "0005"};

	return put_random(dest, alphabets[random_below(5)], count);
}

static void
make_decimal(int most_digits, int most_exponent)
{
	char *end = put_random(text, "--+", random_below(2));
	int before = random_below(most_digits + 1);

	end = put_digits(end, before);
	if (before == 0 || random_below(4))
		end = put_digits(stpcpy(end, "."),
						 random_below(most_digits) + !before);
	if (random_below(4) == 0)
		sprintf(end, random_below(2) ? "e%d" : "E%+03d",
				random_below(2 * most_exponent) - most_exponent);
}

static const char *
spoilt(void)
{
	int place = random_below((int) strlen(text) + 1);

	if (text[place] == '\0')
		text[place + 1] = '\0';
	text[place] = random_below(2) ? (char) random_bits()
								  : "/:.,-+e 0@G`g"[random_below(14)];
	return text;
}

static void
test_integers(size_t size)
{
	sprintf(text, "%lld",
			(long long) random_bits() >> (63 - random_below(8 * (int) size)));
	assert(check_integer(text, size));
	check_integer(spoilt(), size);
	put_digits(put_random(text, "-+", random_below(2)), random_below(22));
	check_integer(text, size);
}

static void
test_integer_limits(void)
{
	assert(check_integer("32767", 2) && check_integer("-32768", 2));
	assert(!check_integer("32768", 2) && !check_integer("-32769", 2));
	assert(check_integer("2147483647", 4) && check_integer("-2147483648", 4));
	assert(!check_integer("2147483648", 4) &&
		   !check_integer("-2147483649", 4));
	assert(check_integer("9223372036854775807", 8));
	assert(check_integer("-9223372036854775808", 8));
	assert(!check_integer("9223372036854775808", 8));
	assert(!check_integer("-9223372036854775809", 8));
	assert(!check_integer("18446744073709551617", 8));
}

static void
test_floats(size_t size)
{
	int bits = size == 4 ? FLT_MANT_DIG : DBL_MANT_DIG;
	int range = size == 4 ? 126 : 1022;
	uint64_t odd = (random_bits() | UINT64_C(1) << 63) >> (63 - bits) | 1;
	int places = random_below(size == 4 ? 12 : 4);

	/* Any normal number, in up to 19 digits. */
	sprintf(text, "%.*g", 3 + random_below(17),
			ldexp((double) odd, random_below(2 * range) - range + 1 - bits) *
				0.99);
	assert(check_float(text, size));

	/* Exactly halfway between two floats, and then just off it. */
	sprintf(text, "%.*Lf", places,
			ldexpl(odd, places ? -places : random_below(9)));
	assert(check_float(text, size));
	text[strlen(text) - 1] ^= 1;
	assert(check_float(text, size));

	/* Near halfway, at any exponent and in any number of digits. */
	sprintf(text, "%.*Le", 15 + random_below(9),
			ldexpl(odd, random_below(2 * range + 80) - range - 60 - bits));
	check_float(text, size);

	make_decimal(random_below(2) ? 9 : 24, size == 4 ? 50 : 340);
	check_float(text, size);
	check_float(spoilt(), size);
}

static void
test_float_limits(void)
{
	assert(check_float("1.7976931348623158e308", 8));
	assert(!check_float("1.7976931348623159e308", 8));
	assert(check_float("2.2250738585072014e-308", 8));
	assert(check_float("3.4028235e38", 4) && !check_float("3.4028236e38", 4));
	assert(check_float("1.1754944e-38", 4) && !check_float("1e-46", 4));
	assert(check_float("1e23", 8) && check_float("-0e999", 8));
	assert(check_float("3.14159265358979323846264338327950288", 8));
}

static void
test_specials(void)
{
	static const char *const words[] = {"NaN",		 "nan",	 "Infinity",
										"-INFINITY", "+inf", "-Inf"};

	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++)
	{
		assert(check_float(words[i], 4) && check_float(words[i], 8));
		assert(check_numeric(words[i], -1));
		assert(check_numeric(words[i], NUMERIC_TYPMOD(5, 2)) == (i < 2));
	}
	assert(!check_numeric("-NaN", -1) && !check_numeric("infinit", -1));
}

static void
test_numerics(void)
{
	static const int sizes[] = {3, 5, 9, 9, 20, 300};
	int digits = sizes[random_below(6)];
	int scale = random_below(3 * digits) - digits;

	make_decimal(digits, digits);
	assert(check_numeric(text, -1));
	assert(check_numeric(text, NUMERIC_TYPMOD(1000, scale / 2)));
	check_numeric(text, NUMERIC_TYPMOD(1 + random_below(2 * digits), scale));
	check_numeric(spoilt(), -1);
}

static void
test_booleans(void)
{
	static const char *const words[] = {"t",  "f", "TRUE", "False",
										"tr", "Y", "no",   "yes",
										"1",  "0", "On",   "oFF"};

	snprintf(text, sizeof(text), "%s", words[random_below(12)]);
	assert(check_bool(text));
	check_bool(spoilt());
}

static void
test_hex(void)
{
	const char *alphabet = "0123456789abcdefABCDEF";

	put_random(text, alphabet, 32);
	assert(check_uuid(text));
	put_random(text, alphabet, 36);
	text[8] = text[13] = text[18] = text[23] = '-';
	assert(check_uuid(text));
	check_uuid(spoilt());

	put_random(stpcpy(text, "\\x"), alphabet, 2 * random_below(140));
	assert(check_bytea(text));
	check_bytea(spoilt());
}

static void
test_strings(bool blank_padded)
{
	static const char *const characters[] = {"a", " ", "é", "東", "😀"};
	int kinds = random_below(2) ? 2 : 5;
	int limit = 1 + random_below(random_below(2) ? 36 : 140);
	int count = random_below(2) ? limit : random_below(limit + 1);
	char *end = text;

	*end = '\0';
	for (int i = 0; i < count; i++)
		end = stpcpy(end, characters[random_below(kinds)]);
	put_random(end, " ", random_below(3));
	assert(check_string(text, limit, blank_padded, SC_CHARACTERS_UTF8));
	assert(check_string(text, limit, blank_padded, SC_CHARACTERS_ASCII) ||
		   kinds > 2);
	assert(check_string(text, limit, blank_padded, SC_CHARACTERS_BYTES) ||
		   kinds > 2);
	put_random(end, "x", 1);
	assert(check_string(text, limit, blank_padded, SC_CHARACTERS_UTF8) ==
		   (count < limit));
}

static void
test_separators(void)
{
	static const char *const pairs[][2] = {{",", ""},  {",", "."}, {".", ","},
										   {",", " "}, {".", "’"}, {"٫", "٬"}};
	const char *const *pair = pairs[random_below(6)];
	char *end = text + sprintf(text, "%d", random_below(1999) - 999);

	for (int groups = *text == '0' ? 0 : random_below(5); groups > 0; groups--)
		end = put_digits(stpcpy(end, pair[1]), 3);
	if (random_below(3))
		end = put_digits(stpcpy(end, pair[0]), random_below(12));
	if (random_below(5) == 0)
		sprintf(end, "e%d", random_below(19) - 9);
	assert(check_separators(text, pair[0], pair[1]));
	check_separators(spoilt(), pair[0], pair[1]);
}

int
main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 4000;

	test_integer_limits();
	test_float_limits();
	test_specials();
	while (rounds-- > 0)
	{
		for (size_t size = 2; size <= 8; size *= 2)
			test_integers(size);
		test_floats(4);
		test_floats(8);
		test_numerics();
		test_booleans();
		test_hex();
		test_strings(rounds % 2);
		test_separators();
	}
	return 0;
}
