/*-------------------------------------------------------------------------
 *
 * charset.c
 *	  The layer that converts a single-byte encoding by table.
 *
 * This is several times faster than a conversion function, and any thread can
 * do it.
 *
 *-------------------------------------------------------------------------
 */
#include "io/encoding/charset.h"

#define WORD_SIZE sizeof(uint64_t)
#define LOW_BITS UINT64_C(0x0101010101010101)
#define HIGH_BITS UINT64_C(0x8080808080808080)

/* The most that one turn of the loop below can write. */
#define LONGEST_TURN (2 * WORD_SIZE)

static size_t
bad_length(ScRecoder *recoder, const char *bytes, size_t len)
{
	return ((ScCharset *) recoder)->entries[(uint8_t) *bytes].len == 0 ? 1 : 0;
}

static size_t
charset_step(ScRecoder *recoder, char *dest, size_t room)
{
	const ScCharset *self = (ScCharset *) recoder;
	const ScCharsetEntry *entries = self->entries;
	ScReadBuffer in = recoder->input;
	size_t len = 0;

	if (bad_length(recoder, in.next, in.len) > 0)
		return sc_bad_chars_take(recoder, self->policy, bad_length, 1, dest);

	while (in.len > 0 && len + LONGEST_TURN <= room)
	{
		const ScCharsetEntry *entry;

		/* Copy ASCII a word at a time, up to the first byte that is not. */
		if (in.len >= WORD_SIZE)
		{
			uint64_t word;
			uint64_t others; /* the lowest bit marks a NUL or a high byte */
			size_t ascii;

			memcpy(&word, in.next, WORD_SIZE);
			memcpy(dest + len, &word, WORD_SIZE);
			others = (word | (word - LOW_BITS)) & HIGH_BITS;
			if (others == 0)
			{
				sc_read_buffer_skip(&in, WORD_SIZE);
				len += WORD_SIZE;
				continue;
			}
			ascii = (size_t) __builtin_ctzll(others) / 8;
			sc_read_buffer_skip(&in, ascii);
			len += ascii;
		}

		entry = &entries[(uint8_t) *in.next];
		if (sc_unlikely(entry->len == 0))
			break;
		memcpy(dest + len, entry->bytes, sizeof(entry->bytes));
		len += entry->len;
		sc_read_buffer_skip(&in, 1);
	}
	recoder->input = in;
	return len;
}

void
sc_charset_init(ScCharset *charset, ScStream *upstream,
				ScBadCharPolicy *policy)
{
	sc_recoder_init(&charset->recoder, upstream, charset_step);
	charset->policy = policy;
	memset(charset->entries, 0, sizeof(charset->entries));
	for (int c = 1; c < 128; c++)
		charset->entries[c] = (ScCharsetEntry){.bytes = {(char) c}, .len = 1};
}
