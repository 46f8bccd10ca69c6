/*-------------------------------------------------------------------------
 *
 * bad_char.c
 *	  What a layer writes in place of characters that it cannot pass on.
 *
 * A line can consist of nothing but bad characters, and is held in memory
 * whole.  Stand-ins therefore come in two forms, which both stay near the size
 * of what they stand for:
 *
 *	  NUL byte					one byte, which is NUL or 0x80 to 0xfe
 *	  NUL 0xff lengths payload	a run of up to 32 bytes
 *
 * The payload carries seven bits in each byte, below a set high bit.  It is
 * needed because the second byte of a bad character can be ASCII.  After the
 * run it may hold a copy of up to three following bytes, which an error
 * message will quote, and which would otherwise be lost to conversion.
 *
 *-------------------------------------------------------------------------
 */
#include "io/encoding/bad_char.h"

#define HIGH_BIT 0x80
#define PAYLOAD_BITS 7

#define SHORT_FORM_SIZE 2
#define LONG_FORM_MARK 0xff
#define LONG_FORM_HEADER_SIZE 3

/*
 * The byte of lengths is 1ccrrrrr: c bytes are copies, after r + 1 bad ones.
 */
#define RUN_BITS 5
#define LONGEST_RUN (1 << RUN_BITS)
#define LONGEST_CHARACTER 4
#define MOST_COPIES (LONGEST_CHARACTER - 1)

_Static_assert(LONGEST_RUN *LONGEST_CHARACTER <= SC_RECODE_MIN_ROOM,
			   "the replacements for a run may not fit");
_Static_assert((SC_LONGEST_BAD_CHAR - LONG_FORM_HEADER_SIZE) * PAYLOAD_BITS >=
				   LONGEST_CHARACTER * 8,
			   "the reader may see too little of a stand-in");

/* A stand-in, decoded. */
typedef struct StandIn
{
	char bytes[LONGEST_RUN + MOST_COPIES];
	size_t len;		/* of "bytes"; less than usual if the text is cut short */
	size_t run_len; /* how many of them are bad, and not just copies */
	size_t size;	/* of the stand-in itself */
} StandIn;

static bool
is_plain(char byte)
{
	return byte != '\0' && (byte & HIGH_BIT) == 0;
}

static size_t
write_long_form(const char *bytes, size_t run_len, size_t copies, char *dest)
{
	size_t size = 0;
	uint32_t bits = 0;
	int nbits = 0;

	sc_assert(run_len > 0 && run_len <= LONGEST_RUN && copies <= MOST_COPIES);
	dest[size++] = '\0';
	dest[size++] = (char) LONG_FORM_MARK;
	dest[size++] = (char) (HIGH_BIT | copies << RUN_BITS | (run_len - 1));

	for (size_t i = 0; i < run_len + copies; i++)
	{
		bits |= (uint32_t) (uint8_t) bytes[i] << nbits;
		for (nbits += 8; nbits >= PAYLOAD_BITS; nbits -= PAYLOAD_BITS)
		{
			dest[size++] = (char) (HIGH_BIT | bits);
			bits >>= PAYLOAD_BITS;
		}
	}
	if (nbits > 0)
		dest[size++] = (char) (HIGH_BIT | bits);
	return size;
}

/* Write the stand-in for the first run_len of "shown" or more bytes. */
static size_t
write_stand_in(const char *bytes, size_t run_len, size_t shown, char *dest)
{
	size_t copies = 0;

	/*
	 * Plain ASCII survives conversion, so the reader can find it in the text.
	 */
	for (size_t i = run_len; i < shown; i++)
	{
		if (!is_plain(bytes[i]))
			copies = shown - run_len;
	}

	if (run_len > 1 || copies > 0 || is_plain(bytes[0]) ||
		(uint8_t) bytes[0] == LONG_FORM_MARK)
		return write_long_form(bytes, run_len, copies, dest);
	dest[0] = '\0';
	dest[1] = bytes[0];
	return SHORT_FORM_SIZE;
}

