/*-------------------------------------------------------------------------
 *
 * kernel_reference.h
 *	  What the kernels must do, one byte at a time.
 *
 *-------------------------------------------------------------------------
 */
#ifndef KERNEL_REFERENCE_H
#define KERNEL_REFERENCE_H

#include "kernel/kernel.h"

/*
 * Its split() takes a whole buffer in one call.  It sets SC_FIELD_INTRICATE
 * only where it must.
 */
extern const ScKernel reference_kernel;

#endif /* KERNEL_REFERENCE_H */
