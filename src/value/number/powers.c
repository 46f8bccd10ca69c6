/*-------------------------------------------------------------------------
 *
 * powers.c
 *	  Computing the table of powers of ten.
 *
 * A power of ten has the significant bits of the same power of five.  Those
 * come exactly from multiplying one long number by five again and again, and
 * from dividing another: a floor of a floor loses nothing more.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/number/powers.h"

/* 5^326 has 757 bits, so a quotient of this size keeps more than 128. */
#define LIMBS 30

/* This many limbs hold 128 bits, wherever in the top one they start. */
#define WINDOW 5

ScPower sc_powers[SC_POWER_MAX - SC_POWER_MIN + 1];

/*
 * Take the first 128 bits of a long number, whose most significant limb is
 * first.
 */
static ScPower
leading_bits(const uint32_t *number)
{
	ScUint128 bits = 0;
	int zeroes;

	while (*number == 0)
		number++;
	zeroes = __builtin_clz(*number);
	for (int i = 0; i < WINDOW - 1; i++)
		bits = bits << 32 | number[i];
	bits = bits << zeroes | (uint64_t) number[WINDOW - 1] >> (32 - zeroes);
	return (ScPower){bits >> 64, (uint64_t) bits};
}

static void
multiply_by_five(uint32_t *number)
{
	uint64_t carry = 0;

	for (int i = LIMBS - 1; i >= 0; i--)
	{
		carry += (uint64_t) number[i] * 5;
		number[i] = (uint32_t) carry;
		carry >>= 32;
	}
}

static void
divide_by_five(uint32_t *number)
{
	uint64_t remainder = 0;

	for (int i = 0; i < LIMBS; i++)
	{
		remainder = remainder << 32 | number[i];
		number[i] = remainder / 5;
		remainder %= 5;
	}
}

void
sc_powers_init(void)
{
	uint32_t product[LIMBS] = {[LIMBS - WINDOW] = 1};
	uint32_t quotient[LIMBS] = {1};

	if (sc_powers[0].high != 0)
		return;
	for (int exponent = 0; exponent <= SC_POWER_MAX; exponent++)
	{
		sc_powers[exponent - SC_POWER_MIN] = leading_bits(product);
		multiply_by_five(product);
	}
	for (int exponent = -1; exponent >= SC_POWER_MIN; exponent--)
	{
		divide_by_five(quotient);
		sc_powers[exponent - SC_POWER_MIN] = leading_bits(quotient);
	}
}
