/*-------------------------------------------------------------------------
 *
 * xlocale.h
 *	  A stand-in for a header that glibc has dropped.
 *
 * conda-forge's servers were configured against a C library old enough to have
 * it, so their c.h includes it.  This lets the system's compiler read them.
 *
 *-------------------------------------------------------------------------
 */
#include <locale.h>
