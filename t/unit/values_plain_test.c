/*-------------------------------------------------------------------------
 *
 * values_plain_test.c
 *	  The tests of values again, built as for a CPU without SSE2 or NEON.
 *
 *-------------------------------------------------------------------------
 */
#include "values_test.c" /* NOLINT(bugprone-suspicious-include) */
