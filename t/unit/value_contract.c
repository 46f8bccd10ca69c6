/*-------------------------------------------------------------------------
 *
 * value_contract.c
 *	  Calling a parser or printer so that any breach of value.h shows.
 *
 *-------------------------------------------------------------------------
 */
#include <assert.h>
#include <stdlib.h>

#include "value/base/digits.h"
#include "value_contract.h"

void
append(Bytes *bytes, const void *data, size_t len)
{
	assert(bytes->len + len < sizeof(bytes->data));
	memcpy(bytes->data + bytes->len, data, len);
	bytes->len += len;
	bytes->data[bytes->len] = '\0';
}

bool
equal(const Bytes *bytes, const void *data, size_t len)
{
	return bytes->len == len && memcmp(bytes->data, data, len) == 0;
}

static char *
padded_buffer(size_t size, char filler)
{
	char *buffer = malloc(size + SC_PADDING);

	assert(buffer != NULL);
	return memset(buffer, filler, size + SC_PADDING);
}

/*
 * Call a parser or printer, writing at "offset" in a new buffer.  A growing
 * one gets the room that it asks for.  The result includes any alignment.
 */
static bool
convert(const ScValueType *type, ScParse *fixed, ScParseGrowing *growing,
		const char *input, size_t len, size_t size, size_t offset, char filler,
		Bytes *result)
{
	char *source = memcpy(padded_buffer(len, filler), input, len);
	bool answered;

	do
	{
		char *buffer = padded_buffer(offset + size, filler);
		char *dest = buffer + offset;
		ScValueRoom room = {dest + size, 0};
		char *end = fixed != NULL ? fixed(type, source, len, dest)
								  : growing(type, source, len, dest, &room);

		answered = end != NULL;
		assert(answered ? end <= room.limit && room.wanted == 0
						: room.wanted == 0 || room.wanted > size);
		result->len = 0;
		append(result, dest, answered ? end - dest : 0);
		size = room.wanted;
		free(buffer);
	} while (size > 0);
	free(source);
	return answered;
}

/* Drop the zeroes that align a value, and the header of a varlena. */
static void
strip(Bytes *stored, size_t offset, size_t alignment, bool is_varlena)
{
	size_t skip = -offset & (alignment - 1);

	if (is_varlena && (stored->data[0] & 1) != 0)
	{
		assert((uint8_t) stored->data[0] >> 1 == stored->len);
		skip = 1;
	}
	else
	{
		assert(sc_load(stored->data, skip) == 0);
		assert(!is_varlena ||
			   sc_load(stored->data + skip, 4) == (stored->len - skip) << 2);
		skip += is_varlena ? SC_VARLENA_HEADER : 0;
	}
	stored->len -= skip;
	memmove(stored->data, stored->data + skip, stored->len);
}

bool
parse_bytes(ScValueType type, size_t alignment, bool is_varlena,
			const char *text, size_t len, Bytes *stored)
{
	static const char fillers[] = "1,}]\"\\.:s 'A\xFF";
	bool answered = false;

	for (size_t i = 0; fillers[i] != '\0'; i++)
	{
		static Bytes other;
		Bytes *result = i == 0 ? stored : &other;
		size_t room = len + type.slack + (type.parse == NULL ? 40 * i : 0);
		bool again;

		type.packable = i % 2;
		again = convert(&type, type.parse, type.parse_growing, text, len, room,
						i, fillers[i], result);
		assert(i == 0 || again == answered);
		answered = again;
		if (answered)
			strip(result, i, alignment, is_varlena);
		assert(equal(stored, result->data, result->len));
	}
	return answered;
}

const Bytes *
print_bytes(const ScValueType *type, const Bytes *stored)
{
	static Bytes text;
	size_t room = type->print != NULL ? 2 * stored->len + type->slack
									  : stored->len % 7;
	bool answered = convert(type, type->print, type->print_growing,
							stored->data, stored->len, room, 0, '"', &text);

	assert(answered);
	return &text;
}

void
require_round_trip(const ScValueType *type, size_t alignment, bool is_varlena,
				   const Bytes *stored)
{
	static Bytes again;
	const Bytes *text = print_bytes(type, stored);
	bool answered = parse_bytes(*type, alignment, is_varlena, text->data,
								text->len, &again);

	assert(answered && equal(&again, stored->data, stored->len));
}
