/*-------------------------------------------------------------------------
 *
 * options.h
 *	  The options of one COPY, core's and ours.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_OPTIONS_H
#define SC_OPTIONS_H

#include "commands/copy.h"

#include "io/codec.h"
#include "kernel/kernel.h"
#include "statement/registry.h"
#include "value/bind.h"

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

typedef struct ScOptions
{
	/* Set by sc_options_sort() */
	bool is_from;
	bool csv;
	bool accelerated; /* named as text or csv, so exactly core's COPY */
	List *written;	  /* all options, as in the statement */
	List *for_core;	  /* the options that this server's COPY knows */
	List *for_us;	  /* the rest */

	/* Set by sc_options_resolve(), whoever knows the option */
	CopyFormatOptions core; /* for those that every version has */
	char *delimiter;		/* as written, or NULL; use the dialect */
	char *quote;			/* likewise */
	bool literal_quotes;
	ScDialect dialect;
	bool strict;
	int threads; /* the most to use, the backend's own included */
	ScCompression compression;
	int compression_level;
	bool compression_level_given;
	int header_lines;

	/* COPY FROM only */
	bool header_match;
	bool match_by_name;
	bool detect_delimiter;
	char *default_print;
	List *null_values; /* of C strings */
	bool force_null_all;
	bool force_notnull_all;
	ScOnError on_error;
	ScVerbosity verbosity;
	int64 reject_limit; /* 0 for none */
	char *rejects_table;
	bool skip_conflicts;
	bool null_padding;
	bool ignore_extra;
	bool skip_empty_rows;
	ScSpelling spelling;

	/* COPY TO only */
	bool bom;
	bool crlf;
	bool escape_formulas;
} ScOptions;

static inline bool
sc_spelling_is_given(const ScSpelling *spelling)
{
	return spelling->decimal_separator != NULL ||
		   spelling->thousands_separator != NULL ||
		   spelling->date_format != NULL || spelling->timestamp_format != NULL;
}

/* The first option of that name, or NULL. */
extern DefElem *sc_option_find(List *options, const char *name);

/* An option's value as a string, or NULL if it has none. */
extern const char *sc_option_word(DefElem *option);

/* Divide a statement's options between core and us.  Raises no error. */
extern ScOptions *sc_options_sort(const CopyStmt *stmt, const ScFormat *format,
								  bool accelerated);

/* options->strict, for use before the options are resolved. */
extern bool sc_options_are_strict(const ScOptions *options);

/* Validate and interpret them, at the point where core would. */
extern void sc_options_resolve(ScOptions *options, ParseState *pstate);

#endif /* SC_OPTIONS_H */
