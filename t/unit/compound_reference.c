/*-------------------------------------------------------------------------
 *
 * compound_reference.c
 *	  Checks of the fast paths for values that are made of several parts.
 *
 * Addresses and vectors are compared with the C library, and arrays and enums
 * with plain code.  Intervals have no reference without a server, so each must
 * come back from every style.
 *
 *-------------------------------------------------------------------------
 */
#include <arpa/inet.h>
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "compound_reference.h"
#include "value/array.h"
#include "value/base/digits.h"
#include "value/base/settings.h"
#include "value/datetime/interval.h"
#include "value/enum.h"
#include "value/number/powers.h"
#include "value/pgvector.h"

static ScValueSettings settings = {.array_nulls = true};

/*
 * Read an element of an array that is known to be good; false if it is NULL.
 */
static bool
read_element(const char **text, Bytes *element)
{
	const char *next = *text + strspn(*text, " ");
	size_t len = strcspn(next, ",}");

	element->len = 0;
	if (*next == '"')
	{
		for (next++; *next != '"'; next++)
		{
			next += *next == '\\';
			assert(*next != '\0');
			append(element, next, 1);
		}
		*text = next + 1 + strspn(next + 1, " ");
		return true;
	}
	assert(len > 0 && strcspn(next, "{\"\\\t\n\v\f\r") >= len);
	*text = next + len;
	while (next[len - 1] == ' ')
		len--;
	append(element, next, len);
	return strcasecmp(element->data, "null") != 0;
}

/* Build the payload of an array of text or of bigint. */
static void
build_array(const char *text, bool of_text, Bytes *payload)
{
	static Bytes data;
	static Bytes element;
	uint8_t bitmap[COMPOUND_MAX_LEN] = {0};
	ScArrayHeader header = {.lower_bound = 1};
	size_t bitmap_size = 0;
	bool has_nulls = false;

	assert(*text == '{');
	data.len = payload->len = 0;
	if (strcmp(text, "{}") == 0)
	{
		append(payload, &header, SC_EMPTY_ARRAY_SIZE);
		return;
	}
	for (; *text != '}'; header.count++)
	{
		bool present;
		int64_t word;

		assert(header.count == 0 || *text == ',');
		text++;
		present = read_element(&text, &element);
		has_nulls |= !present;
		if (!present)
			continue;
		bitmap[header.count / 8] |= 1 << header.count % 8;
		word = of_text ? (int64_t) (element.len + 4) << 2
					   : strtoll(element.data, NULL, 10);
		append(&data, &word, of_text ? 4 : 8);
		append(&data, element.data, of_text ? element.len : 0);
		append(&data, "\0\0\0", -data.len & 3);
	}
	assert(text[1] == '\0');

	header.ndimensions = 1;
	if (has_nulls)
	{
		bitmap_size = (size_t) (header.count + 63) / 64 * 8;
		header.data_offset = (int32_t) (4 + sizeof(header) + bitmap_size);
	}
	append(payload, &header, sizeof(header));
	append(payload, bitmap, bitmap_size);
	append(payload, data.data, data.len);
}

static bool
check_array_of(const ScArrayType *array, const char *text)
{
	ScValueType type = {.parse_growing = sc_parse_array,
						.print_growing = sc_print_array,
						.state = array,
						.settings = &settings};
	static Bytes stored;
	static Bytes expected;

	if (!parse(type, array->element_alignment, true, text, &stored))
		return false;
	build_array(text, array->element_size < 0, &expected);
	assert(equal(&stored, expected.data, expected.len));
	require_round_trip(&type, array->element_alignment, true, &stored);
	return true;
}

bool
check_array(const char *text)
{
	static const ScArrayType of_text = {
		.element = {.parse = sc_parse_string,
					.print = sc_print_string,
					.slack = SC_VARLENA_OVERHEAD},
		.element_size = -1,
		.element_alignment = 4,
		.may_need_quotes = true,
	};
	static const ScArrayType of_bigint = {
		.element = {.parse = sc_parse_int8,
					.print = sc_print_int8,
					.slack = SC_FIXED_SLACK},
		.element_size = 8,
		.element_alignment = 8,
	};

	check_array_of(&of_bigint, text);
	return check_array_of(&of_text, text);
}

/* The labels are the words of the text but the last, which is looked up. */
bool
check_enum(const char *text)
{
	static ScEnumLabel labels[COMPOUND_MAX_LEN];
	static const ScEnumLabel *slots[2][8 * COMPOUND_MAX_LEN];
	static Bytes stored;
	ScEnumType tables = {.by_text = slots[0], .by_oid = slots[1]};
	ScValueType type = {.parse = sc_parse_enum,
						.print = sc_print_enum,
						.state = &tables,
						.slack = SC_ENUM_LABEL_SIZE};
	const ScEnumLabel *expected = NULL;
	uint32_t count = 0;
	bool answered;

	for (const char *space; (space = strchr(text, ' ')) != NULL;
		 text = space + 1, count++)
	{
		labels[count] = (ScEnumLabel){.len = sc_min(space - text,
													SC_ENUM_LABEL_SIZE - 1),
									  .oid = 16384 + 2 * count};
		memcpy(labels[count].text, text, labels[count].len);
	}
	tables.bits = sc_enum_table_bits(count);
	memset(slots, 0, sizeof(slots));
	for (uint32_t i = 0; i < count; i++)
	{
		sc_enum_add(&tables, &labels[i], true);
		if (expected == NULL && strcmp(labels[i].text, text) == 0)
			expected = &labels[i];
	}

	answered = parse(type, 4, false, text, &stored);
	assert(answered == (expected != NULL));
	assert(!answered || (equal(&stored, &expected->oid, 4) &&
						 strcmp(print(&type, &stored), text) == 0));
	return answered;
}

