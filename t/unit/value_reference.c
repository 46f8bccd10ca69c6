/*-------------------------------------------------------------------------
 *
 * value_reference.c
 *	  Checks of the value fast paths against plain code and the C library.
 *
 *-------------------------------------------------------------------------
 */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>

#include "value/number/powers.h"
#include "value/number/separators.h"
#include "value_reference.h"

/* A multiple of any page size. */
#define REGION 65536

/* Decimal places on each side of the point that a numeric's text can reach. */
#define PLACES 2400

/* What the type's own functions would make of a text. */
typedef struct Expected
{
	bool valid;
	size_t alignment; /* 0 for a varlena */
	size_t size;
	char stored[2 * PLACES];
	char printed[2 * PLACES + 4];
} Expected;

static Expected expected;

static void
require(bool condition, const char *what, const char *text)
{
	if (condition)
		return;
	fprintf(stderr, "%s: \"%s\"\n", what, text);
	abort();
}

/* A padded buffer of this size, with an unmapped page after it. */
static char *
guarded(int which, size_t size, char filler)
{
	static char *regions[2];
	char *start;

	if (regions[which] == NULL)
	{
		regions[which] = mmap(NULL, 2 * (size_t) REGION,
							  PROT_READ | PROT_WRITE,
							  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		require(mprotect(regions[which] + REGION, REGION, PROT_NONE) == 0,
				"no guard page", "");
	}
	start = regions[which] + REGION - SC_PADDING - size;
	memset(start - 8, filler, 8 + size + SC_PADDING);
	return start;
}

static const char *
guarded_input(const char *bytes, size_t len, char filler)
{
	return memcpy(guarded(0, len, filler), bytes, len);
}

/* Is this what heap_fill_tuple() stores for the expected value? */
static bool
is_stored(const char *start, const char *end, bool packable)
{
	bool packed = expected.alignment == 0 && packable && expected.size < 127;
	size_t alignment = expected.alignment ? expected.alignment
					   : packed			  ? 1
										  : 4;
	uint32_t header = packed ? 2 * expected.size + 3 : 4 * expected.size + 16;
	size_t header_size = expected.alignment ? 0 : alignment;

	while ((uintptr_t) start % alignment != 0)
	{
		if (*start++ != 0)
			return false;
	}
	return end == start + header_size + expected.size &&
		   memcmp(start, &header, header_size) == 0 &&
		   memcmp(start + header_size, expected.stored, expected.size) == 0;
}

static void
check_print(const ScValueType *type, char filler)
{
	size_t room = 2 * expected.size + type->slack;
	size_t len = strlen(expected.printed);
	char *dest = guarded(1, room, filler);
	char *end = type->print(type,
							guarded_input(expected.stored, expected.size,
										  filler),
							expected.size, dest);

	if (end == NULL)
		require(len + 16 > room, "not printed", expected.printed);
	else
		require(end == dest + len && len <= room &&
					memcmp(dest, expected.printed, len) == 0,
				"printed wrongly", expected.printed);
}

/* Compare a type's fast paths with "expected". */
static bool
check(ScValueType type, const char *text)
{
	static const char fillers[] = "7.-\xff e";
	size_t len = strlen(text);
	size_t answers = 0;

	for (size_t i = 0; i < sizeof(fillers); i++)
	{
		size_t room = len + type.slack + i;
		char *dest = guarded(1, room, '#');
		char *end;

		type.packable = i % 3 != 2;
		end = type.parse(&type, guarded_input(text, len, fillers[i]), len,
						 dest);
		require(dest[-1] == '#', "wrote before the value", text);
		if (end == NULL)
			continue;
		answers++;
		require(expected.valid, "accepted", text);
		require(end <= dest + len + type.slack, "overran the slack", text);
		require(is_stored(dest, end, type.packable), "stored wrongly", text);
		if (type.print)
			check_print(&type, fillers[i]);
	}
	require(answers % sizeof(fillers) == 0, "depends on the padding", text);
	return answers > 0;
}

static bool
check_fixed(ScValueParser parse, ScValuePrinter print, const char *text)
{
	return check((ScValueType){.parse = parse,
							   .print = print,
							   .slack = SC_FIXED_SLACK},
				 text);
}

static void
expect_fixed(bool valid, const void *value, size_t size)
{
	expected.valid = valid;
	expected.alignment = expected.size = size;
	memcpy(expected.stored, value, size);
}

static void
expect_printed(const char *text)
{
	snprintf(expected.printed, sizeof(expected.printed), "%s", text);
}

static void
expect_varlena(void)
{
	expected.valid = true;
	expected.alignment = expected.size = 0;
}

bool
check_integer(const char *text, size_t size)
{
	long long max = INT64_MAX >> (64 - 8 * size);
	long long value;
	char *end;

	errno = 0;
	value = strtoll(text, &end, 10);
	expect_fixed(end > text && !*end && !errno && value <= max &&
					 value >= -max - 1,
				 &value, size);
	sprintf(expected.printed, "%lld", value);
	if (size == 2)
		return check_fixed(sc_parse_int2, sc_print_int2, text);
	if (size == 4)
		return check_fixed(sc_parse_int4, sc_print_int4, text);
	return check_fixed(sc_parse_int8, sc_print_int8, text);
}

bool
check_float(const char *text, size_t size)
{
	double wide = 0;
	float narrow = 0;
	char *end;

	sc_powers_init();
	errno = 0;
	if (size == 4)
		narrow = strtof(text, &end);
	else
		wide = strtod(text, &end);
	expect_fixed(end > text && !*end && !errno,
				 size == 4 ? (void *) &narrow : (void *) &wide, size);
	return check_fixed(size == 4 ? sc_parse_float4 : sc_parse_float8, NULL,
					   text);
}

/* A numeric with every decimal place written out. */
typedef struct Places
{
	bool negative;
	int scale;
	char digits[2 * PLACES]; /* digits[PLACES + i] counts ten to the i */
} Places;

static bool
read_places(Places *number, const char *text)
{
	const char *whole = text + (*text == '-' || *text == '+');
	int before = (int) strspn(whole, "0123456789");
	const char *fraction = whole + before + (whole[before] == '.');
	int after = (int) strspn(fraction, "0123456789");
	char *end = (char *) fraction + after;
	long exponent = 0;

	if (tolower((unsigned char) *end) == 'e' && end[1] &&
		!isspace((unsigned char) end[1]))
		exponent = strtol(end + 1, &end, 10);
	if (*end || before + after == 0 || exponent > 1000 || exponent < -1000)
		return false;
	*number = (Places){.negative = *text == '-',
					   .scale = after - (int) exponent};
	for (int i = 0; i < before; i++)
		number->digits[PLACES + exponent + before - 1 - i] = (char) (whole[i] -
																	 '0');
	for (int i = 0; i < after; i++)
		number->digits[PLACES + exponent - 1 - i] = (char) (fraction[i] - '0');
	return true;
}

static bool
limit_places(Places *number, int precision, int scale)
{
	int carry = number->digits[PLACES - scale - 1] >= 5;

	number->scale = scale;
	memset(number->digits, 0, PLACES - scale);
	for (int i = PLACES - scale; i < 2 * PLACES; i++)
	{
		carry += number->digits[i];
		number->digits[i] = (char) (carry % 10);
		carry /= 10;
		if (number->digits[i] && i >= PLACES - scale + precision)
			return false;
	}
	return true;
}

static void
expect_uint16(unsigned value)
{
	expected.stored[expected.size++] = (char) value;
	expected.stored[expected.size++] = (char) (value >> 8);
}

static void
expect_places(const Places *number)
{
	int scale = number->scale < 0 ? 0 : number->scale;
	int top = 2 * PLACES - 1;
	int bottom = 0;
	int weight;
	bool negative;
	char *out = expected.printed;

	while (top >= 0 && number->digits[top] == 0)
		top--;
	while (bottom < top && number->digits[bottom] == 0)
		bottom++;
	negative = number->negative && top >= 0;
	weight = top < 0 ? 0 : top / 4 - PLACES / 4;

	if (scale < 64 && weight < 64 && weight >= -64)
		expect_uint16(0x8000 | negative << 13 | scale << 7 | (weight & 0x7F));
	else
	{
		expect_uint16(negative << 14 | scale);
		expect_uint16(weight);
	}
	for (int i = top & ~3; i >= (bottom & ~3); i -= 4)
	{
		const char *d = number->digits + i;

		expect_uint16(d[3] * 1000 + d[2] * 100 + d[1] * 10 + d[0]);
	}

	if (negative)
		*out++ = '-';
	for (int i = top < PLACES ? PLACES : top; i >= PLACES - scale; i--)
	{
		if (i == PLACES - 1)
			*out++ = '.';
		*out++ = (char) ('0' + number->digits[i]);
	}
	*out = '\0';
}

bool
check_numeric(const char *text, int32_t typmod)
{
	static Places number;
	const char *word = text + (*text == '-' || *text == '+');
	int limits = typmod - SC_TYPMOD_OFFSET;
	int scale = limits % 2048 < 1024 ? limits % 2048 : limits % 2048 - 2048;

	expect_varlena();
	if (strcasecmp(text, "nan") == 0)
	{
		expect_uint16(0xC000);
		expect_printed("NaN");
	}
	else if (typmod < 0 &&
			 (!strcasecmp(word, "inf") || !strcasecmp(word, "infinity")))
	{
		expect_uint16(*text == '-' ? 0xF000 : 0xD000);
		expect_printed(*text == '-' ? "-Infinity" : "Infinity");
	}
	else if (read_places(&number, text) &&
			 (typmod < 0 || limit_places(&number, limits >> 16, scale)))
		expect_places(&number);
	else
		expected.valid = false;
	return check((ScValueType){.parse = sc_parse_numeric,
							   .print = sc_print_numeric,
							   .slack = SC_NUMERIC_SLACK,
							   .typmod = typmod},
				 text);
}

bool
check_bool(const char *text)
{
	static const char *const words[] = {"false", "true", "no", "yes",
										"off",	 "on",	 "0",  "1"};
	size_t len = strlen(text);
	int matches = 0;
	bool value = false;

	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++)
	{
		if (strncasecmp(text, words[i], len) == 0)
		{
			matches++;
			value = i % 2;
		}
	}
	expect_fixed(matches == 1, &value, 1);
	expect_printed(value ? "t" : "f");
	return check_fixed(sc_parse_bool, sc_print_bool, text);
}

