/*-------------------------------------------------------------------------
 *
 * simdcopy.h
 *	  The settings, and the report on a COPY.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SIMDCOPY_H
#define SIMDCOPY_H

#include "kernel/kernel.h"

extern const ScKernel *sc_kernel; /* as simdcopy.kernel chooses */
extern bool sc_accelerate;
extern bool sc_batch_indexes;
extern bool sc_beneath_hooks;
extern int sc_parallel;
extern int sc_max_parallel;
extern int sc_max_line_size;
extern int sc_debug_chunk_size; /* 0 leaves it to the pipeline */

/* One row of simdcopy_last_copy(). */
typedef struct ScReport
{
	const char *reason; /* why core ran it; NULL if simdcopy did */
	const ScKernel *kernel;
	const char *insert_method; /* NULL for COPY TO */
	uint64 rows;
	uint64 bytes; /* of the file or stream itself */
	uint64 slow_values;
	uint64 rejected;
	uint64 skipped;
	int threads;
	uint64 updated; /* existing rows that the load changed */
} ScReport;

#endif /* SIMDCOPY_H */
