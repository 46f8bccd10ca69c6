/*-------------------------------------------------------------------------
 *
 * bad_char.h
 *	  Bad characters, carried inside converted text.
 *
 * A flaw is a NUL and then only non-ASCII bytes, so it cannot be taken for a
 * delimiter, a quote or a line ending.  It holds the bad character, to restore
 * the line, and a few bytes after it, which the error message may show.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_BAD_CHAR_H
#define SC_BAD_CHAR_H

#include "io/read_buffer.h"

#define SC_BAD_CHAR_SIZE 12
#define SC_BAD_CHAR_CONTEXT 8

typedef struct ScBadChar
{
	char bytes[SC_BAD_CHAR_CONTEXT + 1]; /* padded with NULs */
	int len;
	int replaced; /* how many of them the flaw stands for */
} ScBadChar;

/* Take "replaced" bytes from the intake, and write SC_BAD_CHAR_SIZE for them.
 */
extern size_t sc_bad_char_write(ScReadBuffer *intake, size_t replaced,
								char *dest);

extern ScBadChar sc_bad_char_read(const char *text);

/* Put the original bytes back, and return the new length. */
extern size_t sc_bad_char_restore_all(char *text, size_t len);

#endif /* SC_BAD_CHAR_H */
