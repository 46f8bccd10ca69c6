/*-------------------------------------------------------------------------
 *
 * spellings.c
 *	  The ways in which files commonly write numbers and dates.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "sniff/spellings.h"

/* These are valid only in a UTF-8 database, and are refused in any other. */
#define NO_BREAK_SPACE "\xC2\xA0"
#define NARROW_NO_BREAK_SPACE "\xE2\x80\xAF"

const ScSeparatorPair sc_number_spellings[] = {
	{".", NULL},
	{",", NULL},
	{".", ","},
	{",", "."},
	{".", " "},
	{",", " "},
	{".", "'"},
	{",", NO_BREAK_SPACE},
	{",", NARROW_NO_BREAK_SPACE},
	{NULL, NULL},
};

List *
sc_date_patterns(bool with_time)
{
	static const char *const dates[] = {"DD/MM/YYYY", "MM/DD/YYYY",
										"DD.MM.YYYY", "MM.DD.YYYY",
										"DD-MM-YYYY", "MM-DD-YYYY",
										"YYYY/MM/DD", "YYYY.MM.DD",
										"DD/MM/YY",	  "MM/DD/YY",
										"DD.MM.YY"};
	static const char *const times[] = {" HH24:MI:SS", " HH24:MI",
										" HH12:MI:SS AM", " HH12:MI AM"};
	List *patterns = NIL;

	for (size_t i = 0; i < lengthof(dates); i++)
	{
		if (!with_time)
			patterns = lappend(patterns, pstrdup(dates[i]));
		for (size_t k = 0; with_time && k < lengthof(times); k++)
			patterns = lappend(patterns, psprintf("%s%s", dates[i], times[k]));
	}
	return patterns;
}
