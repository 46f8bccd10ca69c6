/*-------------------------------------------------------------------------
 *
 * flaw.h
 *	  Bad characters, carried inside converted text.
 *
 * A flaw is a NUL and then only non-ASCII bytes, so it cannot be taken for a
 * delimiter, a quote or a line ending.  It holds the bad character, to restore
 * the line, and a few bytes after it, which the error message may show.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_FLAW_H
#define SC_FLAW_H

#include "io/intake.h"

#define SC_FLAW_SIZE 12
#define SC_FLAW_CONTEXT 8

typedef struct ScFlaw
{
	char bytes[SC_FLAW_CONTEXT + 1]; /* padded with NULs */
	int len;
	int replaced; /* how many of them the flaw stands for */
} ScFlaw;

/* Take "replaced" bytes from the intake, and write SC_FLAW_SIZE for them. */
extern size_t sc_flaw_write(ScIntake *intake, size_t replaced, char *dest);

extern ScFlaw sc_flaw_read(const char *text);

/* Put the original bytes back, and return the new length. */
extern size_t sc_flaw_restore_all(char *text, size_t len);

#endif /* SC_FLAW_H */
