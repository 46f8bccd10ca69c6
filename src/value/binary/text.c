/*-------------------------------------------------------------------------
 *
 * text.c
 *	  The binary forms that are text: strings, enums, json and jsonb.
 *
 * Such text is in the client's encoding.  These functions are chosen only
 * where that needs no conversion, so what remains is to validate it.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "kernel/kernel.h"
#include "value/base/settings.h"
#include "value/base/vector.h"
#include "value/binary/binary.h"
#include "value/json/json.h"

/* The text of a jsonb comes after a byte with this number. */
#define JSONB_VERSION 1

/* Mark those of the first "len" bytes that are NUL or beyond ASCII. */
static inline ScBytes
unusual_bytes(const char *text, ptrdiff_t len)
{
	return (ScBytes) ((ScSignedBytes) sc_bytes_load(text) <= 0) &
		   sc_bytes_below(len);
}

static __attribute__((noinline)) bool
is_any_text_valid(const ScValueSettings *settings, const char *text,
				  size_t len)
{
	if (settings->characters == SC_CHARACTERS_UTF8)
		return settings->kernel->validate_utf8(text, len) == len;
	if (settings->characters == SC_CHARACTERS_BYTES)
		return memchr(text, '\0', len) == NULL;
	for (size_t done = 0; done < len; done += sizeof(ScBytes))
	{
		if (sc_bytes_any(unusual_bytes(
				text + done, (ptrdiff_t) sc_min(len - done, sizeof(ScBytes)))))
			return false;
	}
	return true;
}

/* Short ASCII text, which is the usual kind, is not worth a call. */
static SC_ALWAYS_INLINE bool
is_valid(const ScValueSettings *settings, const char *text, size_t len)
{
	return (len <= 2 * sizeof(ScBytes) &&
			!sc_bytes_any(unusual_bytes(text, (ptrdiff_t) len) |
						  unusual_bytes(text + 16, (ptrdiff_t) len - 16))) ||
		   is_any_text_valid(settings, text, len);
}

char *
sc_receive_string(const ScValueType *type, const char *wire, size_t len,
				  char *dest)
{
	if (sc_unlikely(len > SC_VARLENA_MAX ||
					!is_valid(type->settings, wire, len)))
		return NULL;
	return sc_store_varlena(dest, wire, len, type->packable);
}

char *
sc_receive_text(const ScValueType *type, const char *wire, size_t len,
				char *dest)
{
	if (sc_unlikely(!is_valid(type->settings, wire, len)))
		return NULL;
	return type->parse_plain(type, wire, len, dest);
}

char *
sc_receive_jsonb(const ScValueType *type, const char *wire, size_t len,
				 char *dest, ScValueRoom *room)
{
	if (len == 0 || *wire != JSONB_VERSION ||
		!is_valid(type->settings, wire + 1, len - 1))
		return NULL;
	return sc_parse_jsonb(type, wire + 1, len - 1, dest, room);
}

char *
sc_send_jsonb(const ScValueType *type, const char *stored, size_t size,
			  char *dest, ScValueRoom *room)
{
	char *end;

	if (!sc_has_room(room, dest, 1 + size))
		return NULL;
	*dest = JSONB_VERSION;
	end = sc_print_jsonb(type, stored, size, dest + 1, room);
	room->wanted += room->wanted > 0;
	return end;
}
