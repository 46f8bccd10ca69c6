/*-------------------------------------------------------------------------
 *
 * text.h
 *	  Making any bytes fit to be shown and stored as text.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_UTIL_TEXT_H
#define SC_UTIL_TEXT_H

/*
 * A copy of a text in which any byte that is invalid in the database encoding
 * is written in hex.  The name of a file can have those, and so can a message
 * that quotes input which was let in unchecked, as SQL_ASCII.
 */
extern char *sc_valid_text(const char *text);

#endif /* SC_UTIL_TEXT_H */
