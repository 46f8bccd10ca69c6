/*-------------------------------------------------------------------------
 *
 * float_print_test.c
 *	  Floats are printed as PostgreSQL prints them.
 *
 * An argument sets the number of random rounds; "all" tries every real
 * instead, which takes minutes in the manual variant.
 *
 *-------------------------------------------------------------------------
 */
#include "float_reference.h"
#include "value_random.h"

/* Both floats nearest to a text, and their neighbours. */
static void
check_around(const char *text)
{
	double wide = strtod(text, NULL);
	float narrow = strtof(text, NULL);
	uint64_t bits[2] = {0, 0};

	memcpy(&bits[0], &narrow, sizeof(narrow));
	memcpy(&bits[1], &wide, sizeof(wide));
	for (int step = -1; step <= 1; step++)
	{
		check_float_text(bits[0] + step, 4);
		check_float_text(bits[1] + step, 8);
	}
}

/* Powers of two have lopsided intervals; subnormals have few digits. */
static void
check_every_exponent(ScFloatFormat format)
{
	for (uint64_t high = 0; high < 4 * (uint64_t) (format.bias + 1); high++)
	{
		for (int step = -3; step <= 3; step++)
			check_float_text((high << format.fraction_bits) + step,
							 format.size);
	}
	for (uint64_t bits = 0; bits < 10000; bits++)
		check_float_text(bits, format.size);
}

static void
check_random(void)
{
	unsigned long long digits = random_bits() >> random_below(64);
	char text[64];

	check_float_text(random_bits(), 4);
	check_float_text(random_bits(), 8);
	check_float_text(random_bits() >> random_below(64), 8);

	/*
	 * Few fraction bits make ties; short texts may lie on an interval's end.
	 */
	sprintf(text, "0x%llxp%d", digits, random_below(160) - 100);
	check_around(text);
	sprintf(text, "%llue%d", digits,
			random_below(2) ? random_below(50) - 25 : random_below(660) - 340);
	check_around(text);
}

int
main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 100000;

	sc_powers_init();
	if (argc > 1 && strcmp(argv[1], "all") == 0)
	{
		for (uint64_t bits = 0; bits <= UINT32_MAX; bits++)
			check_float_text(bits, 4);
	}
	check_every_exponent(SC_FLOAT4);
	check_every_exponent(SC_FLOAT8);
	while (rounds-- > 0)
		check_random();
	return 0;
}
