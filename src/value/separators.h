/*-------------------------------------------------------------------------
 *
 * separators.h
 *	  Numbers written with other decimal and thousands separators.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SEPARATORS_H
#define SC_SEPARATORS_H

#include "value/settings.h"

/*
 * Rewrite a number as PostgreSQL spells it, in at most len bytes, and return
 * the end; or NULL if it does not fit the separators.  A text that has no
 * separator and no point is copied for the type to judge.  Both buffers are
 * padded.
 */
extern char *sc_normalize_number(const ScValueSettings *settings,
								 const char *text, size_t len, char *dest);

#endif /* SC_SEPARATORS_H */
