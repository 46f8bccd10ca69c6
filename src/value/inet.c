/*-------------------------------------------------------------------------
 *
 * inet.c
 *	  Fast paths for inet and cidr.
 *
 * The payload of both is a byte for the family, a byte for the length of the
 * prefix, and the address in network order.  The abbreviated and hexadecimal
 * forms of IPv4 addresses, whose meaning differs between the types, are
 * declined.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/families.h"
#include "value/number/digits16.h"

#define IPV4_SIZE 4
#define IPV6_SIZE 16
#define IPV6_GROUPS 8

typedef struct Network
{
	uint8_t family;
	uint8_t prefix;
	uint8_t address[IPV6_SIZE];
} Network;

#define NETWORK_HEADER offsetof(Network, address)

/*
 * Read four numbers up to 255 with points between them, and return where they
 * end, or NULL.  Their lengths vary at random, so they are found all at once
 * and nothing branches on them.  Leading zeroes are declined.
 */
static SC_ALWAYS_INLINE const char *
read_ipv4(const char *text, const char *end, uint8_t *address)
{
	size_t len = sc_min(end - text, 15);
	uint32_t stops = sc_bytes_mask(sc_nondigits16(sc_bytes_load(text) - '0'));
	uint32_t octets = 0;
	size_t start = 0;
	bool bad = false;

	/* Stops from the end of the text on keep each search below in bounds. */
	stops |= ~0U << len;
#pragma GCC unroll 4
	for (int i = 0; i < IPV4_SIZE; i++)
	{
		size_t stop = (unsigned) __builtin_ctz(stops);
		size_t count = stop - start;
		uint32_t digits = (uint32_t) sc_load_digits(text + start)
						  << (8 * (3 - count) & 31);
		uint32_t value = (digits & 0xFF) * 100 + (digits >> 8 & 0xFF) * 10 +
						 (digits >> 16 & 0xFF);

		bad |= (count - 1 > 2) | (value > 255) |
			   ((count > 1) & (text[start] == '0')) |
			   ((i < IPV4_SIZE - 1) & (text[stop] != '.'));
		octets |= value << 8 * i;
		stops &= stops - 1;
		start = stop + 1;
	}
	memcpy(address, &octets, IPV4_SIZE);
	return bad ? NULL : text + start - 1;
}

/*
 * Return the value of a hexadecimal digit, or more than 15 for anything else.
 */
static inline uint32_t
hex_digit(char c)
{
	uint32_t letter = (uint8_t) ((c | 0x20) - 'a');

	return sc_is_digit(c) ? (uint32_t) (c - '0') : letter + 10;
}

/* Read an IPv6 address that takes the whole of the text. */
static bool
read_ipv6(const char *text, const char *end, uint8_t *address)
{
	size_t size = 0;
	size_t gap = SIZE_MAX; /* where "::" stands for zeroes */

	if (end - text >= 2 && text[0] == ':' && text[1] == ':')
	{
		gap = 0;
		text += 2;
	}
	while (text < end)
	{
		const char *start = text;
		uint32_t group = 0;

		for (; text < end && text - start < 4 && hex_digit(*text) < 16; text++)
			group = group << 4 | hex_digit(*text);
		if (text == start || size == IPV6_SIZE)
			return false;
		if (text < end && *text == '.')
		{
			if (size > IPV6_SIZE - IPV4_SIZE ||
				read_ipv4(start, end, address + size) != end)
				return false;
			size += IPV4_SIZE;
			break;
		}
		address[size++] = group >> 8;
		address[size++] = group & 0xFF;
		if (text == end)
			break;
		if (*text++ != ':' || text == end)
			return false;
		if (*text == ':' && gap == SIZE_MAX)
		{
			gap = size;
			text++;
		}
	}

	/* A gap must stand for one group at least. */
	if (gap == SIZE_MAX || size == IPV6_SIZE)
		return gap == SIZE_MAX && size == IPV6_SIZE;
	memmove(address + IPV6_SIZE - (size - gap), address + gap, size - gap);
	memset(address + gap, 0, IPV6_SIZE - size);
	return true;
}

/* Read a slash and a number of bits that take the whole of the text. */
static bool
read_prefix(const char *text, const char *end, size_t size, uint8_t *prefix)
{
	size_t len = end - text - 1;
	uint64_t bits;

	if (*text != '/' || len > 3 || !sc_parse_digits(text + 1, len, &bits) ||
		bits > 8 * size || (len > 1 && text[1] == '0'))
		return false;
	*prefix = (uint8_t) bits;
	return true;
}

bool
sc_has_host_bits(const uint8_t *address, size_t size, size_t prefix)
{
	uint8_t mask = 0xFF >> prefix % 8;

	for (size_t i = prefix / 8; i < size; i++, mask = 0xFF)
	{
		if ((address[i] & mask) != 0)
			return true;
	}
	return false;
}

