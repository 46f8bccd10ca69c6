/*-------------------------------------------------------------------------
 *
 * kernel_check.h
 *	  Compare every kernel with the reference, for the tests and the fuzzers.
 *
 * Each check aborts at a difference, and prints the input.
 *
 *-------------------------------------------------------------------------
 */
#ifndef KERNEL_CHECK_H
#define KERNEL_CHECK_H

#include "kernel/kernel.h"

#define MAX_INPUT 2048

/* Every kind of dialect, with ordinary and with awkward characters. */
extern const ScDialect dialects[];
extern const size_t ndialects;

/* The kernels that can run here, and the emulated avx512; then NULL. */
extern const ScKernel *const *kernels_under_test(void);

/* Feeds "first" bytes, and then "step" more in each call. */
extern void check_split(const ScDialect *dialect, const char *data, size_t len,
						size_t first, size_t step);
extern void check_decode(const ScDialect *dialect, const char *field,
						 size_t len);
extern void check_encode(const ScDialect *dialect, const char *value,
						 size_t len);
extern void check_utf8(const char *data, size_t len);

#ifdef __x86_64__
/* See kernel_avx512.c. */
extern const ScKernel emulated_avx512;
extern const char emulated_avx512_target[];
extern const char *emulated_missing_feature;
#endif

#endif /* KERNEL_CHECK_H */
