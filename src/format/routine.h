/*-------------------------------------------------------------------------
 *
 * routine.h
 *	  The callback tables of our formats, and the calls that formats make.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_FORMAT_ROUTINE_H
#define SC_FORMAT_ROUTINE_H

#include "compat/compat.h"
#include "format_api.h"
#include "read/reader.h"

extern const SimdcopyApi sc_format_api;

/*
 * The text formats differ only in their syntax, so they share both of these.
 * The first runs a reader, and so stands between the statement and the routine
 * of any other format too.
 */
extern const CopyFromRoutine sc_from_routine;
extern const CopyToRoutine sc_to_routine;

extern const CopyFromRoutine sc_binary_from_routine;
extern const CopyToRoutine sc_binary_to_routine;

/*
 * from_routine.c: say which reader sc_from_routine is to use, and return the
 * one that it used before, for the caller to put back.
 */
extern ScReader *sc_from_routine_use(ScReader *reader);

#endif /* SC_FORMAT_ROUTINE_H */
