/*-------------------------------------------------------------------------
 *
 * decimal.c
 *	  The text of a decimal number, taken apart.
 *
 * This is the general way.  Parsers try a shorter one for short numbers first.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/store.h"
#include "value/number/decimal.h"

bool
sc_exponent_scan(const char *text, size_t len, int *exponent)
{
	uint64_t magnitude;
	bool negative;

	*exponent = 0;
	if (len == 0)
		return true;
	if ((*text | 0x20) != 'e')
		return false;
	text++;
	len--;
	negative = sc_take_sign(&text, &len);
	if (len > SC_EXPONENT_MAX_DIGITS ||
		!sc_parse_digits(text, len, &magnitude))
		return false;
	*exponent = negative ? -(int) magnitude : (int) magnitude;
	return true;
}

bool
sc_decimal_scan(ScDecimal *decimal, const char *text, size_t len)
{
	char *first = decimal->buffer + SC_DECIMAL_MARGIN;
	char *end;
	size_t used;
	size_t places = 0;
	int exponent;

	if (len > SC_DECIMAL_MAX_LEN)
		return false;
	decimal->negative = sc_take_sign(&text, &len);

	/* Copy the digits without the point, so that they can be read in runs. */
	used = sc_digit_run(text, len);
	end = sc_copy_padded(first, text, used);
	if (used < len && text[used] == '.')
	{
		used++;
		places = sc_digit_run(text + used, len - used);
		end = sc_copy_padded(end, text + used, places);
		used += places;
	}
	if (end == first || !sc_exponent_scan(text + used, len - used, &exponent))
		return false;

	memset(decimal->buffer, '0', SC_DECIMAL_MARGIN);
	memset(end, '0', SC_DECIMAL_MARGIN);
	while (first < end && *first == '0')
		first++;
	decimal->digits = first;
	decimal->count = (int) (end - first);
	decimal->scale = (int) places - exponent;
	decimal->point = decimal->count - decimal->scale;
	return true;
}

ScSpecial
sc_special_scan(const char *text, size_t len)
{
	bool negative;

	if (sc_is_word(text, len, "nan"))
		return SC_NAN;
	negative = sc_take_sign(&text, &len);
	if (sc_is_word(text, len, "infinity") || sc_is_word(text, len, "inf"))
		return negative ? SC_MINUS_INFINITY : SC_PLUS_INFINITY;
	return SC_NOT_SPECIAL;
}

char *
sc_special_print(ScSpecial special, char *dest)
{
	if (special == SC_NAN)
		return sc_put(dest, sc_load("NaN", 3), 3);
	dest = sc_put_sign(dest, special == SC_MINUS_INFINITY);
	return sc_put(dest, sc_load("Infinity", 8), 8);
}
