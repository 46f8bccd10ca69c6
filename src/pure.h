/*-------------------------------------------------------------------------
 *
 * pure.h
 *	  The ground that server-free code stands on.
 *
 * A file that starts with this header instead of postgres.h is "pure": it
 * calls nothing in PostgreSQL, so it may run on a helper thread, under a
 * fuzzer, or cross-compiled under an emulator.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_PURE_H
#define SC_PURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "simdcopy needs a 64-bit little-endian machine"
#endif

/*
 * Fast paths load and store whole words and vectors.  So every buffer given
 * to one has this many spare bytes after its end: readable after an input,
 * writable after an output.  Their content never affects a result.  Nothing
 * before a buffer's start is touched.
 */
#define SC_PADDING 64

/*
 * The tests define SC_ASSERTIONS, so that our assertions are checked even on a
 * server that was built without its own.  Pure code uses sc_assert(), since
 * the server's Assert() reports through a function of the server.
 */
#if defined(SC_ASSERTIONS) || defined(USE_ASSERT_CHECKING)
#include <stdio.h>
#include <stdlib.h>

/* Where the server's headers came first, fprintf is the server's function. */
static inline __attribute__((noreturn, cold)) void
sc_assertion_failed(const char *condition, const char *file, int line)
{
	(void) dprintf(fileno(stderr), "TRAP: failed Assert(\"%s\"), %s:%d\n",
				   condition, file, line);
	abort();
}

#define sc_assert(condition)                                                  \
	((condition) ? (void) 0                                                   \
				 : sc_assertion_failed(#condition, __FILE__, __LINE__))
#else
#define sc_assert(condition) ((void) 0)
#endif

#if defined(SC_ASSERTIONS) && defined(Assert) && !defined(USE_ASSERT_CHECKING)
/* The assertions in these need variables that such a server does not have. */
#include "access/htup_details.h"
#include "executor/tuptable.h"

#undef Assert
#define Assert(condition) sc_assert(condition)
#endif

#define SC_ALWAYS_INLINE inline __attribute__((always_inline))
#define sc_likely(x) __builtin_expect((x) != 0, 1)
#define sc_unlikely(x) __builtin_expect((x) != 0, 0)

static inline size_t
sc_min(size_t a, size_t b)
{
	return a < b ? a : b;
}

static inline size_t
sc_max(size_t a, size_t b)
{
	return a > b ? a : b;
}

#endif /* SC_PURE_H */
