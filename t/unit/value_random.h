/*-------------------------------------------------------------------------
 *
 * value_random.h
 *	  Seeded random numbers for the tests of values (SplitMix64).
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_RANDOM_H
#define SC_VALUE_RANDOM_H

#include <stdint.h>

static inline uint64_t
random_bits(void)
{
	static uint64_t state;
	uint64_t bits = state += 0x9E3779B97F4A7C15;

	bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
	bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
	return bits ^ bits >> 31;
}

static inline int
random_below(int limit)
{
	return (int) (random_bits() % limit);
}

#endif /* SC_VALUE_RANDOM_H */
