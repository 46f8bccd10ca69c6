/*-------------------------------------------------------------------------
 *
 * settings.h
 *	  What the text of values depends on, besides their types.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_BASE_SETTINGS_H
#define SC_VALUE_BASE_SETTINGS_H

#include "value/base/value.h"

/* A separator is one character of up to four bytes, or none if len is zero. */
typedef struct ScSeparator
{
	char bytes[4];
	uint32_t len;
} ScSeparator;

/* This says how pure code can count the characters of an input value. */
typedef enum ScCharacters
{
	SC_CHARACTERS_ASCII, /* only if all of them are ASCII */
	SC_CHARACTERS_BYTES, /* each byte is one */
	SC_CHARACTERS_UTF8	 /* it is valid UTF-8 */
} ScCharacters;

/*
 * Helper threads cannot read the server's settings, so they get this copy.  It
 * is complete once all columns are bound, and they never see it change.
 */
struct ScValueSettings
{
	struct ScDateSettings *dates;
	struct ScEnumCopy *enums; /* a list that only the backend reads */
	ScCharacters characters;

	/* These are the server's settings of the same names. */
	int extra_float_digits;
	int bytea_output;
	int interval_style;
	bool array_nulls;

	/*
	 * Text in binary form is in the client's encoding.  These are set when the
	 * first column that depends on that is bound, and are NULL and -1 before.
	 */
	const struct ScKernel *kernel;
	int client_encoding;

	bool forgiving;		/* see ScSpelling */
	bool respell_dates; /* is there a date or timestamp pattern? */

	/* Do the separators differ from PostgreSQL's?  They are set either way. */
	bool respell_numbers;
	ScSeparator decimal;
	ScSeparator thousands;
};

#endif /* SC_VALUE_BASE_SETTINGS_H */
