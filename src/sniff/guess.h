/*-------------------------------------------------------------------------
 *
 * guess.h
 *	  Finding the type that fits every value of a column.
 *
 * A type fits only if it loses nothing.  007 is no integer, and 01/02/2024 is
 * no date unless another value of its column shows which part is the day.
 * Likewise only its own column can show what the point in 52.520 means.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SNIFF_GUESS_H
#define SC_SNIFF_GUESS_H

#include "options/options.h"

typedef struct ScGuesser ScGuesser;

/* The types and spellings that a column's values have not yet ruled out. */
typedef struct ScGuess ScGuess;

/* A spelling that the options give is the only one considered. */
extern ScGuesser *sc_guesser_create(const ScOptions *options);

extern ScGuess *sc_guess_create(const ScGuesser *guesser);

/* Take a value that is not NULL into account.  Its text is padded. */
extern void sc_guess_add(const ScGuesser *guesser, ScGuess *guess,
						 ScText value);

/*
 * The column with this name has been made text.  Say why, if it would have had
 * another type but for something that an option could settle.
 */
extern void sc_guess_explain(const ScGuess *guess, const char *name);

/* Has the column had an empty string, which only text can hold? */
extern bool sc_guess_has_empty(const ScGuess *guess);

/*
 * Decide on the types of a list of guesses, and return their names.  A file
 * has one spelling of numbers and one of dates, so this takes all the columns
 * at once.  The options for those spellings are added to *choices.
 */
extern List *sc_guess_types(const ScGuesser *guesser, List *guesses,
							List **choices);

#endif /* SC_SNIFF_GUESS_H */