size_t
sc_bad_chars_take(ScRecoder *recoder, ScBadCharPolicy *policy,
				  ScBadCharLength bad_length, size_t shown, char *dest)
{
	ScReadBuffer *input = &recoder->input;
	size_t run_len = 0;
	size_t count = 0;
	size_t written = 0;

	while (run_len < input->len)
	{
		const char *next = input->next + run_len;
		size_t len = bad_length(recoder, next, input->len - run_len);

		if (len == 0 || run_len + len > LONGEST_RUN)
			break;
		run_len += len;
		count++;
		if (policy->replacement != NULL && *next != '\0')
		{
			for (const char *c = policy->replacement; *c != '\0'; c++)
				dest[written++] = *c;
		}
	}

	if (policy->replacement != NULL)
		policy->replaced += count;
	else if (run_len > 0)
	{
		/* The first may end the load, with a hint drawn from what follows. */
		if (!policy->wrote_stand_in || shown > LONGEST_CHARACTER)
			shown = LONGEST_CHARACTER;
		policy->wrote_stand_in = true;
		written = write_stand_in(input->next, run_len,
								 sc_min(shown, input->len), dest);
	}
	sc_read_buffer_skip(input, run_len);
	return written;
}

/* Decode as much of a stand-in as lies within "len" bytes. */
static StandIn
read_stand_in(const char *text, size_t len)
{
	StandIn result = {.len = 1, .run_len = 1, .size = sc_min(len, 2)};
	size_t wanted;
	uint32_t bits = 0;
	int nbits = 0;

	sc_assert(len > 0 && text[0] == '\0');
	if (len < LONG_FORM_HEADER_SIZE || (uint8_t) text[1] != LONG_FORM_MARK)
	{
		result.bytes[0] = text[result.size - 1];
		return result;
	}

	result.run_len = (text[2] & (LONGEST_RUN - 1)) + 1;
	wanted = result.run_len + (text[2] >> RUN_BITS & MOST_COPIES);
	result.len = 0;
	result.size = LONG_FORM_HEADER_SIZE;
	while (result.len < wanted && result.size < len)
	{
		bits |= (uint32_t) (text[result.size++] & (HIGH_BIT - 1)) << nbits;
		nbits += PAYLOAD_BITS;
		if (nbits >= 8)
		{
			result.bytes[result.len++] = (char) bits;
			bits >>= 8;
			nbits -= 8;
		}
	}
	return result;
}

ScBadChar
sc_bad_char_read(const char *text, size_t len)
{
	StandIn stand_in = read_stand_in(text, len);
	ScBadChar bad = {.len = (int) sc_min(stand_in.len, SC_BAD_CHAR_SHOWN)};

	memcpy(bad.bytes, stand_in.bytes, bad.len);
	if (stand_in.len != stand_in.run_len)
		return bad;

	/* No copies were made, so any bytes that matter follow in the text. */
	for (size_t i = stand_in.size;
		 i < len && bad.len < SC_BAD_CHAR_SHOWN && is_plain(text[i]); i++)
		bad.bytes[bad.len++] = text[i];
	return bad;
}

size_t
sc_bad_chars_restore(char *text, size_t len, ScBadCharRewrite rewrite,
					 const void *arg)
{
	size_t kept = 0;

	for (size_t i = 0; i < len;)
	{
		StandIn stand_in;
		size_t restored;

		if (text[i] != '\0')
		{
			text[kept++] = text[i++];
			continue;
		}

		stand_in = read_stand_in(text + i, len - i);
		restored = sc_min(stand_in.len, stand_in.run_len);
		if (rewrite != NULL)
			restored = rewrite(arg, stand_in.bytes, restored);
		sc_assert(restored <= stand_in.size);
		memcpy(text + kept, stand_in.bytes, restored);
		kept += restored;
		i += stand_in.size;
	}
	return kept;
}