bool
check_inet(const char *text)
{
	ScValueType inet = {.parse = sc_parse_inet,
						.print = sc_print_inet,
						.slack = SC_NETWORK_SLACK};
	ScValueType cidr = {.parse = sc_parse_cidr,
						.print = sc_print_cidr,
						.slack = SC_NETWORK_SLACK};
	bool is_ipv6 = strchr(text, ':') != NULL;
	size_t size = is_ipv6 ? 16 : 4;
	size_t len = strcspn(text, "/");
	uint8_t expected[18] = {is_ipv6 ? SC_FAMILY_IPV6 : SC_FAMILY_IPV4};
	static Bytes address;
	static Bytes stored;
	char *end = "";
	size_t prefix = text[len] == '/' ? strtoul(text + len + 1, &end, 10)
									 : 8 * size;
	bool has_host_bits = false;
	bool is_cidr;

	if (!parse(inet, 4, true, text, &stored))
		return false;
	address.len = 0;
	append(&address, text, len);
	expected[1] = (uint8_t) prefix;
	if (inet_pton(is_ipv6 ? AF_INET6 : AF_INET, address.data, expected + 2) !=
		1)
		abort();
	assert(*end == '\0' && prefix <= 8 * size &&
		   equal(&stored, expected, 2 + size));
	require_round_trip(&inet, 4, true, &stored);

	for (size_t bit = prefix; bit < 8 * size; bit++)
		has_host_bits |= (expected[2 + bit / 8] << bit % 8 & 0x80) != 0;
	is_cidr = parse(cidr, 4, true, text, &stored);
	assert(is_cidr == !has_host_bits);
	if (is_cidr)
		require_round_trip(&cidr, 4, true, &stored);
	return true;
}

bool
check_interval(const char *text)
{
	ScValueType type = {.parse = sc_parse_interval,
						.print = sc_print_interval,
						.slack = SC_INTERVAL_SLACK,
						.settings = &settings,
						.typmod = -1};
	static Bytes stored;
	ScInterval value;

	settings.interval_style = SC_INTERVAL_SQL;
	if (!parse(type, 8, false, text, &stored))
		return false;
	memcpy(&value, stored.data, sizeof(value));
	for (int style = 0; style <= SC_INTERVAL_ISO; style++)
	{
		settings.interval_style = style;

		/* A sum can have nine digits, which the parser declines. */
		if (abs(value.months / 12) < 100000000 &&
			abs(value.days) < 100000000 &&
			llabs(value.usecs / SC_USECS_PER_HOUR) < 100000000)
			require_round_trip(&type, 8, false, &stored);
		else
			print(&type, &stored);
	}
	return true;
}

bool
check_pgvector(const char *text)
{
	ScValueType type = {.parse_growing = sc_parse_pgvector,
						.print_growing = sc_print_pgvector,
						.typmod = -1};
	static Bytes stored;
	static Bytes expected;
	uint32_t count = 0;
	char *end;

	sc_powers_init();
	if (!parse(type, 4, true, text, &stored))
		return false;
	assert(*text == '[');
	expected.len = sizeof(count);
	do
	{
		float real = strtof(text + 1, &end);

		assert(end > text + 1 && isfinite(real));
		append(&expected, &real, sizeof(real));
		count++;
		text = end;
	} while (*text == ',');
	memcpy(expected.data, &count, sizeof(count));
	assert(strcmp(text, "]") == 0 &&
		   equal(&stored, expected.data, expected.len));
	print(&type, &stored);
	return true;
}

/* A half has eleven significant bits, and none that is worth less than 2^-24.
 */
static float
nearest_half(float real)
{
	int last_bit = fabsf(real) < 0x1p-14F ? -24 : ilogbf(real) - 10;

	return ldexpf(rintf(ldexpf(real, -last_bit)), last_bit);
}

/* No two halves print alike, so the printed reals show what was stored. */
bool
check_halfvec(const char *text)
{
	ScValueType type = {.parse_growing = sc_parse_halfvec,
						.print_growing = sc_print_halfvec,
						.typmod = -1};
	static Bytes stored;
	const char *printed;
	char *end;

	sc_powers_init();
	if (!parse(type, 4, true, text, &stored))
		return false;
	printed = print(&type, &stored);
	do
	{
		float expected = nearest_half(strtof(text + 1, &end));
		float real;

		text = end;
		real = strtof(printed + 1, &end);
		printed = end;
		assert(fabsf(real) <= 65504 && real == expected &&
			   signbit(real) == signbit(expected) && *text == *printed);
	} while (*text == ',');
	assert(strcmp(text, "]") == 0);
	return true;
}

int
fuzz_compound(CompoundCheck *check, const uint8_t *data, size_t size)
{
	char text[COMPOUND_MAX_LEN];

	if (size >= sizeof(text))
		return -1;
	memcpy(text, data, size);
	text[size] = '\0';
	check(text);
	return 0;
}
