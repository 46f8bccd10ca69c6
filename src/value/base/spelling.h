/*-------------------------------------------------------------------------
 *
 * spelling.h
 *	  The options that say how values are spelled.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_BASE_SPELLING_H
#define SC_VALUE_BASE_SPELLING_H

/*
 * This says how a file spells numbers and dates.  NULL means as PostgreSQL
 * does.
 */
typedef struct ScSpelling
{
	const char *decimal_separator;
	const char *thousands_separator;
	const char *date_format;
	const char *timestamp_format;

	/*
	 * Take some texts that can have only one meaning, but which the type's
	 * input function refuses, such as 3.0 for an integer.  This must be false
	 * under ON_ERROR: built-in COPY loads such a file too, and we must load
	 * the same rows as it does.
	 */
	bool forgiving;
} ScSpelling;

static inline const char *
sc_decimal_separator(const ScSpelling *spelling)
{
	return spelling->decimal_separator ? spelling->decimal_separator : ".";
}

#endif /* SC_VALUE_BASE_SPELLING_H */
