/*-------------------------------------------------------------------------
 *
 * utf16.c
 *	  The layer that turns UTF-16 into UTF-8.
 *
 *-------------------------------------------------------------------------
 */
#include "io/encoding/utf16.h"

#define UNIT_SIZE ((size_t) 2)
#define LONGEST_UTF8 4

/* ASCII is narrowed this many units at a time. */
#define RUN_UNITS 8

typedef uint16_t Units __attribute__((vector_size(RUN_UNITS * UNIT_SIZE)));
typedef uint8_t Bytes __attribute__((vector_size(RUN_UNITS)));

static inline uint32_t
load_unit(const char *in, bool big_endian)
{
	uint16_t unit;

	memcpy(&unit, in, sizeof(unit));
	return big_endian ? __builtin_bswap16(unit) : unit;
}

/* Store RUN_UNITS bytes.  Returns how many, from the first on, are ASCII. */
static inline size_t
narrow_ascii(const char *in, bool big_endian, char *out)
{
	Units units;
	Bytes bytes;
	uint64_t others;

	memcpy(&units, in, sizeof(units));
	if (big_endian)
		units = units << 8 | units >> 8;
	bytes = __builtin_convertvector(units, Bytes);
	memcpy(out, &bytes, sizeof(bytes));
	bytes = __builtin_convertvector(units >> 7 != 0, Bytes);
	memcpy(&others, &bytes, sizeof(others));
	return others == 0 ? RUN_UNITS : (size_t) __builtin_ctzll(others) / 8;
}

static inline char *
put_utf8(char *out, uint32_t code)
{
	if (code < 0x80)
	{
		*out++ = (char) code;
		return out;
	}
	if (code < 0x800)
		*out++ = (char) (0xc0 | code >> 6);
	else
	{
		if (code < 0x10000)
			*out++ = (char) (0xe0 | code >> 12);
		else
		{
			*out++ = (char) (0xf0 | code >> 18);
			*out++ = (char) (0x80 | (code >> 12 & 0x3f));
		}
		*out++ = (char) (0x80 | (code >> 6 & 0x3f));
	}
	*out++ = (char) (0x80 | (code & 0x3f));
	return out;
}

/* Decode a character and return its size, or zero if it is not all there. */
static inline size_t
get_character(const char *in, size_t len, bool big_endian, bool ended,
			  uint32_t *code)
{
	uint32_t low;

	if (len < UNIT_SIZE)
		return 0;
	*code = load_unit(in, big_endian);
	if ((*code & 0xfc00) != 0xd800)
		return UNIT_SIZE;
	if (len < 2 * UNIT_SIZE)
		return ended ? UNIT_SIZE : 0;
	low = load_unit(in + UNIT_SIZE, big_endian);
	if ((low & 0xfc00) != 0xdc00)
		return UNIT_SIZE;
	*code = 0x10000 + ((*code & 0x3ff) << 10 | (low & 0x3ff));
	return 2 * UNIT_SIZE;
}

static size_t
utf16_step(ScRecoder *recoder, char *dest, size_t room)
{
	ScUtf16 *utf16 = (ScUtf16 *) recoder;
	bool big_endian = utf16->big_endian;
	const char *in = recoder->input.next;
	const char *end = in + recoder->input.len;
	char *out = dest;
	const char *out_limit = dest + room - (RUN_UNITS + LONGEST_UTF8);

	sc_assert(room >= SC_RECODE_MIN_ROOM);
	if (utf16->wants_nul && memchr(in, '\0', recoder->input.len) != NULL)
		utf16->wants_nul = false;

	while (out <= out_limit)
	{
		uint32_t code;
		size_t size;

		if ((size_t) (end - in) >= sizeof(Units))
		{
			size_t ascii = narrow_ascii(in, big_endian, out);

			if (ascii == RUN_UNITS)
			{
				in += sizeof(Units);
				out += RUN_UNITS;
				continue;
			}
			in += ascii * UNIT_SIZE;
			out += ascii;
		}
		size = get_character(in, (size_t) (end - in), big_endian,
							 recoder->ended, &code);
		if (size == 0)
			break;
		in += size;
		out = put_utf8(out, code);
	}
	sc_read_buffer_skip(&recoder->input, (size_t) (in - recoder->input.next));
	return (size_t) (out - dest);
}

static ScReadStatus
utf16_read(ScStream *stream, char *dest, size_t room, size_t *len)
{
	ScReadStatus status = sc_recoder_read(stream, dest, room, len);

	if (status == SC_READ_END && ((ScUtf16 *) stream)->wants_nul)
		return SC_READ_FAILED;
	return status;
}

void
sc_utf16_init(ScUtf16 *utf16, ScStream *upstream, bool big_endian,
			  bool wants_nul)
{
	sc_recoder_init(&utf16->recoder, upstream, utf16_step);
	utf16->recoder.stream.read = utf16_read;
	utf16->big_endian = big_endian;
	utf16->wants_nul = wants_nul;
}

uint32_t
sc_utf16_stray_surrogate(const char *text, size_t len)
{
	const uint8_t *bytes = (const uint8_t *) text;

	if (len < SC_SURROGATE_UTF8_SIZE || bytes[0] != 0xed || bytes[1] < 0xa0)
		return 0;
	return 0xd000U | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3fU);
}

static char *
put_unit(char *out, uint32_t code, bool big_endian)
{
	uint16_t unit = big_endian ? __builtin_bswap16((uint16_t) code)
							   : (uint16_t) code;

	memcpy(out, &unit, sizeof(unit));
	return out + sizeof(unit);
}

size_t
sc_utf16_restore(const ScUtf16 *utf16, char *text, size_t len, bool all)
{
	char *out = text;

	for (size_t i = 0; i < len;)
	{
		uint8_t lead = (uint8_t) text[i];
		size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
		uint32_t code = lead & 0x7fU >> size;

		if (lead < 0xc0 || size > len - i ||
			(!all && sc_utf16_stray_surrogate(text + i, size) == 0))
		{
			*out++ = text[i++];
			continue;
		}

		/* No character beyond ASCII is longer in UTF-16 than in UTF-8. */
		for (size_t k = 1; k < size; k++)
			code = code << 6 | (text[i + k] & 0x3fU);
		i += size;
		if (code >= 0x10000)
		{
			out = put_unit(out, 0xd800 | (code - 0x10000) >> 10,
						   utf16->big_endian);
			code = 0xdc00 | (code & 0x3ff);
		}
		out = put_unit(out, code, utf16->big_endian);
	}
	return (size_t) (out - text);
}
