/*-------------------------------------------------------------------------
 *
 * trial.h
 *	  Reading a sample with some options, to see whether they work.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SNIFF_TRIAL_H
#define SC_SNIFF_TRIAL_H

#include "sniff/sample.h"

/* The columns that a sample is read into. */
typedef struct ScTrialTable
{
	const ScParser *like;	 /* the parser that has met the error */
	const ScBaseType *types; /* by column */

	/* The value that was refused, which is all we may know of its type */
	int refused_attnum;
	const char *refused;
} ScTrialTable;

/* In a trial, this stands in for a transform that we would advise. */
typedef struct ScRewrite
{
	int attnum;

	/* Return the text for the column's type, or NULL if that takes it as is.
	 */
	const char *(*apply)(const char *value, const char *arg);
	const char *arg;
} ScRewrite;

typedef struct ScTrial
{
	bool failed; /* was there an error that is no single row's? */
	int good_rows;
	Bitmapset *bad_lines;

	/*
	 * For each bad row, how many of its fields were left when it failed.  This
	 * goes down when one fault is cured, although another follows in the row.
	 */
	int64 shortfall;

	/* The first bad row, if there is one */
	int lineno;
	int attnum;	 /* zero unless a value was refused */
	char *value; /* that value, or NULL */
} ScTrial;

/*
 * Read a sample with these options and a list of ScRewrite.  The options may
 * be NULL, and fail.
 */
extern ScTrial sc_try_options(const ScOptions *options, List *rewrites,
							  const ScTrialTable *table, ScSample sample);

/* Would a column take this value, as far as a trial can tell? */
extern bool sc_try_value(const ScOptions *options, const ScTrialTable *table,
						 int attnum, const char *value);

static inline bool
sc_trial_is_clean(const ScTrial *trial)
{
	return !trial->failed && trial->bad_lines == NULL;
}

#endif /* SC_SNIFF_TRIAL_H */
