/*-------------------------------------------------------------------------
 *
 * binary.h
 *	  The batch paths of COPY's binary format.
 *
 * After a header, each row is a 16-bit count of fields, and each field a
 * 32-bit length and that many bytes; all numbers are big-endian.  The header,
 * the trailer and every error are left to the routines in format/binary.c.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_BINARY_BINARY_H
#define SC_SYNTAX_BINARY_BINARY_H

#include "syntax/syntax.h"

extern const ScSyntax sc_binary_syntax;

#endif /* SC_SYNTAX_BINARY_BINARY_H */
