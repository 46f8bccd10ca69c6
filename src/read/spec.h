/*-------------------------------------------------------------------------
 *
 * spec.h
 *	  How input is to be read.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_SPEC_H
#define SC_READ_SPEC_H

#include "syntax/syntax.h"

/* What becomes of a row with a value that its type refuses. */
typedef enum ScOnError
{
	SC_ON_ERROR_STOP,
	SC_ON_ERROR_IGNORE,
	SC_ON_ERROR_SET_NULL
} ScOnError;

typedef enum ScVerbosity
{
	SC_VERBOSITY_DEFAULT,
	SC_VERBOSITY_SILENT,
	SC_VERBOSITY_VERBOSE
} ScVerbosity;

typedef struct ScReadSpec
{
	const ScSyntax *syntax;
	const ScFileSpec *file;
	const ScKernel *kernel;
	int threads; /* the most to use, the backend's own included */

	bool core_compressor; /* must the server's code compress long values? */

	/* "column = expression, ...", as the user has written it, or NULL */
	const char *transform;

	ScOnError on_error;
	ScVerbosity verbosity;
	int64 reject_limit; /* 0 for none */
} ScReadSpec;

#endif /* SC_READ_SPEC_H */
