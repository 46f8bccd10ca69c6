/*-------------------------------------------------------------------------
 *
 * asan_first.c
 *	  Starts a preloaded AddressSanitizer before any other library.
 *
 * Otherwise it starts at the first malloc().  In Debian's server that comes
 * from a library's constructor that holds the locale lock, and the server
 * hangs.  Link this with -z initfirst, and preload it too.
 *
 *-------------------------------------------------------------------------
 */
extern void __asan_init(void);

__attribute__((constructor)) static void
start_sanitizer(void)
{
	__asan_init();
}
