/*-------------------------------------------------------------------------
 *
 * builtin.c
 *	  Our own formats, which register as any other does.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "format/registry.h"
#include "format/routine.h"
#include "syntax/binary/binary.h"
#include "syntax/delimited/delimited.h"
#include "syntax/jsonl/jsonl.h"

#define TEXTUAL (SC_FOR_ANY | SC_FOR_ENCODED | SC_FOR_TEXTUAL)
#define DELIMITED (TEXTUAL | SC_FOR_SPELLED | SC_FOR_DELIMITED)

static const ScFormat text_paths = {
	.core_name = "text",
	.from_groups = DELIMITED,
	.to_groups = DELIMITED,
	.syntax = &sc_delimited_syntax,
	.printing = &sc_delimited_printing,
	.has_dialect = true,
	.protection = SC_PROTECT_BACKSLASH,
	.delimiter = "\t",
	.null_string = "\\N",
};

static const ScFormat csv_paths = {
	.core_name = "csv",
	.from_groups = DELIMITED | SC_FOR_CSV,
	.to_groups = DELIMITED | SC_FOR_CSV,
	.syntax = &sc_delimited_syntax,
	.printing = &sc_delimited_printing,
	.has_dialect = true,
	.protection = SC_PROTECT_QUOTES,
	.delimiter = ",",
	.null_string = "",
};

static const ScFormat jsonl_paths = {
	.from_groups = TEXTUAL | SC_FOR_JSONL | SC_FOR_SPELLED,
	.to_groups = TEXTUAL | SC_FOR_JSONL,
	.syntax = &sc_jsonl_syntax,
	.printing = &sc_jsonl_printing,
	.self_describing = true,
	.delimiter = "",
	.null_string = "",
};

/* Core takes ENCODING in binary too, where it has no effect. */
static const ScFormat binary_paths = {
	.core_name = "binary",
	.from_groups = SC_FOR_ANY | SC_FOR_ENCODED,
	.to_groups = SC_FOR_ANY | SC_FOR_ENCODED,
	.syntax = &sc_binary_syntax,
	.printing = &sc_binary_printing,
	.delimiter = "",
	.null_string = "",
};

static const SimdcopyFormat formats[] = {
	{.name = "simd_text",
	 .from = &sc_from_routine,
	 .to = &sc_to_routine,
	 .separate_rows = true,
	 .batch_paths = &text_paths},
	{.name = "simd_csv",
	 .from = &sc_from_routine,
	 .to = &sc_to_routine,
	 .separate_rows = true,
	 .batch_paths = &csv_paths},
	{.name = "simd_jsonl",
	 .from = &sc_from_routine,
	 .to = &sc_to_routine,
	 .separate_rows = true,
	 .batch_paths = &jsonl_paths},
	{.name = "simd_binary",
	 .from = &sc_binary_from_routine,
	 .to = &sc_binary_to_routine,
	 .binary = true,
	 .separate_rows = true,
	 .batch_paths = &binary_paths},
};

void
sc_formats_init(void)
{
	for (size_t i = 0; i < lengthof(formats); i++)
		(void) simdcopy_add_format(&formats[i], SIMDCOPY_FORMAT_VERSION);
}
