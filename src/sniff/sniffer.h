/*-------------------------------------------------------------------------
 *
 * sniffer.h
 *	  What a format can find out about input that nobody has described.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SNIFF_SNIFFER_H
#define SC_SNIFF_SNIFFER_H

#include "sniff/sniff.h"

typedef struct ScSniffer
{
	/* Work out a table and its options, reading all of the input. */
	ScSniffResult (*sniff)(const ScSniffRequest *request);

	/*
	 * Can input that starts so be in no other format?  A zero byte follows the
	 * text.  This may be NULL.
	 */
	bool (*recognizes)(const ScKernel *kernel, ScText head);

	/* This is ScReadSpec.advise, with its restrictions.  It may be NULL. */
	const char *(*advise)(const ScOptions *options,
						  const ScAdviceRequest *request);
} ScSniffer;

extern const ScSniffer sc_delimited_sniffer;
extern const ScSniffer sc_jsonl_sniffer;

/* Returns NULL for a format whose input says nothing of its columns. */
extern const ScSniffer *sc_sniffer_of(const ScFormat *format);

#endif /* SC_SNIFF_SNIFFER_H */
