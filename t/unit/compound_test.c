/*-------------------------------------------------------------------------
 *
 * compound_test.c
 *	  The checks of the compound values' fuzzers, on every architecture.
 *
 * Each sample must be answered.  It is then changed step by step, and a change
 * is kept if the text is still answered, so that the texts drift and grow.
 *
 *-------------------------------------------------------------------------
 */
#include <assert.h>

#include "compound_reference.h"
#include "value_random.h"

#define STEPS 1500

static const struct
{
	CompoundCheck *check;
	const char *text;
} samples[] = {
	{check_array, "{1,NULL, -22 ,\"333\"}"},
	{check_array, "{\"a\\\\b\\\"\",c d,\"\",null}"},
	{check_enum, "new paid a_label_of_more_than_sixteen_bytes paid"},
	{check_halfvec, "[1,-0.25, 6.1e-5,2049,65519,3e-8]"},
	{check_inet, "192.168.10.0/24"},
	{check_inet, "2001:db8::FF00:42:8329/128"},
	{check_inet, "::ffff:10.2.3.4"},
	{check_interval, "1 year -2 mons +3 days 04:05:06.789"},
	{check_interval, "@ 1 week 2 hours 3 mins 4.5 secs ago"},
	{check_interval, "+1-2 -3 +4:05:06"},
	{check_interval, "-3 4:05:06"},
	{check_interval, "P1Y-2M3DT4H5M-6.7S"},
	{check_pgvector, "[1,-0.25, 1.5e-20,0.12345678901234567]"},
	{check_range, "(-19,\"9223372036854775806\"]"},
	{check_range, "[-0.0015, 1.50e2)"},
	{check_tsvector, "'a':1A,20 'abcdefghi''\\\\':3 'b c'"},
	{check_tsvector, "b:1 a:2c,16383  b:37 c"},
};

/* Replace up to two bytes of the text with a stretch of the sample. */
static void
change(const char *text, const char *sample, char *changed)
{
	int len = (int) strlen(text);
	int start = random_below(len + 1);
	size_t end = sc_min(start + random_below(3), len);
	const char *piece = sample + random_below((int) strlen(sample));

	changed = mempcpy(changed, text, start);
	changed = mempcpy(changed, piece, strnlen(piece, random_below(6)));
	memcpy(changed, text + end, len - end + 1);
}

int
main(void)
{
	for (size_t i = 0; i < sizeof(samples) / sizeof(samples[0]); i++)
	{
		char text[COMPOUND_MAX_LEN];
		char changed[COMPOUND_MAX_LEN + 8];

		assert(samples[i].check(samples[i].text));
		memcpy(text, samples[i].text, strlen(samples[i].text) + 1);
		for (int step = 0; step < STEPS; step++)
		{
			change(text, samples[i].text, changed);
			if (strlen(changed) < sizeof(text) && samples[i].check(changed))
				memcpy(text, changed, sizeof(text));
		}
	}
	return 0;
}
