/*-------------------------------------------------------------------------
 *
 * utf16.h
 *	  The layer that turns UTF-16 into UTF-8.
 *
 * A surrogate without its partner is encoded like any other unit.  That is not
 * valid UTF-8, so the validation that follows finds it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_ENCODING_UTF16_H
#define SC_IO_ENCODING_UTF16_H

#include "io/encoding/recode.h"

/* The size of an unpaired surrogate in this layer's output. */
#define SC_SURROGATE_UTF8_SIZE 3

typedef struct ScUtf16
{
	ScRecoder recoder;
	bool big_endian;

	/*
	 * While this is set, the end of the input is a failure.  The first NUL
	 * byte clears it.  Every line ending has one, so this catches a sender
	 * that drops them.
	 */
	bool wants_nul;
} ScUtf16;

extern void sc_utf16_init(ScUtf16 *utf16, ScStream *upstream, bool big_endian,
						  bool wants_nul);

/* If text starts with an unpaired surrogate, return that, or else zero. */
extern uint32_t sc_utf16_stray_surrogate(const char *text, size_t len);

/*
 * Turn this layer's output back into the UTF-16 that it was, in place, and
 * return the new length.  That is done to unpaired surrogates, or with "all"
 * to every character beyond ASCII.
 */
extern size_t sc_utf16_restore(const ScUtf16 *utf16, char *text, size_t len,
							   bool all);

#endif /* SC_IO_ENCODING_UTF16_H */
