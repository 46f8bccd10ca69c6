/*-------------------------------------------------------------------------
 *
 * remedy.h
 *	  Changes to the options that might make a file load.
 *
 * Nothing here has to be right, since each remedy is tried before it is
 * advised. But one that would pass its trial by dropping or shifting data is
 * offered only where the sample shows that data to be no part of the table.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SNIFF_REMEDY_H
#define SC_SNIFF_REMEDY_H

#include "sniff/dialect.h"
#include "sniff/trial.h"

typedef struct ScRemedy
{
	List *choices;

	/* What it does to the data, as a sentence, if the user should know */
	const char *effect;

	/* Is it needed for right values, even if the sample loads without it? */
	bool is_beyond_trial;

	/* Does it leave out lines that are not known to be anything but rows? */
	bool drops_lines;

	ScRewrite *rewrite; /* if it is a transform, what that does */

	/* Would another remedy of the same group give other values? */
	const char *rival_group;
} ScRemedy;

#define SC_COMMENT_EFFECT "Lines that start with # are then left out."

/* What remedies are thought up from. */
typedef struct ScEvidence
{
	const ScOptions *options; /* with the remedies so far */
	const ScTrialTable *table;
	const ScShape *shape;
	const ScTrial *trial; /* with those options */
	bool at_end;
	List *rewrites; /* of the remedies so far */
} ScEvidence;

extern ScRemedy *sc_make_remedy(DefElem *choice, const char *effect);

/* remedy_lines.c: for the lines before the rows, to be applied together. */
extern List *sc_header_remedies(const ScEvidence *evidence);

/* remedy_lines.c: for the trial's first bad row as a whole, the best first. */
extern List *sc_row_remedies(const ScEvidence *evidence);

/* remedy_values.c: for the value that was refused in it, likewise. */
extern List *sc_value_remedies(const ScEvidence *evidence);

/* remedy_lines.c: the sample's line with this last line number, or NULL. */
extern const ScSampleLine *sc_line_at(const ScShape *shape, int lineno);

/* remedy_lines.c: have all the rows of the sample this many fields? */
extern bool sc_all_have_width(const ScEvidence *evidence, int width);

#endif /* SC_SNIFF_REMEDY_H */
