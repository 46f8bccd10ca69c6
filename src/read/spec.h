/*-------------------------------------------------------------------------
 *
 * spec.h
 *	  How input is to be read.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_SPEC_H
#define SC_READ_SPEC_H

#include "format_api.h"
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

/* An error that was met in reading, with the text around it. */
typedef struct ScAdviceRequest
{
	const ErrorData *error;
	const ScParser *parser; /* it knows the columns */
	uint64 first_lineno;	/* of the faulty record */
	bool in_bytes;			/* is the fault a bad character or line ending? */

	/* If an input function has refused a text: its column, or else zero */
	int attnum;
	char type_category; /* pg_type.typcategory */
	const char *value;

	/*
	 * The first lines of the source, and then the lines from the faulty one
	 * on. Those between are left out.  The last line may be cut short.
	 */
	ScText sample;
	bool at_end; /* is the sample's end that of the source? */
} ScAdviceRequest;

typedef struct ScReadSpec
{
	const SimdcopyFormat *format;
	List *format_options; /* those that the format has declared */
	const ScSyntax *syntax;
	const ScFileSpec *file;
	const ScKernel *kernel;
	int threads; /* the most to use, the backend's own included */

	/* "column = expression, ...", as the user has written it, or NULL */
	const char *transform;

	ScOnError on_error;
	ScVerbosity verbosity;
	int64 reject_limit; /* 0 for none */

	/*
	 * Return a hint for an error that the syntax has none for, or NULL.  The
	 * error has been caught and is about to be thrown again.  It was raised by
	 * the reader, or by an input function that refused its value.  Nothing has
	 * been cleaned up, so this must not use the catalogs.
	 */
	const char *(*advise)(const void *arg, const ScAdviceRequest *request);
	const void *advice_arg;

	/* The hint for a row that repeats a key, or NULL */
	const char *duplicate_hint;

	/* Is this only a trial, of which the user is to hear nothing? */
	bool quiet;
} ScReadSpec;

#endif /* SC_READ_SPEC_H */
