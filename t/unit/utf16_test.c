/*-------------------------------------------------------------------------
 *
 * utf16_test.c
 *	  UTF-16 against iconv, however the bytes are cut up.
 *
 *-------------------------------------------------------------------------
 */
#include "streams.h"

static Output actual;
static Output expected;

static void
compare(const void *data, size_t len, size_t chunk, size_t room)
{
	for (int big_endian = 0; big_endian <= 1; big_endian++)
	{
		utf16_by_iconv(data, len, big_endian, &expected);
		utf16_in_pieces(trickle(data, len, chunk), big_endian, room, &actual);
		EXPECT(actual.status == expected.status);
		EXPECT(output_is(&actual, expected.data, expected.len));
	}
}

static void
test_every_unit(void)
{
	static uint16_t units[UINT16_MAX + 1];

	for (uint32_t unit = 0; unit <= UINT16_MAX; unit++)
		units[unit] = (uint16_t) unit;
	compare(units, sizeof(units), sizeof(units), 100000);
	compare(units, sizeof(units), 4099, 131);
}

/* Move a pair of units through ASCII text, which is also cut off anywhere. */
static void
test_every_position(uint16_t first, uint16_t second)
{
	for (size_t at = 0; at < 19; at++)
	{
		uint16_t units[20];

		for (size_t i = 0; i < 20; i++)
			units[i] = (uint16_t) ('a' + i);
		units[at] = first;
		units[at + 1] = second;
		for (size_t size = 1; size <= sizeof(units); size++)
		{
			compare(units, sizeof(units), size, 1 + at * at);
			compare(units, size, sizeof(units), 4096);
		}
	}
}

int
main(void)
{
	test_every_unit();
	test_every_position(0x80, 0x100);
	test_every_position(0x7ff, 0x800);
	test_every_position(0xd83d, 0xde00);
	test_every_position(0xdbff, 0xdfff);
	test_every_position(0xde00, 0xd83d);
	test_every_position(0x3dd8, 0x00de);
	return 0;
}
