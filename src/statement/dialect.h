/*-------------------------------------------------------------------------
 *
 * dialect.h
 *	  From the options that describe a file's syntax to an ScDialect.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_DIALECT_H
#define SC_DIALECT_H

#include "statement/options.h"

/* Fill in options->dialect, and check what core has not. */
extern void sc_dialect_resolve(ScOptions *options);

/* Use the delimiter that was found for "delimiter 'auto'". */
extern void sc_dialect_set_delimiter(ScOptions *options, char delimiter);

#endif /* SC_DIALECT_H */
