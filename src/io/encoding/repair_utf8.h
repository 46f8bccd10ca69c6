/*-------------------------------------------------------------------------
 *
 * repair_utf8.h
 *	  The layer that replaces what is not UTF-8.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_ENCODING_REPAIR_UTF8_H
#define SC_IO_ENCODING_REPAIR_UTF8_H

#include "io/encoding/bad_char.h"
#include "kernel/kernel.h"

typedef struct ScUtf8Repairer
{
	ScRecoder recoder;
	const ScKernel *kernel;
	ScBadCharPolicy *policy;
	bool from_utf16; /* is an unpaired surrogate one character? */
} ScUtf8Repairer;

/* The policy must have a replacement, and must outlive the layer. */
extern void sc_utf8_repairer_init(ScUtf8Repairer *repairer, ScStream *upstream,
								  ScBadCharPolicy *policy, bool from_utf16);

#endif /* SC_IO_ENCODING_REPAIR_UTF8_H */
