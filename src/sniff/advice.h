/*-------------------------------------------------------------------------
 *
 * advice.h
 *	  The hint for an error that was met in reading.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SNIFF_ADVICE_H
#define SC_SNIFF_ADVICE_H

#include "options/options.h"

/* Have the errors of a reader with these options come with advice. */
extern void sc_offer_advice(ScOptions *options);

/* advice_encoding.c: the same, for an error about a character. */
extern const char *sc_advise_on_encoding(const ScFileSpec *file,
										 const ScAdviceRequest *request);

#endif /* SC_SNIFF_ADVICE_H */
