/*-------------------------------------------------------------------------
 *
 * routine.h
 *	  The callback tables of the formats.
 *
 * simd_text and simd_csv differ only in their ScDialect, so they share both.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_ROUTINE_H
#define SC_ROUTINE_H

#include "compat/compat.h"

extern const CopyFromRoutine sc_from_routine;
extern const CopyToRoutine sc_to_routine;

#endif /* SC_ROUTINE_H */
