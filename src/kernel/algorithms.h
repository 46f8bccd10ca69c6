/*-------------------------------------------------------------------------
 *
 * algorithms.h
 *	  Compile every algorithm over the primitives of the including file.
 *
 * That file names its instruction set in KERNEL_TARGET, an attribute of each
 * function.  A flag such as -mavx2 for the file would not do: where PGXS also
 * makes bitcode, as on Debian, that pass ignores CFLAGS.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_KERNEL_ALGORITHMS_H
#define SC_KERNEL_ALGORITHMS_H

#include "kernel/decode.h"
#include "kernel/encode.h"
#include "kernel/json.h"
#include "kernel/split.h"
#include "kernel/utf8.h"

const ScKernel KERNEL = {
	.name = KERNEL_NAME,
	.usable = usable,
	.split = split_buffer,
	.validate_utf8 = validate_utf8,
	.unquote = unquote_field,
	.unescape = unescape_field,
	.quote = quote_value,
	.escape = escape_value,
	.index_json = index_json,
};

#endif /* SC_KERNEL_ALGORITHMS_H */