/* Expect the byte that two hex digits spell, and print them at *out. */
static bool
expect_hex(const char *text, char **out)
{
	char pair[3] = {text[0], text[0] ? text[1] : '\0', '\0'};
	unsigned byte = strtoul(pair, NULL, 16);

	expected.valid = strspn(pair, "0123456789abcdefABCDEF") == 2;
	if (expected.valid)
	{
		expected.stored[expected.size++] = (char) byte;
		*out += sprintf(*out, "%02x", byte);
	}
	return expected.valid;
}

bool
check_uuid(const char *text)
{
	const char *in = text;
	char *out = expected.printed;

	expected.size = 0;
	expected.alignment = 1;
	for (int i = 1; i <= 16 && expect_hex(in, &out); i++)
	{
		in += 2;
		if (i == 4 || i == 6 || i == 8 || i == 10)
		{
			*out++ = '-';
			in += *in == '-';
		}
	}
	expected.valid &= *in == '\0';
	return check_fixed(sc_parse_uuid, sc_print_uuid, text);
}

bool
check_bytea(const char *text)
{
	char *out = stpcpy(expected.printed, "\\x");

	expect_varlena();
	expected.valid = strncmp(text, "\\x", 2) == 0;
	for (size_t i = 2;
		 expected.valid && text[i] && expect_hex(text + i, &out);)
		i += 2;
	return check((ScValueType){.parse = sc_parse_bytea,
							   .print = sc_print_bytea,
							   .slack = SC_VARLENA_OVERHEAD},
				 text);
}

