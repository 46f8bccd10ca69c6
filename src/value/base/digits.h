/*-------------------------------------------------------------------------
 *
 * digits.h
 *	  Decimal digits, read and written eight at a time in a 64-bit word.
 *
 * A word holds text in memory order: the first character is its lowest byte.
 * "Digits" are such a word with '0' taken from each byte.  Loads and stores
 * may reach into the padding of their buffers.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_BASE_DIGITS_H
#define SC_VALUE_BASE_DIGITS_H

#include "pure.h"

/* Make a word that has this byte in all eight places. */
#define SC_BYTES(byte) (UINT64_C(0x0101010101010101) * (uint8_t) (byte))

/* Any number of this many digits fits in 64 bits. */
#define SC_MAX_DIGITS 19

/* Return ten to the power of 0 to SC_MAX_DIGITS. */
static inline uint64_t
sc_pow10(size_t exponent)
{
	static const uint64_t powers[SC_MAX_DIGITS + 1] = {1e0,	 1e1,  1e2,	 1e3,
													   1e4,	 1e5,  1e6,	 1e7,
													   1e8,	 1e9,  1e10, 1e11,
													   1e12, 1e13, 1e14, 1e15,
													   1e16, 1e17, 1e18, 1e19};

	sc_assert(exponent <= SC_MAX_DIGITS);
	return powers[exponent];
}

/* Load up to eight bytes of any alignment; the rest of the word is zero. */
static inline uint64_t
sc_load(const char *source, size_t size)
{
	uint64_t word = 0;
	uint32_t four;
	uint16_t two;

	/*
	 * GCC turns a narrow copy into a wider variable into a store and a load,
	 * and the CPU stalls on a load that is wider than the store before it.  A
	 * variable of the exact size avoids that.
	 */
	if (size == 2 || size == 3)
	{
		memcpy(&two, source, 2);
		return two | (size == 3 ? (uint64_t) (uint8_t) source[2] << 16 : 0);
	}
	if (size == 4)
	{
		memcpy(&four, source, 4);
		return four;
	}
	sc_assert(size <= sizeof(word));
	memcpy(&word, source, size);
	return word;
}

/* Write the low "size" bytes of a word, and return their end. */
static inline char *
sc_put(char *dest, uint64_t word, size_t size)
{
	memcpy(dest, &word, size);
	return dest + size;
}

static inline bool
sc_is_digit(char c)
{
	return (unsigned char) (c - '0') < 10;
}

/*
 * Load eight characters as digits.  Exactly the bytes '0' to '9' become 0 to
 * 9.
 */
static inline uint64_t
sc_load_digits(const char *text)
{
	return sc_load(text, 8) ^ SC_BYTES('0');
}

/*
 * Set the top bit of each byte that is not a digit.  A non-ASCII byte can
 * carry into the next and mark it wrongly, but the first mark is always right,
 * and callers use no other.
 */
static inline uint64_t
sc_nondigits(uint64_t digits)
{
	return ((digits + SC_BYTES(0x80 - 10)) | digits) & SC_BYTES(0x80);
}

/*
 * Convert eight digits to two numbers of four digits, one in each half of the
 * word.
 *
 * Multiplying by (10 << 8 | 1) adds ten times each byte to the byte after it,
 * which is the less significant digit.  The shift and the mask keep every
 * other sum, so 1 2 3 4 becomes 12 34.  The second step does the same with a
 * factor of 100 and lanes of twice the width.
 */
static inline uint64_t
sc_digits_fours(uint64_t digits)
{
	uint64_t pairs = (digits * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FF;

	return (pairs * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFF;
}

/* Convert eight digits to a number, by a third step of the same kind. */
static inline uint32_t
sc_digits_value(uint64_t digits)
{
	return (sc_digits_fours(digits) * (UINT64_C(10000) << 32 | 1)) >> 32;
}

/* Load the first 1 to 8 characters as digits, with zeroes in front. */
static inline uint64_t
sc_load_leading_digits(const char *text, size_t len)
{
	sc_assert(len >= 1 && len <= 8);
	return sc_load_digits(text) << (64 - 8 * len);
}

/*
 * Read a text that must consist of 1 to SC_MAX_DIGITS digits, and return false
 * if it does not.  Since len is unsigned, a test such as "len - 1 < 8" also
 * excludes the empty text.
 */
static SC_ALWAYS_INLINE bool
sc_parse_digits(const char *text, size_t len, uint64_t *value)
{
	uint64_t high = 0;
	uint64_t middle;
	uint64_t low;

	if (len - 1 < 8)
	{
		low = sc_load_leading_digits(text, len);
		*value = sc_digits_value(low);
		return sc_nondigits(low) == 0;
	}
	if (len - 1 < 16)
	{
		middle = sc_load_leading_digits(text, len - 8);
		*value = 0;
	}
	else if (len - 1 < SC_MAX_DIGITS)
	{
		high = sc_load_leading_digits(text, len - 16);
		middle = sc_load_digits(text + len - 16);
		*value = sc_digits_value(high) * sc_pow10(16);
	}
	else
		return false;
	low = sc_load_digits(text + len - 8);
	*value += sc_digits_value(middle) * sc_pow10(8) + sc_digits_value(low);
	return (sc_nondigits(high) | sc_nondigits(middle) | sc_nondigits(low)) ==
		   0;
}

/*
 * Convert two numbers below 10000, one in each half of a word, to their
 * digits.
 */
static inline uint64_t
sc_fours_digits(uint64_t fours)
{
	/*
	 * All lanes are divided at once, by multiplying with a reciprocal: 10486 /
	 * 2^20 is close enough to 1/100 for numbers below 10000, and 103 / 2^10 to
	 * 1/10 for those below 100.  Each subtraction then leaves a quotient in
	 * the low half of its lane and the remainder in the high half, which is
	 * the order of the text.
	 */
	uint64_t hundreds = (fours * 10486) >> 20 & 0x0000007F0000007F;
	uint64_t pairs = (fours << 16) - hundreds * ((100 << 16) - 1);
	uint64_t tens = (pairs * 103) >> 10 & 0x000F000F000F000F;

	return (pairs << 8) - tens * ((10 << 8) - 1);
}

/* Split a number below 10^8 into its first and last four digits, as above. */
static inline uint64_t
sc_value_fours(uint32_t value)
{
	uint64_t high = value / 10000;

	return ((uint64_t) value << 32) - high * ((UINT64_C(10000) << 32) - 1);
}

/* Convert a number below 10^8 to its eight digits. */
static inline uint64_t
sc_value_digits(uint32_t value)
{
	return sc_fours_digits(sc_value_fours(value));
}

/* Write a number in exactly "width" digits, 1 to 8. */
static inline char *
sc_put_digits(char *dest, uint32_t value, size_t width)
{
	uint64_t text = sc_value_digits(value) | SC_BYTES('0');

	sc_assert(width >= 1 && width <= 8);
	sc_put(dest, text >> (64 - 8 * width), 8);
	return dest + width;
}

/* Write eight digits without their leading zeroes; zero itself is "0". */
static inline char *
sc_put_significant(char *dest, uint64_t digits)
{
	int zero_bits = __builtin_ctzll(digits | UINT64_C(1) << 56) & 56;

	sc_put(dest, (digits | SC_BYTES('0')) >> zero_bits, 8);
	return dest + 8 - zero_bits / 8;
}

/* Write a minus sign or nothing, without a branch. */
static inline char *
sc_put_sign(char *dest, bool negative)
{
	*dest = '-';
	return dest + negative;
}

#endif /* SC_VALUE_BASE_DIGITS_H */
