/*-------------------------------------------------------------------------
 *
 * advice.h
 *	  The hint for an error that was met in reading.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_STATEMENT_SNIFF_ADVICE_H
#define SC_STATEMENT_SNIFF_ADVICE_H

#include "read/spec.h"

/* This is ScReadSpec.advise.  Its argument is the statement's ScOptions. */
extern const char *sc_advise(const void *options,
							 const ScAdviceRequest *request);

/* advice_encoding.c: the same, for an error about a character. */
extern const char *sc_advise_on_encoding(const ScFileSpec *file,
										 const ScAdviceRequest *request);

#endif /* SC_STATEMENT_SNIFF_ADVICE_H */
