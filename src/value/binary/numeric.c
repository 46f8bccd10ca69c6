/*-------------------------------------------------------------------------
 *
 * numeric.c
 *	  The binary form of numeric.
 *
 * It is a series of 16-bit numbers: how many groups there are, the weight, the
 * sign, the scale, and the groups.  number/numeric.h explains these.  A value
 * that the server would have to cut or round is declined.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/binary/binary.h"
#include "value/number/numeric.h"

#define HEADER_SIZE 8
#define SIGN_NEGATIVE 0x4000
#define GROUP_DIGITS 4
#define GROUP_BASE 10000

static inline ScPairs
load_swapped(const char *groups)
{
	ScPairs pairs = (ScPairs) sc_bytes_load(groups);

	return pairs << 8 | pairs >> 8;
}

/* Copy "size" bytes of groups into the other byte order. */
static inline char *
put_swapped(char *dest, const char *groups, size_t size)
{
	size_t done = 0;

	do
	{
		sc_bytes_put(dest + done, (ScBytes) load_swapped(groups + done));
		done += sizeof(ScBytes);
	} while (done < size);
	return dest + size;
}

static inline bool
groups_are_valid(const char *groups, size_t size)
{
	for (size_t done = 0; done < size; done += sizeof(ScBytes))
	{
		ScBytes present = sc_bytes_below(
			(ptrdiff_t) sc_min(size - done, sizeof(ScBytes)));

		if (sc_bytes_any(
				(ScBytes) (load_swapped(groups + done) >= GROUP_BASE) &
				present))
			return false;
	}
	return true;
}

/* Does a number that ends in this group, at this weight, fit the scale? */
static inline bool
fits_scale(uint32_t group, int weight, int scale)
{
	int excess = -GROUP_DIGITS * weight - scale;

	return excess <= 0 ||
		   (excess < GROUP_DIGITS && group % (uint32_t) sc_pow10(excess) == 0);
}

/* Is a number that starts so less than ten to the power of "digits"? */
static inline bool
fits_precision(uint32_t group, int weight, int digits)
{
	int room = digits - GROUP_DIGITS * weight;

	return room >= GROUP_DIGITS || (room > 0 && group < sc_pow10(room));
}

/* The sign of a special is its stored header.  A precision allows only NaN. */
static char *
receive_special(const ScValueType *type, uint16_t sign, char *dest)
{
	if (sign != sc_numeric_specials[SC_NAN] &&
		(sc_numeric_has_limits(type->typmod) ||
		 (sign != sc_numeric_specials[SC_PLUS_INFINITY] &&
		  sign != sc_numeric_specials[SC_MINUS_INFINITY])))
		return NULL;
	return sc_put(sc_store_varlena_header(dest, 2, type->packable), sign, 2);
}

char *
sc_receive_numeric(const ScValueType *type, const char *wire, size_t len,
				   char *dest)
{
	size_t size = 2 * sc_load_big(wire, 2);
	uint16_t sign = sc_load_big(wire + 4, 2);
	ScNumericHeader header = {.negative = sign == SIGN_NEGATIVE,
							  .scale = (int) sc_load_big(wire + 6, 2),
							  .weight = (int16_t) sc_load_big(wire + 2, 2)};
	const char *groups = wire + HEADER_SIZE;
	bool has_limits = sc_numeric_has_limits(type->typmod);
	int places = header.scale; /* beyond which there must be only zeroes */

	if (sc_unlikely(len != HEADER_SIZE + size ||
					header.scale > SC_NUMERIC_SCALE_MASK ||
					!groups_are_valid(groups, size)))
		return NULL;
	if (sc_unlikely((sign & ~SIGN_NEGATIVE) != 0))
		return receive_special(type, sign, dest);
	if (has_limits)
	{
		int scale = sc_numeric_scale(type->typmod);

		places = scale < places ? scale : places;
		header.scale = scale < 0 ? 0 : scale;
	}

	/* The server sends no zero group at either end, but some drivers do. */
	while (size > 0 && sc_load(groups + size - 2, 2) == 0)
		size -= 2;
	if (size == 0)
		return sc_numeric_store_headers(
			type, (ScNumericHeader){.scale = header.scale}, 0, dest);
	for (; sc_load(groups, 2) == 0; groups += 2, size -= 2)
		header.weight--;

	if (sc_unlikely(!fits_scale(sc_load_big(groups + size - 2, 2),
								header.weight - (int) (size / 2 - 1),
								places) ||
					(has_limits &&
					 !fits_precision(sc_load_big(groups, 2), header.weight,
									 sc_numeric_whole_digits(type->typmod)))))
		return NULL;
	dest = sc_numeric_store_headers(type, header, size / 2, dest);
	return put_swapped(dest, groups, size);
}

/* The server takes a special's header for a short one, and sends its scale. */
char *
sc_send_numeric(const ScValueType *type, const char *stored, size_t size,
				char *dest)
{
	ScStoredNumeric number;
	uint16_t sign = sc_numeric_read(stored, size, &number)
						? number.header.negative * SIGN_NEGATIVE
						: sc_load(stored, 2);

	dest = sc_put_big(dest,
					  (uint64_t) number.count << 48 |
						  (uint64_t) (uint16_t) number.header.weight << 32 |
						  (uint32_t) sign << 16 | number.header.scale,
					  HEADER_SIZE);
	return put_swapped(dest, number.groups, 2 * (size_t) number.count);
}
