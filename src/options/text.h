/*-------------------------------------------------------------------------
 *
 * text.h
 *	  Options that are given to a function as text.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_OPTIONS_TEXT_H
#define SC_OPTIONS_TEXT_H

#include "options/options.h"

/*
 * Resolve and validate what would stand between the parentheses of a COPY
 * FROM. The format is the one named in the text, or else the given one.
 */
extern ScOptions *sc_options_from_text(const char *text, const char *format);

/* Raise COPY's error unless the role may read the server's files. */
extern void sc_require_file_rights(void);

#endif /* SC_OPTIONS_TEXT_H */
