/*-------------------------------------------------------------------------
 *
 * totals.c
 *	  Noticing that the last row of a table is its total.
 *
 * Its label may be in any language, or missing.  So the numbers are added up
 * too.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "sniff/roles.h"
#include "sniff/totals.h"

/* Two numbers add up to a third by chance, as in 1, 2, 3. */
#define FEWEST_UNLABELLED_ADDENDS 3

typedef struct Tally
{
	/* Of the rows before the latest */
	double sum;
	uint64 addends; /* that were not zero */
	bool has_negative;
	bool has_text;
	bool has_gap;

	/* Of the latest */
	double number; /* zero if it has none */
	bool is_text;
	bool is_gap;
} Tally;

struct ScTotals
{
	uint64 rows;
	bool is_labelled; /* does the latest start with a word such as "Total"? */
	int ncolumns;
	Tally columns[FLEXIBLE_ARRAY_MEMBER];
};

ScTotals *
sc_totals_create(int ncolumns)
{
	ScTotals *totals = palloc0(offsetof(ScTotals, columns) +
							   ncolumns * sizeof(Tally));

	totals->ncolumns = ncolumns;
	return totals;
}

/*
 * Read a number whose spelling is not known yet.  A mark before just three
 * digits is passed over: if it is the decimal one, the column is merely
 * scaled.
 */
static bool
read_number(ScText text, double *number)
{
	double scale = 0;

	*number = 0;
	for (size_t i = text.data[0] == '-'; i < text.len; i++)
	{
		char c = text.data[i];

		if (c >= '0' && c <= '9')
		{
			*number = *number * 10 + (c - '0');
			scale *= 10;
		}
		else if (c == '.' || c == ',')
			scale = 1;
		else if (c != ' ' && c != '\'')
			return false;
	}
	if (scale > 0 && scale != 1000)
		*number /= scale;
	if (text.data[0] == '-')
		*number = -*number;
	return true;
}

static void
add_value(Tally *column, ScText value)
{
	column->sum += column->number;
	column->addends += column->number != 0;
	column->has_negative |= column->number < 0;
	column->has_text |= column->is_text;
	column->has_gap |= column->is_gap;

	column->is_gap = value.len == 0;
	column->is_text = !column->is_gap && !read_number(value, &column->number);
	if (column->is_gap || column->is_text)
		column->number = 0;
}

void
sc_totals_add(ScTotals *totals, const ScText *values)
{
	int first = 0;

	while (first < totals->ncolumns && values[first].len == 0)
		first++;
	if (first == totals->ncolumns)
		return;

	totals->is_labelled = sc_starts_like_footer(values[first]);
	for (int i = 0; i < totals->ncolumns; i++)
		add_value(&totals->columns[i], values[i]);
	totals->rows++;
}

bool
sc_totals_found(const ScTotals *totals)
{
	const Tally *label = &totals->columns[0];
	bool is_unlike = (label->is_gap && !label->has_gap) ||
					 (label->is_text && !label->has_text &&
					  label->addends > 0);

	if (totals->rows < 2 || totals->is_labelled)
		return totals->rows >= 2;

	for (int i = 0; i < totals->ncolumns; i++)
	{
		const Tally *column = &totals->columns[i];
		bool is_telling = is_unlike
							  ? column->addends >= 2
							  : column->addends >= FEWEST_UNLABELLED_ADDENDS &&
									!column->has_negative;

		if (is_telling && column->number != 0 && isfinite(column->sum) &&
			fabs(column->number - column->sum) <= 1e-9 * fabs(column->sum))
			return true;
	}
	return false;
}
