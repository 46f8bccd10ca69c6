/*-------------------------------------------------------------------------
 *
 * print_value.h
 *	  Printing one value under every rule, for the row loops to fall back on.
 *
 * These take the end of the unfinished row in printer->out and return its new
 * end, with plan->row_room bytes free after it.  The buffer may have moved.
 * They return NULL for want of a host.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_PRINT_VALUE_H
#define SC_PRINT_VALUE_H

#include "syntax/delimited/print.h"

/* Make room for "need" more bytes. */
extern char *sc_print_reserve(ScPrinter *printer, char *dest, size_t need);

/* Print a value as it lies in a tuple. */
extern char *sc_print_value(ScPrinter *printer, const ScPrintColumn *column,
							const char *stored, bool padded, char *dest);

/* Print a value's padded text. */
extern char *sc_print_text(ScPrinter *printer, const ScPrintColumn *column,
						   const char *data, size_t len, char *dest);

#endif /* SC_PRINT_VALUE_H */
