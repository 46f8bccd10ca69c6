/*-------------------------------------------------------------------------
 *
 * hex.c
 *	  Fast paths for the types that are written in hexadecimal: uuid and bytea.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/digits.h"
#include "value/base/families.h"
#include "value/base/vector.h"

#define UUID_SIZE 16

/*
 * Convert sixteen hexadecimal digits to eight bytes, each in a 16-bit lane,
 * and mark in *bad those that are not digits.  The low four bits of a letter
 * are 1 to 6 in either case, which is nine short of its value.
 */
static inline ScPairs
decode(ScBytes text, ScBytes *bad)
{
	ScBytes digit = (ScBytes) ((ScBytes) (text - '0') < 10);
	ScBytes letter = (ScBytes) ((ScBytes) ((text | 0x20) - 'a') < 6);
	ScPairs nibbles = (ScPairs) ((text & 15) + (letter & 9));

	*bad = ~(digit | letter);
	return (nibbles << 12 | nibbles) >> 8;
}

/* Convert the first or second half of sixteen bytes to hexadecimal digits. */
static inline ScBytes
encode(ScBytes bytes, bool second)
{
	ScBytes nibbles = sc_bytes_zip(bytes >> 4, bytes & 15, second);
	ScBytes letter = (ScBytes) ((ScSignedBytes) nibbles > 9);

	return nibbles + '0' + (letter & ('a' - '0' - 10));
}

/*
 * Load two groups of four digits as one word, without the hyphen between them.
 */
static inline uint64_t
load_groups(const char *text)
{
	return sc_load(text, 4) | sc_load(text + 5, 4) << 32;
}

/* Write eight digits as two groups, with a hyphen before each. */
static inline char *
put_groups(char *dest, uint64_t digits)
{
	sc_put(dest, '-' | digits << 8, 8);
	sc_put(dest + 5, '-' | digits >> 32 << 8, 8);
	return dest + 10;
}

/* This takes the standard 8-4-4-4-12 form, or the same without hyphens. */
char *
sc_parse_uuid(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	ScBytes first;
	ScBytes second;
	ScBytes bad[2];

	if (sc_likely(len == 36 && text[8] == '-' && text[13] == '-' &&
				  text[18] == '-' && text[23] == '-'))
	{
		first = (ScBytes) (ScWords){sc_load(text, 8), load_groups(text + 9)};
		second = (ScBytes) (ScWords){load_groups(text + 19),
									 sc_load(text + 28, 8)};
	}
	else if (len == 32)
	{
		first = sc_bytes_load(text);
		second = sc_bytes_load(text + 16);
	}
	else
		return NULL;
	sc_bytes_put(dest, sc_bytes_narrow(decode(first, &bad[0]),
									   decode(second, &bad[1])));
	return sc_bytes_any(bad[0] | bad[1]) ? NULL : dest + UUID_SIZE;
}

char *
sc_print_uuid(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	ScBytes bytes = sc_bytes_load(stored);
	ScWords first = (ScWords) encode(bytes, false);
	ScWords second = (ScWords) encode(bytes, true);

	dest = sc_put(dest, first[0], 8);
	dest = put_groups(dest, first[1]);
	dest = put_groups(dest, second[0]);
	return sc_put(dest, second[1], 8);
}

/*
 * Only the hex format is taken, and only without spaces.  Bad digits are rare,
 * so they are looked for once, at the end.
 */
char *
sc_parse_bytea(const ScValueType *type, const char *text, size_t len,
			   char *dest)
{
	ScBytes any_bad = {0};
	size_t size = len / 2 - 1;

	if (len < 2 || len % 2 != 0 || text[0] != '\\' || text[1] != 'x')
		return NULL;
	dest = sc_store_varlena_header(dest, size, type->packable);
	for (size_t done = 0; done < size; done += 16)
	{
		const char *digits = text + 2 + 2 * done;
		ScBytes bad[2];
		ScPairs first = decode(sc_bytes_load(digits), &bad[0]);
		ScPairs second = decode(sc_bytes_load(digits + 16), &bad[1]);

		/* The last step reads into the padding, which must not count. */
		if (size - done < 16)
		{
			bad[0] &= sc_bytes_below((ptrdiff_t) (2 * (size - done)));
			bad[1] &= sc_bytes_below((ptrdiff_t) (2 * (size - done) - 16));
		}
		any_bad |= bad[0] | bad[1];
		sc_bytes_put(dest + done, sc_bytes_narrow(first, second));
	}
	return sc_bytes_any(any_bad) ? NULL : dest + size;
}

char *
sc_print_bytea(const ScValueType *type, const char *stored, size_t size,
			   char *dest)
{
	/* The output function fails on a text that it cannot allocate. */
	if (size > SC_VARLENA_MAX / 2)
		return NULL;
	dest = sc_put(dest, sc_load("\\x", 2), 2);
	for (size_t done = 0; done < size; done += 16)
	{
		ScBytes bytes = sc_bytes_load(stored + done);

		sc_bytes_put(dest + 2 * done, encode(bytes, false));
		sc_bytes_put(dest + 2 * done + 16, encode(bytes, true));
	}
	return dest + 2 * size;
}
