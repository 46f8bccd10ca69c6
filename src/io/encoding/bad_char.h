/*-------------------------------------------------------------------------
 *
 * bad_char.h
 *	  What a layer writes in place of characters that it cannot pass on.
 *
 * A layer that converts or verifies an encoding does not stop at a bad
 * character, because the load may want to reject that one row and go on.  It
 * writes a stand-in instead, or under invalid_bytes 'replace' a replacement.
 *
 * A stand-in starts with a NUL, which no valid text holds, so one search finds
 * bad input of every kind.  It has no ASCII byte other than NUL, so it cannot
 * be taken for a delimiter, a quote or a line ending.  It keeps the original
 * bytes, for the error message and for the rejects table.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_ENCODING_BAD_CHAR_H
#define SC_IO_ENCODING_BAD_CHAR_H

#include <stdatomic.h>

#include "io/encoding/recode.h"

/* The server's error messages show at most this many bytes of input. */
#define SC_BAD_CHAR_SHOWN 8

/* How the layers of one input treat bad characters. */
typedef struct ScBadCharPolicy
{
	const char *replacement;   /* one character, or NULL for stand-ins */
	bool wrote_stand_in;	   /* has there been a bad character yet? */
	_Atomic uint64_t replaced; /* counts dropped NULs too */
} ScBadCharPolicy;

/*
 * Return the length of the bad character with which these bytes start.  Return
 * zero if the character is good, or if it may only be incomplete.  There is at
 * least one byte.
 */
typedef size_t (*ScBadCharLength)(ScRecoder *recoder, const char *bytes,
								  size_t len);

/*
 * Take a run of bad characters from the start of the recoder's input, write
 * what stands for them, and return its length.  "dest" needs room for
 * SC_RECODE_MIN_ROOM bytes.  "shown" is the number of input bytes that an
 * error about the first character will quote.  Nothing is taken if
 * bad_length() finds no bad character.
 */
extern size_t sc_bad_chars_take(ScRecoder *recoder, ScBadCharPolicy *policy,
								ScBadCharLength bad_length, size_t shown,
								char *dest);

/* The input as it was, from a bad character on. */
typedef struct ScBadChar
{
	char bytes[SC_BAD_CHAR_SHOWN + 1]; /* padded with NULs */
	int len;
} ScBadChar;

/*
 * Decode the stand-in with which "text" starts.  SC_LONGEST_BAD_CHAR bytes of
 * it are enough for a whole character.
 */
extern ScBadChar sc_bad_char_read(const char *text, size_t len);

/*
 * Rewrite in place the whole characters that one stand-in held, and return
 * their new length, which must not be greater.
 */
typedef size_t (*ScBadCharRewrite)(const void *arg, char *bytes, size_t len);

/*
 * Replace each stand-in by the original bytes, in place, and return the new
 * length.  "rewrite" may be NULL.
 */
extern size_t sc_bad_chars_restore(char *text, size_t len,
								   ScBadCharRewrite rewrite, const void *arg);

#endif /* SC_IO_ENCODING_BAD_CHAR_H */
