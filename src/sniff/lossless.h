/*-------------------------------------------------------------------------
 *
 * lossless.h
 *	  Whether a type would keep all that a text says.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SNIFF_LOSSLESS_H
#define SC_SNIFF_LOSSLESS_H

#include "syntax/batch.h"
#include "value/bind.h"

/*
 * Input functions forgive much: they drop zeroes, signs and time zones, round
 * fractions, and take "on" for true.  This says whether the text, if the type
 * takes it at all, has nothing of that sort.  The text is not empty.
 */
extern bool sc_is_lossless(Oid type, const ScSpelling *spelling, ScText text);

#endif /* SC_SNIFF_LOSSLESS_H */
