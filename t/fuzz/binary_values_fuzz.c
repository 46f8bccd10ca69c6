/*-------------------------------------------------------------------------
 *
 * binary_values_fuzz.c
 *	  Any field is declined, or is stored so that it is sent and received
 *	  again.
 *
 * The first byte chooses the type, and by its top bit an array of that.  The
 * server tests compare with the receive and send functions themselves.
 *
 *-------------------------------------------------------------------------
 */
#include <assert.h>
#include <stdio.h>

#include "value/array.h"
#include "value/base/settings.h"
#include "value/binary/binary.h"
#include "value/json/json.h"
#include "value_contract.h"

#define NUMERIC_TYPMOD(precision, scale)                                      \
	(((precision) << 16 | ((scale) &0x7FF)) + SC_TYPMOD_OFFSET)

typedef struct BinaryCase
{
	ScParse *receive;
	ScPrint *send;
	int32_t size; /* -1 for a varlena */
	uint32_t alignment;
	int32_t typmod;
} BinaryCase;

static const BinaryCase cases[] = {
	{sc_receive_numeric, sc_send_numeric, -1, 4, -1},
	{sc_receive_numeric, sc_send_numeric, -1, 4, NUMERIC_TYPMOD(7, 2)},
	{sc_receive_numeric, sc_send_numeric, -1, 4, NUMERIC_TYPMOD(6, -3)},
	{sc_receive_numeric, sc_send_numeric, -1, 4, NUMERIC_TYPMOD(2, 5)},
	{sc_receive_string, sc_print_string, -1, 4, -1},
	{sc_receive_text, sc_print_string, -1, 4, 5 + SC_TYPMOD_OFFSET},
	{sc_receive_word2, sc_send_word2, 2, 2, -1},
	{sc_receive_bool, sc_print_string, 1, 1, -1},
	{sc_receive_uuid, sc_print_string, 16, 1, -1},
	{sc_receive_date, sc_send_word4, 4, 4, -1},
	{sc_receive_time, sc_send_word8, 8, 8, 2},
	{sc_receive_timestamp, sc_send_word8, 8, 8, -1},
	{sc_receive_interval, sc_send_interval, 16, 8, -1},
	{sc_receive_inet, sc_send_inet, -1, 4, -1},
	{sc_receive_cidr, sc_send_cidr, -1, 4, -1},
	{sc_receive_pgvector, sc_send_pgvector, -1, 4, -1},
	{sc_receive_halfvec, sc_send_halfvec, -1, 4, 3},
	{NULL, NULL, -1, 4, -1}, /* jsonb */
};

#define NCASES (sizeof(cases) / sizeof(cases[0]))

/* A number must be stored as its text would be, of which this writes one. */
static void
check_numeric(ScValueType type, const char *wire, const Bytes *stored)
{
	static Bytes text;
	static Bytes expected;
	int count = (int) sc_load_big(wire, 2);
	int weight = (int16_t) sc_load_big(wire + 2, 2);
	int scale = (int) sc_load_big(wire + 6, 2);
	int sign = (int) sc_load_big(wire + 4, 2);

	if (sign > 0x4000 || weight < -50 || weight > 50 || scale > 400)
		return;
	text.len = 0;
	append(&text, sign != 0 ? "-0" : "+0", 2);
	for (int place = weight > 0 ? weight : 0; place >= -100; place--)
	{
		int i = weight - place;
		char digits[8];

		snprintf(digits, sizeof(digits), "%04u.",
				 i >= 0 && i < count
					 ? (uint16_t) sc_load_big(wire + 8 + 2 * (size_t) i, 2)
					 : 0);
		append(&text, digits, place == 0 ? 5 : 4);
	}
	type.parse = sc_parse_numeric;
	type.slack = SC_NUMERIC_SLACK;
	assert(parse_bytes(type, 4, true, text.data, text.len - 400 + scale,
					   &expected));
	assert(equal(stored, expected.data, expected.len));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	ScValueSettings settings = {.characters = SC_CHARACTERS_UTF8,
								.kernel = sc_kernel_best()};
	ScJsonSettings json = {settings.kernel, true};
	const char *wire = (const char *) data + 1;
	const BinaryCase *chosen;
	static Bytes stored;
	ScArrayType array;
	ScValueType type;
	size_t alignment;
	bool is_array;

	if (size == 0 || size > CONTRACT_MAX_LEN)
		return -1;
	chosen = &cases[(data[0] & 0x7F) % NCASES];
	is_array = data[0] > 0x7F;
	alignment = sc_max(chosen->alignment, is_array ? 4 : 1);
	type = (ScValueType){.parse = chosen->receive,
						 .print = chosen->send,
						 .parse_growing = chosen->receive ? NULL
														  : sc_receive_jsonb,
						 .print_growing = chosen->send ? NULL : sc_send_jsonb,
						 .parse_plain = sc_parse_varchar,
						 .state = &json,
						 .settings = &settings,
						 .typmod = chosen->typmod,
						 .slack = SC_BINARY_SLACK};
	array = (ScArrayType){type, 20, chosen->size, chosen->alignment, false};
	if (is_array)
		type = (ScValueType){.parse_growing = sc_receive_array,
							 .print_growing = sc_send_array,
							 .state = &array};

	if (!parse_bytes(type, alignment, is_array || chosen->size < 0, wire,
					 size - 1, &stored))
		return 0;
	if (type.parse == sc_receive_numeric)
		check_numeric(type, wire, &stored);

	/* The printer of jsonb declines numbers such as 1e500. */
	if (chosen->send != NULL ||
		(!memchr(wire, 'e', size - 1) && !memchr(wire, 'E', size - 1)))
		require_round_trip(&type, alignment, is_array || chosen->size < 0,
						   &stored);
	return 0;
}
