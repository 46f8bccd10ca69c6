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

/* This is ScSniffer.advise for text and CSV. */
extern const char *sc_advise_on_delimited(const ScOptions *options,
										  const ScAdviceRequest *request);

/* This is one for any syntax.  It tries options on the refused value alone. */
extern const char *sc_advise_on_value(const ScOptions *options,
									  const ScAdviceRequest *request);

#endif /* SC_SNIFF_ADVICE_H */
