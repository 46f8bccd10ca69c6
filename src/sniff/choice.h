/*-------------------------------------------------------------------------
 *
 * choice.h
 *	  Options that we choose on the user's behalf.
 *
 * A choice is a DefElem.  It is resolved and validated like any other option,
 * and is shown as the SQL that gives it, so what is advised is what was tried.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SNIFF_CHOICE_H
#define SC_SNIFF_CHOICE_H

#include "options/options.h"

/* Each of these makes one option, as the parser would. */
extern DefElem *sc_choose_flag(const char *name);
extern DefElem *sc_choose_string(const char *name, const char *value);
extern DefElem *sc_choose_number(const char *name, int value);
extern DefElem *sc_choose_list(const char *name, List *strings);

/* HEADER true, or HEADER n for more lines than one. */
extern DefElem *sc_choose_header(int lines);

/* A copy of a list of options, in which this one replaces any of its name. */
extern List *sc_with_choice(List *choices, DefElem *choice);

/* The choice of that name, or NULL. */
extern DefElem *sc_find_choice(List *choices, const char *name);

/*
 * The options of a statement with these choices added or put in place of its
 * own.  Returns NULL if COPY would refuse the result.
 */
extern ScOptions *sc_options_with(const ScOptions *options, List *choices);

/* The same, without the options in a NULL-terminated array of names. */
extern ScOptions *sc_options_without(const ScOptions *options,
									 const char *const *names);

/* A list of options as SQL, without parentheses. */
extern char *sc_show_choices(List *choices);

#endif /* SC_SNIFF_CHOICE_H */
