/*-------------------------------------------------------------------------
 *
 * boolean.c
 *	  Fast paths for boolean.
 *
 * True and false come in no predictable order, so nothing branches on which of
 * them a value is.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/digits.h"
#include "value/base/families.h"

typedef struct BoolWord
{
	char letters[6];
	uint8_t len;
	bool value;
} BoolWord;

/*
 * The words differ in the low five bits of their first character, which are
 * the same in either case.  So those bits choose the only word that a text can
 * be.
 */
#define SLOT(c) ((c) &31)

/* "on" and "off" would share a slot, so the parser tests for them apart. */
static const BoolWord words[32] = {
	[SLOT('t')] = {"true", 4, true}, [SLOT('f')] = {"false", 5, false},
	[SLOT('y')] = {"yes", 3, true},	 [SLOT('n')] = {"no", 2, false},
	[SLOT('1')] = {"1", 1, true},	 [SLOT('0')] = {"0", 1, false},
};

/* Keep the first len bytes of a word, 1 to 8, with zeroes in front. */
static inline uint64_t
prefix(uint64_t word, size_t len)
{
	return word << (64 - 8 * len);
}

/*
 * As in boolin(), any prefix of a word stands for it, in either case.  Letters
 * have the bit 0x40, and copying it to 0x20 makes them small without changing
 * a digit.
 */
char *
sc_parse_bool(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	uint64_t given = sc_load(text, 8);
	const BoolWord *word = &words[SLOT(given)];
	uint64_t lower = given | (given >> 1 & SC_BYTES(0x20));

	if (sc_likely(len - 1 < word->len &&
				  prefix(lower ^ sc_load((const char *) word, 8), len) == 0))
		*dest = (char) word->value;
	else if (len == 2 && (uint16_t) lower == sc_load("on", 2))
		*dest = true;
	else if (len == 3 && prefix(lower ^ sc_load("off", 3), 3) == 0)
		*dest = false;
	else
		return NULL;
	return dest + 1;
}

char *
sc_print_bool(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	*dest = "ft"[*stored != 0];
	return dest + 1;
}
