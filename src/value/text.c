/*-------------------------------------------------------------------------
 *
 * text.c
 *	  Fast paths for text, varchar(n) and char(n).
 *
 * A limit counts characters, but no text has more characters than bytes.  So
 * they are counted only if the text has too many bytes, or needs padding.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/digits.h"
#include "value/base/families.h"
#include "value/base/settings.h"
#include "value/base/vector.h"

/* A char(n) up to this long is checked and padded without a loop. */
#define SHORT_CHAR 32

/*
 * Count the characters of a text, or return false if only the server can.  In
 * UTF-8, every byte counts unless its top bits are 10.
 */
static bool
count_characters(ScCharacters encoding, const char *text, size_t len,
				 size_t *count)
{
	uint64_t seen = 0;

	*count = len;
	if (encoding == SC_CHARACTERS_BYTES)
		return true;
	for (size_t done = 0; done < len; done += 8)
	{
		uint64_t word = sc_load(text + done, 8)
						<< (64 - 8 * sc_min(len - done, 8));
		uint64_t continuations = (word & ~(word << 1)) >> 7 & SC_BYTES(1);

		*count -= (continuations * SC_BYTES(1)) >> 56;
		seen |= word;
	}
	return encoding == SC_CHARACTERS_UTF8 || (seen & SC_BYTES(0x80)) == 0;
}

/*
 * Apply the type's length limit: cut excess spaces from *len, and say by how
 * many characters the value falls short.  Any other excess is an error.
 */
static bool
fit_to_limit(const ScValueType *type, const char *text, size_t *len,
			 size_t *missing)
{
	size_t limit = type->typmod - SC_TYPMOD_OFFSET;
	size_t count;

	sc_assert(type->typmod >= SC_TYPMOD_OFFSET);
	if (!count_characters(type->settings->characters, text, *len, &count))
		return false;
	for (; count > limit; count--)
	{
		if (text[--*len] != ' ')
			return false;
	}
	*missing = limit - count;
	return true;
}

char *
sc_parse_string(const ScValueType *type, const char *text, size_t len,
				char *dest)
{
	if (sc_unlikely(len > SC_VARLENA_MAX))
		return NULL;
	return sc_store_varlena(dest, text, len, type->packable);
}

char *
sc_parse_varchar(const ScValueType *type, const char *text, size_t len,
				 char *dest)
{
	size_t missing;

	if (len > (size_t) type->typmod - SC_TYPMOD_OFFSET &&
		!fit_to_limit(type, text, &len, &missing))
		return NULL;
	return sc_store_varlena(dest, text, len, type->packable);
}

/* This is the general case, for long limits and for text that is not ASCII. */
static __attribute__((noinline)) char *
parse_any_bpchar(const ScValueType *type, const char *text, size_t len,
				 char *dest)
{
	size_t missing;

	if (!fit_to_limit(type, text, &len, &missing) ||
		missing > type->slack - SC_VARLENA_OVERHEAD)
		return NULL;
	dest = sc_store_varlena_header(dest, len + missing, type->packable);
	dest = sc_copy_padded(dest, text, len);
	memset(dest, ' ', missing);
	return dest + missing;
}

/*
 * A short ASCII value is copied whole, and spaces are written over what
 * follows.
 */
char *
sc_parse_bpchar(const ScValueType *type, const char *text, size_t len,
				char *dest)
{
	size_t limit = type->typmod - SC_TYPMOD_OFFSET;
	ScBytes first = sc_bytes_load(text);
	ScBytes second = sc_bytes_load(text + 16);

	if (len > limit || limit > SHORT_CHAR ||
		sc_bytes_any((first & sc_bytes_below((ptrdiff_t) len)) |
					 (second & sc_bytes_below((ptrdiff_t) (len - 16)))))
		return parse_any_bpchar(type, text, len, dest);

	dest = sc_store_varlena_header(dest, limit, type->packable);
	sc_bytes_put(dest, first);
	sc_bytes_put(dest + 16, second);
	memset(dest + len, ' ', SHORT_CHAR);
	return dest + limit;
}

char *
sc_print_string(const ScValueType *type, const char *stored, size_t size,
				char *dest)
{
	return sc_copy_padded(dest, stored, size);
}
