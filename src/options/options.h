/*-------------------------------------------------------------------------
 *
 * options.h
 *	  The options of one COPY, core's and ours.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_OPTIONS_OPTIONS_H
#define SC_OPTIONS_OPTIONS_H

#include "nodes/parsenodes.h"
#include "parser/parse_node.h"

#include "format/registry.h"
#include "load/stage/spec.h"
#include "read/spec.h"

/* The most options that the table can have. */
#define SC_MAX_OPTIONS 64

typedef struct ScOptions
{
	const ScFormat *format;
	bool is_from;
	bool accelerated; /* named as a built-in format, so with core's options */

	/* What the options mean */
	ScFileSpec file;
	int threads; /* the most to use, the backend's own included */

	/* COPY FROM only */
	ScReadSpec read;
	ScLoadSpec load;
	bool create_table;

	/* COPY TO only */
	ScColumnNames force_quote;
	int compression_level;
	int64 file_size; /* 0 for a single file */
	bool bom;
	bool crlf;
	bool escape_formulas;

	/* These are as written, or NULL.  The dialect is made from them. */
	const char *delimiter;
	const char *quote;
	const char *escape;
	bool literal_quotes;

	/* The DefElems of the options that the format has declared itself */
	List *for_format;

	/* The options that this server's COPY knows, with a built-in format */
	List *for_core;

	/* The name of an option that asks for more than core has, or NULL */
	const char *beyond_core;

	/* For sc_option_given() and sc_options_validate() */
	DefElem *given[SC_MAX_OPTIONS]; /* by place in the table */
	DefElem *refused;				/* the first that we cannot accept */
	bool has_own;					/* is there one that core lacks? */
} ScOptions;

/*
 * Work out what a list of options means.  Nothing else reads that list, so
 * admission and the reader cannot disagree about it.
 *
 * This raises no error, because core reports a missing table or privilege
 * before a bad option.  A statement may run only after sc_options_validate().
 */
extern ScOptions *sc_options_resolve(List *written, const ScFormat *format,
									 bool is_from, bool accelerated);

/* Raise the error, if any, that the options deserve. */
extern void sc_options_validate(const ScOptions *options, ParseState *pstate);

/* Why only built-in COPY can follow such a dialect, or NULL if we can. */
extern const char *sc_options_need_core(const ScOptions *options);

/* Its options but for the format, for making those of another statement. */
extern List *sc_options_written(const ScOptions *options);

/* Does the statement have this option, whatever its value? */
extern bool sc_option_given(const ScOptions *options, const char *name);

/* Does the format take an option that this server's COPY does not? */
extern bool sc_option_is_ours(DefElem *option, const ScFormat *format,
							  bool is_from);

#endif /* SC_OPTIONS_OPTIONS_H */
