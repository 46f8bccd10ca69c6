/*-------------------------------------------------------------------------
 *
 * routine.h
 *	  The callback tables of the formats.
 *
 * The formats differ only in their syntax, so they share both.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_FORMAT_ROUTINE_H
#define SC_FORMAT_ROUTINE_H

#include "compat/compat.h"
#include "read/reader.h"

extern const CopyFromRoutine sc_from_routine;
extern const CopyToRoutine sc_to_routine;

/*
 * from_routine.c: say which reader sc_from_routine is to use, and return the
 * one that it used before, for the caller to put back.
 */
extern ScReader *sc_from_routine_use(ScReader *reader);

#endif /* SC_FORMAT_ROUTINE_H */