static SC_ALWAYS_INLINE char *
parse_network(const ScValueType *type, const char *text, size_t len,
			  char *dest, bool is_cidr)
{
	const char *end = text + len;
	Network network = {.family = SC_FAMILY_IPV4, .prefix = 8 * IPV4_SIZE};
	const char *rest = read_ipv4(text, end, network.address);
	size_t size = IPV4_SIZE;

	if (rest == NULL)
	{
		rest = memchr(text, '/', len);
		if (rest == NULL)
			rest = end;
		if (!read_ipv6(text, rest, network.address))
			return NULL;
		network.family = SC_FAMILY_IPV6;
		network.prefix = 8 * IPV6_SIZE;
		size = IPV6_SIZE;
	}
	if (rest != end &&
		(!read_prefix(rest, end, size, &network.prefix) ||
		 (is_cidr && sc_has_host_bits(network.address, size, network.prefix))))
		return NULL;

	dest = sc_store_varlena_header(dest, NETWORK_HEADER + size,
								   type->packable);
	dest[0] = (char) network.family;
	dest[1] = (char) network.prefix;
	if (size == IPV4_SIZE)
		memcpy(dest + NETWORK_HEADER, network.address, IPV4_SIZE);
	else
		memcpy(dest + NETWORK_HEADER, network.address, IPV6_SIZE);
	return dest + NETWORK_HEADER + size;
}

char *
sc_parse_inet(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	return parse_network(type, text, len, dest, false);
}

char *
sc_parse_cidr(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	return parse_network(type, text, len, dest, true);
}

/* Write a number below 256, and a point that the result does not include. */
static inline char *
put_octet(char *dest, uint32_t value)
{
	uint32_t hundreds = value / 100;
	uint32_t tens = value / 10;
	size_t zeroes = (value < 100) + (value < 10);
	uint32_t digits = hundreds | (tens - 10 * hundreds) << 8 |
					  (value - 10 * tens) << 16;

	sc_put(dest, (digits | sc_load("000.", 4)) >> 8 * zeroes, 4);
	return dest + 3 - zeroes;
}

static inline char *
put_ipv4(char *dest, const uint8_t *address)
{
	for (int i = 0; i < IPV4_SIZE - 1; i++)
		dest = put_octet(dest, address[i]) + 1;
	return put_octet(dest, address[IPV4_SIZE - 1]);
}

static char *
put_group(char *dest, uint32_t group)
{
	for (int shift = (31 - __builtin_clz(group | 1)) & ~3; shift >= 0;
		 shift -= 4)
		*dest++ = "0123456789abcdef"[group >> shift & 15];
	return dest;
}

/*
 * The first of the longest runs of two or more zero groups becomes "::".  As
 * in the server, an address that is IPv4-compatible or IPv4-mapped ends in the
 * notation of IPv4.
 */
static char *
put_ipv6(char *dest, const uint8_t *address)
{
	uint32_t groups[IPV6_GROUPS];
	int gap_start = IPV6_GROUPS;
	int gap_len = 1;
	bool ends_in_ipv4;

	for (int i = 0, run = 0; i < IPV6_GROUPS; i++, address += 2)
	{
		groups[i] = address[0] << 8 | address[1];
		run = groups[i] == 0 ? run + 1 : 0;
		if (run > gap_len)
		{
			gap_start = i + 1 - run;
			gap_len = run;
		}
	}
	ends_in_ipv4 = gap_start == 0 &&
				   (gap_len == 6 || (gap_len == 5 && groups[5] == 0xFFFF));

	for (int i = 0; i < IPV6_GROUPS; i++)
	{
		if (i == gap_start)
		{
			dest = sc_put(dest, sc_load("::", 2), 2);
			i += gap_len - 1;
			continue;
		}
		if (i > 0 && i != gap_start + gap_len)
			*dest++ = ':';
		if (i == 6 && ends_in_ipv4)
			return put_ipv4(dest, address - IPV4_SIZE);
		dest = put_group(dest, groups[i]);
	}
	return dest;
}

static SC_ALWAYS_INLINE char *
print_network(const char *stored, size_t size, char *dest, bool is_cidr)
{
	const Network *network = (const Network *) stored;
	size_t bits = 8 * (size - NETWORK_HEADER);

	if (network->family == SC_FAMILY_IPV4 &&
		size == NETWORK_HEADER + IPV4_SIZE)
		dest = put_ipv4(dest, network->address);
	else if (network->family == SC_FAMILY_IPV6 &&
			 size == NETWORK_HEADER + IPV6_SIZE)
		dest = put_ipv6(dest, network->address);
	else
		return NULL;

	if (network->prefix == bits && !is_cidr)
		return dest;
	if (network->prefix > bits)
		return NULL;
	*dest = '/';
	return put_octet(dest + 1, network->prefix);
}

char *
sc_print_inet(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	return print_network(stored, size, dest, false);
}

char *
sc_print_cidr(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	return print_network(stored, size, dest, true);
}