bool
check_string(const char *text, size_t limit, bool blank_padded,
			 ScCharacters characters)
{
	ScValueSettings settings = {.characters = characters};
	size_t count = 0;

	expect_varlena();
	for (const char *c = text; *c; c++)
	{
		count += characters != SC_CHARACTERS_UTF8 || (*c & 0xC0) != 0x80;
		if (count <= limit)
			expected.stored[expected.size++] = *c;
		else if (*c != ' ')
			expected.valid = false;
		if ((*c & 0x80) && characters == SC_CHARACTERS_ASCII &&
			(blank_padded || strlen(text) > limit))
			expected.valid = false;
	}
	for (; blank_padded && count < limit; count++)
		expected.stored[expected.size++] = ' ';
	sprintf(expected.printed, "%.*s", (int) expected.size, expected.stored);
	return check((ScValueType){.parse = blank_padded ? sc_parse_bpchar
													 : sc_parse_varchar,
							   .print = sc_print_string,
							   .settings = &settings,
							   .typmod = (int32_t) limit + SC_TYPMOD_OFFSET,
							   .slack = SC_VARLENA_OVERHEAD +
										blank_padded * sc_min(limit, 200)},
				 text);
}

/* Write a plain number with these separators, grouped or not. */
static void
spell(char *out, const char *plain, const char *decimal, const char *thousands)
{
	size_t digits;

	if (*plain == '-' || *plain == '+')
		*out++ = *plain++;
	for (digits = strspn(plain, "0123456789"); digits > 0; digits--)
	{
		*out++ = *plain++;
		if (digits % 3 == 1 && digits > 1)
			out = stpcpy(out, thousands);
	}
	if (*plain == '.')
		out = stpcpy(out, decimal);
	plain += *plain == '.';
	memcpy(out, plain, strlen(plain) + 1);
}

/* Whatever is accepted must be the result's own spelling. */
bool
check_separators(const char *text, const char *decimal, const char *thousands)
{
	ScValueSettings settings = {.decimal.len = strlen(decimal),
								.thousands.len = strlen(thousands)};
	char grouped[3 * VALUE_MAX_LEN];
	char ungrouped[3 * VALUE_MAX_LEN];
	size_t len = strlen(text);
	char *plain = guarded(1, len, '#');
	char *end;

	memcpy(settings.decimal.bytes, decimal, settings.decimal.len);
	memcpy(settings.thousands.bytes, thousands, settings.thousands.len);
	end = sc_normalize_number(&settings, guarded_input(text, len, *decimal),
							  len, plain);
	expected.valid = false;
	if (end != NULL)
	{
		require(end <= plain + len, "grew", text);
		*end = '\0';
		spell(grouped, plain, decimal, thousands);
		spell(ungrouped, plain, decimal, "");
		require(strstr(text, grouped) || strstr(text, ungrouped), "guessed",
				text);
		snprintf(ungrouped, sizeof(ungrouped), "%s", plain);
		check_numeric(ungrouped, -1);
	}
	return check((ScValueType){.parse = sc_parse_spelled_numeric,
							   .parse_plain = sc_parse_numeric,
							   .settings = &settings,
							   .slack = SC_NUMERIC_SLACK,
							   .typmod = -1},
				 text);
}
