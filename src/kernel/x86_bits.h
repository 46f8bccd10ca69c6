/*-------------------------------------------------------------------------
 *
 * x86_bits.h
 *	  The instructions on masks that the avx2 and avx512 kernels share.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_KERNEL_X86_BITS_H
#define SC_KERNEL_X86_BITS_H

#include <immintrin.h>

#include "kernel/instances.h"

#define HAS_POPCOUNT
#define HAS_PREFIX_XOR
#define HAS_TZCNT

/*
 * Keep these two in step.  For the AVX families, __builtin_cpu_supports()
 * checks both CPUID and that the operating system saves the registers (XCR0).
 */
#define AVX2_FEATURES "avx2,bmi,bmi2,pclmul,popcnt"

static inline bool
has_avx2_features(void)
{
	__builtin_cpu_init();
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
		   __builtin_cpu_supports("bmi2") &&
		   __builtin_cpu_supports("pclmul") &&
		   __builtin_cpu_supports("popcnt");
}

KERNEL_INLINE uint32_t
first_bit(uint64_t mask)
{
	return (uint32_t) _tzcnt_u64(mask);
}

/*
 * Multiplying by all ones adds up the mask shifted by every distance.  Without
 * carries that sum is an XOR, so each bit becomes the parity of those up to
 * it.  simdjson finds strings in this way.
 */
KERNEL_INLINE uint64_t
prefix_xor(uint64_t mask)
{
	__m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long) mask),
										   _mm_set1_epi8(-1), 0);

	return (uint64_t) _mm_cvtsi128_si64(product);
}

#endif /* SC_KERNEL_X86_BITS_H */
