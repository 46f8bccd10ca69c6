/*-------------------------------------------------------------------------
 *
 * instances.h
 *	  What a file must provide to become a kernel.
 *
 * The algorithms are written once, in headers.  A kernel's file defines the
 * primitives below and then includes algorithms.h, which compiles them all for
 * its instruction set.
 *
 * KERNEL, KERNEL_NAME  the ScKernel to define, and its name
 * KERNEL_TARGET        the attribute that enables the instructions
 * usable()             whether they can run here
 * Vec, VEC_SIZE        a register of bytes
 * Match                a truth value for each byte of a Vec
 * vec_load(), vec_store(), vec_splat()
 * vec_eq(v, w)         the bytes that are equal
 * vec_below(v, limit)  the bytes under a constant, unsigned
 * vec_is_ascii(v)      the bytes from 1 to 127
 * match_bits(m)        one bit per byte, the first byte lowest
 * match_any(m)         whether any is true
 *
 * The operators &, |, ^ and ~ work on both Vec and Match.  A kernel that can
 * do better than plain C announces it with a macro:
 *
 * HAS_BLOCK_BITS       block_bits(): match_bits() for 64 bytes at once
 * HAS_PREFIX_XOR       prefix_xor(): by carry-less multiplication
 * HAS_TZCNT            first_bit(): defined for zero
 * HAS_POPCOUNT         __builtin_popcountll() is an instruction
 * HAS_SHUFFLE          vec_lookup(table, v): table[v], for bytes under 16
 *                      vec_shift_right(v, n), vec_subtract_or_zero(v, w),
 *                      vec_select(m, yes, no), match_from_bits(bits)
 *                      and, unless HAS_COMPRESS, compress_group() and
 *                      expand_group(), which apply an entry of shuffles.c
 * HAS_COMPRESS         compress() and expand(): see move.h
 * HAS_MANY_POSITIONS   write_many_positions(): see write_positions()
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_KERNEL_INSTANCES_H
#define SC_KERNEL_INSTANCES_H

#include "kernel/kernel.h"

#define BLOCK_SIZE 64

#if defined(__SANITIZE_ADDRESS__) || defined(KERNEL_COMPACT)
/* Instrumenting every inlined copy would take the compiler minutes. */
#define KERNEL_INLINE static inline KERNEL_TARGET
#define UNROLLED
#else
/* Helpers melt into the entry points, where their constants are known. */
#define KERNEL_INLINE static SC_ALWAYS_INLINE KERNEL_TARGET
/* Unrolling a loop over a block's parts keeps them in registers. */
#define UNROLLED _Pragma("GCC unroll 8")
#endif

/* Keeping these apart spares a caller's short path their stack frame. */
#define KERNEL_FUNCTION static __attribute__((noinline)) KERNEL_TARGET

extern const ScKernel sc_kernel_avx512;
extern const ScKernel sc_kernel_avx2;
extern const ScKernel sc_kernel_sse2;
extern const ScKernel sc_kernel_neon;
extern const ScKernel sc_kernel_portable;

/* See shuffles.c. */
extern const uint64_t sc_compress_shuffles[256];
extern const __uint128_t sc_expand_shuffles[256];

#endif /* SC_KERNEL_INSTANCES_H */
