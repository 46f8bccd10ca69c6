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
	TupleDesc desc;
	List *attnums;
	List *computed; /* the targets of the user's own transform */
} ScTrialTable;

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
 * A table like the one that a parser fills.  Where a type could run the user's
 * code, it has the base type or text, so that a trial has no side effect.
 */
extern ScTrialTable sc_trial_table(const ScParser *parser);

/* Read a sample with the real reader.  The options may be NULL, and fail. */
extern ScTrial sc_try_options(const ScOptions *options,
							  const ScTrialTable *table, ScSample sample);

/* This is ScReadTarget.authorize for rows that go into no table. */
extern void sc_authorize_all(void *arg, List *attnums);

static inline bool
sc_trial_is_clean(const ScTrial *trial)
{
	return !trial->failed && trial->bad_lines == NULL;
}

#endif /* SC_SNIFF_TRIAL_H */
